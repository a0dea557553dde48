//===- Elementwise.cpp - One tensor, tiled into vectors -------------------===//

#include "Codegen/Emitters.h"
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

int64_t qfft::chooseElementwiseWidth(Value tensor, const Target &target) {
  return target.getLanes(findNarrowestBytes(tensor, /*isRoot=*/true));
}

/// Reads squares along `axis`, where the inputs are contiguous, and writes them
/// along the last.
static void emitTransposing(Reader &reader, Value tensor, int64_t axis,
                            int64_t side, Port &out) {
  Kernel &kernel = reader.kernel;
  Shape shape = kernel.shapeOf(tensor), outer = shape;
  int64_t last = shape.size() - 1;
  outer[axis] = ceilDiv(shape[axis], side);
  outer[last] = 1;
  kernel.parallelLoops(
      outer, shape[last] * side / kElementsPerCycle, [&](Shape corner) {
        corner[axis] = kernel.getRunStart(corner[axis], side, shape[axis]);
        kernel.loop(0, ceilDiv(shape[last], side), [&](const Index &step) {
          corner[last] = kernel.getRunStart(step, side, shape[last]);
          auto runAt = [&](int64_t along, int64_t across, int64_t i) {
            Run run = Run::along(corner, along, side);
            run.first[across] = run.first[across] + i;
            return run;
          };
          SmallVector<ComplexExpr> square;
          for (int64_t i : llvm::seq(side))
            square.push_back(reader.compute(tensor, runAt(axis, last, i)));
          transpose(square);
          for (int64_t i : llvm::seq(side))
            out.write(runAt(last, axis, i), square[i]);
        });
      });
}

static void emitInRows(Reader &reader, Value tensor, Port &out) {
  Kernel &kernel = reader.kernel;
  Shape outer = kernel.shapeOf(tensor);
  int64_t rank = outer.size(), flat = rank;
  auto isFlat = [&](int64_t count, bool inWholeRows) {
    return reader.isFlat(tensor, count, inWholeRows, /*isRoot=*/true) &&
           out.isFlat(count, inWholeRows);
  };
  while (flat > 1 && !isFlat(flat, /*inWholeRows=*/false))
    --flat;
  int64_t width = chooseElementwiseWidth(tensor, kernel.target);

  // Short rows with a parameter for each column go several to a vector.
  int64_t rowLength =
      rank >= 2 && flat == 1 ? outer.back().getConstant().value_or(0) : 0;
  if (rowLength == 0 || 2 * rowLength > width ||
      !isFlat(2, /*inWholeRows=*/true))
    rowLength = 0;
  Index extent =
      rowLength ? outer[rank - 2] : product(ArrayRef(outer).take_back(flat));
  std::fill(outer.end() - (rowLength ? 2 : flat), outer.end(), 1);
  int64_t unit = std::max<int64_t>(rowLength, 1);

  kernel.parallelLoops(
      outer, extent * unit / kElementsPerCycle, [&](Shape position) {
        kernel.forRuns(extent, llvm::bit_floor<uint64_t>(width / unit),
                       [&](const Index &start, int64_t count) {
                         if (rank > 0)
                           position[rank - (rowLength ? 2 : 1)] = start;
                         Run run = Run::along(position, rank - 1, count * unit);
                         run.rowLength = rowLength;
                         out.write(run, reader.compute(tensor, run));
                       });
      });
}

void qfft::emitElementwise(Reader &reader, Value tensor, Port &out) {
  Kernel &kernel = reader.kernel;
  Shape shape = kernel.shapeOf(tensor);
  int64_t axis = findContiguousAxis(tensor, /*isRoot=*/true);
  if (axis + 1 == static_cast<int64_t>(shape.size()))
    return emitInRows(reader, tensor, out);
  int64_t side = kernel.target.getLanes(
      std::max<int64_t>(byteSize(partType(elementType(tensor))), 4));
  kernel.branch(
      shape[axis] >= side && shape.back() >= side,
      [&] { emitTransposing(reader, tensor, axis, side, out); },
      [&] { emitInRows(reader, tensor, out); });
}
