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
  int64_t rank = outer.size(), flat = rank;
  auto isFlat = [&](int64_t count, bool inWholeRows) {
    return reader.isFlat(tensor, count, inWholeRows, /*isRoot=*/true) &&
           out.isFlat(count, inWholeRows);
  };
  while (flat > 1 && !isFlat(flat, /*inWholeRows=*/false))
    --flat;
  // Narrow elements fill a register, and wider ones then take several.
  int64_t width = kernel.target.getLanes(findNarrowestBytes(tensor, /*isRoot=*/true));

  // Short rows with a parameter for each column go several to a vector.
  int64_t rowLength = rank >= 2 && flat == 1 ? outer.back().getConstant().value_or(0) : 0;
  if (rowLength == 0 || 2 * rowLength > width || !isFlat(2, /*inWholeRows=*/true))
    rowLength = 0;
  Index extent = rowLength ? outer[rank - 2] : product(ArrayRef(outer).take_back(flat));
  std::fill(outer.end() - (rowLength ? 2 : flat), outer.end(), 1);
  int64_t unit = std::max<int64_t>(rowLength, 1);

  kernel.parallelLoops(outer, extent * unit / kElementsPerCycle, [&](Shape position) {
    kernel.forRuns(extent, llvm::bit_floor<uint64_t>(width / unit), [&](const Index &start, int64_t count) {
      if (rank > 0)
        position[rank - (rowLength ? 2 : 1)] = start;
      Run run = Run::along(position, rank - 1, count * unit);
      run.rowLength = rowLength;
      out.write(run, reader.compute(tensor, run));
    });
  });
}
