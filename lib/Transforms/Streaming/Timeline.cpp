//===- Timeline.cpp - When each row of each tensor becomes final ----------===//
//
// A tensor's time axis is the one whose size follows from the signal's length.
// A row is final once all that it reads is, and once it is sure to exist. That
// repeats with a period, so a short simulation on numbers tells how many rows
// the state must keep and how late the output comes.
//
//===----------------------------------------------------------------------===//

#include "Timeline.h"

#include "IR/Kernels/Schedule.h"
#include "Reaches.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"
#include "qfft/IR/Dialect.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

/// In steps of input.
static constexpr int64_t kLongestPeriod = 1 << 20;

InFlightDiagnostic qfft::refuseStream(Operation *op) {
  return emitError(op->getLoc()) << getSourceName(op) << " cannot stream: ";
}

Index Dependence::countReady(ImplicitLocOpBuilder &b,
                             const Index &count) const {
  if (isSame)
    return count;
  Index ready = Reach::countReady(count);
  return Reach::countReady(least - 1).is(0)
             ? ready
             : select(count >= least, ready, 0, b);
}

/// An argument, with no time axis so far, from which `size` follows. It gets
/// one in `axes`.
static BlockArgument findStranger(OpFoldResult size,
                                  SmallVectorImpl<int64_t> &axes) {
  auto value = dyn_cast<Value>(size);
  if (!value)
    return {};
  auto isArithmetic = [](Operation *op) { return !isa<tensor::DimOp>(op); };
  for (Value source : traceBack(value, isArithmetic)) {
    auto dim = source.getDefiningOp<tensor::DimOp>();
    auto argument = dim ? dyn_cast<BlockArgument>(dim.getSource()) : nullptr;
    if (argument && dim.getConstantIndex() &&
        axes[argument.getArgNumber()] < 0) {
      axes[argument.getArgNumber()] = *dim.getConstantIndex();
      return argument;
    }
  }
  return {};
}

/// For an element or a slice at a fixed place in time.
std::optional<Head> Timeline::findHead(Operation *op) {
  if (!isa<tensor::ExtractOp, tensor::ExtractSliceOp>(op) ||
      !tensors.contains(op->getOperand(0)) ||
      llvm::any_of(op->getOperands(), [&](Value operand) {
        return lengths->dependsOnLength(operand) ||
               heads.contains(operand.getDefiningOp());
      }))
    return std::nullopt;
  auto &[track, axis, history] = tensors[op->getOperand(0)];
  std::optional<int64_t> last;
  if (auto part = dyn_cast<tensor::ExtractSliceOp>(op)) {
    std::optional<int64_t> first = getConstantIntValue(
                               part.getMixedOffsets()[axis]),
                           count =
                               getConstantIntValue(part.getMixedSizes()[axis]);
    if (first && count && part.getStaticStrides()[axis] > 0)
      last = *first + (*count - 1) * part.getStaticStride(axis);
  } else {
    last = getConstantIntValue(op->getOperand(1 + axis));
  }
  if (!last || *last < 0)
    return std::nullopt;
  history = std::max(history, *last + 1);
  return Head{track, *last + 1};
}

LogicalResult Timeline::addTrack(Operation *op, BlockArgument &stranger) {
  Track track;
  for (OpResult result : op->getResults())
    for (auto [axis, size] : llvm::enumerate(sizes.lookup(result))) {
      auto length = dyn_cast<Value>(size);
      if (!length || !lengths->dependsOnLength(length))
        continue;
      if (!tensors.insert({result, {tracks.size(), static_cast<int64_t>(axis)}})
               .second)
        return refuseStream(op) << "two axes of its result grow with time";
      if (!track.result)
        track = {result, length, {}};
    }
  SetVector<Value> used(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), used);
  auto isTimed = [&](Value value) { return tensors.contains(value); };
  bool follows = llvm::any_of(used, [&](Value value) {
    return isTimed(value) || lengths->dependsOnLength(value);
  });
  for (Value value : used)
    llvm::append_range(track.heads, heads.lookup(value.getDefiningOp()));
  if (!follows && !track.result) {
    if (track.heads.empty())
      return success();
    heads[op] = track.heads;
    if (!isMemoryEffectFree(op))
      return refuseStream(op) << "it has an effect, and depends on the signal";
    return success();
  }
  if (std::optional<Head> head = findHead(op)) {
    heads[op] = {*head};
    return success();
  }

  auto windows = dyn_cast<ReachOpInterface>(op);
  for (OpResult result : op->getResults()) {
    if (isTimed(result) || (track.result && result.use_empty()))
      continue;
    // Its length may be that of a further signal.
    for (OpFoldResult size : sizes.lookup(result)) {
      stranger = findStranger(size, description.argumentAxes);
      if (stranger)
        return failure();
    }
    return refuseStream(op) << "it gives a result with no time axis, so it "
                               "needs all of the signal";
  }
  if (!windows || !track.result)
    return refuseStream(op) << "its windows along time are not known";
  auto reaches = windows.getReaches(track.result, tensors[track.result].axis);
  if (!reaches)
    return refuseStream(op) << toString(reaches.takeError());

  for (const Reach &reach : *reaches) {
    const auto *found = tensors.find(reach.tensor);
    if (found != tensors.end() && found->second.axis == reach.axis) {
      track.reads.push_back({reach, found->second.track});
      continue;
    }
    stranger = findStranger(sizes.lookup(reach.tensor)[reach.axis],
                            description.argumentAxes);
    if (stranger)
      return failure();
    return refuseStream(op) << "it meets the signal with a tensor whose "
                               "length does not follow the signal's";
  }
  for (Value tensor : llvm::make_filter_range(used, isTimed)) {
    auto isInside = [&](OpOperand &use) {
      return op->isAncestor(use.getOwner());
    };
    if (llvm::count_if(tensor.getUses(), isInside) >
        llvm::count_if(track.reads, [&](const Dependence &read) {
          return read.tensor == tensor;
        }))
      return refuseStream(op)
             << "each row of its result needs all of an operand's time";
  }
  if (failed(checkBody(*this, track)))
    return failure();
  tracks.push_back(std::move(track));
  return success();
}

LogicalResult Timeline::findTracks(BlockArgument &stranger) {
  lengths = std::make_unique<Lengths>(function, description.argumentAxes);
  tensors.clear();
  heads.clear();
  tracks = {Track()};
  for (auto [argument, axis] :
       llvm::zip_equal(function.getArguments(), description.argumentAxes))
    if (axis >= 0) {
      tensors[argument] = {0, axis};
      tracks[0].length = cast<Value>(sizes[argument][axis]);
    }
  for (Operation &op : function.front().without_terminator()) {
    auto dim = dyn_cast<tensor::DimOp>(op);
    if (lengths->dependsOnLength(&op) ||
        (dim && isa<BlockArgument>(dim.getSource())))
      continue;
    if (failed(addTrack(&op, stranger)))
      return failure();
  }
  Operation *exit = function.front().getTerminator();
  for (auto [i, result] : llvm::enumerate(exit->getOperands())) {
    if (!tensors.contains(result))
      return emitError(exit->getLoc())
             << "result " << i << " cannot stream: it has no time axis";
    description.resultAxes.push_back(tensors[result].axis);
  }

  DenseSet<size_t> lookedUp;
  for (const Track &track : tracks)
    for (const Dependence &read : track.reads)
      if (read.position)
        lookedUp.insert(read.source);
  for (auto &[op, sources] : heads)
    for (const Head &head : sources)
      lookedUp.insert(head.track);
  for (auto [i, track] : llvm::enumerate(tracks))
    track.isOnDemand = i > 0 && !lookedUp.contains(i) && track.heads.empty() &&
                       track.result.getOwner()->getNumResults() == 1 &&
                       !isa<LoopLikeOpInterface>(track.result.getOwner()) &&
                       llvm::all_of(track.reads, [&](const Dependence &read) {
                         return tracks[read.source].isOnDemand;
                       });
  return success();
}

LogicalResult Timeline::findRates() {
  // Over so many periods, a rate that is only nearly right would show.
  constexpr int64_t kPeriods = 1000003;
  int64_t &period = description.period;
  Lengths::Trial late(*lengths, kLate);
  tracks.front().rate = 1;
  for (Track &track : llvm::drop_begin(tracks)) {
    Operation *op = track.result.getOwner();
    std::optional<int64_t> base = late.get(track.length);
    if (!base)
      return refuseStream(op) << "its length depends on more than the signal's";
    auto grow = [&](int64_t steps) {
      return Lengths::Trial(*lengths, kLate + steps)
                 .get(track.length)
                 .value_or(0) -
             *base;
    };
    int64_t factor = 1;
    for (; grow(factor * period * kPeriods) != grow(factor * period) * kPeriods;
         ++factor)
      if (factor * period > kLongestPeriod)
        return refuseStream(op) << "its length does not grow evenly with time";
    period *= factor;
    for (Track &earlier : tracks)
      earlier.rate *= factor;
    track.rate = grow(period);
    if (track.rate <= 0)
      return refuseStream(op) << "it keeps only a part of time that does not "
                                 "grow with the signal";
    auto loop = dyn_cast<scf::ForOp>(op);
    if (loop && !isBatchLoop(op) && late.get(loop.getUpperBound()) != base)
      return refuseStream(op) << "it does not take one turn for each row";
    for (const Dependence &read : track.reads) {
      const Track &source = tracks[read.source];
      if (read.isSame ? late.get(source.length) != base
                      : !read.position && source.rate * read.repeats !=
                                              track.rate * read.stride)
        return refuseStream(op)
               << "it joins paths whose lengths or rates differ";
    }
  }
  return success();
}

Shape Timeline::countRows(ImplicitLocOpBuilder &b, const Index &position,
                          const Condition &ends,
                          function_ref<Index(Value)> lengthOf) const {
  Shape counts = {position};
  for (const Track &track : llvm::drop_begin(tracks)) {
    std::optional<Index> count;
    bool isSame = !track.awaitsLength;
    if (track.awaitsLength)
      count = select(position > 0, lengthOf(track.length), 0, b);
    for (const Dependence &read : track.reads)
      if (read.isAwaited) {
        Index ready = read.countReady(b, counts[read.source]);
        count = count ? min(*count, ready) : ready;
        isSame &= read.isSame;
      }
    for (const Head &head : track.heads)
      count = select(counts[head.track] >= head.rows, *count, 0, b);
    isSame &= track.heads.empty();
    counts.push_back(isSame || ends.isFalse()
                         ? *count
                         : select(ends, lengthOf(track.length), *count, b));
  }
  return counts;
}

/// The least of what the track may wait for. Marks one cause, unless an earlier
/// mark gives the same.
static int64_t wait(ImplicitLocOpBuilder &b, Track &track,
                    ArrayRef<int64_t> counts, int64_t existing) {
  SmallVector<std::pair<int64_t, bool *>, 4> causes;
  for (Dependence &read : track.reads)
    causes.emplace_back(*read.countReady(b, counts[read.source]).getConstant(),
                        &read.isAwaited);
  causes.emplace_back(existing, &track.awaitsLength);
  auto [count, isAwaited] = *llvm::min_element(causes, [](auto a, auto b) {
    return std::pair(a.first, !*a.second) < std::pair(b.first, !*b.second);
  });
  *isAwaited = true;
  return count;
}

/// Pushes one step after another, until all has repeated itself.
LogicalResult Timeline::simulate() {
  ImplicitLocOpBuilder b(function.getLoc(), function.getContext());
  SmallVector<const Track *> results;
  for (Value result : function.front().getTerminator()->getOperands()) {
    results.push_back(&tracks[tensors[result].track]);
    description.rate = std::max(description.rate, results.back()->rate);
  }
  SmallVector<int64_t> counts(tracks.size()), before = counts;
  int64_t period = description.period, settled = kLongestWait, lead = 0,
          lag = 0;
  for (int64_t position = 0; position <= settled + period; ++position) {
    Lengths::Trial trial(*lengths, std::max(position, shortest));
    bool isSteady = position >= shortest;
    counts[0] = position;
    for (auto [i, track] : llvm::drop_begin(llvm::enumerate(tracks))) {
      int64_t existing = position ? trial.get(track.length).value_or(0) : 0;
      counts[i] = wait(b, track, counts, existing);
      for (const Head &head : track.heads)
        counts[i] *= counts[head.track] >= head.rows;
      if (counts[i] < before[i])
        return refuseStream(track.result.getOwner())
               << "a longer signal may give it fewer rows";
      isSteady &= counts[i] > 0;
      for (const Dependence &read : track.reads) {
        int64_t first = *read.findFirst(counts[i]).getConstant();
        int64_t &history = tensors[read.tensor].history;
        isSteady &= first >= 0;
        if (!tracks[read.source].isOnDemand)
          history =
              std::max({history, read.tail,
                        counts[read.source] - std::max<int64_t>(first, 0)});
      }
    }
    for (const Track *result : results) {
      size_t i = result - tracks.data();
      int64_t due = position * result->rate / period;
      if (counts[i] > before[i])
        description.latency =
            std::max(description.latency,
                     position - 1 - before[i] * period / result->rate);
      lead = std::max(lead, trial.get(result->length).value_or(0) - due);
      lag = std::max(lag, due - counts[i]);
    }
    before = counts;
    if (isSteady)
      settled = std::min(settled, position + period);
  }
  if (settled == kLongestWait)
    return emitError(function.getLoc())
           << "this cannot stream: it would wait for over " << kLongestWait
           << " steps";
  description.slack = lead + lag + 1;
  description.horizon = settled + period;
  return success();
}

FailureOr<Timeline> Timeline::get(func::FuncOp function, int64_t axis) {
  Timeline timeline;
  timeline.function = function;
  timeline.description.argumentAxes.assign(function.getNumArguments(), -1);
  timeline.description.argumentAxes.front() = axis;
  timeline.sizes = resolveSizes(function, timeline.description.argumentAxes);
  for (BlockArgument stranger; failed(timeline.findTracks(stranger));)
    if (!std::exchange(stranger, {}))
      return failure();
  if (failed(timeline.findRates()))
    return failure();
  std::optional<int64_t> shortest =
      timeline.lengths->findShortest(kLongestWait);
  if (!shortest)
    return emitError(function.getLoc())
           << "this cannot stream: it takes no signal of under " << kLongestWait
           << " steps";
  timeline.shortest = *shortest;
  for (Track &track : timeline.tracks)
    for (Dependence &read : track.reads)
      if (read.position && failed(measureLookup(timeline, track, read)))
        return failure();
  if (failed(timeline.simulate()))
    return failure();
  return timeline;
}
