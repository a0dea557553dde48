//===- Butterfly.h - Small transforms as graphs of real arithmetic --------===//

#ifndef QFFT_SUPPORT_BUTTERFLY_H
#define QFFT_SUPPORT_BUTTERFLY_H

#include <cstdint>
#include <vector>

namespace mlir::qfft {

/// Complex transforms run forward; a backward one swaps the real and imaginary
/// parts on both sides. A real signal of `n` samples has `n/2 + 1` bins.
enum class TransformKind : uint8_t { Complex, RealToHalf, HalfToReal };

/// A straight-line program for one short transform. Its steps are in an order
/// that keeps few values live.
struct Butterfly {
  struct Step {
    enum class Op : uint8_t {
      /// Part `b` of input `a`; the imaginary part is 1.
      Input,
      Add,
      Sub,
      /// `factor * a`
      Mul,
      /// `factor * a + b`
      Fma,
    };
    Op op;
    int a, b;
    double factor;
  };
  /// The steps that hold an output's parts; -1 is zero.
  struct Output {
    int re, im;
  };

  /// Derived once for each size and kind.
  static const Butterfly &get(int64_t n, TransformKind kind);

  int64_t countArithmetic() const;
  int64_t countMultiplications() const;
  /// How many values must go to memory and back with so many registers.
  int64_t countSpills(int64_t registers) const;

  std::vector<Step> steps;
  std::vector<Output> outputs;
};

} // namespace mlir::qfft

#endif // QFFT_SUPPORT_BUTTERFLY_H
