//===- FftPlan.h - How one axis of an FFT is computed ---------------------===//

#ifndef QFFT_SUPPORT_FFTPLAN_H
#define QFFT_SUPPORT_FFTPLAN_H

#include "qfft/Support/Butterfly.h"
#include "qfft/Support/Target.h"

namespace mlir::qfft {

/// A tree of algorithms. The text form is in docs/plans.md.
struct FftPlan {
  enum class Node : uint8_t {
    /// `16`: straight-line code.
    Butterfly,
    /// `a*b`: Cooley-Tukey, the transforms of `a` first.
    Split,
    /// `grid8(a, b)`: the same, with the lanes first over the transforms of
    /// `a` and then, after a transpose, over those of `b`.
    Grid,
    /// `half(a)`: a real transform through a complex one of half the length.
    Half,
    /// `rader(a)`: a prime length through a convolution that is one shorter.
    Rader,
    /// `bluestein(n, a)`: any length through a longer convolution.
    Bluestein,
    /// `rows8(a)`: a transform in each lane, transposed on the way in and out.
    Rows,
    /// `columns8(a)`: a transform in each lane, the lanes along the last axis.
    Columns,
    /// `few6(a, b)`: `a` if fewer than `lanes` transforms turn up, or else `b`.
    Few,
    /// `runtime`: any length, with a plan and tables that the kernel makes.
    Runtime,
    /// `packed16(a*b*c)`: passes of butterflies in registers, with the lanes
    /// over the butterflies of a pass.
    Packed,
  };

  static FftPlan butterfly(int64_t n) { return {Node::Butterfly, n, 1, {}}; }
  /// A split if `lanes` is 0, and otherwise a grid.
  static FftPlan split(FftPlan first, FftPlan second, int64_t lanes = 0);
  static FftPlan wrap(Node node, int64_t n, FftPlan inner, int64_t lanes = 1);

  /// Parses one plan for each axis, with semicolons between them.
  static llvm::Expected<std::vector<FftPlan>> parse(llvm::StringRef text);
  static std::string print(llvm::ArrayRef<FftPlan> plans);
  std::string str() const;

  /// The plan that a large batch takes.
  const FftPlan &forMany() const {
    return node == Node::Few ? children[1] : *this;
  }
  /// The lengths of the butterflies, in the order in which they run.
  std::vector<int64_t> getRadices() const;
  /// Whether it serves any length, and then `n` is 0.
  bool isRuntime() const { return n == 0; }
  /// Whether it needs an axis after the transformed one.
  bool hasColumns() const;

  /// Checks that this is a whole plan for a transform of `length` and `kind`.
  llvm::Error verify(int64_t length, TransformKind kind) const;

  Node node;
  int64_t n;
  int64_t lanes;
  std::vector<FftPlan> children;
};

inline constexpr int64_t kLargestButterfly = 64;

/// The tables of a longer convolution would take the compiler seconds, so the
/// kernel computes them.
inline constexpr int64_t kLongestConstantChirp = 1 << 20;

/// The least length of the convolution in Bluestein's algorithm.
inline int64_t getLeastBluesteinLength(int64_t n, TransformKind kind) {
  return kind == TransformKind::Complex ? 2 * n - 1 : n + n / 2;
}

/// The transforms along one axis of a tensor.
struct FftProblem {
  /// 0 if it is dynamic.
  int64_t n;
  TransformKind kind;
  /// The size of a float: 4 or 8.
  int64_t floatBytes;
  /// How many transforms are done together, or 0 if that is dynamic.
  int64_t batch;
  /// How many of them lie side by side in memory: 1 on the last axis, and 0 if
  /// that is dynamic.
  int64_t inner;
  /// What the static sizes multiply to, if `batch` or `inner` is dynamic.
  int64_t leastBatch = 1, leastInner = 1;
};

/// Up to this many transforms that lie side by side are pulled apart by
/// shuffles.
inline constexpr int64_t kMostInterleaved = 8;

/// Up to `count` plans, the one with the least estimated time first.
std::vector<FftPlan> planFft(const FftProblem &problem, const Target &target,
                             size_t count = 1);

/// Whether a grid multiplies two small tables to get each twiddle.
bool hasFactoredTwiddles(int64_t n, int64_t floatBytes, const Target &target);

} // namespace mlir::qfft

#endif // QFFT_SUPPORT_FFTPLAN_H
