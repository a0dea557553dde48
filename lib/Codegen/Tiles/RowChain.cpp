//===- RowChain.cpp - Transforms that take the same rows ------------------===//

#include "RowChain.h"

#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

std::unique_ptr<Memory> qfft::allocateTile(Kernel &kernel, Type element,
                                           const Shape &shape,
                                           const Shape &origin) {
  int64_t axis = origin.size() - 1, parts = isComplex(element) ? 2 : 1;
  Shape strides = getDenseStrides(shape);
  std::fill_n(strides.begin(), axis, 0);
  Buffer buffer = kernel.scratch(getCarrier(element), product(shape) * parts);
  return std::make_unique<Memory>(
      kernel, buffer.from(0 - origin[axis] * strides[axis] * parts), element,
      shape, strides);
}

Shape qfft::getTileShape(Kernel &kernel, Value tensor, int64_t axis,
                         const Index &count) {
  Shape shape = kernel.shapeOf(tensor);
  std::fill_n(shape.begin(), axis, 1);
  shape[axis] = count;
  return shape;
}

LogicalResult RowChain::add(Operation *transform, Port *out) {
  FftDescription fft = *FftDescription::get(transform);
  auto plans = getFftPlans(transform, fft, reader.kernel.target);
  if (succeeded(plans))
    stages.push_back(
        {transform->getResult(0), fft, std::move(*plans), out, nullptr});
  return plans;
}

static int64_t getRowBytes(Value tensor, int64_t axis) {
  Index bytes = byteSize(elementType(tensor));
  for (int64_t size : tensorType(tensor).getShape().drop_front(axis + 1))
    bytes = bytes * (ShapedType::isDynamic(size) ? kMaxSize : size);
  return *bytes.getConstant();
}

int64_t RowChain::chooseRows(int64_t axis, int64_t wanted) const {
  int64_t lanes = 1, bytes = 1;
  for (const Stage &stage : stages) {
    if (const FftPlan &plan = stage.plans.back().forMany();
        plan.node == FftPlan::Node::Rows)
      lanes = std::max(lanes, plan.lanes);
    bytes = std::max(bytes, getRowBytes(stage.result, axis));
  }
  return llvm::alignTo(
      std::max(wanted, reader.kernel.target.l1Bytes / 2 / bytes), lanes);
}

void RowChain::emit(const Shape &origin, int64_t capacity, ForRows forRows) {
  Kernel &kernel = reader.kernel;
  int64_t axis = origin.size() - 1;
  for (Stage &stage : stages) {
    kernel.b.setLoc(stage.result.getLoc());
    if (!stage.out)
      stage.tile = allocateTile(
          kernel, elementType(stage.result),
          getTileShape(kernel, stage.result, axis, capacity), origin);
    Input input(reader, stage.fft.input);
    PortPart from(input, origin),
        to(stage.out ? *stage.out : *stage.tile, origin);
    forRows(stage.result, [&](const Index &count) {
      emitFft(kernel, stage.fft, stage.plans,
              getTileShape(kernel, stage.fft.getSignal(), axis, count), from,
              to);
    });
    reader.redirect(stage.result, stage.tile.get());
  }
}
