//===- FixedPoint.cpp - Real factors as a multiplier and a shift ----------===//

#include "qfft/Support/FixedPoint.h"

#include <cmath>
#include <limits>

using namespace mlir::qfft;

FixedPoint mlir::qfft::toFixedPoint(double factor) {
  if (!(factor >= std::numeric_limits<double>::min()))
    return {0, 31};
  int exponent = std::numeric_limits<double>::max_exponent + 1;
  double fraction = std::isinf(factor) ? 0.5 : std::frexp(factor, &exponent);
  int64_t multiplier = std::llround(std::ldexp(fraction, 31));
  if (multiplier == int64_t{1} << 31) {
    multiplier /= 2;
    ++exponent;
  }
  return {static_cast<int32_t>(multiplier), 31 - exponent};
}
