//===- FixedPoint.h - Real factors as a multiplier and a shift ------------===//

#ifndef QFFT_SUPPORT_FIXEDPOINT_H
#define QFFT_SUPPORT_FIXEDPOINT_H

#include <cstdint>

namespace mlir::qfft {

/// `multiplier * 2^-shift`.
struct FixedPoint {
  int32_t multiplier;
  int32_t shift;
};

/// The nearest fixed-point number with a multiplier in `[2^30, 2^31)`. A factor
/// that is subnormal, not positive or NaN gives a multiplier of 0; infinity is
/// read as `2^1024`.
FixedPoint toFixedPoint(double factor);

} // namespace mlir::qfft

#endif // QFFT_SUPPORT_FIXEDPOINT_H
