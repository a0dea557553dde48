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

#include "Algorithms.h"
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
              const Style &style, bool isSignalSplit, bool isSpectrumSplit)
      : kernel(kernel), first(plan.children[0]), second(plan.children[1]),
        kind(kind), n(plan.n), width(plan.lanes),
        rows(kind == Kind::Complex ? first.n : first.n / 2 + 1),
        columnRuns(divideCeilSigned(second.n, width)),
        rowRuns(divideCeilSigned(rows, width)),
        inner(Style::inLanes(style.real, style.transforms * width)),
        pace(style.pace),
        rowLanes(isSpectrumSplit ? width : Lanes::paired(width, style.real)),
        columnLanes(isSignalSplit || kind != Kind::Complex
                        ? width
                        : Lanes::paired(width, style.real)) {}

  void emit(const Sequence &in, const Sequence &out) {
    makeTwiddles();
    makeMiddle(in);
    if (kind == Kind::HalfToReal) {
      emitRows(in);
      emitColumns(out, /*isBackward=*/true);
    } else {
      emitColumns(in, /*isBackward=*/false);
      emitRows(out);
    }
  }

  /// Each run of rows goes forward and back while it is at hand, so the bins
  /// never need their natural order. Without `out`, they are written to
  /// `filter`.
  void convolve(const Sequence &in, const Sequence &filter,
                const Sequence *out) {
    makeTwiddles();
    makeMiddle(in);
    emitColumns(in, /*isBackward=*/false);
    kernel.parallelLoop(
        rowRuns, 2 * estimateCycles(second.n), [&](const Index &run) {
          Sequence row = middle.every(run * pitch, 1),
                   factors = filter.every(run * second.n, 1);
          row.isDisposable = !isInRegisters;
          if (second.node == FftPlan::Node::Split)
            return CooleyTukey(kernel, second, kind, inner, true, true)
                .convolve(row, factors, out ? &row : nullptr);
          if (!out)
            return emitTransform(kernel, second, kind, inner, row, factors);
          Sequence bins = isButterfly(second)
                              ? Sequence::registers(second.n)
                              : Sequence::scratch(kernel, inner, second.n);
          emitTransform(kernel, second, kind, inner, row, bins.times(factors));
          emitTransform(kernel, second, kind, inner, bins.swapped(),
                        row.swapped());
        });
    if (out)
      emitColumns(*out, /*isBackward=*/true);
  }

private:
  bool isHuge() const {
    constexpr int64_t kBytesInTlb = 4 << 20;
    return width > 1 &&
           (kind == Kind::Complex ? 2 : 1) * n * byteSize(inner.real) >
               std::max(4 * kernel.target.l2Bytes, kBytesInTlb);
  }

  using RunBody =
      function_ref<void(const Index &run, const Sequence &, const Style &)>;

  /// Visits the runs of one side of the transform.
  void visitRuns(bool isColumns, bool isInput,
                 function_ref<Sequence(const Index &run)> sequenceOf,
                 RunBody body) {
    constexpr int64_t kMostStreams = 16;
    const FftPlan &plan = isColumns ? first : second;
    int64_t runs = isColumns ? columnRuns : rowRuns;
    int64_t work = Pace::countWork(plan, isColumns ? kind : Kind::Complex);
    if (isHuge() && runs > 1 && plan.n > kMostStreams)
      visitInPanels(isColumns, isInput, work, sequenceOf, body);
    else
      kernel.parallelLoop(runs, estimateCycles(plan.n), [&](const Index &run) {
        body(run, sequenceOf(run), inner.at(pace.after(run * work)));
      });
    pace = pace.after(runs * work);
  }

  /// Far beyond the cache, each element of a run lies on a page of its own, so
  /// several neighbouring runs move through a panel together.
  void visitInPanels(bool isColumns, bool isInput, int64_t work,
                     function_ref<Sequence(const Index &run)> sequenceOf,
                     RunBody body) {
    constexpr int64_t kBytesFromAPage = 512, kPrefetchDistance = 8;
    int64_t runs = isColumns ? columnRuns : rowRuns,
            length = (isColumns ? first : second).n;
    int64_t together =
        std::min(kBytesFromAPage / (2 * width * byteSize(inner.real)), runs);
    kernel.parallelLoop(
        divideCeilSigned(runs, together), together * estimateCycles(length),
        [&](const Index &group) {
          // No run may be done twice, since rows are transformed in place.
          Index firstRun = group * together;
          auto limit = [&](const Index &member) {
            Index last = runs - 1 - firstRun;
            return runs % together ? min(member, last) : member;
          };
          Sequence panel =
              Sequence::scratch(kernel, inner, together * (length + 1),
                                !isColumns || kind == Kind::Complex);
          auto copy = [&](const Index &i, const Index &member) {
            Sequence outside = sequenceOf(firstRun + member);
            if (outside.prefetch)
              outside.prefetch(i + kPrefetchDistance, 1);
            if (isInput)
              panel.write(member * (length + 1) + i, 1, outside.read(i, 1));
            else
              outside.write(i, 1, panel.read(member * (length + 1) + i, 1));
          };
          auto copyAll = [&] {
            kernel.loop(0, length, [&](const Index &i) {
              kernel.unroll(together, [&](const Index &member) {
                copy(i, limit(member));
              });
            });
          };
          if (isInput)
            copyAll();
          kernel.loop(0, limit(together - 1) + 1, [&](const Index &member) {
            Index run = firstRun + member;
            Sequence staged = panel.every(member * (length + 1), 1);
            staged.isDisposable = isInput;
            body(run, staged,
                 inner.at(
                     prefetchMiddle(isColumns, isInput ? run : run + 1, work)));
          });
          if (!isInput)
            copyAll();
        });
  }

  /// The part of `middle` that belongs to a run of columns or of rows.
  Pace prefetchMiddle(bool isColumns, const Index &run, int64_t work) const {
    Pace ahead;
    ahead.add(
        work, isColumns ? rowRuns * width : second.n, [=](const Index &i) {
          middle.prefetch(isColumns
                              ? i / width * pitch + run * width + i % width
                              : run * pitch + i,
                          1);
        });
    return ahead;
  }

  void makeTwiddles() {
    RootTable roots(n);
    bool isFactored = width > 1 && hasFactoredTwiddles(n, byteSize(inner.real),
                                                       kernel.target);
    twiddles.emplace(
        kernel, inner.real, columnRuns * rows, isFactored ? 1 : width,
        inner.transforms, [&](int64_t entry, int64_t lane) {
          int64_t column = std::min(entry / rows * width, second.n - width);
          return roots((entry % rows) * (column + columnLanes[lane]));
        });
    if (isFactored)
      laneTwiddles.emplace(kernel, inner.real, rows, width, width,
                           [&](int64_t row, int64_t lane) {
                             return roots(row * columnLanes[lane]);
                           });
  }

  ComplexExpr twiddle(const Index &run, const Index &row, const ComplexExpr &x,
                      bool isBackward) const {
    if (row.is(0))
      return x;
    ComplexExpr factor = twiddles->read(run * rows + row);
    if (laneTwiddles)
      factor = multiply(laneTwiddles->read(row), factor);
    if (!isBackward)
      return multiply(x, factor);
    // Swapping the parts on both sides conjugates the factor, at no cost.
    ComplexExpr swapped = multiply({x.im, x.re}, factor);
    return {swapped.im, swapped.re};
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
        pitch += divideCeilSigned(kCacheLine * second.n, rowBytes);
      middle = Sequence::scratch(kernel, inner, rowRuns * pitch);
    }
  }

  void emitColumns(const Sequence &signal, bool isBackward) {
    auto samplesOf = [&](const Index &run) {
      return signal.every(kernel.getRunStart(run, width, second.n), second.n,
                          columnLanes);
    };
    visitRuns(
        /*isColumns=*/true, !isBackward, samplesOf,
        [&](const Index &run, const Sequence &samples, const Style &style) {
          emitColumnRun(run, samples, style, isBackward);
        });
  }

  void emitColumnRun(const Index &run, const Sequence &samples,
                     const Style &style, bool isBackward) {
    Index start = kernel.getRunStart(run, width, second.n);
    auto twiddled = [&](const Sequence &plain) {
      return plain.map(
          [&](const Index &row, const Lanes &, const ComplexExpr &x) {
            return twiddle(run, row, x, isBackward);
          });
    };
    Sequence bins = width == 1 ? twiddled(middle.every(start, pitch))
                    : isButterfly(first)
                        ? Sequence::registers(rows)
                        : Sequence::scratch(kernel, inner, rows);
    // The last butterflies leave the multipliers idle, and a transpose does
    // not.
    bool isEarly = width > 1 && !isBackward && !isButterfly(first);
    if (!isBackward)
      emitTransform(kernel, first, kind, style, samples,
                    isEarly ? twiddled(bins) : bins);
    auto exchangeRun = [&](const Index &rowRun) {
      exchange(isEarly ? bins : twiddled(bins), start, rowRun, isBackward);
    };
    if (width > 1 && isButterfly(first))
      kernel.unroll(rowRuns, exchangeRun);
    else if (width > 1)
      kernel.loop(0, rowRuns, exchangeRun);
    if (isBackward && kind == Kind::Complex)
      emitTransform(kernel, first, kind, style, bins.swapped(),
                    samples.swapped());
    else if (isBackward)
      emitTransform(kernel, first, kind, style, bins, samples);
  }

  /// Moves one square between the bins of a run of columns and `middle`.
  void exchange(const Sequence &bins, const Index &start, const Index &rowRun,
                bool isBackward) {
    Index firstRow = kernel.getRunStart(rowRun, width, rows);
    auto rowOf = [&](int64_t lane) { return firstRow + rowLanes[lane]; };
    auto placeOf = [&](int64_t lane) {
      return rowRun * pitch + start + columnLanes[lane];
    };
    SmallVector<ComplexExpr> square;
    for (int64_t lane : llvm::seq(width))
      square.push_back(isBackward ? middle.read(placeOf(lane), 1)
                                  : bins.read(rowOf(lane), 1));
    transpose(square);
    for (int64_t lane : llvm::seq(width)) {
      if (isBackward)
        bins.write(rowOf(lane), 1, square[lane]);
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
    visitRuns(/*isColumns=*/false, kind == Kind::HalfToReal, binsOf,
              [&](const Index &run, const Sequence &bins, const Style &style) {
                Sequence row = middle.every(run * pitch, 1);
                row.isDisposable = !isInRegisters;
                if (kind == Kind::HalfToReal)
                  emitTransform(kernel, second, Kind::Complex, style,
                                bins.swapped(), row.swapped());
                else
                  emitTransform(kernel, second, Kind::Complex, style, row,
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
  /// That of the side which comes next.
  Pace pace;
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
  bool isBackward = kind == Kind::HalfToReal;
  CooleyTukey(kernel, plan, kind, style, (isBackward ? out : in).isSplit,
              (isBackward ? in : out).isSplit)
      .emit(in, out);
}

void qfft::emitCyclicConvolution(Kernel &kernel, const FftPlan &plan,
                                 const Style &style, const Sequence &in,
                                 const Sequence &filter, const Sequence &out) {
  CooleyTukey(kernel, plan, Kind::Complex, style, in.isSplit, true)
      .convolve(in, filter, &out);
}

void qfft::emitFilter(Kernel &kernel, const FftPlan &plan, const Style &style,
                      const Sequence &signal, const Sequence &filter) {
  CooleyTukey(kernel, plan, Kind::Complex, style, signal.isSplit, true)
      .convolve(signal, filter, nullptr);
}

/// The bin that a convolution in lanes takes in this `place`.
static int64_t findBin(const FftPlan &plan, int64_t place) {
  if (plan.node != FftPlan::Node::Split)
    return place;
  const FftPlan &second = plan.children[1];
  return place / second.n +
         plan.children[0].n * findBin(second, place % second.n);
}

Sequence qfft::makeFilter(Kernel &kernel, const FftPlan &plan,
                          const Style &style, ArrayRef<Wide> bins) {
  const FftPlan &second = plan.children[1];
  int64_t rows = plan.children[0].n, width = plan.lanes;
  Twiddles filter(
      kernel, style.real, divideCeilSigned(rows, width) * second.n, width,
      style.transforms * width, [&](int64_t entry, int64_t lane) {
        int64_t row = std::min(entry / second.n * width, rows - width);
        return bins[row + lane + rows * findBin(second, entry % second.n)];
      });
  return {[=](const Index &i, const Lanes &) { return filter.read(i); },
          {},
          false,
          {}};
}
