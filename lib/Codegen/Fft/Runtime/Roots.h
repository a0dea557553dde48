//===- Roots.h - Roots of unity, computed by the kernel -------------------===//

#ifndef QFFT_CODEGEN_FFT_RUNTIME_ROOTS_H
#define QFFT_CODEGEN_FFT_RUNTIME_ROOTS_H

#include "Codegen/Emit/Kernel.h"

namespace mlir::qfft {

/// Complex numbers whose parts lie apart. Distances count floats.
struct Strided {
  ComplexExpr load(const Index &i, int64_t width) const;
  /// Element `i` in each of `width` lanes.
  ComplexExpr loadOne(const Index &i, int64_t width) const;
  void store(const Index &i, const ComplexExpr &x) const;
  /// Element `i` is this one's `begin + i * stride`.
  Strided every(const Index &begin, const Index &stride = 1) const {
    return {first.from(begin * step), step * stride, toImaginary};
  }
  /// Whole vectors of each part, one after the other.
  static Strided vectors(const Buffer &buffer, int64_t width) {
    return {buffer, 2 * width, width};
  }

  Buffer first;
  Index step, toImaginary;
};

/// The integers from `first` on, as `i32`.
Expr countFrom(Kernel &kernel, const Index &first, int64_t width);

/// `exp(-2*pi*i * j*k/n)` for vectors of `i32`, within an ulp or two of a
/// double. `n` and `j*k/n` are at most 2^28.
ComplexExpr computeRoots(Type real, const Expr &j, const Expr &k,
                         const Index &n);

/// The roots `row * column / n`. A vector holds neighbouring columns, and all
/// rows of those lie together.
struct RootGrid {
  /// The rows of `column`, and of its neighbours if it starts a vector.
  Strided getColumn(const Index &column) const;
  Index countFloats(const Index &columns) const {
    return ceilDiv(columns, width) * rows * 2 * width;
  }
  void fill(Kernel &kernel, const Index &columns, const Index &n) const;

  Buffer buffer;
  Index rows;
  int64_t width;
};

/// The roots `j^2 / 2n`, for Bluestein's algorithm. Each plane has room for a
/// vector more than its numbers.
struct Chirp {
  /// Also writes the `length` samples that `inCount` inputs are convolved with
  /// for `outCount` results, times `scale`, and a vector of zeros after them.
  void fill(Kernel &kernel, const Strided &signal, const Index &length,
            const Index &inCount, const Index &outCount,
            const Expr &scale) const;

  Strided roots;
  Index n;
};

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_FFT_RUNTIME_ROOTS_H
