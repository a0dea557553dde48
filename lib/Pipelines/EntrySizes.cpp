//===- EntrySizes.cpp - Sizes recomputed at the start of a call -----------===//

#include "EntrySizes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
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
        b.clone(*op, values);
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

std::optional<Shape> EntrySizes::getShape(Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  if (type.hasStaticShape())
    return Shape(type.getShape().begin(), type.getShape().end());
  if (auto found = argumentShapes.find(buffer); found != argumentShapes.end())
    return found->second;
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
      .Case([&](scf::IfOp branch) -> Result {
        unsigned position = cast<OpResult>(buffer).getResultNumber();
        Result first = getShape(branch.thenYield().getOperand(position));
        Result second = getShape(branch.elseYield().getOperand(position));
        if (!first || !second)
          return std::nullopt;
        Value condition = recompute(branch.getCondition());
        for (auto [size, other] : llvm::zip_equal(*first, *second)) {
          if ((size - other).is(0))
            continue;
          if (!condition)
            return std::nullopt;
          size = select({&b, condition}, size, other, b);
        }
        return first;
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

std::optional<Shape> EntrySizes::getLargestShape(memref::AllocOp allocation) {
  DenseMap<Value, ConstantIntRanges> ranges;
  Shape shape;
  for (OpFoldResult size : allocation.getMixedSizes()) {
    if (std::optional<Shape> exact = recomputeAll(size)) {
      shape.push_back(exact->front());
      continue;
    }
    int64_t bound = getRange(cast<Value>(size), ranges).smax().getSExtValue();
    if (bound > kMaxElements)
      return std::nullopt;
    shape.push_back(bound);
  }
  return shape;
}

Condition EntrySizes::isReached(Operation *op) {
  Condition reached = true;
  for (Region *region = op->getParentRegion(); region;
       region = region->getParentRegion()) {
    auto branch = dyn_cast<scf::IfOp>(region->getParentOp());
    Value condition = branch ? recompute(branch.getCondition()) : Value();
    if (!condition)
      continue;
    Condition taken(&b, condition);
    reached = reached && (region == &branch.getThenRegion() ? taken : !taken);
  }
  return reached;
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
