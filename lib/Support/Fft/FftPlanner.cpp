//===- FftPlanner.cpp - The search for the cheapest FFT plans -------------===//

#include "FftCosts.h"
#include "qfft/Support/Roots.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir::qfft;
using llvm::divideCeilSigned;
using Node = FftPlan::Node;
using Kind = TransformKind;

namespace {

struct Candidate {
  FftPlan plan;
  double cost;
};
/// The cheapest first.
using Ranking = std::vector<Candidate>;

class Planner {
public:
  Planner(const FftProblem &problem, const Target &target, size_t count)
      : problem(problem), target(target), count(count), costs(problem, target),
        mostLanes(target.getLanes(problem.floatBytes)) {}

  /// Lanes that a dynamic size leaves empty cost as much as full ones.
  FftPlan provideForFew(const Candidate &many) {
    const FftPlan &plan = many.plan;
    bool isRows = plan.node == Node::Rows && problem.batch == 0;
    bool isColumns = plan.node == Node::Columns && problem.inner == 0;
    if (!isRows && !isColumns)
      return plan;
    Candidate one = planAxis(1, /*offersColumns=*/false).front();
    double runs = std::ceil(FftCosts::kDynamicBatch / plan.lanes);
    // Columns that do not fill their lanes go element by element.
    auto limit = isRows
                     ? std::min<int64_t>(plan.lanes,
                                         std::ceil(many.cost / runs / one.cost))
                     : plan.lanes;
    if (limit <= (isRows ? problem.leastBatch : problem.leastInner))
      return plan;
    return {Node::Few, plan.n, limit, {one.plan, plan}};
  }

  Ranking planAxis(double batch, bool offersColumns = true) {
    Ranking ranking;
    auto offerWhole = [&](const FftPlan &plan) {
      offer(ranking, plan, costs.ofAxis(plan, batch));
    };
    for (const Candidate &line : planInner(problem.n, problem.kind, 0))
      offerWhole(line.plan);
    for (int64_t lanes = mostLanes; lanes >= 1; lanes /= 2) {
      // Scratch for every lane would outgrow what one transform may use.
      if (lanes > 1 && 2 * countFloats(problem.n, problem.kind) * lanes *
                               problem.floatBytes >
                           kMostLaneBytes)
        continue;
      for (const Candidate &inner : planInner(problem.n, problem.kind, lanes)) {
        offerWhole(FftPlan::wrap(Node::Rows, problem.n, inner.plan, lanes));
        if (problem.inner != 1 && offersColumns)
          offerWhole(
              FftPlan::wrap(Node::Columns, problem.n, inner.plan, lanes));
      }
    }
    return ranking;
  }

private:
  static constexpr double kMostLaneBytes = 1 << 20;
  static constexpr int64_t kLargestPrimeButterfly = 31;
  static constexpr int64_t kLargestLoneFactor = 1 << 12;
  static constexpr int64_t kLongestSingleRun = 1 << 19;
  static constexpr int64_t kLargestPackedRadix = 16;

  using Offer = llvm::function_ref<void(const FftPlan &)>;

  void offer(Ranking &ranking, const FftPlan &plan,
             const Efforts &efforts) const {
    double cost = costs.getCycles(efforts);
    auto place = llvm::partition_point(
        ranking, [&](const Candidate &other) { return other.cost <= cost; });
    if (static_cast<size_t>(place - ranking.begin()) >= count)
      return;
    ranking.insert(place, {plan, cost});
    if (ranking.size() > count)
      ranking.pop_back();
  }

  bool hasButterfly(int64_t n, Kind kind) const {
    return countFloats(n, kind) <= 4 * target.registers &&
           n <= kLargestButterfly &&
           largestPrimeFactor(n) <= (isPrime(n) ? kLargestPrimeButterfly : 13);
  }

  /// Plans for a transform in each of `lanes`, or for one on a line if that is
  /// 0.
  const Ranking &planInner(int64_t n, Kind kind, int64_t lanes) {
    auto [entry, isNew] = known.try_emplace({n, kind, lanes});
    Ranking &ranking = entry->second;
    if (!isNew)
      return ranking;
    auto add = [&](const FftPlan &plan) {
      offer(ranking, plan, costs.of(plan, kind, lanes));
    };
    if (lanes) {
      offerSplits(n, kind, lanes, add);
    } else {
      offerGrids(n, kind, add);
      // Only AVX-512 shuffles two vectors in any order at one stroke.
      if (kind == Kind::Complex && target.vectorBytes == 64)
        offerPacked(n, add);
    }
    offerWrappers(n, kind, lanes, add);
    return ranking;
  }

  void offerSplits(int64_t n, Kind kind, int64_t lanes, Offer add) {
    if (hasButterfly(n, kind))
      add(FftPlan::butterfly(n));
    for (int64_t first : divisors(n)) {
      if (first == 1 || first == n ||
          !(hasButterfly(first, kind) || isPrime(first)))
        continue;
      for (const Candidate &head :
           llvm::ArrayRef(planInner(first, kind, lanes)).take_front())
        for (const Candidate &tail : planInner(n / first, Kind::Complex, lanes))
          add(FftPlan::split(head.plan, tail.plan));
    }
  }

  void offerGrids(int64_t n, Kind kind, Offer add) {
    for (int64_t first : divisors(n)) {
      int64_t second = n / first, rows = countRows(first, kind);
      int64_t lanes = std::min<int64_t>(
          mostLanes, llvm::bit_floor<uint64_t>(std::min(rows, second)));
      // Each thread has scratch for a side, unless there is only one run.
      int64_t side = rows == lanes && target.vectorBytes == 64 &&
                             second <= kLongestSingleRun
                         ? rows
                         : std::max(rows, second);
      if (lanes == 1 || 2 * side * lanes * problem.floatBytes >
                            std::max<double>(kMostLaneBytes / 2,
                                             n * problem.floatBytes / 8.0))
        continue;
      for (const Candidate &head : planInner(first, kind, lanes))
        for (const Candidate &tail : planInner(second, Kind::Complex, lanes))
          add(FftPlan::split(head.plan, tail.plan, lanes));
    }
  }

  /// The products of `passes` butterflies of up to `largest`.
  static std::vector<FftPlan> findProducts(int64_t n, int64_t passes,
                                           int64_t largest) {
    if (passes == 1)
      return std::vector(n > 1 && n <= largest, FftPlan::butterfly(n));
    std::vector<FftPlan> products;
    for (int64_t radix = 2; radix <= largest; ++radix)
      if (n % radix == 0)
        for (const FftPlan &rest : findProducts(n / radix, passes - 1, largest))
          products.push_back(FftPlan::split(FftPlan::butterfly(radix), rest));
    return products;
  }

  void offerPacked(int64_t n, Offer add) const {
    constexpr int64_t kMostPasses = 5;
    for (int64_t lanes : {mostLanes, mostLanes / 2}) {
      // Twice the registers' worth still beats a grid with empty lanes.
      if (n > lanes * target.registers ||
          (lanes < mostLanes && n >= 2 * lanes * lanes))
        continue;
      bool isFound = false;
      for (int64_t passes = 2; passes <= (isFound ? 3 : kMostPasses); ++passes)
        for (const FftPlan &product : findProducts(
                 n, passes, std::min(n / lanes, kLargestPackedRadix))) {
          add(FftPlan::wrap(Node::Packed, n, product, lanes));
          isFound = true;
        }
    }
  }

  void offerWrappers(int64_t n, Kind kind, int64_t lanes, Offer add) {
    if (kind != Kind::Complex && n % 2 == 0 && n > 2)
      for (const Candidate &inner : planInner(n / 2, Kind::Complex, lanes))
        add(FftPlan::wrap(Node::Half, n, inner.plan));
    // Only a line's tables can be computed by the kernel.
    bool isLong = n > kLongestConstantChirp;
    if (largestPrimeFactor(n) <= 13 || (lanes && isLong))
      return;
    // Nested convolutions lose accuracy.
    if (!isLong && isPrime(n) &&
        largestPrimeFactor(n - 1) <= kLargestPrimeButterfly)
      for (const Candidate &inner : planInner(n - 1, kind, lanes))
        add(FftPlan::wrap(Node::Rader, n, inner.plan));
    // A very long composite length is left to its factors.
    if (lanes ? !isPrime(n)
              : isLong && largestPrimeFactor(n) <= kLargestLoneFactor)
      return;
    for (int64_t length : findSmoothLengths(getLeastBluesteinLength(n, kind)))
      for (const Candidate &inner :
           llvm::ArrayRef(planInner(length, Kind::Complex, lanes))
               .take_front(2))
        add(FftPlan::wrap(Node::Bluestein, n, inner.plan));
  }

  /// For each small odd factor, its first multiple by a power of two that
  /// reaches `least`.
  static std::vector<int64_t> findSmoothLengths(int64_t least) {
    std::vector<int64_t> lengths;
    for (int64_t odd : {1, 3, 5, 7, 9, 15, 25})
      lengths.push_back(odd * llvm::PowerOf2Ceil(divideCeilSigned(least, odd)));
    return lengths;
  }

  const FftProblem &problem;
  const Target &target;
  size_t count;
  FftCosts costs;
  int64_t mostLanes;
  std::map<std::tuple<int64_t, Kind, int64_t>, Ranking> known;
};

} // namespace

static FftPlan planForRunTime(const FftProblem &problem, const Target &target) {
  FftPlan one{Node::Runtime, 0, 1, {}};
  int64_t lanes = target.getLanes(problem.floatBytes);
  int64_t enough = std::max<int64_t>(lanes / 2, 2);
  auto few = [&](int64_t limit, Node node) -> FftPlan {
    return {Node::Few, 0, limit, {one, FftPlan::wrap(node, 0, one, lanes)}};
  };
  if (problem.inner == 0)
    return few(lanes, Node::Columns);
  if (problem.inner >= enough)
    return FftPlan::wrap(
        Node::Columns, 0, one,
        std::min<int64_t>(lanes, llvm::bit_floor<uint64_t>(problem.inner)));
  bool hasRows = problem.batch == 0 || problem.batch >= enough;
  return problem.inner == 1 && hasRows ? few(enough, Node::Rows) : one;
}

std::vector<FftPlan> mlir::qfft::planFft(const FftProblem &problem,
                                         const Target &target, size_t count) {
  if (problem.n == 0)
    return {planForRunTime(problem, target)};
  Planner planner(problem, target, count);
  std::vector<FftPlan> plans;
  for (Candidate &candidate : planner.planAxis(
           problem.batch ? problem.batch : FftCosts::kDynamicBatch))
    plans.push_back(planner.provideForFew(candidate));
  return plans;
}
