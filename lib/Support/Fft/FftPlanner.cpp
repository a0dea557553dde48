//===- FftPlanner.cpp - The cost model that picks FFT plans ---------------===//
//
// Costs are cycles. Each pass over the data costs its arithmetic or its stores,
// whichever is more, plus its spills, plus a toll if the data has left a cache.
//
//===----------------------------------------------------------------------===//

#include "qfft/Support/FftPlan.h"
#include "qfft/Support/Roots.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <map>

using namespace mlir::qfft;
using llvm::divideCeilSigned;
using Node = FftPlan::Node;
using Kind = TransformKind;

bool mlir::qfft::hasFactoredTwiddles(int64_t n, int64_t floatBytes,
                                     const Target &target) {

  return 2 * floatBytes * n > target.l2Bytes / 8;
}

namespace {

constexpr double kDynamicBatch = 64;

struct Candidate {
  FftPlan plan;
  double cost;
};
/// The cheapest first.
using Ranking = std::vector<Candidate>;

class Planner {
public:
  Planner(const FftProblem &problem, const Target &target, size_t count)
      : problem(problem), target(target), count(count),
        mostLanes(target.getLanes(problem.floatBytes)) {}

  /// Lanes that a dynamic size leaves empty cost as much as full ones.
  FftPlan provideForFew(const Candidate &many) {
    const FftPlan &plan = many.plan;
    bool isRows = plan.node == Node::Rows && problem.batch == 0;
    bool isColumns = plan.node == Node::Columns && problem.inner == 0;
    if (!isRows && !isColumns)
      return plan;
    Candidate one = planAxis(1, /*offersColumns=*/false).front();
    double batch = problem.batch ? problem.batch : kDynamicBatch;
    // Columns that do not fill their lanes go element by element.
    auto limit = isRows
                     ? std::min<int64_t>(
                           plan.lanes,
                           std::ceil(many.cost / std::ceil(batch / plan.lanes) /
                                     one.cost))
                     : plan.lanes;
    if (limit <= (isRows ? problem.leastBatch : problem.leastInner))
      return plan;
    return {Node::Few, plan.n, limit, {one.plan, plan}};
  }

  Ranking planAxis(double batch, bool offersColumns = true) {
    Ranking ranking;
    bool isStrided = problem.inner != 1;
    double floats = countFloats(problem.n, problem.kind);
    // Gathering and scattering go element by element.
    double strideToll = isStrided ? 3 * floats : 0;
    if (problem.inner > 1 && problem.inner <= kMostInterleaved)
      strideToll = floats * (2 + problem.inner) / mostLanes;
    for (const Candidate &line : planLine(problem.n, problem.kind))
      offer(ranking, line.plan, batch * (line.cost + strideToll));

    for (int64_t lanes = mostLanes; lanes >= 1; lanes /= 2) {
      // Scratch for every lane would outgrow what one transform may use.
      if (lanes > 1 && 2 * floats * lanes * problem.floatBytes > kMostLaneBytes)
        continue;
      for (const Candidate &inner : planLanes(problem.n, problem.kind, lanes)) {
        auto wrap = [&](Node node) {
          return FftPlan::wrap(node, problem.n, inner.plan, lanes);
        };
        double staging =
            lanes == 1 ? 0 : 2 * floats * stagingCost(floats, lanes);
        offer(ranking, wrap(Node::Rows),
              std::ceil(batch / lanes) *
                  (inner.cost + staging + lanes * strideToll));
        if (!isStrided || !offersColumns)
          continue;
        double side = problem.inner ? problem.inner : kDynamicBatch;
        double copies = side < lanes ? 4 * lanes * floats : 0;
        offer(ranking, wrap(Node::Columns),
              batch / side * std::ceil(side / lanes) *
                  (inner.cost + copies + 2 * floats * shuffleCost()));
      }
    }
    return ranking;
  }

private:
  static constexpr double kMostLaneBytes = 1 << 20;
  static constexpr int64_t kLargestPrimeButterfly = 31;
  static constexpr int64_t kLongestBluestein = 1 << 21;

  static double countFloats(int64_t n, Kind kind) {
    return kind == Kind::Complex ? 2 * n : n;
  }
  static int64_t countRows(int64_t n, Kind kind) {
    return kind == Kind::Complex ? n : n / 2 + 1;
  }

  void offer(Ranking &ranking, FftPlan plan, double cost) const {
    auto place = llvm::partition_point(
        ranking, [&](const Candidate &other) { return other.cost <= cost; });
    if (static_cast<size_t>(place - ranking.begin()) >= count)
      return;
    ranking.insert(place, {std::move(plan), cost});
    if (ranking.size() > count)
      ranking.pop_back();
  }

  double arithmeticCost() const {
    return target.hasSeparateAdders ? 0.36 : 0.5;
  }
  double shuffleCost() const { return target.hasSeparateAdders ? 0.42 : 0.5; }

  /// The toll for each vector that a pass over `bytes` moves.
  double cacheToll(double bytes, int64_t lanes) const {
    double share = static_cast<double>(lanes) / mostLanes;
    auto beyond = [&](double size) {
      return std::clamp(2 * (bytes / size - 0.75), 0.0, 1.0);
    };
    return share *
           (0.9 * beyond(target.l1Bytes) + 1.5 * beyond(target.l2Bytes));
  }

  double vectorBytes(int64_t lanes) const { return lanes * problem.floatBytes; }

  /// For each vector that is transposed on its way through scratch.
  double stagingCost(double floats, int64_t lanes) const {
    return std::max(1.0, llvm::Log2_64(lanes) * shuffleCost()) +
           1.5 * cacheToll(3 * floats * vectorBytes(lanes), lanes);
  }

  double butterflyCost(int64_t n, Kind kind) const {
    const Butterfly &butterfly = Butterfly::get(n, kind);
    double floats = countFloats(n, kind);
    double arithmetic = std::max(butterfly.countArithmetic() * arithmeticCost(),
                                 butterfly.countMultiplications() * 0.5);
    double spills = butterfly.countSpills(target.registers - 3);
    // Legs a large power of two apart overflow one set of the cache.
    constexpr int64_t kWays = 8;
    bool conflicts =
        n > kWays && problem.n % 1024 == 0 &&
        countFloats(problem.n, problem.kind) * problem.floatBytes >=
            target.l1Bytes;
    return std::max(arithmetic, floats) + 0.8 * spills +
           (conflicts ? 0.6 : 0.15) * floats + 2;
  }

  /// For each vector on its way from a grid's columns to the transpose. All
  /// results of a butterfly are live together there.
  double handOverCost(const FftPlan &columns, Kind kind) const {
    if (columns.node != Node::Butterfly)
      return 0.5;
    return std::max(
        0.0, 0.5 * std::log2(countFloats(columns.n, kind) / target.registers));
  }

  bool hasButterfly(int64_t n, Kind kind) const {
    return countFloats(n, kind) <= 4 * target.registers &&
           n <= kLargestButterfly &&
           largestPrimeFactor(n) <= (isPrime(n) ? kLargestPrimeButterfly : 13);
  }

  /// Plans for `lanes` transforms at once, one in each lane.
  const Ranking &planLanes(int64_t n, Kind kind, int64_t lanes) {
    auto [entry, isNew] = known.try_emplace({n, kind, lanes});
    Ranking &ranking = entry->second;
    if (!isNew)
      return ranking;
    if (hasButterfly(n, kind))
      offer(ranking, FftPlan::butterfly(n), butterflyCost(n, kind));
    double floats = countFloats(n, kind);
    double toll = floats * cacheToll(floats * vectorBytes(lanes), lanes);
    for (int64_t first : divisors(n)) {
      if (first == 1 || first == n ||
          !(hasButterfly(first, kind) || isPrime(first)))
        continue;
      int64_t second = n / first, rows = countRows(first, kind);
      double twiddles = second * (rows - 1) * 4 * arithmeticCost();
      const Candidate &head = planLanes(first, kind, lanes).front();
      for (const Candidate &tail : planLanes(second, Kind::Complex, lanes))
        offer(ranking, FftPlan::split(head.plan, tail.plan),
              second * head.cost + rows * tail.cost + twiddles + 2 * toll + 10);
    }
    offerConvolutions(ranking, n, kind, lanes);
    return ranking;
  }

  /// Plans for one transform, vectorized within itself.
  const Ranking &planLine(int64_t n, Kind kind) {
    auto [entry, isNew] = known.try_emplace({n, kind, 0});
    Ranking &ranking = entry->second;
    if (!isNew)
      return ranking;
    for (int64_t first : divisors(n)) {
      int64_t second = n / first, rows = countRows(first, kind);
      int64_t lanes = std::min<int64_t>(
          mostLanes, llvm::bit_floor<uint64_t>(std::min(rows, second)));
      if (lanes == 1 || 2 * std::max(rows, second) * vectorBytes(lanes) >
                            std::max<double>(kMostLaneBytes / 2,
                                             n * problem.floatBytes / 8.0))
        continue;
      int64_t columnBlocks = divideCeilSigned(second, lanes);
      int64_t rowBlocks = divideCeilSigned(rows, lanes);
      double vectors = 2 * columnBlocks * rowBlocks * lanes;
      double bytes = countFloats(n, kind) * problem.floatBytes;
      bool isFactored = hasFactoredTwiddles(n, problem.floatBytes, target);
      double common = vectors * ((isFactored ? 4 : 2) * arithmeticCost() +
                                 (llvm::Log2_64(lanes) + 2) * shuffleCost() +
                                 2 * cacheToll(3 * bytes, lanes));
      for (const Candidate &head : planLanes(first, kind, lanes))
        for (const Candidate &tail : planLanes(second, Kind::Complex, lanes))
          offer(ranking, FftPlan::split(head.plan, tail.plan, lanes),
                columnBlocks * head.cost + rowBlocks * tail.cost + common +
                    vectors * handOverCost(head.plan, kind));
    }
    offerConvolutions(ranking, n, kind, 0);
    return ranking;
  }

  /// The algorithms that wrap another plan: in lanes, or on a line if `lanes`
  /// is 0.
  void offerConvolutions(Ranking &ranking, int64_t n, Kind kind,
                         int64_t lanes) {
    auto plan = [&](int64_t length, Kind innerKind) -> const Ranking & {
      return lanes ? planLanes(length, innerKind, lanes)
                   : planLine(length, innerKind);
    };
    // What an elementwise pass costs for each complex number.
    auto sweep = [&](int64_t length) {
      double toll =
          cacheToll(4 * length * vectorBytes(std::max<int64_t>(lanes, 1)),
                    lanes ? lanes : mostLanes);
      return lanes ? 2.2 + 2 * toll : (6.5 + 2 * toll) / mostLanes;
    };
    if (kind != Kind::Complex && n % 2 == 0 && n > 2)
      for (const Candidate &inner : plan(n / 2, Kind::Complex))
        offer(ranking, FftPlan::wrap(Node::Half, n, inner.plan),
              inner.cost + 0.5 * n * sweep(n / 2) + 10);
    if (largestPrimeFactor(n) <= 13)
      return;
    // Nested convolutions lose accuracy.
    if (isPrime(n) && largestPrimeFactor(n - 1) <= kLargestPrimeButterfly) {
      double permutation =
          lanes
              ? n * (kind == Kind::Complex ? 1 : 2.5)
              : n * (3 + 6 * cacheToll(2 * n * problem.floatBytes, mostLanes));
      for (const Candidate &inner : plan(n - 1, kind))
        offer(ranking, FftPlan::wrap(Node::Rader, n, inner.plan),
              2 * inner.cost + permutation + countRows(n, kind) * sweep(n) / 2);
    }
    // A very long composite length is left to its factors.
    if ((lanes || n > kLongestBluestein) && !isPrime(n))
      return;
    for (int64_t length : findSmoothLengths(getLeastBluesteinLength(n, kind)))
      for (const Candidate &inner :
           llvm::ArrayRef(plan(length, Kind::Complex)).take_front())
        offer(ranking, FftPlan::wrap(Node::Bluestein, n, inner.plan),
              2 * inner.cost + (length + n) * sweep(length));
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
  int64_t mostLanes;
  std::map<std::tuple<int64_t, Kind, int64_t>, Ranking> known;
};

} // namespace

bool FftProblem::needsRuntimePlan() const {
  // The tables of a convolution take a transform at compile time.
  constexpr int64_t kLongestConvolved = 1 << 21, kLargestSmoothFactor = 1 << 12;
  return n == 0 || (n > kLongestConvolved &&
                    largestPrimeFactor(n) > kLargestSmoothFactor);
}

static FftPlan planForRunTime(const FftProblem &problem, const Target &target) {
  FftPlan one{Node::Runtime, 0, 1, {}};
  int64_t lanes = target.getLanes(problem.floatBytes);
  int64_t enough = std::max<int64_t>(lanes / 2, 2);
  auto few = [&](int64_t limit, Node node) -> FftPlan {
    return {Node::Few, 0, limit, {one, FftPlan::wrap(node, 0, one, lanes)}};
  };
  if (problem.n != 0)
    return one;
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
  if (problem.needsRuntimePlan())
    return {planForRunTime(problem, target)};
  Planner planner(problem, target, count);
  std::vector<FftPlan> plans;
  for (Candidate &candidate :
       planner.planAxis(problem.batch ? problem.batch : kDynamicBatch))
    plans.push_back(planner.provideForFew(candidate));
  return plans;
}
