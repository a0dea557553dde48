//===- LayoutChanges.cpp - Rewrite ops for other layouts ------------------===//

#include "qfft/Transforms/Layouts.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/Tensors.h"

using namespace mlir;
using namespace mlir::qfft;

Value qfft::transformLayout(ImplicitLocOpBuilder &b, Value tensor,
                            const Layout &source, const Layout &target) {
  if (source == target)
    return tensor;
  // The inverse of a transform is that transform's input.
  Value made = tensor;
  while (auto cast = made.getDefiningOp<tensor::CastOp>())
    made = cast.getSource();
  if (auto inverse = made.getDefiningOp<LayoutTransformOp>();
      inverse && inverse.getSrcLayout().getText() == target.str() &&
      inverse.getDstLayout().getText() == source.str())
    return inverse.getInput();
  std::string axes = source.getAxes();
  Shape shape = getPhysicalShape(
      target, getLogicalShape(source, Rules({}, {}).shapeOf(tensor), axes),
      axes);
  return b.createOrFold<LayoutTransformOp>(
      tensorType(tensor).clone(getStaticShape(shape)), tensor,
      b.getAttr<LayoutAttr>(source.str()), b.getAttr<LayoutAttr>(target.str()));
}

Value qfft::convertLayouts(ImplicitLocOpBuilder &b, Operation *conv,
                           const Layout &data, const Layout &kernel,
                           const Layout &out) {
  ConvolutionGeometry old = cast<ConvolutionOpInterface>(conv).getGeometry();
  Operation *copy = conv->clone();
  copy->setOperand(0, transformLayout(b, conv->getOperand(0), old.data, data));
  copy->setOperand(1,
                   transformLayout(b, conv->getOperand(1), old.kernel, kernel));
  copy->setAttr("data_layout", b.getAttr<LayoutAttr>(data.str()));
  copy->setAttr("kernel_layout", b.getAttr<LayoutAttr>(kernel.str()));
  copy->setAttr("out_layout", b.getAttr<LayoutAttr>(out.str()));
  (void)inferResultTypes(copy);
  return transformLayout(b, b.insert(copy)->getResult(0), out, old.out);
}
