//===- RuntimeFft.h - A transform that is planned at run time -------------===//

#ifndef QFFT_CODEGEN_FFT_RUNTIME_RUNTIMEFFT_H
#define QFFT_CODEGEN_FFT_RUNTIME_RUNTIMEFFT_H

#include "Codegen/Fft/Algorithms.h"
#include "Passes.h"

namespace mlir::qfft {

/// The plan `runtime`, for one axis. A real transform goes through a complex
/// one, which has half its length if that is even. The complex one runs as
/// passes, or else as Bluestein's convolution.
class RuntimeFft {
public:
  /// Emits the planning and the tables at the start of the kernel. `n` must be
  /// known there. Only lengths up to `longestInLanes` may run in lanes.
  RuntimeFft(Kernel &kernel, Type real, const Index &n, TransformKind kind,
             int64_t longestInLanes);

  /// As `emitTransform`.
  void emit(const Style &style, const Sequence &in, const Sequence &out) const;

private:
  void layOut();
  void prepare() const;
  std::pair<Index, Index> chooseSides() const;

  /// Room for `count` neighbours, and for vectors that reach beyond them.
  Index getPlane(const Index &count) const {
    return (ceilDiv(count, width) + 2) * width;
  }
  void clear(const Style &style, const Strided &work, const Index &begin) const;
  void load(const Style &style, const Sequence &in, const Sequence &work) const;
  void store(const Style &style, const Sequence &work,
             const Sequence &out) const;
  void untangle(const Style &style, const Sequence &from,
                const Sequence &to) const;
  void transformComplex(const Style &style, const Strided &work) const;
  /// These transform `length` elements in place.
  void transformInLanes(int64_t lanes, const Strided &work) const;
  void transformLine(const Strided &line) const;

  Kernel &kernel;
  Type real;
  int64_t width;
  Index n;
  TransformKind kind;
  /// The length of the complex transform, and the one that has passes.
  Index complexLength, length;
  Condition isHalved = false, isChirped = false, fitsLanes = false;
  /// Bounds on the longer side of a line's grid, and on its padded elements.
  Index mostSide, mostCells;

  Buffer tables, gridRoots;
  /// For the columns and the rows of a line's grid, and for a whole in lanes.
  std::array<Passes, 3> passes;
  Strided halfRoots, chirp, filter;
};

/// The words at the start of the tables. The first holds `n` once they are
/// filled.
enum RuntimeWord : uint8_t { kPreparedLength, kGridRows, kGridColumns };

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_FFT_RUNTIME_RUNTIMEFFT_H
