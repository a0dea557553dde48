//===- Loops.cpp - Loops, branches and threads of a kernel ----------------===//

#include "Kernel.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::qfft;

/// Work below this takes less time than waking another thread may.
static constexpr int64_t kLeastSharedCycles = 100000;

OpBuilder::InsertionGuard Kernel::moveBeforeLoop() {
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(b.getBlock()->getParent()->getParentOfType<scf::ForOp>());
  return guard;
}

void Kernel::loop(const Index &begin, const Index &end, Body body) {
  if (std::optional<int64_t> trips = (end - begin).getConstant();
      trips && *trips <= 1) {
    if (*trips == 1)
      body(begin);
    return;
  }
  SmallVector<Value> bounds = materializeAll(b, {begin, end, 1});
  auto loop = scf::ForOp::create(b, bounds[0], bounds[1], bounds[2]);
  auto first = getRange(begin), last = getRange(end - 1);
  if (first && last)
    ranges[loop.getInductionVar()] = {first->first, last->second};
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  body(Index(b, loop.getInductionVar()));
}

void Kernel::unroll(int64_t count, Body body) {
  for (int64_t i : llvm::seq(count))
    body(i);
}

void Kernel::share(const Index &count, const Index &cycles,
                   function_ref<void(const Index &, const Index &)> body) {
  int64_t threads =
      std::min(target.threads, count.getConstant().value_or(target.threads));
  if (isShared || threads <= 1)
    return body(0, count);
  Condition isWorthIt = count * cycles >= kLeastSharedCycles;
  if (isWorthIt.isFalse())
    return body(0, count);

  auto emitShared = [&] {
    auto loop = scf::ForallOp::create(
        b, ArrayRef<OpFoldResult>{b.getIndexAttr(threads)}, ValueRange(),
        std::nullopt);
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(loop.getBody());
    Index thread(b, loop.getInductionVar(0));
    std::array<Index, 2> bounds = {count * thread / threads,
                                   count * (thread + 1) / threads};
    for (const Index &bound : bounds)
      if (std::optional<int64_t> most = count.getConstant())
        assumeRange(bound, 0, *most);
    body(bounds[0], bounds[1]);
  };
  isShared = true;
  branch(isWorthIt, emitShared, [&] { body(0, count); });
  isShared = false;
}

void Kernel::parallelLoop(const Index &count, const Index &cycles, Body body) {
  share(count, cycles,
        [&](const Index &begin, const Index &end) { loop(begin, end, body); });
}

Shape qfft::delinearize(const Index &flat, ArrayRef<Index> shape) {
  Shape position(shape.size());
  Index rest = flat;
  for (size_t dim = shape.size(); dim-- > 0;) {
    if (llvm::all_of(shape.take_front(dim),
                     [](auto &size) { return size.is(1); })) {
      position[dim] = rest;
      break;
    }
    position[dim] = rest % shape[dim];
    rest = rest / shape[dim];
  }
  return position;
}

void Kernel::parallelLoops(ArrayRef<Index> shape, const Index &cycles,
                           function_ref<void(Shape)> body) {
  // Nested loops save a division by a dynamic size at each position.
  if ((isShared || target.threads <= 1) && shape.size() > 1 &&
      !shape.back().getConstant())
    return parallelLoops(shape.drop_back(), cycles, [&](Shape position) {
      position.emplace_back();
      loop(0, shape.back(), [&](const Index &last) {
        position.back() = last;
        body(position);
      });
    });
  parallelLoop(product(shape), cycles,
               [&](const Index &flat) { body(delinearize(flat, shape)); });
}

static SmallVector<Value> toValues(ArrayRef<Expr> values) {
  return {values.begin(), values.end()};
}

static Kernel::Values toExprs(ImplicitLocOpBuilder &b, ValueRange values) {
  return llvm::map_to_vector(values,
                             [&](Value value) { return Expr(b, value); });
}

Kernel::Values
Kernel::reduce(const Index &count, const Values &initial,
               function_ref<Values(const Index &, Values)> body) {
  if (count.is(0) || count.is(1))
    return count.is(0) ? initial : body(0, initial);
  SmallVector<Value> bounds = materializeAll(b, {0, count, 1});
  auto loop =
      scf::ForOp::create(b, bounds[0], bounds[1], bounds[2], toValues(initial));
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  Values next = body(Index(b, loop.getInductionVar()),
                     toExprs(b, loop.getRegionIterArgs()));
  // A loop without values comes with its terminator.
  if (!next.empty())
    scf::YieldOp::create(b, toValues(next));
  return toExprs(b, loop.getResults());
}

Shape Kernel::repeat(const Shape &state,
                     function_ref<Condition(Shape &)> body) {
  auto toShape = [&](ValueRange values) {
    Shape shape;
    for (Value value : values)
      shape.emplace_back(b, value);
    return shape;
  };
  SmallVector<Value> initial = materializeAll(b, state);
  auto loop = scf::WhileOp::create(b, ValueRange(initial).getTypes(), initial,
                                   nullptr, nullptr);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBeforeBody());
  Shape next = toShape(loop.getBeforeArguments());
  Value goesOn = body(next).materialize(b);
  scf::ConditionOp::create(b, goesOn, materializeAll(b, next));
  b.setInsertionPointToStart(loop.getAfterBody());
  scf::YieldOp::create(b, loop.getAfterArguments());
  return toShape(loop.getResults());
}

Kernel::Values Kernel::choose(const Condition &condition,
                              function_ref<Values()> ifTrue,
                              function_ref<Values()> ifFalse) {
  if (condition.isTrue() || condition.isFalse())
    return condition.isTrue() ? ifTrue() : ifFalse();
  // The result types are known only once a branch is built.
  auto draft = scf::IfOp::create(b, TypeRange(), condition.materialize(b),
                                 /*addThenBlock=*/true, /*addElseBlock=*/true);
  OpBuilder::InsertionGuard guard(b);
  for (auto [block, body] : {std::pair(draft.thenBlock(), ifTrue),
                             std::pair(draft.elseBlock(), ifFalse)}) {
    b.setInsertionPointToStart(block);
    scf::YieldOp::create(b, toValues(body()));
  }
  b.setInsertionPoint(draft);
  auto op = scf::IfOp::create(b, draft.thenYield().getOperandTypes(),
                              draft.getCondition(), false, false);
  op.getThenRegion().takeBody(draft.getThenRegion());
  op.getElseRegion().takeBody(draft.getElseRegion());
  draft.erase();
  return toExprs(b, op.getResults());
}

ComplexExpr Kernel::chooseParts(const Condition &condition,
                                function_ref<ComplexExpr()> ifTrue,
                                function_ref<ComplexExpr()> ifFalse) {
  Values parts = choose(
      condition, [&] { return ifTrue().getParts(); },
      [&] { return ifFalse().getParts(); });
  return ComplexExpr::fromParts(parts);
}

void Kernel::branch(const Condition &condition, function_ref<void()> ifTrue,
                    function_ref<void()> ifFalse) {
  auto run = [](function_ref<void()> body) {
    if (body)
      body();
    return Values();
  };
  choose(condition, [&] { return run(ifTrue); }, [&] { return run(ifFalse); });
}

bool Kernel::wouldBranch(function_ref<void()> body) {
  auto trial = scf::ExecuteRegionOp::create(b, TypeRange());
  OpBuilder::InsertionGuard guard(b);
  Block *block = b.createBlock(&trial.getRegion());
  body();
  bool branches = llvm::any_of(
      *block, [](Operation &op) { return op.getNumRegions() > 0; });
  trial.erase();
  return branches;
}

void Kernel::assumeRange(const Index &index, int64_t least, int64_t most) {
  if (index.getTerms().size() == 1 && index.getOffset() == 0 &&
      index.getTerms().front().second == 1)
    ranges[index.getTerms().front().first] = {least, most};
}

Index Kernel::getRunStart(const Index &run, int64_t width,
                          const Index &extent) {
  if (extent.isKnownMultipleOf(width))
    return run * width;
  Index begin = min(run * width, extent - width);
  if (std::optional<int64_t> size = extent.getConstant())
    assumeRange(begin, 0, *size - width);
  return begin;
}

Index qfft::countInTile(const Index &extent, const Index &first, int64_t size) {
  return extent.isKnownMultipleOf(size) ? size : min(extent - first, size);
}

void Kernel::forRuns(const Index &extent, int64_t width,
                     function_ref<void(const Index &, int64_t)> body,
                     bool oftenShort) {
  constexpr int64_t kOddWidthLimit = 8, kNarrowest = 4;
  if (std::optional<int64_t> size = extent.getConstant(); size && *size < width)
    width = *size <= kOddWidthLimit ? std::max<int64_t>(*size, 1)
                                    : llvm::bit_floor<uint64_t>(*size);
  auto cover = [&](int64_t lanes) {
    parallelLoop(ceilDiv(extent, lanes),
                 std::max<int64_t>(lanes / kElementsPerCycle, 1),
                 [&](const Index &run) {
                   body(getRunStart(run, lanes, extent), lanes);
                 });
  };
  if (width == 1)
    return cover(1);
  int64_t narrower =
      oftenShort && width > kNarrowest
          ? std::max<int64_t>(llvm::bit_floor<uint64_t>(width) / 4, kNarrowest)
          : 1;
  branch(
      extent >= width, [&] { cover(width); },
      [&] { forRuns(extent, narrower, body, oftenShort); });
}

std::optional<std::pair<int64_t, int64_t>>
Kernel::getRange(const Index &index) const {
  std::pair<int64_t, int64_t> range(index.getOffset(), index.getOffset());
  for (auto [value, factor] : index.getTerms()) {
    auto known = ranges.find(value);
    if (known == ranges.end())
      return std::nullopt;
    auto [low, high] = known->second;
    range.first += factor * (factor > 0 ? low : high);
    range.second += factor * (factor > 0 ? high : low);
  }
  return range;
}
