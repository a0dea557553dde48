//===- Sequence.h - The samples or bins of a transform --------------------===//

#ifndef QFFT_CODEGEN_FFT_SEQUENCE_H
#define QFFT_CODEGEN_FFT_SEQUENCE_H

#include "Codegen/Access/Memory.h"
#include "Pace.h"
#include "qfft/Support/Roots.h"

namespace mlir::qfft {

/// What the lanes of a vector are used for.
struct Style {
  /// Each lane belongs to its own transform.
  static Style inLanes(Type real, int64_t lanes) {
    return {real, lanes, 1, {}};
  }
  /// The lanes hold neighbouring elements of one transform.
  static Style onLine(Type real, int64_t width) { return {real, 1, width, {}}; }
  Style at(Pace other) const {
    return {real, transforms, width, std::move(other)};
  }

  Type real;
  int64_t transforms;
  /// The most elements of one transform that a vector holds.
  int64_t width;
  Pace pace;
};

/// Reads and writes the elements from `i` on that `lanes` covers. In lanes,
/// that is always one element, of every transform.
struct Sequence {
  /// Follows `axis` of a port from `origin`. Its elements have at most
  /// `elementBytes` in memory.
  static Sequence along(Port &port, Shape origin, int64_t axis,
                        int64_t elementBytes);
  static Sequence scratch(Kernel &kernel, const Style &style,
                          const Index &count, bool isComplex = true);
  /// The same for complex numbers that are only moved in whole vectors.
  static Sequence splitScratch(Kernel &kernel, const Style &style,
                               int64_t count);
  /// A line with all real parts, and `plane` floats later all imaginary ones.
  static Sequence split(const Buffer &buffer, const Index &plane);
  /// A vector for each part of each element.
  static Sequence inLanes(const Buffer &buffer, int64_t width,
                          bool isComplex = true);
  /// Scratch in registers, for a transform in lanes with constant positions.
  static Sequence registers(int64_t count);
  /// Read-only.
  static Sequence table(Kernel &kernel, const Style &style, int64_t count,
                        function_ref<Wide(int64_t)> valueAt);

  /// Element `i` is this one's `begin + i * step`, with the given lanes.
  Sequence every(const Index &begin, int64_t step,
                 const Lanes &lanes = 1) const;
  /// Swaps the real and imaginary parts, which reverses a transform's
  /// direction.
  Sequence swapped() const;
  /// Multiplies what is read, and what is to be written.
  Sequence times(const Sequence &factors) const;
  /// Applies `function` to what is read, and to what is to be written.
  Sequence
  map(const std::function<ComplexExpr(const Index &, const Lanes &,
                                      const ComplexExpr &)> &function) const;

  using Prefetch = std::function<void(const Index &i, const Lanes &lanes)>;

  std::function<ComplexExpr(const Index &i, const Lanes &lanes)> read;
  std::function<void(const Index &i, const Lanes &lanes, const ComplexExpr &)>
      write;
  /// Whether a transform may use this, its input, as working space.
  bool isDisposable = false;
  /// Asks the caches for elements; may be empty.
  Prefetch prefetch;
  /// Whether the parts lie apart, so that no order of the lanes is quicker than
  /// the natural one.
  bool isSplit = false;
};

/// Whether a line is best kept with its parts apart. With AVX2, the way from
/// there to a user's pairs would take slow shuffles across 128 bits.
bool prefersSplit(const Target &target);

/// Asks for `count` elements of a port, from `position` on along its last axis.
void prefetchRun(Port &port, Shape position, int64_t count,
                 int64_t elementBytes);

/// Constants in rows of `width` complex numbers, each read whole into a vector
/// for each part. A row of one is repeated across `spread` lanes.
class Twiddles {
public:
  Twiddles(Kernel &kernel, Type real, int64_t rows, int64_t width,
           int64_t spread,
           function_ref<Wide(int64_t row, int64_t lane)> valueAt);
  ComplexExpr read(const Index &row) const;

private:
  Buffer buffer;
  int64_t width, spread;
};

/// Zeroes the imaginary parts of bins 0 and `n/2` of a real transform.
Sequence withRealEnds(Kernel &kernel, const Sequence &bins, int64_t n);

/// Pairs of neighbouring samples as complex numbers.
Sequence asPairs(const Sequence &samples, const Style &style);

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_FFT_SEQUENCE_H
