//===- Expansions.cpp - Reshapes into several dynamic sizes ---------------===//

#include "Expansions.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;

void qfft::spellOutStrides(memref::ExpandShapeOp expand) {
  MemRefType type = expand.getResultType();
  SmallVector<ReassociationIndices> groups = expand.getReassociationIndices();
  if (llvm::all_of(groups, [&](ArrayRef<int64_t> group) {
        return llvm::count_if(group, [&](int64_t axis) {
                 return type.isDynamicDim(axis);
               }) < 2;
      }))
    return;
  ImplicitLocOpBuilder b(expand.getLoc(), expand);
  auto source = memref::ExtractStridedMetadataOp::create(b, expand.getSrc());
  auto [knownStrides, knownOffset] = type.getStridesAndOffset();
  auto choose = [&](int64_t known, Value computed) -> OpFoldResult {
    if (ShapedType::isDynamic(known))
      return computed;
    return b.getIndexAttr(known);
  };
  SmallVector<Value> computedSizes = getValueOrCreateConstantIndexOp(
      b, b.getLoc(), expand.getMixedOutputShape());
  SmallVector<OpFoldResult> sizes(type.getRank()), strides(type.getRank());
  for (auto [group, innermost] : llvm::zip_equal(groups, source.getStrides())) {
    Value stride = innermost;
    for (int64_t axis : llvm::reverse(group)) {
      sizes[axis] = choose(type.getDimSize(axis), computedSizes[axis]);
      strides[axis] = choose(knownStrides[axis], stride);
      stride = b.createOrFold<arith::MulIOp>(stride, computedSizes[axis]);
    }
  }
  expand.replaceAllUsesWith(
      memref::ReinterpretCastOp::create(b, type, source.getBaseBuffer(),
                                        choose(knownOffset, source.getOffset()),
                                        sizes, strides)
          .getResult());
  expand.erase();
}
