//===- NarrowFloats.h - Floats of under 32 bits, in integer ops -----------===//

#ifndef QFFT_BUILDERS_NARROWFLOATS_H
#define QFFT_BUILDERS_NARROWFLOATS_H

#include "qfft/Transforms/Expr.h"

namespace mlir::qfft {

/// Rounds an f64 to the neighbouring f32 with an odd last bit, which then
/// rounds to a narrower float as the f64 itself would.
Expr roundToOdd(const Expr &wide);
Expr dropBitsToEven(const Expr &bits, int count);

/// To f32, which is exact.
Expr widenFloat8(const Expr &narrow);
/// From f32, ties to even. An overflow gives infinity, or else NaN.
Expr narrowToFloat8(const Expr &x, Type float8);

} // namespace mlir::qfft

#endif // QFFT_BUILDERS_NARROWFLOATS_H
