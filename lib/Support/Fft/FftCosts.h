//===- FftCosts.h - How long an FFT plan will take ------------------------===//

#ifndef QFFT_SUPPORT_FFT_FFTCOSTS_H
#define QFFT_SUPPORT_FFT_FFTCOSTS_H

#include "Shuffles.h"
#include "qfft/Support/FftPlan.h"

#include <array>
#include <map>

namespace mlir::qfft {

/// What a plan does that takes time. Most count vectors.
enum class Effort : uint8_t {
#define QFFT_EFFORT(NAME, ...) NAME,
#include "FftEfforts.def"
  Count
};

struct Efforts {
  Efforts() = default;
  Efforts(Effort effort, double count) {
    counts[static_cast<size_t>(effort)] = count;
  }
  Efforts operator+(const Efforts &other) const;
  Efforts operator*(double times) const;

  std::array<double, static_cast<size_t>(Effort::Count)> counts = {};
};

/// Counts the efforts of the plans for one problem, and weighs them.
class FftCosts {
public:
  /// What a dynamic number of transforms is taken to be.
  static constexpr double kDynamicBatch = 64;

  FftCosts(const FftProblem &problem, const Target &target)
      : problem(problem), target(target),
        mostLanes(target.getLanes(problem.floatBytes)) {}

  double getCycles(const Efforts &efforts) const;

  /// Of a whole plan, for `batch` transforms.
  Efforts ofAxis(const FftPlan &plan, double batch);
  /// Of one transform in each of `lanes`, or of one on a line if that is 0.
  Efforts of(const FftPlan &plan, TransformKind kind, int64_t lanes);

private:
  Efforts ofButterfly(int64_t n, TransformKind kind);
  Efforts ofSplit(const FftPlan &plan, TransformKind kind, int64_t lanes);
  Efforts ofGrid(const FftPlan &plan, TransformKind kind);
  Efforts ofPacked(const FftPlan &plan);
  Efforts ofWrapper(const FftPlan &plan, TransformKind kind, int64_t lanes);
  /// For each vector that a pass over `bytes` moves: `beyondL1`, and the effort
  /// after it for the second cache.
  Efforts getToll(Effort beyondL1, double bytes, int64_t lanes) const;
  double getVectorBytes(int64_t lanes) const {
    return lanes * problem.floatBytes;
  }
  double getArithmeticCycles(const Butterfly &butterfly) const;

  const FftProblem &problem;
  const Target &target;
  int64_t mostLanes;
  std::map<std::pair<int64_t, TransformKind>, Efforts> butterflies;
  std::map<std::array<int64_t, 5>, size_t> shuffleCounts;
};

inline double countFloats(int64_t n, TransformKind kind) {
  return kind == TransformKind::Complex ? 2 * n : n;
}
inline int64_t countRows(int64_t n, TransformKind kind) {
  return kind == TransformKind::Complex ? n : n / 2 + 1;
}

} // namespace mlir::qfft

#endif // QFFT_SUPPORT_FFT_FFTCOSTS_H
