//===- FftCosts.cpp - How long an FFT plan will take ----------------------===//

#include "FftCosts.h"

#include "qfft/Support/Roots.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace mlir::qfft;
using llvm::divideCeilSigned;
using Node = FftPlan::Node;
using Kind = TransformKind;

Efforts Efforts::operator+(const Efforts &other) const {
  Efforts sum;
  std::transform(counts.begin(), counts.end(), other.counts.begin(),
                 sum.counts.begin(), std::plus());
  return sum;
}

Efforts Efforts::operator*(double times) const {
  Efforts product = *this;
  for (double &count : product.counts)
    count *= times;
  return product;
}

double FftCosts::getCycles(const Efforts &efforts) const {
  static constexpr std::array<double, 5> kWeights[] = {
#define QFFT_EFFORT(NAME, ...) {__VA_ARGS__},
#include "FftEfforts.def"
  };
  size_t machine = target.isWasm() ? 4
                                   : 2 * (target.vectorBytes == 64) +
                                         !target.hasSeparateAdders;
  double cycles = 0;
  for (auto [count, weights] : llvm::zip_equal(efforts.counts, kWeights))
    cycles += count * weights[machine];
  return cycles;
}

bool mlir::qfft::hasFactoredTwiddles(int64_t n, int64_t floatBytes,
                                     const Target &target) {
  return 2 * floatBytes * n > target.l2Bytes / 8;
}

Efforts FftCosts::getToll(Effort beyondL1, double bytes, int64_t lanes) const {
  auto beyond = [&](double size) {
    return std::clamp(2 * (bytes / size - 0.75), 0.0, 1.0) * lanes / mostLanes;
  };
  auto beyondL2 = static_cast<Effort>(static_cast<int>(beyondL1) + 1);
  return Efforts(beyondL1, beyond(target.l1Bytes)) +
         Efforts(beyondL2, beyond(target.l2Bytes));
}

double FftCosts::getArithmeticCycles(const Butterfly &butterfly) const {
  return std::max(butterfly.countArithmetic() *
                      (target.hasSeparateAdders ? 0.36 : 0.5),
                  butterfly.countMultiplications() * 0.5);
}

Efforts FftCosts::ofButterfly(int64_t n, Kind kind) {
  auto [entry, isNew] = butterflies.try_emplace({n, kind});
  if (!isNew)
    return entry->second;
  const Butterfly &butterfly = Butterfly::get(n, kind);
  double floats = countFloats(n, kind),
         arithmetic = getArithmeticCycles(butterfly);
  constexpr int64_t kWays = 8;
  // A long convolution has a large power of two in its length.
  bool isConvolved = problem.n > 4096 && largestPrimeFactor(problem.n) > 31;
  bool conflicts = n > kWays && (problem.n % 1024 == 0 || isConvolved) &&
                   countFloats(problem.n, problem.kind) * problem.floatBytes >=
                       target.l1Bytes;
  constexpr double kLongestCode = 600;
  double length = std::min(butterfly.countArithmetic() / kLongestCode, 1.0);
  return entry->second =
             Efforts(Effort::Arithmetic, std::max(arithmetic, floats)) +
             Efforts(Effort::Spills,
                     butterfly.countSpills(target.registers - 3)) +
             Efforts(Effort::Multiplications,
                     butterfly.countMultiplications()) +
             Efforts(Effort::Crowded,
                     arithmetic *
                         std::max(0.0, 1 - 0.5 * target.registers / floats)) +
             Efforts(Effort::Moves, floats) +
             Efforts(Effort::Conflicts, conflicts * floats) +
             Efforts(Effort::Butterflies, 1) +
             Efforts(Effort::LongCode, arithmetic * length * length);
}

/// The share of the legs that overflow the cache, in the first butterflies over
/// a signal that spans `bytes`, and in the last. Legs that lie whole pages
/// apart share one set.
static std::pair<double, double> getConflicts(const FftPlan &plan, Kind kind,
                                              double bytes) {
  constexpr int64_t kPageBytes = 4096, kWays = 8;
  std::vector<int64_t> radices = plan.getRadices();
  if (kind == Kind::HalfToReal)
    std::reverse(radices.begin(), radices.end());
  auto excess = [&](int64_t radix) {
    int64_t sets = kPageBytes / std::gcd<int64_t>(bytes / radix, kPageBytes);
    return std::max(0.0, 1 - 1.0 * kWays * sets / radix);
  };
  return {excess(radices.front()), excess(radices.back())};
}

Efforts FftCosts::ofSplit(const FftPlan &plan, Kind kind, int64_t lanes) {
  const FftPlan &first = plan.children[0], &second = plan.children[1];
  int64_t rows = countRows(first.n, kind);
  double floats = countFloats(plan.n, kind);
  return of(first, kind, lanes) * second.n +
         of(second, Kind::Complex, lanes) * rows +
         Efforts(Effort::Twiddles, second.n * (rows - 1)) +
         Efforts(Effort::Splits, 1) +
         Efforts(Effort::Nested, first.node == Node::Split ? floats : 0) +
         getToll(Effort::LanesBeyondL1, floats * getVectorBytes(lanes), lanes) *
             floats;
}

Efforts FftCosts::ofGrid(const FftPlan &plan, Kind kind) {
  const FftPlan &first = plan.children[0], &second = plan.children[1];
  int64_t lanes = plan.lanes, rows = countRows(first.n, kind);
  int64_t columnRuns = divideCeilSigned(second.n, lanes),
          rowRuns = divideCeilSigned(rows, lanes);
  double bytes = countFloats(plan.n, kind) * problem.floatBytes;
  bool isFactored = hasFactoredTwiddles(plan.n, problem.floatBytes, target);
  // All results of a butterfly are live together on their way to a transpose.
  Efforts handOver =
      first.node != Node::Butterfly
          ? Efforts(Effort::Stored, 1)
          : Efforts(Effort::HandOvers,
                    std::max(0.0, 0.5 * std::log2(countFloats(first.n, kind) /
                                                  target.registers)));
  // The first pass of a long side reads more streams than are prefetched.
  const FftPlan &reading = kind == Kind::HalfToReal ? second : first;
  double scattered = std::clamp(std::log2(reading.n / 16.0) / 3, 0.0, 1.0);
  // A real vector takes half the bytes of a line, which is then fetched twice.
  auto [reads, writes] = getConflicts(plan, kind, bytes);
  double conflicts = reads * (kind == Kind::RealToHalf ? 2 : 1) +
                     writes * (kind == Kind::HalfToReal ? 2 : 1);
  Efforts perVector =
      Efforts(Effort::Twiddles, isFactored ? 1 : 0.5) +
      Efforts(Effort::Shuffles, llvm::Log2_64(lanes) + 2) + handOver +
      getToll(Effort::GridBeyondL1, 3 * bytes, lanes) +
      getToll(Effort::ScatteredReadsBeyondL1, 3 * bytes, lanes) * scattered +
      Efforts(Effort::GridConflicts,
              2 * bytes > target.l1Bytes ? conflicts : 0) +
      Efforts(Effort::ScatteredInBatch,
              3 * bytes < target.l1Bytes &&
                      problem.batch * bytes > target.l1Bytes
                  ? scattered
                  : 0) +
      Efforts(Effort::Misaligned,
              (first.n % (lanes / 2) != 0) + (second.n % (lanes / 2) != 0));
  return of(first, kind, lanes) * columnRuns +
         of(second, Kind::Complex, lanes) * rowRuns +
         perVector * (2 * columnRuns * rowRuns * lanes);
}

Efforts FftCosts::ofPacked(const FftPlan &plan) {
  Efforts sum;
  PackedPass last{plan.n, plan.lanes, 1, 1};
  for (int64_t radix : plan.getRadices()) {
    PackedPass pass{plan.n, plan.lanes, radix, last.done * last.radix};
    double groups = pass.countGroups(), vectors = 2 * groups * radix;
    auto [shuffles, isNew] = shuffleCounts.try_emplace(
        {plan.n, plan.lanes, last.done, last.radix, radix});
    if (isNew && pass.done > 1)
      shuffles->second =
          ShuffleNetwork::find(last.getContents(/*isInput=*/false),
                               pass.getContents(/*isInput=*/true),
                               16 / problem.floatBytes)
              .shuffles.size();
    double ends = (pass.done == 1) + pass.isLast();
    sum = sum +
          Efforts(Effort::Arithmetic,
                  groups * getArithmeticCycles(
                               Butterfly::get(radix, Kind::Complex))) +
          Efforts(Effort::Twiddles, pass.isLast() ? 0 : groups * (radix - 1)) +
          Efforts(Effort::Permutes, 2 * shuffles->second + ends * vectors) +
          Efforts(Effort::Misaligned,
                  plan.n / radix % (plan.lanes / 2) ? ends * vectors : 0) +
          Efforts(Effort::PackedSpills,
                  std::max(0.0, vectors + 2 * radix - target.registers));
    last = pass;
  }
  return sum;
}

Efforts FftCosts::ofWrapper(const FftPlan &plan, Kind kind, int64_t lanes) {
  const FftPlan &inner = plan.children[0];
  int64_t n = plan.n;
  // For each complex number.
  auto sweep = [&](int64_t length) {
    Efforts toll =
        getToll(Effort::SweepsBeyondL1,
                4 * length * getVectorBytes(std::max<int64_t>(lanes, 1)),
                lanes ? lanes : mostLanes);
    return lanes ? Efforts(Effort::LaneSweeps, 1) + toll
                 : (Efforts(Effort::LineSweeps, 1) + toll) * (1.0 / mostLanes);
  };
  if (plan.node == Node::Half)
    return of(inner, Kind::Complex, lanes) + sweep(n / 2) * (0.5 * n) +
           Efforts(Effort::Splits, 1);
  if (plan.node == Node::Bluestein)
    return of(inner, Kind::Complex, lanes) * 2 +
           sweep(inner.n) * (inner.n / 2.0 + n);
  Efforts permutation =
      lanes ? Efforts(Effort::PermutedInLanes, kind == Kind::Complex ? 1 : 2.5)
            : Efforts(Effort::PermutedOnLine, 1) +
                  getToll(Effort::PermutedBeyondL1, 2 * n * problem.floatBytes,
                          mostLanes);
  return of(inner, kind, lanes) * 2 + permutation * n +
         sweep(n) * (countRows(n, kind) / 2.0);
}

Efforts FftCosts::of(const FftPlan &plan, Kind kind, int64_t lanes) {
  switch (plan.node) {
  case Node::Butterfly:
    return ofButterfly(plan.n, kind);
  case Node::Split:
    return ofSplit(plan, kind, lanes);
  case Node::Grid:
    return ofGrid(plan, kind);
  case Node::Packed:
    return ofPacked(plan);
  default:
    return ofWrapper(plan, kind, lanes);
  }
}

Efforts FftCosts::ofAxis(const FftPlan &plan, double batch) {
  int64_t lanes = plan.lanes;
  double floats = countFloats(problem.n, problem.kind);
  double shuffleCycles = target.hasSeparateAdders ? 0.42 : 0.5;
  if (plan.node == Node::Columns) {
    double side = problem.inner ? problem.inner : kDynamicBatch;
    auto [first, last] =
        getConflicts(plan, problem.kind, floats * problem.floatBytes * side);
    Efforts run =
        of(plan.children[0], problem.kind, lanes) +
        Efforts(Effort::Singles, side < lanes ? 4 * lanes * floats : 0) +
        Efforts(Effort::Shuffles, 2 * floats) +
        Efforts(Effort::SplitColumns,
                plan.children[0].node == Node::Butterfly ? 0 : floats) +
        Efforts(Effort::FirstConflicts, first * floats) +
        Efforts(Effort::LastConflicts, last * floats);
    return run * (batch / side * std::ceil(side / lanes));
  }
  // Gathering and scattering go element by element.
  Efforts strided(Effort::Singles,
                  problem.inner == 1 ? 0
                  : problem.inner > 1 && problem.inner <= kMostInterleaved
                      ? floats * (2 + problem.inner) / mostLanes
                      : 3 * floats);
  if (plan.node != Node::Rows)
    return (of(plan, problem.kind, 0) + strided) * batch;
  Efforts staging = Efforts(Effort::Staged, std::max(1.0, llvm::Log2_64(lanes) *
                                                              shuffleCycles)) +
                    getToll(Effort::StagedBeyondL1,
                            3 * floats * getVectorBytes(lanes), lanes);
  Efforts run = of(plan.children[0], problem.kind, lanes) +
                staging * (lanes == 1 ? 0 : 2 * floats) + strided * lanes;
  return run * std::ceil(batch / lanes);
}
