//===- Bluestein.cpp - Any length, through a longer convolution -----------===//
//
// `j*k = (j^2 + k^2 - (k-j)^2) / 2` turns the transform into a convolution with
// a chirp. A real side needs only half of the bins.
//
//===----------------------------------------------------------------------===//

#include "Algorithms.h"
#include "Runtime/Roots.h"
#include "Sweep.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "qfft/IR/ElementTypes.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::qfft;
using Node = FftPlan::Node;

static bool isCooleyTukey(const FftPlan &plan) {
  return plan.node == Node::Split || plan.node == Node::Grid;
}

static bool startsWithButterflies(const FftPlan &plan) {
  return isCooleyTukey(plan) ? startsWithButterflies(plan.children[0])
                             : plan.node == Node::Butterfly;
}

namespace {

class Bluestein {
public:
  Bluestein(Kernel &kernel, const FftPlan &plan, TransformKind kind,
            const Style &style)
      : kernel(kernel), inner(plan.children[0]), style(style), n(plan.n),
        fromHalf(kind == TransformKind::HalfToReal),
        toHalf(kind == TransformKind::RealToHalf),
        inCount(fromHalf ? n / 2 + 1 : n), outCount(toHalf ? n / 2 + 1 : n),
        // A bin stands for its mirror image too.
        scale((fromHalf ? 2.0L : 1.0L) / inner.n) {
    if (n > kLongestConstantChirp && inner.node == Node::Grid)
      computeTables();
    else
      makeTables();
  }

  void emit(const Sequence &in, const Sequence &out) const {
    Sequence work = Sequence::splitScratch(kernel, style, inner.n);
    Sequence source = fromHalf ? withRealEnds(kernel, in, n) : in;
    Sweep head(kernel.target, style, 0, inCount);
    head.emit(kernel, [&](const Index &, const Index &j) {
      ComplexExpr x = source.read(j, head.lanes);
      work.write(
          j, head.lanes,
          multiply(fromHalf ? x.conjugate() : x, chirp.read(j, head.lanes)));
    });
    // These bins are their own mirror images.
    for (int64_t end = 0; fromHalf && end < inCount; end += (n + 1) / 2)
      work.write(end, 1, work.read(end, 1).map([](const Expr &part) {
        return part * 0.5;
      }));

    convolve(work);
    Sequence target = toHalf ? withRealEnds(kernel, out, n) : out;
    Sweep result(kernel.target, style, 0, outCount);
    result.emit(kernel, [&](const Index &, const Index &k) {
      ComplexExpr x = work.times(chirp).read(k, result.lanes);
      target.write(k, result.lanes, {x.re, fromHalf ? Expr() : x.im});
    });
  }

private:
  void makeTables() {
    RootTable roots(2 * n);
    std::vector<Wide> signal(inner.n);
    chirp = Sequence::table(kernel, style, n, [&](int64_t j) {
      Wide root = roots(j * j % (2 * n));
      if (j < outCount)
        signal[j] = std::conj(root) * scale;
      if (j > 0 && j < inCount)
        signal[inner.n - j] = std::conj(root) * scale;
      return root;
    });
    std::vector<Wide> bins = referenceTransform(signal);
    filter = isCooleyTukey(inner)
                 ? makeFilter(kernel, inner, style, bins)
                 : Sequence::table(kernel, style, inner.n,
                                   [&](int64_t k) { return bins[k]; });
  }

  void computeTables() {
    int64_t width = kernel.target.getLanes(byteSize(style.real));
    int64_t plane = llvm::alignTo(n, width) + width,
            signalPlane = llvm::alignTo(inner.n, width) + 2 * width;
    int64_t chirpStart = kCacheLine / byteSize(style.real),
            filterStart = chirpStart + 2 * plane;
    int64_t filterFloats = 2 * llvm::alignTo(inner.children[0].n, inner.lanes) *
                           inner.children[1].n;
    auto getFilter = [&](const Buffer &tables) {
      return Sequence::inLanes(tables.from(filterStart), inner.lanes);
    };
    std::string name = llvm::formatv("{0} {1} {2} {3}", inCount, outCount,
                                     inner.str(), style.real);
    Buffer tables = kernel.computeTable(
        name, style.real, filterStart + filterFloats, [&](const Buffer &own) {
          Strided signal{kernel.scratch(style.real, 2 * signalPlane), 1,
                         signalPlane};
          Chirp{{own.from(chirpStart), 1, plane}, n}.fill(
              kernel, signal, inner.n, inCount, outCount,
              Expr(kernel.b, style.real, scale));
          emitFilter(kernel, inner, style,
                     Sequence::split(signal.first, signalPlane),
                     getFilter(own));
        });
    chirp = Sequence::split(tables.from(chirpStart), plane);
    filter = getFilter(tables);
  }

  void clear(const Sequence &work, int64_t end) const {
    Sweep tail(kernel.target, style, inCount, end - inCount);
    tail.emit(kernel, [&](const Index &, const Index &j) {
      Expr zero(
          kernel.b,
          VectorType::get(style.transforms * tail.lanes.size(), style.real), 0);
      work.write(j, tail.lanes, {zero, zero});
    });
  }

  /// Takes the first `inCount` elements of `work`, with zeros after them, and
  /// leaves the first `outCount` of the result.
  void convolve(const Sequence &work) const {
    if (!isCooleyTukey(inner)) {
      clear(work, inner.n);
      emitTransform(kernel, inner, TransformKind::Complex, style, work, work);
      return emitTransform(kernel, inner, TransformKind::Complex, style,
                           work.times(filter).swapped(), work.swapped());
    }
    // Butterflies skip the legs that lie beyond the ends, where loops let them.
    Operation *beginning = arith::ConstantIndexOp::create(kernel.b, 0);
    int64_t readEnd = inCount;
    auto getRange = [&](const Index &i) {
      return kernel.getRange(i).value_or(std::pair(0, inner.n));
    };
    Sequence ends = work;
    ends.read = [&](const Index &i, const Lanes &lanes) {
      auto [least, most] = getRange(i);
      if (least >= inCount && startsWithButterflies(inner))
        return ComplexExpr();
      readEnd = std::max(readEnd, most + lanes.size());
      return work.read(i, lanes);
    };
    ends.write = [&](const Index &i, const Lanes &lanes, const ComplexExpr &x) {
      if (getRange(i).first < outCount)
        work.write(i, lanes, x);
    };
    emitCyclicConvolution(kernel, inner, style, ends, filter, ends);
    OpBuilder::InsertionGuard guard(kernel.b);
    kernel.b.setInsertionPoint(beginning);
    clear(work, std::min(readEnd, inner.n));
  }

  Kernel &kernel;
  const FftPlan &inner;
  const Style &style;
  int64_t n;
  bool fromHalf, toHalf;
  int64_t inCount, outCount;
  long double scale;
  Sequence chirp, filter;
};

} // namespace

void qfft::emitBluestein(Kernel &kernel, const FftPlan &plan,
                         TransformKind kind, const Style &style,
                         const Sequence &in, const Sequence &out) {
  Bluestein(kernel, plan, kind, style).emit(in, out);
}
