//===- Lookups.cpp - Reads whose place in time an op computes -------------===//
//
// Reflected padding, resampling and loops over time read at an index that is
// arithmetic on the row and the length. Running that arithmetic on ranges gives
// their windows, whatever the formula.
//
//===----------------------------------------------------------------------===//

#include "Reaches.h"
#include "Timeline.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"
#include "qfft/IR/Dialect.h"

#include <numeric>

using namespace mlir;
using namespace mlir::qfft;

/// A row at which all has settled, and the length of a signal that goes on far
/// beyond it.
static constexpr int64_t kLateRow = int64_t{1} << 28,
                         kEndless = int64_t{1} << 48;
/// How far a read may lie from its row's own time.
static constexpr int64_t kLongestReach = 1 << 22;

LogicalResult qfft::checkBody(const Timeline &timeline, const Track &track) {
  Operation *op = track.result.getOwner();
  SetVector<Value> followers;
  getUsedValuesDefinedAbove(op->getRegions(), followers);
  // What a loop starts from, or what fills a tensor, is no size.
  if (isa<DestinationStyleOpInterface>(op))
    followers.insert_range(op->getOperands());
  else if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    followers.insert_range(loop.getInits());
  followers.remove_if(
      [&](Value value) { return !timeline.lengths->dependsOnLength(value); });
  Lengths::Trial late(*timeline.lengths, kEndless);
  auto isOwn = [&](Value value) {
    return value.getParentBlock() != op->getBlock();
  };
  for (size_t next = 0; next < followers.size(); ++next)
    for (OpOperand &use : followers[next].getUses()) {
      Operation *user = use.getOwner();
      bool isPosition = llvm::any_of(track.reads, [&](const Dependence &read) {
        return read.position == use.get() && user->getOperand(0) == read.tensor;
      });
      bool isElement =
          user == op && (isa<linalg::LinalgOp>(op) ||
                         (isa<scf::ForOp>(op) && use.getOperandNumber() > 2));
      bool isBatchSize = isBatchLoop(op) && !isOwn(use.get()) &&
                         llvm::is_contained(getDynamicSizes(user), use.get()) &&
                         late.get(use.get()) == late.get(track.length);
      if ((!op->isProperAncestor(user) && !isElement) || isPosition ||
          isBatchSize || user->hasAttr(kSizeCheckAttr))
        continue;
      if (isElement || user->getNumResults() != 1 ||
          !user->getResult(0).getType().isIntOrIndex() ||
          user->getNumRegions() > 0)
        return refuseStream(op) << "its elements depend on the length of the "
                                   "signal, so it needs all of it";
      followers.insert(user->getResult(0));
    }
  return success();
}

namespace {

/// Runs the arithmetic that places a read.
class Probe {
public:
  Probe(const Timeline &timeline, const Track &track, const Dependence &read)
      : timeline(timeline), track(track), read(read) {}

  /// The first and the last row that row `t` may read, in a signal of `length`.
  std::pair<int64_t, int64_t> at(int64_t t, int64_t length = kEndless) const {
    Lengths::Trial trial(*timeline.lengths, length);
    Operation *op = track.result.getOwner();
    int64_t moved = 0;
    if (auto loop = dyn_cast<scf::ForOp>(op))
      trial.set(loop.getInductionVar(), t, t);
    else if (auto generic = dyn_cast<linalg::GenericOp>(op))
      setLoops(trial, generic, t);
    else
      moved = t * read.stride;
    ConstantIntRanges range = trial.getRange(read.position);
    auto limit = [](const APInt &row) {
      return std::clamp(row.getSExtValue(), -kEndless, kEndless);
    };
    return {limit(range.smin()) + moved,
            limit(range.smax()) + moved + read.extent - 1};
  }

private:
  void setLoops(Lengths::Trial &trial, linalg::GenericOp op, int64_t t) const {
    unsigned time =
        op.getIndexingMapMatchingResult(track.result)
            .getDimPosition(timeline.tensors.find(track.result)->second.axis);
    SmallVector<int64_t> sizes = op.getStaticLoopRanges();
    for (auto index : op.getBody()->getOps<linalg::IndexOp>())
      if (index.getDim() == time)
        trial.set(index, t, t);
      else if (ShapedType::isStatic(sizes[index.getDim()]))
        trial.set(index, 0, sizes[index.getDim()] - 1);
  }

  const Timeline &timeline;
  const Track &track;
  Dependence read;
};

} // namespace

LogicalResult qfft::measureLookup(const Timeline &timeline, const Track &track,
                                  Dependence &read) {
  Probe probe(timeline, track, read);
  const Track &source = timeline.tracks[read.source];
  auto refuse = [&] {
    return refuseStream(track.result.getOwner())
           << "it reads far from the time of its result, as at the end of the "
              "signal or by its data, so it needs all of it";
  };
  int64_t common = std::gcd(source.rate, track.rate);
  read.stride = source.rate / common;
  read.repeats = track.rate / common;
  read.first = INT64_MAX;
  read.last = INT64_MIN;
  auto lead = [&](int64_t row, int64_t t) {
    return row * read.repeats - t * read.stride;
  };
  auto isNear = [&](int64_t row, int64_t t) {
    return std::abs(row - t * read.stride / read.repeats) <= kLongestReach;
  };
  // The position may repeat with a period of its own.
  constexpr int64_t kLeastRows = 1024;
  int64_t rows = std::max(track.rate, kLeastRows);
  for (int64_t t : llvm::seq(kLateRow, kLateRow + rows)) {
    auto [low, high] = probe.at(t);
    if (!isNear(low, t) || !isNear(high, t))
      return refuse();
    read.first = std::min(read.first, lead(low, t) + read.repeats - 1);
    read.last = std::max(read.last, lead(high, t));
  }

  // A reflection reads ahead at the start, and back at the end.
  rows += 2 * std::max(std::abs(read.first), std::abs(read.last)) / read.stride;
  for (int64_t t : llvm::seq(rows)) {
    auto [low, high] = probe.at(t);
    if (!isNear(low, t) || !isNear(high, t))
      return refuse();
    read.first = std::min(read.first, lead(low, t) + read.repeats - 1);
    if (lead(high, t) > read.last)
      read.least = std::max(read.least, high + 1);
  }
  int64_t longer =
      timeline.shortest + 2 * rows * timeline.description.period / track.rate;
  for (int64_t length : {timeline.shortest, longer, longer + 1}) {
    Lengths::Trial trial(*timeline.lengths, length);
    int64_t inputs = *trial.get(source.length),
            outputs = *trial.get(track.length);
    for (int64_t t : llvm::seq(outputs)) {
      std::pair<int64_t, int64_t> ending = probe.at(t, length),
                                  going = probe.at(t);
      if (ending == going)
        continue;
      if (going.second < inputs && inputs >= read.least)
        return refuse();
      read.tail = std::max(read.tail, inputs - ending.first);
    }
  }
  return success();
}
