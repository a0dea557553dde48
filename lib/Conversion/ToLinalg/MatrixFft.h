//===- MatrixFft.h - A transform as products of real matrices -------------===//

#ifndef QFFT_CONVERSION_TOLINALG_MATRIXFFT_H
#define QFFT_CONVERSION_TOLINALG_MATRIXFFT_H

#include "qfft/Transforms/Tensors.h"

namespace mlir::qfft {

/// A product costs more with its radix, and a twiddle the same for any.
inline constexpr int64_t kLargestRadix = 13;

/// A table of powers of the `n`-th root of unity, as two tensors of floats.
struct Roots {
  /// `exponent` takes a row and a column, and gives less than `n`.
  static Roots make(ImplicitLocOpBuilder &b, Type real, const Index &n,
                    bool forward, const std::array<Index, 2> &shape,
                    function_ref<Index(const Index &, const Index &)> exponent);

  Value re, im;
};

/// The first `kept` elements of the unscaled transform of length `n` along
/// `axis`. The input may be real, or end early in place of zeros, and a real
/// `result` type takes the real parts. No prime factor of `n` is above
/// `kLargestRadix`.
Value transformByMatrices(ImplicitLocOpBuilder &b, Value input, int64_t axis,
                          int64_t n, bool forward, const Index &kept,
                          Type result);

} // namespace mlir::qfft

#endif // QFFT_CONVERSION_TOLINALG_MATRIXFFT_H
