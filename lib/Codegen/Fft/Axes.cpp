//===- Axes.cpp - The transforms of a tensor, axis by axis ----------------===//

#include "AxisPass.h"
#include "Codegen/Emitters.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Support/Limits.h"

using namespace mlir;
using namespace mlir::qfft;
using Kind = TransformKind;

namespace {

/// Peels off the outermost transformed axis, so that the others finish with
/// each slice while it is in the cache.
struct AxisSchedule {
  Kernel &kernel;
  const FftDescription &fft;
  ArrayRef<FftPlan> plans;
  Type real;
  /// The shape of the signal, and that of the spectrum.
  Shape lengths, shape;
  /// For each of `plans`, null unless it is made at run time.
  SmallVector<std::unique_ptr<RuntimeFft>> runtimes;

  void emit(ArrayRef<int64_t> axes, const Shape &prefix, const Expr &scale,
            Port &in, Port &out) const {
    int64_t axis = axes.front();
    if (axes.size() == 1)
      return emitAxis(axis, prefix, scale, in, out);
    Shape outer(shape.begin() + prefix.size(), shape.begin() + axis);
    ArrayRef<Index> slice = ArrayRef(shape).drop_front(axis);
    kernel.parallelLoops(outer, 2 * product(slice), [&](const Shape &position) {
      Shape fixed = prefix;
      llvm::append_range(fixed, position);
      Memory between = allocateSlice(axis);
      bool isRealAxis = axis == fft.axes.back();
      // The real side must be the first or the last to be transformed.
      bool goesFirst = fft.kind != Kind::Complex &&
                       isRealAxis == (fft.kind == Kind::RealToHalf);
      if (goesFirst) {
        emitAxis(axis, fixed, {}, in, between);
        emit(axes.drop_front(), fixed, scale, between, out);
      } else {
        emit(axes.drop_front(), fixed, {}, in, between);
        emitAxis(axis, fixed, scale, between, out);
      }
    });
  }

  /// Steps along `axis` are an odd number of cache lines, so that a column
  /// spreads over all sets of the cache.
  Memory allocateSlice(int64_t axis) const {
    Type element = ComplexType::get(real);
    int64_t line = kCacheLine / byteSize(element);
    Shape strides = getDenseStrides(shape);
    std::fill_n(strides.begin(), axis, 0);
    if (strides[axis].getConstant() > line)
      strides[axis] = (*ceilDiv(strides[axis], line).getConstant() | 1) * line;
    return {kernel, kernel.scratch(real, 2 * shape[axis] * strides[axis]),
            element, shape, strides};
  }

  int64_t getLongestInLanes(const FftPlan &plan) const {
    if (plan.node == FftPlan::Node::Runtime)
      return 0;
    // Longer rows fill the lanes of a grid, and overflow the cache in lanes.
    bool mayRunAlone = plan.node == FftPlan::Node::Few && plan.isRuntime() &&
                       plan.children[0].node == FftPlan::Node::Runtime &&
                       !plan.hasColumns();
    int64_t lanes = kernel.target.getLanes(byteSize(real));
    return mayRunAlone ? std::max<int64_t>(2 * lanes * lanes, 256)
                       : kMaxTransformLength;
  }

  bool exceedsCache() const {
    Index bytes = 2 * byteSize(real);
    for (const Index &size : shape)
      bytes = bytes * size.getConstant().value_or(kMaxSize);
    return bytes.getConstant() > 2 * kernel.target.l2Bytes;
  }

  void emitAxis(int64_t axis, const Shape &prefix, const Expr &scale, Port &in,
                Port &out) const {
    size_t listed = llvm::find(fft.axes, axis) - fft.axes.begin();
    const FftPlan &plan = plans[listed];
    Index inner = product(ArrayRef(shape).drop_front(axis + 1));
    auto run = [&](const FftPlan &chosen, const Index &mostInner) {
      AxisTask task{axis,
                    chosen,
                    lengths[axis],
                    runtimes[listed].get(),
                    fft.problems[listed].kind,
                    real,
                    fft.isForward,
                    scale,
                    exceedsCache()};
      if (!(mostInner <= 1).isTrue() && !chosen.hasColumns())
        return emitInterleaved(kernel, task, prefix, shape, mostInner, in, out);
      emitAxisPass(kernel, task, prefix, shape, in, out);
    };
    int64_t known = inner.getConstant().value_or(0);
    if (known > kMostInterleaved)
      known = 0;
    if (plan.node != FftPlan::Node::Few)
      return run(plan, known);
    bool isColumns = plan.forMany().hasColumns();
    Index outer =
        product(ArrayRef(shape).slice(prefix.size(), axis - prefix.size()));
    Condition isFew = isColumns ? inner < plan.lanes
                                : outer * inner < plan.lanes ||
                                      lengths[axis] > getLongestInLanes(plan);
    // A dynamic length should not multiply the workspace by more than it must.
    Index most = plan.isRuntime() ? min(inner, plan.lanes - 1) : plan.lanes - 1;
    kernel.branch(
        isFew,
        [&] { run(plan.children[0], inner.getConstant() ? known : most); },
        [&] { run(plan.forMany(), known); });
  }
};

} // namespace

static Expr getScale(ImplicitLocOpBuilder &b, const FftDescription &fft,
                     const Shape &lengths, Type real) {
  Index count = 1;
  for (int64_t axis : fft.axes)
    count = count * lengths[axis];
  if (fft.normalization == Normalization::None || count.is(1))
    return {};
  Expr divisor = Expr::fromIndex(b, count).to(b.getF64Type());
  if (fft.normalization == Normalization::SqrtN)
    divisor = divisor.apply<math::SqrtOp>();
  return (1 / divisor).to(real);
}

void qfft::emitFft(Kernel &kernel, const FftDescription &fft,
                   ArrayRef<FftPlan> plans, const Shape &shape, Port &in,
                   Port &out) {
  Type real = partType(elementType(fft.input));
  AxisSchedule schedule{kernel, fft, plans, real, shape, shape, {}};
  for (auto [axis, problem, plan] :
       llvm::zip_equal(fft.axes, fft.problems, plans)) {
    Index &n = schedule.lengths[axis];
    if (problem.n)
      n = problem.n;
    schedule.shape[axis] = problem.kind == Kind::Complex ? n : n / 2 + 1;
    schedule.runtimes.push_back(
        plan.isRuntime()
            ? std::make_unique<RuntimeFft>(kernel, real, n, problem.kind,
                                           schedule.getLongestInLanes(plan))
            : nullptr);
  }
  SmallVector<int64_t> axes = fft.axes;
  llvm::sort(axes);
  schedule.emit(axes, {}, getScale(kernel.b, fft, schedule.lengths, real), in,
                out);
}
