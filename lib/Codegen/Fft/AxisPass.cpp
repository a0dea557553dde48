//===- AxisPass.cpp - The transforms along one axis -----------------------===//

#include "AxisPass.h"

#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;
using Kind = TransformKind;

namespace {

class AxisPass {
public:
  AxisPass(Kernel &kernel, const AxisTask &task, const Shape &prefix,
           const Shape &shape, Port &in, Port &out)
      : kernel(kernel), real(task.real), task(task), prefix(prefix),
        batch(shape), in{in, task.isComplex(true), task.count(true)},
        out{out, task.isComplex(false), task.count(false)},
        lanes(task.plan.lanes), cycles(estimateCycles(task.n)) {
    std::fill_n(batch.begin(), prefix.size(), 1);
    batch[task.axis] = 1;
  }

  void emit() {
    if (task.plan.node == FftPlan::Node::Columns)
      return emitColumns();
    bool isRows = task.plan.node == FftPlan::Node::Rows;
    if (isRows && lanes > 1)
      return emitRows();
    int64_t width = isRows ? 1 : kernel.target.getLanes(byteSize(real));
    kernel.parallelLoops(batch, cycles / width, [&](const Shape &position) {
      Shape origin = locate(position);
      const FftPlan &plan = isRows ? task.plan.children[0] : task.plan;
      Pace pace = prefetchNext(origin, 1, Pace::countWork(plan, task.kind));
      transform(plan, Style::onLine(real, width).at(pace),
                readRow(origin, width), along(out, origin));
    });
  }

private:
  struct Side {
    Port &port;
    bool isComplex;
    Index count;

    int64_t getParts() const { return isComplex ? 2 : 1; }
    int64_t limit(int64_t run) const {
      return std::min(run, count.getConstant().value_or(run));
    }
  };

  Shape locate(Shape position) const {
    llvm::copy(prefix, position.begin());
    return position;
  }

  Sequence along(const Side &side, const Shape &origin) const {
    return Sequence::along(side.port, origin, task.axis, getElementBytes(side));
  }
  int64_t getElementBytes(const Side &side) const {
    return side.getParts() * byteSize(real);
  }

  bool isLastAxis() const {
    return task.axis + 1 == static_cast<int64_t>(batch.size());
  }
  Index getBytes(const Side &side) const {
    return side.count * getElementBytes(side);
  }
  /// Past the end of the last axis lies the next row.
  static Shape moved(Shape position, const Index &distance) {
    position.back() = position.back() + distance;
    return position;
  }

  /// Prefetches the `rows` after those at `origin`, during `work`.
  Pace prefetchNext(const Shape &origin, int64_t rows, int64_t work) const {
    Pace pace;
    // The next row of a long transform would only crowd out this one.
    if (!task.exceedsCache || !isLastAxis() || task.runtime ||
        product(batch).is(1) ||
        (getBytes(in) > kernel.target.l2Bytes / 2).isTrue())
      return pace;
    for (const Side *side : {&in, &out}) {
      int64_t count = rows * *side->count.getConstant();
      int64_t line = kCacheLine / getElementBytes(*side);
      pace.add(work, llvm::divideCeil(count, line), [=](const Index &i) {
        side->port.prefetch(moved(origin, count + i * line));
      });
    }
    return pace;
  }

  /// A check at each load, as for a padded signal, would cut a butterfly into
  /// pieces. Such a row is first copied in long runs, with few checks.
  Sequence readRow(const Shape &origin, int64_t width) {
    Sequence row = along(in, origin);
    if (task.runtime ||
        !kernel.wouldBranch([&] { row.read(0, in.limit(width)); }))
      return row;
    Sequence copy = Sequence::scratch(kernel, Style::onLine(real, width),
                                      in.count, in.isComplex);
    constexpr int64_t kRegisters = 8;
    kernel.forRuns(in.count, kRegisters * width / in.getParts(),
                   [&](const Index &i, int64_t count) {
                     copy.write(i, count, row.read(i, count));
                   });
    return copy;
  }

  void transform(const FftPlan &plan, const Style &style, Sequence from,
                 Sequence to) {
    if (task.scale)
      to = to.map([&](const Index &, const Lanes &, const ComplexExpr &x) {
        return x.map([&](const Expr &part) {
          return part * broadcast(task.scale, widthOf(part));
        });
      });
    if (task.kind == Kind::Complex && !task.isForward) {
      from = from.swapped();
      to = to.swapped();
    }
    if (task.runtime)
      return task.runtime->emit(style, from, to);
    emitTransform(kernel, plan, task.kind, style, from, to);
  }

  /// Runs the plan between two buffers, which `copy` fills and then empties.
  void
  transformStaged(bool inRegisters, const Pace &pace,
                  function_ref<void(const Side &, const Sequence &)> copy) {
    Style style = Style::inLanes(real, lanes).at(pace);
    auto allocate = [&](const Side &side) {
      return inRegisters
                 ? Sequence::registers(*side.count.getConstant())
                 : Sequence::scratch(kernel, style, side.count, side.isComplex);
    };
    Sequence from = allocate(in), to = allocate(out);
    from.isDisposable = !inRegisters;
    copy(in, from);
    transform(task.plan.children[0], style, from, to);
    copy(out, to);
  }

  void emitRows() {
    Index count = product(batch);
    // A short row passes from one transpose to the other in registers.
    bool isShort =
        task.plan.children[0].node == FftPlan::Node::Butterfly &&
        (in.count * in.getParts() <= 2 * kernel.target.registers).isTrue();
    kernel.parallelLoop(
        ceilDiv(count, lanes), 2 * cycles, [&](const Index &run) {
          // Spare lanes repeat the last row.
          bool isFull = count.getConstant() >= lanes;
          Index first =
              isFull ? kernel.getRunStart(run, lanes, count) : run * lanes;
          SmallVector<Sequence, 0> inRows, outRows;
          for (int64_t lane : llvm::seq(lanes)) {
            Shape origin = locate(delinearize(
                isFull ? first + lane : min(first + lane, count - 1), batch));
            inRows.push_back(along(in, origin));
            outRows.push_back(along(out, origin));
          }
          // A transpose is about as much work as a pass.
          int64_t before = in.count.getConstant().value_or(0),
                  during = Pace::countWork(task.plan.children[0], task.kind);
          Pace pace = prefetchNext(locate(delinearize(first, batch)), lanes,
                                   before + during +
                                       out.count.getConstant().value_or(0));
          transformStaged(isShort, pace.after(before),
                          [&](const Side &side, const Sequence &staged) {
                            if (&side == &in)
                              moveRows(in, inRows, staged, isShort, pace);
                            else
                              moveRows(out, outRows, staged, isShort,
                                       pace.after(before + during));
                          });
        });
  }

  void moveRows(const Side &side, ArrayRef<Sequence> rows,
                const Sequence &staged, bool isUnrolled, const Pace &pace) {
    bool isInput = &side == &in;
    auto move = [&](const Index &start, int64_t chunk) {
      pace.after(start).keep(chunk);
      if (isInput)
        transposeIn(rows, staged, start, chunk);
      else
        transposeOut(staged, rows, start, chunk);
    };
    int64_t chunk = getChunk(side, isInput);
    if (!isUnrolled)
      return kernel.forRuns(side.count, chunk, move);
    kernel.unroll(*ceilDiv(side.count, chunk).getConstant(),
                  [&](const Index &step) {
                    move(kernel.getRunStart(step, chunk, side.count), chunk);
                  });
  }

  /// How many elements of each row one transpose takes. Memory is transposed as
  /// it lies, which separates the parts too. It is loaded 128 bits at a time,
  /// since a load into the upper half of a register saves a shuffle.
  int64_t getChunk(const Side &side, bool isInput) const {
    int64_t scalars =
        isInput ? std::min(lanes, kBlockBytes / byteSize(real)) : lanes;
    int64_t chunk = side.port.getMemory() ? scalars / side.getParts() : lanes;
    return side.limit(chunk);
  }

  void transposeIn(ArrayRef<Sequence> rows, const Sequence &staged,
                   const Index &start, int64_t chunk) {
    SmallVector<ComplexExpr> pieces = llvm::map_to_vector(
        rows, [&](const Sequence &row) { return row.read(start, chunk); });
    auto columnsOf = [&](function_ref<Expr(const ComplexExpr &)> scalarsOf) {
      SmallVector<Expr> vectors = llvm::map_to_vector(pieces, scalarsOf);
      int64_t block = std::min(lanes, kBlockBytes / byteSize(real));
      if (widthOf(vectors.front()) > block) {
        for (Expr &vector : vectors)
          vector = widen(vector, lanes);
        transpose(vectors);
        return vectors;
      }
      SmallVector<Expr> columns;
      for (int64_t row : llvm::seq(block)) {
        SmallVector<Expr> blocks;
        for (int64_t other = row; other < lanes; other += block)
          blocks.push_back(widen(vectors[other], block));
        columns.push_back(concatenate(blocks));
      }
      transposeBlocks(columns);
      return columns;
    };
    if (in.isComplex && 2 * chunk <= lanes) {
      SmallVector<Expr> parts = columnsOf(interleave);
      for (int64_t i : llvm::seq(chunk))
        staged.write(start + i, 1, {parts[2 * i], parts[2 * i + 1]});
      return;
    }
    SmallVector<Expr> re = columnsOf([](const ComplexExpr &x) { return x.re; }),
                      im(lanes);
    if (in.isComplex)
      im = columnsOf([](const ComplexExpr &x) { return x.im; });
    for (int64_t i : llvm::seq(chunk))
      staged.write(start + i, 1, {re[i], im[i]});
  }

  void transposeOut(const Sequence &staged, ArrayRef<Sequence> rows,
                    const Index &start, int64_t chunk) {
    bool isInterleaved = out.isComplex && 2 * chunk <= lanes;
    SmallVector<Expr> first, second;
    for (int64_t i : llvm::seq(chunk)) {
      ComplexExpr x = staged.read(start + i, 1);
      first.push_back(x.re);
      if (out.isComplex)
        (isInterleaved ? first : second).push_back(x.im);
    }
    for (SmallVector<Expr> *vectors : {&first, &second}) {
      int64_t count = vectors->size();
      if (count == 0)
        continue;
      vectors->resize(lanes, Expr(vectors->back()));
      transpose(*vectors);
      for (Expr &vector : *vectors)
        vector = pickLanes(vector, vector, llvm::to_vector(llvm::seq(count)));
    }
    for (auto [lane, row] : llvm::enumerate(rows))
      row.write(start, chunk,
                isInterleaved
                    ? deinterleaveLazily(first[lane])
                    : ComplexExpr{first[lane],
                                  second.empty() ? Expr() : second[lane]});
  }

  /// Unlike `deinterleave`, this leaves the transpose's shuffles alone, so that
  /// interleaving again cancels it.
  static ComplexExpr deinterleaveLazily(const Expr &pairs) {
    auto part = [&](int64_t first) {
      SmallVector<int64_t> mask;
      for (int64_t lane = first; lane < widthOf(pairs); lane += 2)
        mask.push_back(lane);
      return pickLanes(pairs, pairs, mask);
    };
    return {part(0), part(1)};
  }

  void emitColumns() {
    int64_t last = batch.size() - 1, flat = last - task.axis;
    while (!in.port.isFlat(flat) || !out.port.isFlat(flat))
      --flat;
    Index extent = product(ArrayRef(batch).take_back(flat));
    std::fill(batch.end() - flat, batch.end(), 1);
    batch[last] = ceilDiv(extent, lanes);
    Lanes order = in.isComplex && out.isComplex ? Lanes::paired(lanes, real)
                                                : Lanes(lanes);

    kernel.parallelLoops(batch, cycles, [&](const Shape &position) {
      Shape origin = locate(position);
      Condition isFull = extent >= lanes;
      origin[last] =
          select(isFull, kernel.getRunStart(position[last], lanes, extent), 0,
                 kernel.b);
      auto runAt = [&](const Index &i) {
        Run run = Run::along(origin, last, order);
        run.first[task.axis] = i;
        return run;
      };
      if (isFull.isTrue()) {
        // Columns lie far apart, so each access asks for the next one's lines.
        auto runAhead = [&](const Side &side, const Index &i) {
          if (task.exceedsCache)
            prefetchRun(side.port, moved(runAt(i).first, lanes), lanes,
                        getElementBytes(side));
          return runAt(i);
        };
        Sequence direct{
            [&](const Index &i, const Lanes &) {
              return in.port.read(runAhead(in, i));
            },
            [&](const Index &i, const Lanes &, const ComplexExpr &x) {
              out.port.write(runAhead(out, i), x);
            },
            false,
            {}};
        return transform(task.plan.children[0], Style::inLanes(real, lanes),
                         direct, direct);
      }
      transformStaged(
          /*inRegisters=*/false, {},
          [&](const Side &side, const Sequence &staged) {
            kernel.loop(0, side.count, [&](const Index &i) {
              Run run = runAt(i);
              if (&side == &in)
                staged.write(i, 1,
                             kernel.chooseParts(
                                 isFull, [&] { return in.port.read(run); },
                                 [&] { return readFew(run, extent); }));
              else
                kernel.branch(
                    isFull, [&] { out.port.write(run, staged.read(i, 1)); },
                    [&] { writeFew(run, extent, staged.read(i, 1)); });
            });
          });
    });
  }

  /// For an `extent` that does not fill the lanes.
  ComplexExpr readFew(const Run &run, const Index &extent) {
    return gatherElements(kernel, in.isComplex ? ComplexType::get(real) : real,
                          run.lanes, [&](const Index &i) {
                            return in.port.read(run.at(min(i, extent - 1)));
                          });
  }

  void writeFew(const Run &run, const Index &extent, const ComplexExpr &x) {
    kernel.loop(0, extent, [&](const Index &i) {
      out.port.write(run.at(i), x.map([&](const Expr &part) {
        return pickVariable(run.lanes.restore(part), i);
      }));
    });
  }

  Kernel &kernel;
  Type real;
  const AxisTask &task;
  const Shape &prefix;
  /// The sizes of the axes that are neither transformed nor fixed, and else 1.
  Shape batch;
  Side in, out;
  int64_t lanes;
  Index cycles;
};

} // namespace

void qfft::emitAxisPass(Kernel &kernel, const AxisTask &task,
                        const Shape &prefix, const Shape &shape, Port &in,
                        Port &out) {
  AxisPass(kernel, task, prefix, shape, in, out).emit();
}
