//===- CooleyTukey.cpp - A transform as two sets of shorter ones ----------===//
//
// Sample `j1 * n2 + j2` lies in row `j1` of column `j2`. The columns are
// transformed, multiplied by twiddles and stored in `middle`; then the rows
// are, and bin `k2` of row `k1` is bin `k1 + n1 * k2` of the whole.
//
// A grid takes as many neighbouring columns at once as it has lanes, and then
// as many rows, and transposes in between. A split is a grid of one lane, whose
// vectors run across transforms instead.
//
// A real signal has real columns, so half of the rows are enough: the bins that
// they give above `n/2` mirror those of the others. The way back to a real
// signal takes the same steps in reverse.
//
//===----------------------------------------------------------------------===//

#include "Sequence.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;
using Kind = TransformKind;
using llvm::divideCeilSigned;

static bool isButterfly(const FftPlan &plan) {
  return plan.node == FftPlan::Node::Butterfly;
}

namespace {

class CooleyTukey {
public:
  CooleyTukey(Kernel &kernel, const FftPlan &plan, Kind kind,
              const Style &style)
      : kernel(kernel), first(plan.children[0]), second(plan.children[1]),
        kind(kind), n(plan.n), width(plan.lanes),
        rows(kind == Kind::Complex ? first.n : first.n / 2 + 1),
        columnRuns(divideCeilSigned(second.n, width)),
        rowRuns(divideCeilSigned(rows, width)),
        inner(Style::inLanes(style.real, style.transforms * width)),
        rowLanes(Lanes::paired(width, style.real)),
        columnLanes(kind == Kind::Complex ? rowLanes : Lanes(width)) {}

  void emit(const Sequence &in, const Sequence &out) {
    makeTwiddles();
    makeMiddle(in);
    if (kind == Kind::HalfToReal) {
      emitRows(in);
      emitColumns(out);
    } else {
      emitColumns(in);
      emitRows(out);
    }
  }

private:
  /// Visits the runs of one side of the transform, each `length` elements long.
  /// Far beyond the cache, each element lies on a page of its own, so several
  /// neighbouring runs move through a panel together.
  void visitRuns(int64_t runs, int64_t length, bool isComplex, bool isInput,
                 function_ref<Sequence(const Index &run)> sequenceOf,
                 function_ref<void(const Index &run, const Sequence &)> body) {
    constexpr int64_t kBytesFromAPage = 256, kPrefetchDistance = 8;
    int64_t floatBytes = byteSize(inner.real);
    bool isHuge =
        width > 1 && (kind == Kind::Complex ? 2 : 1) * n * floatBytes >
                         4 * kernel.target.l2Bytes;
    int64_t together =
        isHuge ? std::min(kBytesFromAPage / (2 * width * floatBytes), runs) : 1;
    if (together == 1)
      return kernel.parallelLoop(
          runs, estimateCycles(length),
          [&](const Index &run) { body(run, sequenceOf(run)); });
    kernel.parallelLoop(
        divideCeilSigned(runs, together), together * estimateCycles(length),
        [&](const Index &group) {
          Index firstRun = kernel.getRunStart(group, together, runs);
          Sequence panel = Sequence::scratch(
              kernel, inner, together * (length + 1), isComplex);
          auto copy = [&] {
            kernel.loop(0, length, [&](const Index &i) {
              kernel.unroll(together, [&](const Index &member) {
                Sequence outside = sequenceOf(firstRun + member);
                if (outside.prefetch)
                  outside.prefetch(i + kPrefetchDistance, !isInput);
                if (isInput)
                  panel.write(member * (length + 1) + i, 1, outside.read(i, 1));
                else
                  outside.write(i, 1, panel.read(member * (length + 1) + i, 1));
              });
            });
          };
          if (isInput)
            copy();
          kernel.loop(0, together, [&](const Index &member) {
            Sequence staged = panel.every(member * (length + 1), 1);
            staged.isDisposable = isInput;
            body(firstRun + member, staged);
          });
          if (!isInput)
            copy();
        });
  }

  void makeTwiddles() {
    RootTable roots(n);
    int64_t sign = kind == Kind::HalfToReal ? -1 : 1;
    bool isFactored = width > 1 && hasFactoredTwiddles(n, byteSize(inner.real),
                                                       kernel.target);
    twiddles.emplace(
        kernel, inner.real, columnRuns * rows, isFactored ? 1 : width,
        inner.transforms, [&](int64_t entry, int64_t lane) {
          int64_t column = std::min(entry / rows * width, second.n - width);
          return roots(sign * (entry % rows) * (column + columnLanes[lane]));
        });
    if (isFactored)
      laneTwiddles.emplace(kernel, inner.real, rows, width, width,
                           [&](int64_t row, int64_t lane) {
                             return roots(sign * row * columnLanes[lane]);
                           });
  }

  ComplexExpr twiddle(const Index &run, const Index &row,
                      const ComplexExpr &x) const {
    if (row.is(0))
      return x;
    ComplexExpr factor = twiddles->read(run * rows + row);
    if (laneTwiddles)
      factor = multiply(laneTwiddles->read(row), factor);
    return multiply(x, factor);
  }

  void makeMiddle(const Sequence &in) {
    // Rows that lie a multiple of this apart fall into a few sets of the cache.
    constexpr int64_t kConflictBytes = 2048, kWayBytes = 4096;
    int64_t rowBytes = second.n * 2 * inner.transforms * byteSize(inner.real);
    bool conflicts = rowBytes % kConflictBytes == 0 &&
                     rowRuns * std::min<int64_t>(rowBytes, kWayBytes) >
                         kernel.target.l1Bytes;
    pitch = second.n;
    if (in.isDisposable && kind == Kind::Complex && width == 1 && !conflicts) {
      middle = in;
    } else if (columnRuns == 1 && rowRuns == 1 && isButterfly(first) &&
               isButterfly(second)) {
      middle = Sequence::registers(pitch);
      isInRegisters = true;
    } else {
      if (rowBytes % kConflictBytes == 0)
        pitch += divideCeilSigned(64 * second.n, rowBytes);
      middle = Sequence::scratch(kernel, inner, rowRuns * pitch);
    }
  }

  void emitColumns(const Sequence &signal) {
    auto samplesOf = [&](const Index &run) {
      return signal.every(kernel.getRunStart(run, width, second.n), second.n,
                          columnLanes);
    };
    visitRuns(columnRuns, first.n, kind == Kind::Complex,
              kind != Kind::HalfToReal, samplesOf,
              [&](const Index &run, const Sequence &samples) {
                Index start = kernel.getRunStart(run, width, second.n);
                Sequence bins =
                    width == 1 ? middle.every(start, pitch)
                                     .map([&](const Index &row, const Lanes &,
                                              const ComplexExpr &x) {
                                       return twiddle(run, row, x);
                                     })
                    : isButterfly(first)
                        ? Sequence::registers(rows)
                        : Sequence::scratch(kernel, inner, rows);
                if (kind != Kind::HalfToReal)
                  emitTransform(kernel, first, kind, inner, samples, bins);
                auto exchangeRun = [&](const Index &rowRun) {
                  exchange(bins, run, start, rowRun);
                };
                if (width > 1 && isButterfly(first))
                  kernel.unroll(rowRuns, exchangeRun);
                else if (width > 1)
                  kernel.loop(0, rowRuns, exchangeRun);
                if (kind == Kind::HalfToReal)
                  emitTransform(kernel, first, kind, inner, bins, samples);
              });
  }

  /// Moves one square between the bins of a run of columns and `middle`.
  void exchange(const Sequence &bins, const Index &run, const Index &start,
                const Index &rowRun) {
    Index firstRow = kernel.getRunStart(rowRun, width, rows);
    auto rowOf = [&](int64_t lane) { return firstRow + rowLanes[lane]; };
    auto placeOf = [&](int64_t lane) {
      return rowRun * pitch + start + columnLanes[lane];
    };
    bool isBackward = kind == Kind::HalfToReal;
    SmallVector<ComplexExpr> square;
    for (int64_t lane : llvm::seq(width))
      square.push_back(
          isBackward ? middle.read(placeOf(lane), 1)
                     : twiddle(run, rowOf(lane), bins.read(rowOf(lane), 1)));
    transpose(square);
    for (int64_t lane : llvm::seq(width)) {
      if (isBackward)
        bins.write(rowOf(lane), 1, twiddle(run, rowOf(lane), square[lane]));
      else
        middle.write(placeOf(lane), 1, square[lane]);
    }
  }

  void emitRows(const Sequence &spectrum) {
    auto binsOf = [&](const Index &run) {
      Index start = kernel.getRunStart(run, width, rows);
      return kind == Kind::Complex ? spectrum.every(start, first.n, rowLanes)
                                   : mirror(spectrum, start);
    };
    visitRuns(rowRuns, second.n, /*isComplex=*/true, kind == Kind::HalfToReal,
              binsOf, [&](const Index &run, const Sequence &bins) {
                Sequence row = middle.every(run * pitch, 1);
                row.isDisposable = !isInRegisters;

                if (kind == Kind::HalfToReal)
                  emitTransform(kernel, second, Kind::Complex, inner,
                                bins.swapped(), row.swapped());
                else
                  emitTransform(kernel, second, Kind::Complex, inner, row,
                                bins);
              });
  }

  /// All bins of the rows from `start` on, in terms of half a spectrum.
  Sequence mirror(const Sequence &half, const Index &start) {
    Sequence ends = withRealEnds(kernel, half, n);
    Sequence low = ends.every(start, first.n, rowLanes);
    Sequence high =
        ends.every(n - (width - 1) - start, -first.n, rowLanes.reversed())
            .map([](const Index &, const Lanes &, const ComplexExpr &x) {
              return x.conjugate();
            });
    auto isLow = [this](const Index &bin) -> Condition {
      int64_t count = divideCeilSigned(second.n, 2);
      auto range = kernel.getRange(bin);
      if (range && (range->second < count || range->first >= count))
        return range->second < count;
      return bin < count;
    };
    return {[=](const Index &bin, const Lanes &lanes) {
              return kernel.chooseParts(
                  isLow(bin), [&] { return low.read(bin, lanes); },
                  [&] { return high.read(bin, lanes); });
            },
            [=](const Index &bin, const Lanes &lanes, const ComplexExpr &x) {
              kernel.branch(
                  isLow(bin), [&] { low.write(bin, lanes, x); },
                  [&] { high.write(bin, lanes, x); });
            },
            false,
            {}};
  }

  Kernel &kernel;
  const FftPlan &first, &second;
  Kind kind;
  int64_t n, width, rows, columnRuns, rowRuns;
  Style inner;
  Lanes rowLanes, columnLanes;
  /// With `laneTwiddles`, these are only for the first column of each run.
  std::optional<Twiddles> twiddles, laneTwiddles;
  /// Each run of rows takes `pitch` elements.
  Sequence middle;
  int64_t pitch = 0;
  bool isInRegisters = false;
};

} // namespace

void qfft::emitCooleyTukey(Kernel &kernel, const FftPlan &plan, Kind kind,
                           const Style &style, const Sequence &in,
                           const Sequence &out) {
  CooleyTukey(kernel, plan, kind, style).emit(in, out);
}
