//===- Transform.cpp - A transform that is planned at run time ------------===//

#include "RuntimeFft.h"

using namespace mlir;
using namespace mlir::qfft;
using Kind = TransformKind;

static bool isLine(const Style &style) { return style.transforms == 1; }

static Sequence asSequence(const Style &style, const Strided &work) {
  return isLine(style) ? Sequence::split(work.first, work.toImaginary)
                       : Sequence::inLanes(work.first, style.transforms);
}

/// An entry of a table for each of `lanes`, or one for all transforms.
static ComplexExpr lookUp(const Style &style, const Strided &table,
                          const Index &i, const Lanes &lanes) {
  return isLine(style) ? asSequence(style, table).read(i, lanes)
                       : table.loadOne(i, style.transforms);
}

static void copy(Kernel &kernel, const Style &style, const Index &begin,
                 const Index &end, const Sequence &from, const Sequence &to,
                 bool isComplex = true) {
  kernel.forRuns(end - begin, style.width, [&](const Index &i, int64_t count) {
    ComplexExpr x = from.read(begin + i, count);
    to.write(begin + i, count,
             isComplex ? x.toComplex() : ComplexExpr{x.re, {}});
  });
}

void RuntimeFft::emit(const Style &style, const Sequence &in,
                      const Sequence &out) const {
  int64_t lanes = style.transforms;
  Strided work =
      isLine(style)
          ? Strided{kernel.scratch(real, 2 * getPlane(length)), 1,
                    getPlane(length)}
          : Strided::vectors(
                kernel.scratch(real, select(fitsLanes, length, 0, kernel.b) *
                                         2 * lanes),
                lanes);
  Sequence elements = asSequence(style, work);
  if (kind == Kind::HalfToReal)
    elements = elements.swapped();
  load(style, in, elements);
  transformComplex(style, work);
  store(style, elements, out);
}

void RuntimeFft::load(const Style &style, const Sequence &in,
                      const Sequence &work) const {
  if (kind != Kind::HalfToReal)
    return kernel.branch(
        isHalved,
        [&] {
          copy(kernel, style, 0, complexLength, asPairs(in, style), work);
        },
        [&] { copy(kernel, style, 0, n, in, work); });
  kernel.branch(
      isHalved, [&] { untangle(style, in, work); },
      [&] {
        work.write(0, 1, ComplexExpr{in.read(0, 1).re, {}}.toComplex());
        kernel.forRuns(n / 2, style.width, [&](const Index &i, int64_t count) {
          ComplexExpr x = in.read(1 + i, count);
          work.write(1 + i, count, x);
          work.write(n - i - count, Lanes(count).reversed(), x.conjugate());
        });
      });
}

void RuntimeFft::store(const Style &style, const Sequence &work,
                       const Sequence &out) const {
  if (kind == Kind::Complex)
    return copy(kernel, style, 0, n, work, out);
  if (kind == Kind::HalfToReal)
    return kernel.branch(
        isHalved,
        [&] {
          copy(kernel, style, 0, complexLength, work, asPairs(out, style));
        },
        [&] { copy(kernel, style, 0, n, work, out, /*isComplex=*/false); });
  kernel.branch(
      isHalved, [&] { untangle(style, work, out); },
      [&] {
        out.write(0, 1, ComplexExpr{work.read(0, 1).re, {}}.toComplex());
        copy(kernel, style, 1, n / 2 + 1, work, out);
      });
}

void RuntimeFft::untangle(const Style &style, const Sequence &from,
                          const Sequence &to) const {
  Halves halves{complexLength, kind == Kind::RealToHalf, from, to};
  halves.joinEnds();
  kernel.forRuns(
      complexLength / 2, style.width, [&](const Index &i, int64_t count) {
        halves.join(1 + i, count, [&] {
          ComplexExpr root = lookUp(style, halfRoots, 1 + i, count);
          return halves.isForward ? ComplexExpr{root.im * 0.5, root.re * -0.5}
                                  : ComplexExpr{root.im, root.re};
        });
      });
}

/// Zeroes the elements from `begin` on. On a line, that includes a vector's
/// worth beyond the end, so that empty lanes compute on nothing slow.
void RuntimeFft::clear(const Style &style, const Strided &work,
                       const Index &begin) const {
  int64_t step = isLine(style) ? width : 1;
  Expr zero(kernel.b, VectorType::get(step * style.transforms, real), 0);
  kernel.loop(
      0, ceilDiv(length - begin, step) + isLine(style),
      [&](const Index &run) { work.store(begin + run * step, {zero, zero}); });
}

void RuntimeFft::transformComplex(const Style &style,
                                  const Strided &work) const {
  constexpr int64_t kCyclesPerRun = 4;
  ImplicitLocOpBuilder &b = kernel.b;
  int64_t step = isLine(style) ? width : 1;
  auto multiplyBy = [&](const Strided &factors, const Index &count) {
    kernel.parallelLoop(
        ceilDiv(count, step), kCyclesPerRun, [&](const Index &run) {
          ComplexExpr x = work.load(run * step, step * style.transforms);
          work.store(run * step,
                     multiply(x, lookUp(style, factors, run * step, step)));
        });
  };
  clear(style, work, complexLength);
  kernel.branch(isChirped, [&] { multiplyBy(chirp, complexLength); });
  kernel.loop(0, select(isChirped, 2, 1, b), [&](const Index &isBackward) {
    Index swap = isBackward * work.toImaginary;
    Strided parts{work.first.from(swap), work.step,
                  work.toImaginary - 2 * swap};
    isLine(style) ? transformLine(parts)
                  : transformInLanes(style.transforms, parts);
    kernel.branch(isChirped, [&] {
      kernel.branch(
          isBackward == 0, [&] { multiplyBy(filter, length); },
          [&] { multiplyBy(chirp, complexLength); });
    });
  });
}

void RuntimeFft::transformInLanes(int64_t lanes, const Strided &work) const {
  Index longest = select(fitsLanes, length, 0, kernel.b);
  passes[2].run(kernel, lanes, work, work,
                kernel.scratch(real, Passes::countScratch(longest, lanes)));
}

/// A grid, as in `CooleyTukey.cpp`. Its sides may be shorter than a vector.
void RuntimeFft::transformLine(const Strided &line) const {
  ImplicitLocOpBuilder &b = kernel.b;
  Index rows = tables.loadWord(kGridRows),
        columns = tables.loadWord(kGridColumns);
  Index rowRuns = ceilDiv(rows, width), columnRuns = ceilDiv(columns, width);
  Index fullRows = max(rows, width), pitch = columnRuns * width + 1;
  Strided middle = Strided::vectors(kernel.scratch(real, 2 * mostCells), width);
  auto forEachRun = [&](const Index &runs, const Index &side,
                        function_ref<void(const Index &run, const Strided &bins,
                                          const Buffer &scratch)>
                            body) {
    kernel.share(runs, estimateCycles(side),
                 [&](const Index &begin, const Index &end) {
                   Index forBins = (mostSide + width) * 2 * width;
                   Buffer own = kernel.scratch(
                       real, forBins + Passes::countScratch(mostSide, width));
                   kernel.loop(begin, end, [&](const Index &run) {
                     body(run, Strided::vectors(own, width), own.from(forBins));
                   });
                 });
  };

  forEachRun(
      columnRuns, rows,
      [&](const Index &run, const Strided &bins, const Buffer &scratch) {
        passes[0].run(kernel, width, line.every(run * width, columns), bins,
                      scratch);
        Expr zero(b, VectorType::get(width, real), 0);
        kernel.loop(rows, width,
                    [&](const Index &row) { bins.store(row, {zero, zero}); });
        Strided twiddles =
            RootGrid{gridRoots, fullRows, width}.getColumn(run * width);
        kernel.loop(0, rowRuns, [&](const Index &rowRun) {
          Index first = kernel.getRunStart(rowRun, width, fullRows);
          Strided target = middle.every(rowRun * pitch + run * width);
          SmallVector<ComplexExpr> square;
          for (int64_t lane : llvm::seq(width)) {
            ComplexExpr x = bins.load(first + lane, width);
            square.push_back(multiply(x, twiddles.load(first + lane, width)));
          }
          transpose(square);
          for (auto [lane, x] : llvm::enumerate(square))
            target.store(lane, x);
        });
      });

  forEachRun(
      rowRuns, columns,
      [&](const Index &run, const Strided &bins, const Buffer &scratch) {
        Strided source = middle.every(run * pitch);
        Strided target =
            line.every(kernel.getRunStart(run, width, fullRows), rows);
        kernel.branch(
            rows >= width,
            [&] { passes[1].run(kernel, width, source, target, scratch); },
            [&] {
              // In this order, each store covers the empty lanes of the last.
              passes[1].run(kernel, width, source, bins, scratch);
              kernel.loop(0, columns, [&](const Index &k) {
                target.store(k, bins.load(k, width));
              });
            });
      });
}
