//===- Elementwise.cpp - One tensor, tiled into vectors -------------------===//

#include "Emitters.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

/// The smallest scalar among the tensors that computing `tensor` streams.
static int64_t findNarrowestBytes(Value tensor, bool isRoot) {
  int64_t bytes = byteSize(partType(elementType(tensor)));
  if (isRoot || isComputed(tensor))
    for (Value operand : tensor.getDefiningOp()->getOperands())
      if (isa<RankedTensorType>(operand.getType()) && !hasOneElement(operand))
        bytes = std::min(bytes, findNarrowestBytes(operand, /*isRoot=*/false));
  return bytes;
}

void qfft::emitElementwise(Reader &reader, Value tensor, Port &out) {
  Kernel &kernel = reader.kernel;
  Shape outer = kernel.shapeOf(tensor);
  int64_t last = static_cast<int64_t>(outer.size()) - 1, flat = outer.size();
  while (flat > 1 && !(reader.isFlat(tensor, flat, /*isRoot=*/true) && out.isFlat(flat)))
    --flat;
  Index extent = product(ArrayRef(outer).take_back(flat));
  std::fill(outer.end() - flat, outer.end(), 1);
  if (extent.is(0))
    return;

  // Narrow elements fill a register, and wider ones then take several.
  int64_t width = kernel.target.getLanes(findNarrowestBytes(tensor, /*isRoot=*/true));
  if (std::optional<int64_t> known = extent.getConstant(); known && *known < width)
    width = *known <= kernel.target.getLanes(4) ? *known : llvm::bit_floor<uint64_t>(*known);
  auto emitRows = [&](int64_t lanes) {
    constexpr int64_t kElementsPerCycle = 4;
    kernel.parallelLoops(outer, extent / kElementsPerCycle, [&](Shape position) {
      kernel.parallelLoop(ceilDiv(extent, lanes), std::max<int64_t>(lanes / kElementsPerCycle, 1),
                          [&](const Index &step) {
                            if (last >= 0)
                              position[last] = kernel.getRunStart(step, lanes, extent);
                            Run run = Run::along(position, last, lanes);
                            out.write(run, reader.compute(tensor, run));
                          });
    });
  };
  kernel.branch(extent >= width, [&] { emitRows(width); }, [&] { emitRows(1); });
}
