//===- Lengths.cpp - The sizes that follow from a signal's length ---------===//

#include "Lengths.h"

#include "Transforms/Checks/SizeCheck.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/Tensors.h"

using namespace mlir;
using namespace mlir::qfft;

/// Moves the sizes that bodies ask of outer tensors out of them, and asks those
/// of what a loop carries before the loop. Tells whether it did.
static bool moveSizesOut(func::FuncOp function) {
  bool hasMoved = false;
  function.walk([&](tensor::DimOp dim) {
    Value source = dim.getSource();
    auto argument = dyn_cast<BlockArgument>(source);
    if (auto loop = source.getDefiningOp<scf::ForOp>())
      source = loop.getTiedLoopInit(cast<OpResult>(source))->get();
    else if (argument && isa<scf::ForOp>(argument.getOwner()->getParentOp()))
      source = cast<scf::ForOp>(argument.getOwner()->getParentOp())
                   .getTiedLoopInit(argument)
                   ->get();
    Block *block = source.getParentBlock();
    if (!dim.getConstantIndex() ||
        (source == dim.getSource() && block == dim->getBlock()))
      return;
    OpBuilder b(block->findAncestorOpInBlock(*dim));
    dim.replaceAllUsesWith(b.createOrFold<tensor::DimOp>(
        dim.getLoc(), source, *dim.getConstantIndex()));
    dim.erase();
    hasMoved = true;
  });
  return hasMoved;
}

static ResolvedSizes resolveAllSizes(func::FuncOp function) {
  // As operands of the return, the sizes stay alive while they are resolved.
  Operation *exit = function.front().getTerminator();
  unsigned results = exit->getNumOperands();
  SmallVector<Value> tensors(function.getArguments());
  for (Operation &op : function.front())
    llvm::append_range(tensors, op.getResults());
  llvm::erase_if(tensors, [](Value value) {
    return !isa<RankedTensorType>(value.getType());
  });
  ImplicitLocOpBuilder b(function.getLoc(), exit);
  SmallVector<Value> kept = tensors;
  for (Value tensor : tensors) {
    b.setInsertionPointAfterValue(tensor);
    llvm::append_range(kept, materializeAll(b, getShape(b, tensor)));
  }
  exit->insertOperands(results, kept);
  do
    eraseUnusedOps(function);
  while (moveSizesOut(function));
  RewritePatternSet patterns(function.getContext());
  populateAffineToStdConversionPatterns(patterns);
  (void)rewriteOps(function, std::move(patterns),
                   llvm::IsaPred<affine::AffineApplyOp, affine::AffineMinOp,
                                 affine::AffineMaxOp>);

  ResolvedSizes sizes;
  unsigned next = results + tensors.size();
  for (Value tensor : exit->getOperands().slice(results, tensors.size())) {
    SmallVector<OpFoldResult> &shape = sizes[tensor] = {};
    for (int64_t size : cast<ShapedType>(tensor.getType()).getShape()) {
      Value computed = exit->getOperand(next++);
      shape.push_back(ShapedType::isStatic(size)
                          ? OpFoldResult(b.getIndexAttr(size))
                          : computed);
    }
  }
  exit->eraseOperands(results, kept.size());
  return sizes;
}

/// A slice such as `x[:1]` has the size `min(1, length)`. This makes it 1, so
/// the signal must be long enough to fill it.
static bool fillSlices(func::FuncOp function, ArrayRef<int64_t> axes) {
  bool hasFilled = false;
  Lengths lengths(function, axes);
  for (auto slice : function.front().getOps<tensor::ExtractSliceOp>())
    for (Value size : SmallVector<Value>(slice.getSizes())) {
      auto at = [&](int64_t length) {
        return Lengths::Trial(lengths, length).get(size);
      };
      auto bounded = size.getDefiningOp<arith::MinSIOp>();
      if (!bounded || !lengths.dependsOnLength(size) || at(kLate) <= 0 ||
          at(kLate) > kLongestWait || at(kLate) != at(2 * kLate))
        continue;
      ImplicitLocOpBuilder b(slice.getLoc(), bounded->getNextNode());
      Index full = *at(kLate);
      size.replaceAllUsesWith(full.materialize(b));
      addSizeCheck(b, Index(b, size) == full,
                   "the signal is shorter than a slice of its start");
      hasFilled = true;
    }
  return hasFilled;
}

/// Tells the parts of a concatenation that are signals from those that are not.
static void showFixedParts(func::FuncOp function, const ResolvedSizes &sizes) {
  for (auto concat : function.front().getOps<tensor::ConcatOp>())
    for (OpOperand &part : concat->getOpOperands())
      if (std::optional<int64_t> size =
              getConstantIntValue(sizes.lookup(part.get())[concat.getDim()])) {
        ImplicitLocOpBuilder b(concat.getLoc(), concat);
        RankedTensorType type = tensorType(part.get());
        SmallVector<int64_t> shape(type.getShape());
        shape[concat.getDim()] = *size;
        part.set(castIfNeeded(b, part.get(), type.clone(shape)));
      }
}

ResolvedSizes qfft::resolveSizes(func::FuncOp function,
                                 ArrayRef<int64_t> axes) {
  ResolvedSizes sizes = resolveAllSizes(function);
  if (!fillSlices(function, axes))
    return sizes;
  showFixedParts(function, resolveAllSizes(function));
  return resolveAllSizes(function);
}

Lengths::Lengths(func::FuncOp function, ArrayRef<int64_t> axes) {
  for (Operation &op : function.front().without_terminator()) {
    auto dim = dyn_cast<tensor::DimOp>(op);
    auto argument = dim ? dyn_cast<BlockArgument>(dim.getSource()) : nullptr;
    auto isScalar = [](Type type) { return !isa<ShapedType>(type); };
    if (argument && dim.getConstantIndex() == axes[argument.getArgNumber()])
      roots.insert(dim);
    else if (op.getNumRegions() > 0 ||
             !llvm::all_of(op.getOperandTypes(), isScalar) ||
             !llvm::all_of(op.getResultTypes(), isScalar) ||
             llvm::none_of(op.getOperands(),
                           [&](Value value) { return dependsOnLength(value); }))
      continue;
    if (auto check = dyn_cast<cf::AssertOp>(op))
      checks.push_back(check);
    else if (!isMemoryEffectFree(&op))
      continue;
    ops.insert(&op);
    dependents.insert_range(op.getResults());
  }
}

void Lengths::Trial::set(Value value, int64_t least, int64_t most) {
  known.insert_or_assign(
      value, ConstantIntRanges::fromSigned(APInt(64, least, /*isSigned=*/true),
                                           APInt(64, most, /*isSigned=*/true)));
}

ConstantIntRanges Lengths::Trial::getRange(Value value) {
  if (lengths.roots.contains(value))
    return ConstantIntRanges::constant(APInt(64, length));
  if (auto found = known.find(value); found != known.end())
    return found->second;
  auto range = ConstantIntRanges::maxRange(
      ConstantIntRanges::getStorageBitwidth(value.getType()));
  auto op = value.getDefiningOp<InferIntRangeInterface>();
  if (op && llvm::all_of(op->getOperandTypes(),
                         [](Type type) { return type.isIntOrIndex(); })) {
    auto operands = llvm::map_to_vector<3>(
        op->getOperands(), [&](Value operand) { return getRange(operand); });
    op.inferResultRangesFromOptional(
        llvm::to_vector_of<IntegerValueRange>(operands),
        [&](Value result, const IntegerValueRange &inferred) {
          if (result == value && !inferred.isUninitialized())
            range = inferred.getValue();
        });
  }
  known.insert({value, range});
  return range;
}

std::optional<int64_t> Lengths::Trial::get(Value value) {
  std::optional<APInt> constant = getRange(value).getConstantValue();
  return constant ? std::optional(constant->getSExtValue()) : std::nullopt;
}

std::optional<int64_t> Lengths::findShortest(int64_t most) const {
  // The check that failed last is the likeliest to fail again.
  SmallVector<cf::AssertOp> order = checks;
  for (int64_t length : llvm::seq(most)) {
    Trial trial(*this, length);
    auto *failed = llvm::find_if(order, [&](cf::AssertOp check) {
      return trial.get(check.getArg()) == 0;
    });
    if (failed == order.end())
      return length;
    std::swap(*failed, order.front());
  }
  return std::nullopt;
}

IRMapping Lengths::clone(ImplicitLocOpBuilder &b, IRMapping mapping,
                         const Index &length) const {
  Value given = length.materialize(b);
  for (Operation *op : ops)
    if (isa<tensor::DimOp>(op))
      mapping.map(op->getResult(0), given);
    else if (!isa<cf::AssertOp>(op))
      b.clone(*op, mapping);
  return mapping;
}
