//===- Approximations.h - Elementary functions of f32, as arithmetic ------===//

#ifndef QFFT_BACKEND_APPROXIMATIONS_H
#define QFFT_BACKEND_APPROXIMATIONS_H

#include "qfft/Transforms/Expr.h"

namespace mlir::qfft {

/// These take scalars and vectors. docs/numerics.md has their errors.
Expr approximateExp(const Expr &x);
Expr approximateExpM1(const Expr &x);
Expr approximateLog(const Expr &x, double logOfBase);
Expr approximateSine(const Expr &x, bool isCosine);
Expr approximateAtan2(const Expr &y, const Expr &x);
Expr approximateErf(const Expr &x);
Expr approximatePower(const Expr &x, const Expr &exponent);

} // namespace mlir::qfft

#endif // QFFT_BACKEND_APPROXIMATIONS_H
