//===- Layer.cpp - What the parts of a convolution share ------------------===//

#include "Layer.h"

#include "qfft/IR/Constant.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

static MatrixProblem describeMatrix(Kernel &kernel,
                                    const ConvolutionProblem &problem) {
  Builder &b = kernel.b;
  Type real = problem.sumBytes == 8 ? b.getF64Type() : b.getF32Type();
  return {problem.isFloat ? real : b.getI32Type(), problem.dot,
          problem.getPaddedDepth(), problem.isDepthwise(kernel.target)};
}

Layer::Layer(Kernel &kernel, const ConvolutionDescription &conv,
             const ConvolutionPlan &plan, Type result)
    : kernel(kernel), conv(conv), problem(conv.problem), plan(plan),
      panels(problem, plan, kernel.target),
      tile(kernel, describeMatrix(kernel, problem), plan.sites, plan.vectors),
      result(result), scalar(tile.getScalarType()),
      sumType(result.isInteger(64) ? result : tile.problem.sumType),
      lanes(tile.lanes), channels(problem.groups * problem.width),
      inShape(getLogicalShape(conv.geometry.data, kernel.shapeOf(conv.data),
                              "NHWC")),
      outShape{inShape[0], 0, 0, channels},
      inputShift(tile.getInputShift(elementType(conv.data))),
      zeroPoint(problem.isFloat
                    ? Expr(kernel.b, sumType, 0)
                    : readParameter(kernel, conv.inputZeroPoint, 0, sumType) +
                          inputShift) {
  for (int i : {0, 1})
    outShape[1 + i] =
        problem.axes[i].getOutputSize(inShape[1 + i], Index(problem.kernel[i]));
}

Index Layer::countSites(int axis, const Index &phase) const {
  return ceilDiv(outShape[1 + axis] + panels.shift[axis] - phase,
                 panels.phases[axis]);
}

Index Layer::countSites(int axis, const Index &phase,
                        const SiteBlock &block) const {
  return min(countSites(axis, phase) - block.first[axis], plan.block[axis]);
}

Run qfft::makeRun(const Layout &layout, ArrayRef<Index> position, char along,
                  int64_t width) {
  return Run::along(getPhysicalPosition(layout, position, "NHWC"),
                    layout.findOuter(along), width);
}

Expr qfft::readParameter(Kernel &kernel, Value tensor, const Index &channel,
                         Type type) {
  ImplicitLocOpBuilder &b = kernel.b;
  if (std::optional<int64_t> splat =
          isFloat(type) ? std::nullopt : getSplatInteger(tensor))
    return {b, type, static_cast<double>(*splat)};
  Index position = select(product(kernel.shapeOf(tensor)) == 1, 0, channel, b);
  return fromCarrier(kernel.read(tensor).loadScalar(position),
                     elementType(tensor))
      .to(type);
}
