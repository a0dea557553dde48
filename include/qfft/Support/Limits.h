//===- Limits.h - The largest problems that qfft takes --------------------===//

#ifndef QFFT_SUPPORT_LIMITS_H
#define QFFT_SUPPORT_LIMITS_H

#include <cstdint>

namespace mlir::qfft {

/// A size, stride or padding. The product of two fits in 64 bits.
inline constexpr int64_t kMaxSize = (int64_t{1} << 31) - 1;
inline constexpr int64_t kMaxElements = int64_t{1} << 40;
inline constexpr int64_t kMaxRank = 16;
inline constexpr int64_t kMaxTransformLength = int64_t{1} << 27;
/// The elements of a constant that the compiler expands or computes.
inline constexpr int64_t kMaxConstantElements = int64_t{1} << 28;
inline constexpr int64_t kMaxThreads = 1024;
/// The ops of a function, once its calls are inlined.
inline constexpr int64_t kMaxOps = int64_t{1} << 20;
/// Views of views.
inline constexpr int64_t kMaxViewChain = 256;
/// Of brackets in text.
inline constexpr int64_t kMaxNesting = 1000;

} // namespace mlir::qfft

#endif // QFFT_SUPPORT_LIMITS_H
