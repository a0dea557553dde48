//===- Alignment.cpp - Which positions of a tensor a kernel reads ---------===//

#include "Alignment.h"

#include "Codegen/Access/Reader.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/IR/Ops.h"

using namespace mlir;
using namespace mlir::qfft;

static void record(Alignments &alignments, Value tensor,
                   const Alignment &alignment) {
  auto [entry, isNew] = alignments.insert({tensor, alignment});
  entry->second = entry->second.meet(alignment);
}

/// `shifts` has, for each axis of an input, what is added to the position on
/// the same axis of the result.
static Alignment align(ArrayRef<std::optional<int64_t>> shifts) {
  return {llvm::find_if(shifts, [](auto shift) { return shift != 0; }) -
              shifts.begin(),
          shifts.empty() ? std::nullopt : shifts.back()};
}

static Alignments getInputAlignments(linalg::GenericOp generic) {
  Alignments inputs;
  auto add = [&](Value tensor, auto loops) {
    SmallVector<std::optional<int64_t>> shifts;
    for (auto [axis, loop] : llvm::enumerate(loops))
      shifts.push_back(loop == axis ? std::optional<int64_t>(0) : std::nullopt);
    Alignment alignment = align(shifts);
    alignment.shift.reset();
    if (!loops.empty() && loops.back() == generic.getNumLoops() - 1)
      alignment.shift = 0;
    record(inputs, tensor, alignment);
  };
  for (OpOperand &operand : generic->getOpOperands())
    if (isa<TensorType>(operand.get().getType()) &&
        generic.payloadUsesValueFromOperand(&operand))
      add(operand.get(),
          llvm::map_to_vector(
              generic.getMatchingIndexingMap(&operand).getResults(),
              [](AffineExpr expr) -> size_t {
                auto dim = dyn_cast<AffineDimExpr>(expr);
                return dim ? dim.getPosition() : SIZE_MAX;
              }));
  for (auto extract : generic.getBody()->getOps<tensor::ExtractOp>())
    add(extract.getTensor(),
        llvm::map_to_vector(extract.getIndices(), [](Value index) -> size_t {
          auto loop = index.getDefiningOp<linalg::IndexOp>();
          return loop ? loop.getDim() : SIZE_MAX;
        }));
  return inputs;
}

/// For an op that a reader computes.
static Alignments getInputAlignments(Operation *op) {
  if (auto generic = dyn_cast<linalg::GenericOp>(op))
    return getInputAlignments(generic);
  Value source = op->getOperand(0);
  int64_t rank = rankOf(op->getResult(0));
  SmallVector<std::optional<int64_t>> shifts;
  if (auto pad = dyn_cast<tensor::PadOp>(op)) {
    for (int64_t low : pad.getStaticLow())
      shifts.push_back(ShapedType::isStatic(low) ? std::optional(-low)
                                                 : std::nullopt);
    // The source lacks the rows that padding adds at the end.
    for (auto [shift, high] : llvm::zip(
             MutableArrayRef(shifts).drop_back(rank > 0), pad.getStaticHigh()))
      if (high != 0)
        shift.reset();
  } else if (auto slice = dyn_cast<tensor::ExtractSliceOp>(op)) {
    if (slice.hasUnitStride() && rankOf(source) == rank)
      for (int64_t offset : slice.getStaticOffsets())
        shifts.push_back(ShapedType::isStatic(offset) ? std::optional(offset)
                                                      : std::nullopt);
  } else if (isa<tensor::CastOp, ViewAsComplexOp, ViewAsRealOp>(op)) {
    shifts.assign(std::min(rank, rankOf(source)), 0);
    if (rankOf(source) != rank)
      shifts.emplace_back();
  }
  Alignments inputs;
  record(inputs, source, align(shifts));
  return inputs;
}

static void findKernels(Value tensor, const Alignment &alignment, bool isRoot,
                        Block *block, Alignments &found) {
  Operation *op = tensor.getDefiningOp();
  if (op && isReadable(op) && (isRoot || isComputed(tensor))) {
    for (auto &[input, step] : getInputAlignments(op))
      findKernels(input, alignment.then(step), /*isRoot=*/false, block, found);
  } else if (op && op->getBlock() == block &&
             (isRoot || op->hasAttr(kFusedAttr))) {
    record(found, tensor, alignment);
  }
}

Alignments qfft::findFusedKernels(Value tensor, bool isRoot, Block *block) {
  Alignments found;
  findKernels(tensor, {kMaxRank, 0}, isRoot, block, found);
  return found;
}
