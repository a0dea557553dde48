//===- Interleaved.cpp - A few transforms that lie side by side -----------===//

#include "AxisPass.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

namespace {

/// Moves the transforms at one outer position between a port and rows.
struct Mover {
  void emit() const {
    if (std::optional<int64_t> known = inner.getConstant())
      return moveTogether(*known);
    emitFrom(isFlat() ? kLongestShortStep : 0);
  }

  /// Shuffles need a known count, so each small one has its own code.
  void emitFrom(int64_t count) const {
    if (count == 0)
      return kernel.loop(0, inner, [&](const Index &channel) {
        forRuns(
            [&](const Index &i, int64_t width) { move(channel, i, width); });
      });
    kernel.branch(
        inner == count, [&] { moveTogether(count); },
        [&] { emitFrom(count - 1); });
  }

  void moveTogether(int64_t count) const {
    forRuns([&](const Index &i, int64_t width) {
      Run flat = Run::along(origin, origin.size() - 1, width * count);
      flat.first[task.axis] = i;
      if (isInput && isFlat()) {
        ComplexExpr all = port.read(flat);
        for (int64_t channel : llvm::seq(count))
          rows.write(inRows(channel, i, width), all.map([&](const Expr &part) {
            return pick(part, channel, width, count);
          }));
        return;
      }
      if (isInput || (!isFlat() && innerShape.size() > 1))
        return kernel.unroll(
            count, [&](const Index &channel) { move(channel, i, width); });
      SmallVector<ComplexExpr> columns;
      SmallVector<Expr> re, im;
      for (int64_t channel : llvm::seq(count)) {
        columns.push_back(rows.read(inRows(channel, i, width)));
        re.push_back(columns.back().re);
        im.push_back(columns.back().im);
      }
      if (isFlat())
        port.write(flat, {zip(re), im.front() ? zip(im) : Expr()});
      else
        port.writeColumns(inPort(0, i, width), columns);
    });
  }

  void move(const Index &channel, const Index &i, int64_t width) const {
    Run there = inPort(channel, i, width), here = inRows(channel, i, width);
    isInput ? rows.write(here, port.read(there))
            : port.write(there, rows.read(here));
  }

  void forRuns(function_ref<void(const Index &, int64_t)> body) const {
    int64_t bytes = byteSize(task.real) * (task.isComplex(isInput) ? 2 : 1);
    kernel.forRuns(task.count(isInput), kernel.target.getLanes(bytes), body);
  }
  bool isFlat() const { return port.isFlat(innerShape.size() + 1); }
  Run inRows(const Index &channel, const Index &i, int64_t width) const {
    return Run::along({firstRow + channel, i}, 1, width);
  }
  Run inPort(const Index &channel, const Index &i, int64_t width) const {
    Shape position = origin;
    position[task.axis] = i;
    llvm::copy(delinearize(channel, innerShape), &position[task.axis + 1]);
    return Run::along(position, task.axis, width);
  }

  Kernel &kernel;
  const AxisTask &task;
  bool isInput;
  Port &port;
  Shape origin;
  ArrayRef<Index> innerShape;
  Index inner;
  Memory &rows;
  Index firstRow;
};

} // namespace

void qfft::emitInterleaved(Kernel &kernel, const AxisTask &task,
                           const Shape &prefix, const Shape &shape,
                           const Index &most, Port &in, Port &out) {
  ArrayRef<Index> innerShape = ArrayRef(shape).drop_front(task.axis + 1);
  ArrayRef<Index> outerShape =
      ArrayRef(shape).slice(prefix.size(), task.axis - prefix.size());
  Index inner = product(innerShape), outer = product(outerShape);
  // Enough positions at a time for their rows to fill the lanes.
  int64_t group = task.plan.node == FftPlan::Node::Rows ? task.plan.lanes : 1;
  group = std::clamp<int64_t>(outer.getConstant().value_or(group), 1, group);
  AxisTask onRows = task;
  onRows.axis = 1;
  onRows.exceedsCache = false;
  Index cycles = group * most * estimateCycles(task.n) /
                 kernel.target.getLanes(byteSize(task.real));

  kernel.parallelLoop(ceilDiv(outer, group), cycles, [&](const Index &tile) {
    Index count = countInTile(outer, tile * group, group);
    auto allocate = [&](bool isInput) {
      bool isComplex = task.isComplex(isInput);
      Shape size = {group * most, task.count(isInput)};
      return Memory(
          kernel,
          kernel.scratch(task.real, product(size) * (isComplex ? 2 : 1)),
          isComplex ? ComplexType::get(task.real) : task.real, size);
    };
    auto move = [&](bool isInput, Port &port, Memory &rows) {
      kernel.loop(0, count, [&](const Index &i) {
        Shape origin = prefix;
        llvm::append_range(origin, delinearize(tile * group + i, outerShape));
        origin.resize(shape.size());
        Mover{kernel,     task,  isInput, port,     origin,
              innerShape, inner, rows,    i * inner}
            .emit();
      });
    };
    Memory from = allocate(/*isInput=*/true), to = allocate(/*isInput=*/false);
    move(/*isInput=*/true, in, from);
    emitAxisPass(kernel, onRows, {}, {count * inner, task.n}, from, to);
    move(/*isInput=*/false, out, to);
  });
}
