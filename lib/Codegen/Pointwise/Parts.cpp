//===- Parts.cpp - A concatenation, one part after another ----------------===//
//
// Each part is computed straight into its place in the result, so no loop has
// to ask which part it is in. The reshapes and transposes that follow a
// concatenation only move those places.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Emitters.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

/// The map of a transpose that leaves the rows whole, or null.
static AffineMap findRowPermutation(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic || !generic.isSingleInputOutput() ||
      generic.getNumLoops() == 0 ||
      generic.getBody()->back().getOperand(0) !=
          generic.getBody()->getArgument(0))
    return {};
  AffineMap map = generic.getIndexingMapsArray().front();
  unsigned last = map.getNumDims() - 1;
  return map.isPermutation() && map.getDimPosition(last) == last ? map
                                                                 : AffineMap();
}

/// The strides at which the operand of `op` lies where its result has
/// `strides`.
static std::optional<Shape> findSourceStrides(Kernel &kernel, Operation *op,
                                              ArrayRef<Index> strides) {
  if (AffineMap map = findRowPermutation(op))
    return Shape(applyPermutationMap(map, strides));
  if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(op);
      collapse && !strides.empty()) {
    Shape sizes = kernel.shapeOf(collapse.getSrc()), source;
    for (auto [group, stride] :
         llvm::zip_equal(collapse.getReassociationIndices(), strides))
      for (const Index &inner :
           getDenseStrides(ArrayRef(sizes).slice(group.front(), group.size())))
        source.push_back(inner * stride);
    return source;
  }
  auto expand = dyn_cast<tensor::ExpandShapeOp>(op);
  if (!expand || rankOf(expand.getSrc()) == 0)
    return std::nullopt;
  Shape source;
  for (ArrayRef<int64_t> group : expand.getReassociationIndices()) {
    auto longer = llvm::filter_to_vector(group, [&](int64_t axis) {
      return expand.getResultType().getDimSize(axis) != 1;
    });
    if (longer.size() > 1)
      return std::nullopt;
    source.push_back(strides[longer.empty() ? group.back() : longer.front()]);
  }
  return source;
}

/// A few columns are better joined in registers, and stored as whole rows.
static bool hasShortRows(tensor::ConcatOp op) {
  int64_t length = op.getType().getShape().back();
  return static_cast<int64_t>(op.getDim()) + 1 == rankOf(op) &&
         ShapedType::isStatic(length) && length <= kLongestShortStep;
}

void qfft::emitInParts(Reader &reader, Destination &result) {
  Kernel &kernel = reader.kernel;
  Value tensor = result.tensor;
  Shape strides(result.memory.getStrides());
  for (; reader.isComputed(tensor) && !tensor.getDefiningOp<tensor::ConcatOp>();
       tensor = tensor.getDefiningOp()->getOperand(0)) {
    auto source = findSourceStrides(kernel, tensor.getDefiningOp(), strides);
    if (!source)
      break;
    strides = *source;
  }
  auto concat = tensor.getDefiningOp<tensor::ConcatOp>();
  if (!concat || !reader.isComputed(tensor) || hasShortRows(concat))
    return emitElementwise(reader, result, {}, kernel.shapeOf(result.tensor));
  Memory whole = result.memory.view(Shape(rankOf(result.tensor)),
                                    kernel.shapeOf(tensor), strides);
  Shape origin(strides.size());
  for (Value part : concat.getInputs()) {
    Shape sizes = kernel.shapeOf(part);
    Destination place{part, whole.view(origin, sizes, strides)};
    emitInParts(reader, place);
    origin[concat.getDim()] = origin[concat.getDim()] + sizes[concat.getDim()];
  }
}
