//===- Lines.cpp - A kernel with reductions, one line at a time -----------===//

#include "Cuts.h"

using namespace mlir;
using namespace mlir::qfft;

namespace {

/// What a reduction gave for the present line. It stays in a register, so that
/// LLVM can hoist the arithmetic on it out of the loop along the line.
class Statistic final : public Port {
public:
  explicit Statistic(const Expr &value) : value(value) {}
  ComplexExpr read(const Run &run) override {
    return {widen(value, run.lanes.size()), {}};
  }
  bool isFlat(int64_t, bool) override { return true; }

private:
  Expr value;
};

} // namespace

void qfft::emitInLines(Reader &reader, const Schedule &schedule,
                       Destination &result) {
  Kernel &kernel = reader.kernel;
  Shape shape = kernel.shapeOf(result.tensor);
  Shape lines(ArrayRef(shape).take_front(schedule.leading));
  std::fill_n(shape.begin(), schedule.leading, 1);
  Shape first = kernel.shapeOf(schedule.stages.front().op->getOperand(0));
  Index cycles = product(ArrayRef(first).drop_front(schedule.leading));
  std::deque<Statistic> statistics;
  kernel.parallelLoops(lines, cycles, [&](const Shape &position) {
    for (const Schedule::Stage &stage : schedule.stages) {
      auto op = cast<linalg::ReduceOp>(stage.op);
      reader.redirect(op.getResult(0), &statistics.emplace_back(
                                           reduceLine(reader, op, position)));
    }
    emitElementwise(reader, result, position, shape);
  });
}
