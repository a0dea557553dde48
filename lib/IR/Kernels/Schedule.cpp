//===- Schedule.cpp - In what order the ops of a kernel run ---------------===//

#include "Schedule.h"

#include "Reductions.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;
using llvm::createStringError;
using llvm::Error;
using Fit = Window::Fit;

static SmallVector<Window> getWindows(Operation *op) {
  return cast<WindowOpInterface>(op).getWindows();
}

/// The way to `inner.tensor` through the op that gives `outer.tensor`.
static Window compose(const Window &outer, const Window &inner) {
  return {inner.tensor,
          std::min(outer.leading, inner.leading),
          outer.shift && inner.shift
              ? std::optional(*outer.shift + *inner.shift)
              : std::nullopt,
          outer.fit == Fit::Same   ? inner.fit
          : inner.fit == Fit::Same ? outer.fit
                                   : Fit::Other,
          std::max(outer.reuse, inner.reuse),
          std::min(outer.places * inner.places, kMaxSize)};
}

/// What holds for both of two ways to one tensor.
static Window meet(const Window &first, const Window &second) {
  Fit fit = first.fit == second.fit ? first.fit : Fit::Other;
  // A reader computes a run once, however often it is asked for it.
  return {first.tensor,
          std::min(first.leading, second.leading),
          first.shift == second.shift ? first.shift : std::nullopt,
          fit,
          std::max(first.reuse, second.reuse),
          fit == Fit::Other ? first.places + second.places : first.places};
}

Schedule::Trace Schedule::trace(const Window &start) const {
  Trace ways;
  auto record = [&](const Window &way) {
    if (!contains(way.tensor))
      return;
    if (auto [entry, isNew] = ways.insert({way.tensor, way}); !isNew)
      entry->second = meet(entry->second, way);
  };
  record(start);
  for (Operation *op : llvm::reverse(ops))
    for (Value result : op->getResults())
      if (!isa<LeaderOpInterface>(op) && ways.contains(result))
        for (const Window &window : getWindows(op))
          record(compose(ways[result], window));
  return ways;
}

const Window *Schedule::findWay(size_t index, const Stage &stage) const {
  const auto *found = traces[index].find(stage.op->getResult(0));
  return found == traces[index].end() ? nullptr : &found->second;
}

Error Schedule::cutInRows() {
  // A stage writes its outputs if nothing needs its result in another order.
  SmallVector<Operation *> latest(outputs.size());
  for (const Stage &stage : stages)
    for (auto [index, last] : llvm::enumerate(latest))
      if (findWay(index, stage))
        last = stage.op;
  for (const Stage &stage : stages) {
    bool writes = true;
    leading = std::min(leading, getWindows(stage.op).front().leading);
    for (size_t index : llvm::seq(traces.size()))
      if (const Window *way = findWay(index, stage)) {
        leading = std::min(leading, way->leading);
        writes &= index < outputs.size() && latest[index] == stage.op &&
                  way->fit != Fit::Other;
      }
    for (auto [output, last] : llvm::zip_equal(outputs, latest))
      if (writes && last == stage.op)
        output.writer = last;
  }
  if (stages.empty() ||
      (stages.size() == 1 &&
       llvm::all_of(outputs, [](const Output &out) { return out.writer; })))
    return Error::success();

  cut = Cut::Rows;
  for (const Output &output : outputs)
    leading = std::min(leading, rankOf(output.tensor));
  for (Stage &stage : stages)
    if (stage.op.getCut() == Cut::None)
      return createStringError(
          getSourceName(stage.op) +
          (stages.size() > 1
               ? " shares a kernel with no other transform or convolution"
               : " hands on its result only to ops that keep each position"));
  if (leading < 1)
    return createStringError(
        "the ops that would share a kernel have no axis of rows in common");
  return Error::success();
}

Error Schedule::cutInHops() {
  cut = Cut::Hops;
  if (outputs.size() != 1)
    return createStringError("a kernel with an overlap-add has one result");
  for (Stage &stage : llvm::reverse(stages)) {
    const Window *fromOutput = findWay(0, stage);
    if (stage.op.getCut() == Cut::Hops) {
      int64_t rank = rankOf(stage.op->getResult(0));
      if (llvm::any_of(llvm::seq<size_t>(1, traces.size()),
                       [&](size_t index) { return findWay(index, stage); }) ||
          !fromOutput || !fromOutput->shift || fromOutput->leading < rank - 1 ||
          rank > rankOf(outputs.front().tensor))
        return createStringError("an overlap-add hands on its result only to "
                                 "ops that follow its last axis");
      stage.shift = *fromOutput->shift;
      continue;
    }
    int64_t rows = getWindows(stage.op).front().leading;
    SmallVector<Operation *> owners;
    for (auto [index, reader] : llvm::enumerate(stages))
      if (const Window *way = findWay(1 + index, stage)) {
        rows = std::min(rows, way->leading);
        owners.push_back(reader.owner ? reader.owner : &*reader.op);
      }
    if (stage.op.getCut() != Cut::Rows || fromOutput || owners.empty() ||
        !llvm::all_equal(owners) || rows < rankOf(owners[0]->getResult(0)))
      return createStringError("only transforms of an overlap-add's own frames "
                               "share a kernel with it");
    stage.owner = owners.front();
  }
  return Error::success();
}

Error Schedule::cutInLines() {
  if (stages.size() == 1 &&
      llvm::all_of(llvm::seq(outputs.size()), [&](size_t index) {
        const Window *way = findWay(index, stages.front());
        return way && way->fit == Fit::Same;
      })) {
    for (Output &output : outputs)
      output.writer = stages.front().op;
    return Error::success();
  }
  cut = Cut::Lines;
  leading = rankOf(stages.front().op->getResult(0));
  for (Stage &stage : stages) {
    auto reduce = dyn_cast<linalg::ReduceOp>(*stage.op);
    if (!reduce)
      return createStringError("a reduction shares a kernel with no transform, "
                               "convolution or product");
    if (outputs.size() != 1 || rankOf(outputs.front().tensor) < leading ||
        !reducesLastAxes(reduce) || rankOf(reduce.getResult(0)) != leading ||
        llvm::any_of(llvm::seq(traces.size()), [&](size_t index) {
          const Window *way = findWay(index, stage);
          return way && way->leading < leading;
        }))
      return createStringError(
          "a reduction hands on its result only to ops that keep each "
          "position, or to one result that has its lines");
  }
  return Error::success();
}

llvm::Expected<Schedule> Schedule::get(ArrayRef<Operation *> ops,
                                       ValueRange results) {
  Schedule schedule;
  schedule.ops.insert_range(ops);
  for (Operation *op : ops) {
    auto windows = dyn_cast<WindowOpInterface>(op);
    if (std::string obstacle = windows ? windows.findObstacle()
                                       : "it is no transform, convolution, "
                                         "view, padding or linalg.generic";
        !obstacle.empty())
      return createStringError("no kernel computes " + getSourceName(op) +
                               ": " + obstacle);
    SmallVector<Window> read = getWindows(op);
    for (const Window &window : read)
      if (window.isLookup && schedule.contains(window.tensor))
        return createStringError(getSourceName(op) +
                                 " looks elements up in it");
    auto leader = dyn_cast<LeaderOpInterface>(op);
    if (!leader)
      continue;
    schedule.stages.push_back({leader});
    for (const Window &window : llvm::drop_begin(read))
      if (!window.isLoaded && schedule.contains(window.tensor))
        return createStringError(getSourceName(op) +
                                 " takes it as a weight or a parameter");
  }

  for (Value tensor : results) {
    // A view is the same bytes, so its source may write them.
    Operation *view = tensor.getDefiningOp();
    if (schedule.contains(tensor) && isa<ViewAsComplexOp, ViewAsRealOp>(view) &&
        schedule.contains(view->getOperand(0)))
      tensor = view->getOperand(0);
    schedule.outputs.push_back({tensor});
    schedule.traces.push_back(schedule.trace({tensor, kMaxRank, 0, Fit::Same}));
  }
  for (Stage &stage : schedule.stages) {
    Window input = getWindows(stage.op).front();
    schedule.traces.push_back(
        schedule.trace({input.tensor, kMaxRank, 0, Fit::Same,
                        Window::Reuse::None, input.places}));
  }
  for (Stage &stage : schedule.stages) {
    SmallVector<Window> windows = getWindows(stage.op);
    for (const Window &window : llvm::drop_begin(windows))
      if (window.isLoaded)
        schedule.traces.push_back(
            schedule.trace({window.tensor, kMaxRank, 0, Fit::Same}));
  }
  for (const Stage &stage : schedule.stages)
    if (llvm::none_of(llvm::seq(schedule.traces.size()), [&](size_t index) {
          return schedule.findWay(index, stage);
        }))
      return createStringError("no result needs " + getSourceName(stage.op));
  auto has = [&](Cut cut) {
    return llvm::any_of(schedule.stages,
                        [&](Stage &stage) { return stage.op.getCut() == cut; });
  };
  if (Error error = has(Cut::Lines)  ? schedule.cutInLines()
                    : has(Cut::Hops) ? schedule.cutInHops()
                                     : schedule.cutInRows())
    return error;
  return schedule;
}
