//===- Rows.cpp - A kernel, a few rows at a time --------------------------===//

#include "Cuts.h"
#include "RowChain.h"

using namespace mlir;
using namespace mlir::qfft;

LogicalResult qfft::emitInRowTiles(Reader &reader, const Schedule &schedule,
                                   Destinations results) {
  Kernel &kernel = reader.kernel;
  RowChain chain(reader);
  SmallVector<std::unique_ptr<Epilogue>> epilogues;
  for (const Schedule::Stage &stage : schedule.stages) {
    epilogues.push_back(makeEpilogue(reader, schedule, results, stage.op));
    if (failed(chain.add(stage.op, epilogues.back().get())))
      return failure();
  }

  // Slices give the results different numbers of rows.
  Shape shape = kernel.shapeOf(results.front().tensor);
  for (Destination &result : results.drop_front())
    for (int64_t axis : llvm::seq(schedule.leading))
      shape[axis] = max(shape[axis], kernel.shapeOf(result.tensor)[axis]);

  // Inner axes that are too short for a tile go whole.
  int64_t axis = schedule.leading - 1;
  while (axis > 0 && (shape[axis] < chain.chooseRows(axis, 1)).isTrue())
    --axis;
  int64_t rows = chain.chooseRows(axis, 1);
  Shape tiles(shape.begin(), shape.begin() + axis);
  tiles.push_back(ceilDiv(shape[axis], rows));
  Shape first = kernel.shapeOf(schedule.stages.back().op->getOperand(0));
  Index cycles = product(ArrayRef(first).drop_front(axis + 1)) * rows *
                 kCyclesPerElement * chain.size();
  kernel.parallelLoops(tiles, cycles, [&](Shape origin) {
    origin[axis] = origin[axis] * rows;
    Index count = countInTile(shape[axis], origin[axis], rows);
    auto forRows = [&](Value tensor, function_ref<void(const Index &)> body) {
      Shape own = kernel.shapeOf(tensor);
      Condition hasRows = true;
      Index ownCount = count;
      for (int64_t outer : llvm::seq(results.size() > 1 ? axis + 1 : 0)) {
        if ((own[outer] - shape[outer]).getConstant() >= 0)
          continue;
        hasRows = hasRows && origin[outer] < own[outer];
        if (outer == axis)
          ownCount = min(count, own[axis] - origin[axis]);
      }
      kernel.branch(hasRows, [&] { body(ownCount); });
    };
    chain.emit(origin, rows, forRows);
    for (size_t index : llvm::seq(results.size())) {
      Destination &result = results[index];
      if (!schedule.outputs[index].writer)
        forRows(result.tensor, [&](const Index &ownCount) {
          emitElementwise(reader, result, origin,
                          getTileShape(kernel, result.tensor, axis, ownCount));
        });
    }
  });
  return success();
}
