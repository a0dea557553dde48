//===- Step.cpp - The functions that start and step a stream --------------===//
//
// A call computes, for each tensor, the rows that have become final since the
// last. Every size is arithmetic on the position, and may be 0, so the step has
// no branch and its ops fuse as the whole function's do. No row of a state is
// read before it was written.
//
//===----------------------------------------------------------------------===//

#include "Reaches.h"
#include "Timeline.h"
#include "Transforms/Checks/SizeCheck.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/IR/Dialect.h"

using namespace mlir;
using namespace mlir::qfft;

namespace {

/// What both functions begin with.
class Function {
public:
  Function(const Timeline &timeline, StringRef suffix)
      : timeline(timeline), whole(timeline.function), b(whole.getLoc(), whole) {
    function =
        func::FuncOp::create(b, (whole.getName() + suffix).str(),
                             b.getFunctionType(whole.getArgumentTypes(), {}));
    b.setInsertionPointToStart(function.addEntryBlock());
    mapping.map(whole.getArguments(), function.getArguments());
    for (Operation &op : whole.front().without_terminator())
      if (!timeline.lengths->dependsOnLength(&op) &&
          !timeline.heads.contains(&op) &&
          llvm::none_of(op.getResults(), [&](Value result) {
            return timeline.tensors.contains(result);
          }))
        b.clone(op, mapping);
  }

  /// Of a tensor with `rows` along time. A number has none.
  Shape getStateShape(Value value, int64_t rows) {
    Shape shape;
    const auto *timed = timeline.tensors.find(value);
    for (auto [axis, size] : llvm::enumerate(timeline.sizes.lookup(value)))
      if (timed != timeline.tensors.end() &&
          timed->second.axis == static_cast<int64_t>(axis))
        shape.push_back(rows);
      else if (auto computed = dyn_cast<Value>(size))
        shape.emplace_back(b, mapping.lookup(computed));
      else
        shape.emplace_back(b, size);
    return shape;
  }

  void finish(ValueRange results) {
    func::ReturnOp::create(b, results);
    function.setType(b.getFunctionType(function.front().getArgumentTypes(),
                                       results.getTypes()));
  }

  const Timeline &timeline;
  func::FuncOp whole, function;
  ImplicitLocOpBuilder b;
  IRMapping mapping;
};

class Step : public Function {
public:
  explicit Step(const Timeline &timeline)
      : Function(timeline, kStepSuffix),
        position(function.front().addArgument(b.getIndexType(), b.getLoc())),
        ends(function.front().addArgument(b.getI1Type(), b.getLoc())) {}

  void build() {
    countRows();
    for (auto [argument, axis] : llvm::zip_equal(
             whole.getArguments(), timeline.description.argumentAxes))
      if (axis >= 0)
        add(argument, mapping.lookup(argument));
    const auto *head = timeline.heads.begin();
    for (auto [i, track] : llvm::drop_begin(llvm::enumerate(timeline.tracks))) {
      for (; head != timeline.heads.end() &&
             head->first->isBeforeInBlock(track.result.getOwner());
           ++head)
        addHead(head->first, head->second.front().rows);
      if (track.isOnDemand)
        continue;
      SmallVector<Value> built =
          buildRows(track.result, before[i], after[i] - before[i]);
      for (auto [result, rows] :
           llvm::zip_equal(track.result.getOwner()->getResults(), built))
        if (timeline.tensors.contains(result))
          add(result, rows);
    }

    SmallVector<Value> results, counts;
    for (Value result : whole.front().getTerminator()->getOperands()) {
      size_t track = get(result).track;
      Index count = after[track] - before[track];
      results.push_back(take(result, before[track], count));
      counts.push_back(count.materialize(b));
    }
    llvm::append_range(results, llvm::concat<Value>(nextStates, counts));
    finish(results);
    function->setDiscardableAttrs(whole->getDiscardableAttrDictionary());
    function->setAttr(kStreamAttr,
                      timeline.description.toAttribute(b.getContext()));
    // The step checks the whole signal's sizes, and no op's own.
    function.walk([&](cf::AssertOp check) {
      if (check->getParentOp() != function && check->hasAttr(kSizeCheckAttr))
        check.erase();
    });
  }

  /// What each state holds, and how many rows of it.
  SmallVector<std::pair<Value, int64_t>> states;

private:
  struct Source final : Rows {
    Source(Step &step, OpResult result, const Index &first, const Index &count)
        : Rows(step.b, step.mapping, result, step.get(result).axis, first,
               count),
          step(step) {}
    Value take(const Reach &reach, const Index &begin,
               const Index &size) override {
      return step.take(reach.tensor, begin, size);
    }
    Index countKnown(Value tensor) override {
      return step.after[step.get(tensor).track];
    }
    std::pair<Value, Index> takeAll(Value tensor) override {
      return {step.buffers.lookup(tensor), step.getOrigin(tensor)};
    }
    Value resume(Value initial) override {
      Value kept = step.addState(initial, 0), given = mapping.lookup(initial);
      kept = isa<TensorType>(given.getType())
                 ? castIfNeeded(b, kept, given.getType())
                 : extract(b, kept, {});
      return arith::SelectOp::create(b, (first == 0).materialize(b), given,
                                     kept);
    }
    void suspend(Value carried) override {
      if (!isa<TensorType>(carried.getType()))
        carried = tensor::FromElementsOp::create(
            b, RankedTensorType::get({}, carried.getType()), carried);
      step.setNextState(carried);
    }
    Step &step;
  };

  const TimedTensor &get(Value tensor) const {
    return timeline.tensors.find(tensor)->second;
  }

  /// Whether the function takes signals of `length`.
  Condition takes(const Index &length) {
    IRMapping values = timeline.lengths->clone(b, mapping, length);
    Condition holds = true;
    for (cf::AssertOp check : timeline.lengths->checks)
      holds = holds && Condition(&b, values.lookup(check.getArg()));
    return holds;
  }

  void countRows() {
    const StreamDescription &stream = timeline.description;
    Index start(b, position);
    Index count = getShape(b, function.getArgument(0))[stream.argumentAxes[0]];
    Index total = start + count, shortest = timeline.shortest;
    for (auto [argument, axis] : llvm::drop_begin(
             llvm::zip(function.getArguments(), stream.argumentAxes)))
      if (axis >= 0)
        addSizeCheck(b, getShape(b, argument)[axis] == count,
                     "the chunks' lengths differ");
    constexpr int64_t kEndless = int64_t{1} << 46;
    addSizeCheck(b, start >= 0 && start < kEndless,
                 "the position is out of range");
    addSizeCheck(b, takes(shortest), "the sizes beside time do not agree");
    // A stream may go on for longer than any tensor can.
    Index excess = max(total - stream.horizon, 0);
    Index like = max(total - excess + excess % stream.period, shortest);
    Condition isLast = Condition(&b, ends) && total >= shortest;
    addSizeCheck(b,
                 !Condition(&b, ends) || (total == 0 && shortest > 0) ||
                     (isLast && takes(like)),
                 "the function takes no signal of this length");

    auto countAt = [&](const Index &steps, const Condition &isEnd) {
      IRMapping sizes =
          timeline.lengths->clone(b, mapping, max(steps, shortest));
      return timeline.countRows(b, steps, isEnd, [&](Value length) {
        return Index(b, sizes.lookup(length));
      });
    };
    before = countAt(start, false);
    after = countAt(total, isLast);
    mapping = timeline.lengths->clone(b, mapping,
                                      select(isLast, total, 4 * kEndless, b));
  }

  SmallVector<Value> buildRows(OpResult result, const Index &first,
                               const Index &count) {
    Location outer = b.getLoc();
    b.setLoc(result.getLoc());
    Source rows(*this, result, first, count);
    SmallVector<Value> built =
        cast<ReachOpInterface>(result.getOwner()).buildRows(rows);
    for (auto [value, type] :
         llvm::zip_equal(built, result.getOwner()->getResultTypes()))
      value = castIfNeeded(b, value, type);
    b.setLoc(outer);
    return built;
  }

  Index getOrigin(Value tensor) const {
    return before[get(tensor).track] - get(tensor).history;
  }

  Value take(Value tensor, const Index &begin, const Index &size) {
    auto [track, axis, history] = get(tensor);
    if (timeline.tracks[track].isOnDemand)
      return buildRows(cast<OpResult>(tensor), begin, size).front();
    if ((begin - before[track]).is(0) && (begin + size - after[track]).is(0))
      return chunks.lookup(tensor);
    Index offset = begin - getOrigin(tensor);
    addSizeCheck(b, size == 0 || (offset >= 0 && begin + size <= after[track]),
                 "the state lacks rows that an op reads");
    return castIfNeeded(b, slice(b, buffers.lookup(tensor), axis, offset, size),
                        tensor.getType());
  }

  Value addState(Value value, int64_t rows) {
    Shape shape = getStateShape(value, rows);
    Value state = function.front().insertArgument(
        position.getArgNumber(),
        RankedTensorType::get(getStaticShape(shape), elementType(value)),
        b.getLoc());
    for (auto [given, size] : llvm::zip_equal(getShape(b, state), shape))
      addSizeCheck(b, given == size, "the state does not suit the chunk");
    states.emplace_back(value, rows);
    return state;
  }

  void setNextState(Value next) {
    Value state =
        function.getArgument(whole.getNumArguments() + nextStates.size());
    nextStates.push_back(castIfNeeded(b, next, state.getType()));
  }

  /// Takes the new rows of `tensor`, and keeps the last of all for the next
  /// call.
  void add(Value tensor, Value chunk) {
    auto [track, axis, history] = get(tensor);
    chunks[tensor] = buffers[tensor] = chunk;
    if (history == 0)
      return;
    b.setLoc(tensor.getLoc());
    Value state = addState(tensor, history);
    Value buffer = tensor::ConcatOp::create(b, axis, ValueRange{state, chunk});
    buffers[tensor] = buffer;
    Index count = after[track] - before[track];
    if (llvm::all_of(tensorType(tensor).getShape().drop_front(axis + 1),
                     [](int64_t size) { return size == 1; }))
      return setNextState(slice(b, buffer, axis, count, history));
    // Here the buffer fuses with its reader, if nothing else reads it.
    Index fresh = min(count, history);
    Value older = slice(b, state, axis, fresh, history - fresh);
    Value newer = slice(b, chunk, axis, count - fresh, fresh);
    setNextState(tensor::ConcatOp::create(b, axis, ValueRange{older, newer}));
  }

  /// The state keeps the first `rows` of a tensor from when they have come.
  /// Until then they are arbitrary, and nothing that follows from them is
  /// final.
  void addHead(Operation *op, int64_t rows) {
    Operation *copy = b.clone(*op, mapping);
    if (op->getNumOperands() == 0 ||
        !timeline.tensors.contains(op->getOperand(0)))
      return;
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPoint(copy);
    Value tensor = op->getOperand(0), kept = addState(tensor, rows);
    auto [track, axis, history] = get(tensor);
    Condition arrives = before[track] < rows && after[track] >= rows;
    Value fresh = slice(b, buffers.lookup(tensor), axis,
                        select(arrives, 0 - getOrigin(tensor), 0, b), rows);
    kept =
        arith::SelectOp::create(b, arrives.materialize(b),
                                castIfNeeded(b, fresh, kept.getType()), kept);
    setNextState(kept);
    copy->setOperand(0, castIfNeeded(b, kept, tensor.getType()));
  }

  BlockArgument position, ends;
  /// The final rows of each track, before and after this call.
  Shape before, after;
  /// The new rows of each tensor; and the same behind those of its state.
  DenseMap<Value, Value> chunks, buffers;
  SmallVector<Value> nextStates;
};

} // namespace

void qfft::buildStream(const Timeline &timeline) {
  Function start(timeline, kStartSuffix);
  Step step(timeline);
  step.build();
  SmallVector<Value> states;
  for (auto [value, rows] : step.states) {
    Type element = elementType(value);
    states.push_back(
        generate(start.b, element, start.getStateShape(value, rows),
                 [&](const Shape &) { return makeZero(start.b, element); }));
  }
  start.finish(states);
}
