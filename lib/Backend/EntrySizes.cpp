//===- EntrySizes.cpp - Sizes recomputed at the start of a call -----------===//

#include "EntrySizes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Support/Limits.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::qfft;

EntrySizes::EntrySizes(ImplicitLocOpBuilder &b, func::FuncOp function,
                       ValueRange dynamicSizes, ValueRange integers,
                       Block *invalid)
    : b(b), invalid(invalid) {
  ValueRange::iterator nextSize = dynamicSizes.begin();
  ValueRange::iterator nextInteger = integers.begin();
  for (BlockArgument argument : function.getArguments()) {
    if (argument.getType().isIntOrIndex())
      values.map(argument, *nextInteger++);
    auto type = dyn_cast<MemRefType>(argument.getType());
    if (!type)
      continue;
    Shape shape;
    for (int64_t size : type.getShape()) {
      if (ShapedType::isStatic(size)) {
        shape.push_back(size);
        continue;
      }
      shape.emplace_back(
          b, arith::IndexCastOp::create(b, b.getIndexType(), *nextSize++)
                 .getResult());
      require(shape.back() <= kMaxSize);
    }
    requireBytes(shape, type.getElementType());
    argumentShapes[argument] = shape;
  }
}

/// A division leaves behind the branch that guards it against zero.
void EntrySizes::cloneSafely(Operation *op) {
  Operation *copy = b.clone(*op, values);
  if (!isa<arith::DivSIOp, arith::DivUIOp, arith::CeilDivSIOp,
           arith::CeilDivUIOp, arith::FloorDivSIOp, arith::RemSIOp,
           arith::RemUIOp, index::DivSOp, index::DivUOp, index::CeilDivSOp,
           index::CeilDivUOp, index::FloorDivSOp, index::RemSOp, index::RemUOp>(
          op) ||
      matchPattern(op->getOperand(1), m_NonZero()))
    return;
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(copy);
  Value divisor = copy->getOperand(1);
  Value one = arith::ConstantOp::create(b, b.getOneAttr(divisor.getType()));
  copy->setOperand(1, arith::MaxUIOp::create(b, divisor, one));
}

Value EntrySizes::recompute(Value value) {
  // An explicit stack: a long program has a long chain of sizes.
  SmallVector<Value> pending = {value};
  while (!pending.empty()) {
    Value next = pending.back();
    if (values.contains(next) || unavailable.contains(next)) {
      pending.pop_back();
      continue;
    }
    Operation *op = next.getDefiningOp();
    if (auto dim = dyn_cast_or_null<memref::DimOp>(op)) {
      std::optional<Shape> shape = getShape(dim.getSource());
      if (shape && dim.getConstantIndex())
        values.map(next, (*shape)[*dim.getConstantIndex()].materialize(b));
      else
        unavailable.insert(next);
    } else if (!op || op->getNumRegions() != 0 || !isMemoryEffectFree(op) ||
               !next.getType().isIntOrIndexOrFloat() ||
               op->getName().getDialectNamespace() == "linalg" ||
               llvm::any_of(op->getOperands(), [&](Value operand) {
                 return unavailable.contains(operand);
               })) {
      unavailable.insert(next);
    } else {
      size_t before = pending.size();
      llvm::copy_if(op->getOperands(), std::back_inserter(pending),
                    [&](Value operand) { return !values.contains(operand); });
      if (pending.size() == before)
        cloneSafely(op);
    }
  }
  return values.lookupOrNull(value);
}

std::optional<Shape> EntrySizes::recomputeAll(ArrayRef<OpFoldResult> sizes) {
  Shape shape;
  for (OpFoldResult size : sizes) {
    if (auto value = dyn_cast<Value>(size))
      size = recompute(value);
    if (!size)
      return std::nullopt;
    shape.emplace_back(b, size);
  }
  return shape;
}

/// What an `scf.while` hands to its body and its results.
static Value findPassedByCondition(Value value) {
  if (auto loop = value.getDefiningOp<scf::WhileOp>())
    return loop.getConditionOp()
        .getArgs()[cast<OpResult>(value).getResultNumber()];
  auto argument = dyn_cast<BlockArgument>(value);
  auto loop = dyn_cast<scf::WhileOp>(value.getParentRegion()->getParentOp());
  if (argument && loop && argument.getOwner() == loop.getAfterBody())
    return loop.getConditionOp().getArgs()[argument.getArgNumber()];
  return {};
}

std::optional<Shape> EntrySizes::getShape(Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  if (type.hasStaticShape())
    return Shape(type.getShape().begin(), type.getShape().end());
  if (auto found = argumentShapes.find(buffer); found != argumentShapes.end())
    return found->second;
  if (Value source = findPassedByCondition(buffer))
    return getShape(source);
  Operation *op = buffer.getDefiningOp();
  if (!op)
    return std::nullopt;
  using Result = std::optional<Shape>;
  return TypeSwitch<Operation *, Result>(op)
      .Case<memref::AllocOp, memref::ReinterpretCastOp>(
          [&](auto sized) { return recomputeAll(sized.getMixedSizes()); })
      .Case([&](memref::ExpandShapeOp expand) {
        return recomputeAll(expand.getMixedOutputShape());
      })
      .Case<memref::CastOp, UnrealizedConversionCastOp>(
          [&](Operation *cast) { return getShape(cast->getOperand(0)); })
      .Case([&](memref::SubViewOp view) {
        SmallVector<OpFoldResult> kept;
        llvm::SmallBitVector dropped = view.getDroppedDims();
        for (auto [dim, size] : llvm::enumerate(view.getMixedSizes()))
          if (!dropped[dim])
            kept.push_back(size);
        return recomputeAll(kept);
      })
      .Case([&](memref::CollapseShapeOp collapse) -> Result {
        Result source = getShape(collapse.getSrc());
        if (!source)
          return std::nullopt;
        Shape shape;
        for (ArrayRef<int64_t> group : collapse.getReassociationIndices())
          shape.push_back(
              product(ArrayRef(*source).slice(group.front(), group.size())));
        return shape;
      })
      .Case<scf::IfOp, scf::IndexSwitchOp>([&](Operation *branch) -> Result {
        unsigned position = cast<OpResult>(buffer).getResultNumber();
        Result chosen;
        for (Region &region : branch->getRegions()) {
          Result shape =
              getShape(region.front().getTerminator()->getOperand(position));
          if (!shape ||
              (chosen && failed(choose(isEntered(region), *shape, *chosen))))
            return std::nullopt;
          if (!chosen)
            chosen = shape;
        }
        return chosen;
      })
      .Case([&](arith::SelectOp select) -> Result {
        Result shape = getShape(select.getTrueValue());
        Result chosen = getShape(select.getFalseValue());
        if (!shape || !chosen ||
            failed(choose(holds(select.getCondition()), *shape, *chosen)))
          return std::nullopt;
        return chosen;
      })
      .Default(Result());
}

/// Value bounds know `affine.min` from above only, so its terms are asked one
/// by one.
static int64_t getLowerBound(Value value) {
  auto boundOf = [](const ValueBoundsConstraintSet::Variable &term) {
    return ValueBoundsConstraintSet::computeConstantBound(
               presburger::BoundType::LB, term)
        .value_or(INT64_MIN);
  };
  auto minimum = value.getDefiningOp<affine::AffineMinOp>();
  if (!minimum)
    return boundOf(value);
  int64_t least = INT64_MAX;
  for (unsigned term : llvm::seq(minimum.getMap().getNumResults()))
    least = std::min(least, boundOf({minimum.getMap().getSubMap(term),
                                     ValueRange(minimum.getOperands())}));
  return least;
}

/// Integer ranges see through `arith`, and value bounds through `affine`.
static ConstantIntRanges getRange(Value value,
                                  DenseMap<Value, ConstantIntRanges> &known) {
  if (auto found = known.find(value); found != known.end())
    return found->second;
  auto range = ConstantIntRanges::maxRange(
      ConstantIntRanges::getStorageBitwidth(value.getType()));
  auto op = value.getDefiningOp<InferIntRangeInterface>();
  if (op && isa<arith::ArithDialect>(op->getDialect()) &&
      llvm::all_of(op->getOperandTypes(),
                   [](Type type) { return type.isIntOrIndex(); })) {
    op.inferResultRanges(llvm::map_to_vector<2>(op->getOperands(),
                                                [&](Value operand) {
                                                  return getRange(operand,
                                                                  known);
                                                }),
                         [&](Value result, const ConstantIntRanges &inferred) {
                           if (result == value)
                             range = inferred;
                         });
  } else if (value.getType().isIndex()) {
    FailureOr<int64_t> most = ValueBoundsConstraintSet::computeConstantBound(
        presburger::BoundType::UB, value, nullptr, /*closedUB=*/true);
    range = ConstantIntRanges::fromSigned(
        APInt(64, getLowerBound(value), /*isSigned=*/true),
        APInt(64, succeeded(most) ? *most : INT64_MAX, /*isSigned=*/true));
  }
  known.insert({value, range});
  return range;
}

std::optional<Index> EntrySizes::findUpperBound(AffineExpr term,
                                                affine::AffineApplyOp apply) {
  if (auto constant = dyn_cast<AffineConstantExpr>(term))
    return constant.getValue();
  if (auto dim = dyn_cast<AffineDimExpr>(term))
    return findUpperBound(apply.getDimOperands()[dim.getPosition()]);
  if (auto symbol = dyn_cast<AffineSymbolExpr>(term))
    return findUpperBound(apply.getSymbolOperands()[symbol.getPosition()]);
  auto binary = cast<AffineBinaryOpExpr>(term);
  std::optional<Index> lhs = findUpperBound(binary.getLHS(), apply);
  std::optional<Index> rhs = findUpperBound(binary.getRHS(), apply);
  if (lhs && rhs && term.getKind() == AffineExprKind::Add)
    return *lhs + *rhs;
  if (lhs && term.getKind() == AffineExprKind::Mul &&
      isa<AffineConstantExpr>(binary.getRHS()) && rhs->getConstant() > 0)
    return *lhs * *rhs;
  return std::nullopt;
}

std::optional<Index> EntrySizes::findUpperBound(Value size) {
  if (std::optional<int64_t> known = getConstantIntValue(size))
    return *known;
  if (Value exact = recompute(size))
    return Index(b, exact);
  if (auto found = bounds.find(size); found != bounds.end())
    return found->second;
  if (auto apply = size.getDefiningOp<affine::AffineApplyOp>())
    if (std::optional<Index> bound =
            findUpperBound(apply.getMap().getResult(0), apply))
      return bounds[size] = bound;
  Operation *op = size.getDefiningOp();
  if (!isa_and_nonnull<arith::AddIOp, arith::SubIOp, arith::MulIOp,
                       arith::DivUIOp, arith::MinSIOp, arith::MaxSIOp>(op)) {
    DenseMap<Value, ConstantIntRanges> ranges;
    int64_t most = getRange(size, ranges).smax().getSExtValue();
    return most <= kMaxSize ? std::optional<Index>(most) : std::nullopt;
  }
  std::optional<Index> lhs = findUpperBound(op->getOperand(0));
  std::optional<Index> rhs = findUpperBound(op->getOperand(1)), bound;
  std::optional<int64_t> constant = getConstantIntValue(op->getOperand(1));
  if (!lhs || !rhs)
    bound = isa<arith::MinSIOp>(op) ? (lhs ? lhs : rhs) : std::nullopt;
  else if (isa<arith::MinSIOp>(op))
    bound = min(*lhs, *rhs);
  else if (isa<arith::MaxSIOp>(op))
    bound = max(*lhs, *rhs);
  else if (isa<arith::AddIOp>(op))
    bound = *lhs + *rhs;
  else if (isa<arith::SubIOp>(op) && constant)
    bound = *lhs - *rhs;
  else if (!isa<arith::SubIOp>(op) && constant > 0)
    bound = isa<arith::MulIOp>(op) ? *lhs * *rhs : max(*lhs, 0) / *rhs;
  return bounds[size] = bound;
}

std::optional<Shape> EntrySizes::getLargestShape(memref::AllocOp allocation) {
  DenseMap<Value, ConstantIntRanges> ranges;
  Shape shape;
  for (OpFoldResult size : allocation.getMixedSizes()) {
    if (std::optional<Shape> exact = recomputeAll(size)) {
      shape.push_back(exact->front());
      continue;
    }
    int64_t bound = getRange(cast<Value>(size), ranges).smax().getSExtValue();
    std::optional<Index> computed = findUpperBound(cast<Value>(size));
    if (bound > kMaxElements && !computed)
      return std::nullopt;
    shape.push_back(computed ? max(min(*computed, bound), 0) : bound);
  }
  return shape;
}

std::optional<Condition> EntrySizes::holds(Value condition) {
  if (Value recomputed = recompute(condition))
    return Condition(&b, recomputed);
  return std::nullopt;
}

LogicalResult EntrySizes::choose(const std::optional<Condition> &condition,
                                 ArrayRef<Index> shape, Shape &chosen) {
  for (auto [size, other] : llvm::zip_equal(shape, chosen)) {
    if ((size - other).is(0))
      continue;
    if (condition)
      other = select(*condition, size, other, b);
    else if ((size - other).getConstant())
      return failure();
    else
      require(size == other);
  }
  return success();
}

std::optional<Condition> EntrySizes::isEntered(Region &region) {
  using Result = std::optional<Condition>;
  return TypeSwitch<Operation *, Result>(region.getParentOp())
      .Case([&](scf::IfOp branch) -> Result {
        Result taken = holds(branch.getCondition());
        return taken && &region == &branch.getElseRegion() ? !*taken : taken;
      })
      .Case([&](scf::IndexSwitchOp branch) -> Result {
        Value selector = recompute(branch.getArg());
        if (!selector)
          return std::nullopt;
        Condition isDefault = true;
        for (auto [label, body] :
             llvm::zip_equal(branch.getCases(), branch.getCaseRegions())) {
          Condition taken = Index(b, selector) == label;
          if (&body == &region)
            return taken;
          isDefault = isDefault && !taken;
        }
        return isDefault;
      })
      .Case([&](scf::ForOp loop) -> Result {
        Value begin = recompute(loop.getLowerBound());
        Value end = recompute(loop.getUpperBound());
        if (!begin || !end)
          return std::nullopt;
        return Condition(
            &b, b.createOrFold<arith::CmpIOp>(loop.getUnsignedCmp()
                                                  ? arith::CmpIPredicate::ult
                                                  : arith::CmpIPredicate::slt,
                                              begin, end));
      })
      .Case([](func::FuncOp) { return Condition(true); })
      .Default(Result());
}

EntrySizes::Reach EntrySizes::getReach(Operation *op) {
  Reach reach;
  for (; !isa<func::FuncOp>(op); op = op->getParentOp()) {
    std::optional<Condition> entered = isEntered(*op->getParentRegion());
    reach.mayRun = reach.mayRun && entered.value_or(true);
    reach.isExact &= entered && op->getBlock()->isEntryBlock();
  }
  return reach;
}

void EntrySizes::require(const Condition &condition) {
  if (condition.isTrue())
    return;
  // A branch for each check, since the next may divide by what this one tests.
  Value holds = condition.materialize(b);
  Block *current = b.getInsertionBlock();
  Block *next = b.createBlock(invalid);
  b.setInsertionPointToEnd(current);
  cf::CondBranchOp::create(b, holds, next, invalid);
  b.setInsertionPointToEnd(next);
}

Index EntrySizes::requireBytes(ArrayRef<Index> shape, Type element) {
  Index count = 1;
  for (const Index &size : shape) {
    require(size >= 0 && size <= kMaxElements);
    if (std::optional<int64_t> known = count.getConstant()) {
      require(size <= kMaxElements / std::max<int64_t>(*known, 1));
    } else {
      SmallVector<Value> factors = materializeAll(b, {count, size});
      auto wide = arith::MulUIExtendedOp::create(b, factors[0], factors[1]);
      Index low(b, wide.getLow());
      require(Index(b, wide.getHigh()) == 0 && low >= 0 && low <= kMaxElements);
    }
    count = count * size;
  }
  return count * byteSize(element);
}
