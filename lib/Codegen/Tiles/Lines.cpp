//===- Lines.cpp - A kernel with reductions, one line at a time -----------===//

#include "Cuts.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/IR/ElementTypes.h"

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

/// Whether the terms of a reduction are read again, and take longer to compute
/// than to load, as the powers of a softmax do.
static bool isWorthKeeping(const Reader &reader, Value terms) {
  auto op = terms.getDefiningOp<linalg::GenericOp>();
  return op && reader.isComputed(terms) &&
         llvm::count_if(
             terms.getUsers(),
             [](Operation *user) { return !isa<tensor::DimOp>(user); }) > 1 &&
         !op.getBody()->getOps<math::ExpOp>().empty();
}

static Memory storeLine(Reader &reader, Value tensor, const Shape &position) {
  Kernel &kernel = reader.kernel;
  Shape whole = kernel.shapeOf(tensor), line = whole;
  std::fill_n(line.begin(), position.size(), 1);
  Shape strides = getDenseStrides(line);
  std::fill_n(strides.begin(), position.size(), 0);
  Type element = elementType(tensor);
  Destination kept{tensor,
                   {kernel, kernel.scratch(element, product(line)), element,
                    whole, strides}};
  emitElementwise(reader, kept, position, line);
  return kept.memory;
}

void qfft::emitInLines(Reader &reader, const Schedule &schedule,
                       Destination &result) {
  Kernel &kernel = reader.kernel;
  Shape shape = kernel.shapeOf(result.tensor);
  Shape lines(shape.begin(), shape.begin() + schedule.leading);
  std::fill_n(shape.begin(), schedule.leading, 1);
  Shape first = kernel.shapeOf(schedule.stages.front().op->getOperand(0));
  Index cycles = product(ArrayRef(first).drop_front(schedule.leading));
  std::deque<Statistic> statistics;
  kernel.parallelLoops(lines, cycles, [&](const Shape &position) {
    std::deque<std::pair<Value, Memory>> kept;
    for (const Schedule::Stage &stage : schedule.stages) {
      auto op = cast<linalg::ReduceOp>(stage.op);
      if (Value terms = op->getOperand(0); isWorthKeeping(reader, terms))
        reader.redirect(
            terms, &kept.emplace_back(terms, storeLine(reader, terms, position))
                        .second);
      reader.redirect(op.getResult(0), &statistics.emplace_back(
                                           reduceLine(reader, op, position)));
    }
    emitElementwise(reader, result, position, shape);
    for (Value terms : llvm::make_first_range(kept))
      reader.redirect(terms, nullptr);
  });
}
