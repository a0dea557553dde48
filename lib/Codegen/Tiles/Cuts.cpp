//===- Cuts.cpp - From a kernel op to the emitter of its cut --------------===//

#include "Cuts.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

std::unique_ptr<Epilogue> qfft::makeEpilogue(Reader &reader,
                                             const Schedule &schedule,
                                             Destinations results,
                                             Operation *leader) {
  SmallVector<Destination *> written;
  for (auto [output, result] : llvm::zip_equal(schedule.outputs, results))
    if (output.writer == leader)
      written.push_back(&result);
  if (written.empty())
    return nullptr;
  return std::make_unique<Epilogue>(reader, leader->getResult(0), written);
}

/// Allocates `result`, to be written as `written`, of which it may be a view.
static Destination allocate(Kernel &kernel, Value result, Value written) {
  Shape shape = kernel.shapeOf(result);
  OpBuilder::InsertionGuard guard = kernel.moveToStart();
  Memory memory(kernel, kernel.allocateResult(tensorType(result), shape),
                elementType(result), shape);
  if (written == result)
    return {written, memory};
  return {written, isAnyComplex(elementType(written)) ? memory.viewAsComplex()
                                                      : memory.viewAsReal()};
}

FailureOr<EmittedKernel> qfft::emitKernel(KernelOp op, const Target &target) {
  SmallVector<Operation *> ops = getTensorOps(op);
  SmallVector<Value> yielded = op.moveBodyOut();
  Schedule schedule = llvm::cantFail(Schedule::get(ops, yielded));
  Kernel kernel(op, target);
  Reader reader(kernel, schedule);
  SmallVector<Destination, 1> results;
  for (auto [result, output] : llvm::zip_equal(yielded, schedule.outputs))
    results.push_back(allocate(kernel, result, output.tensor));
  if (schedule.cut == Cut::Lines)
    emitInLines(reader, schedule, results.front());
  else if (failed(schedule.cut == Cut::None
                      ? emitWhole(reader, schedule, results)
                  : schedule.cut == Cut::Rows
                      ? emitInRowTiles(reader, schedule, results)
                      : emitInHops(reader, schedule, results.front())))
    return failure();
  EmittedKernel emitted = kernel.finish();
  for (auto [result, stored, inner] :
       llvm::zip_equal(op.getResults(), emitted.region.getResults(), yielded)) {
    result.replaceUsesWithIf(inner, [](OpOperand &use) {
      return isa<tensor::DimOp>(use.getOwner());
    });
    result.replaceAllUsesWith(stored);
  }
  op.erase();
  return emitted;
}
