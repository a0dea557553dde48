//===- Axes.cpp - The transforms of a tensor, axis by axis ----------------===//

#include "AxisPass.h"
#include "Codegen/Emitters.h"
#include "qfft/IR/ElementTypes.h"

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
  /// The shape of the complex side.
  Shape shape;

  void emit(ArrayRef<int64_t> axes, const Shape &prefix, double scale, Port &in,
            Port &out) const {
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
        emitAxis(axis, fixed, 1, in, between);
        emit(axes.drop_front(), fixed, scale, between, out);
      } else {
        emit(axes.drop_front(), fixed, 1, in, between);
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

  bool isStreaming() const {
    Index bytes = 2 * byteSize(real);
    for (const Index &size : shape)
      bytes = bytes * size.getConstant().value_or(kMaxSize);
    return bytes.getConstant() > 2 * kernel.target.l2Bytes;
  }

  void emitAxis(int64_t axis, const Shape &prefix, double scale, Port &in,
                Port &out) const {
    size_t listed = llvm::find(fft.axes, axis) - fft.axes.begin();
    const FftPlan &plan = plans[listed];
    Index inner = product(ArrayRef(shape).drop_front(axis + 1));
    auto run = [&](const FftPlan &chosen, int64_t mostInner) {
      AxisTask task{axis,         chosen,        fft.problems[listed].kind,
                    real,         fft.isForward, scale,
                    isStreaming()};
      if (mostInner > 1 && !chosen.hasColumns())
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
    kernel.branch((isColumns ? inner : outer * inner) < plan.lanes,
                  [&] {
                    run(plan.children[0],
                        inner.getConstant() ? known : plan.lanes - 1);
                  },
                  [&] { run(plan.forMany(), known); });
  }
};

} // namespace

void qfft::emitFft(Kernel &kernel, const FftDescription &fft,
                   ArrayRef<FftPlan> plans, const Shape &shape, Port &in,
                   Port &out) {
  AxisSchedule schedule{kernel, fft, plans, partType(elementType(fft.input)),
                        shape};
  double count = 1;
  for (auto [axis, problem] : llvm::zip_equal(fft.axes, fft.problems)) {
    count *= problem.n;
    schedule.shape[axis] =
        problem.kind == Kind::Complex ? problem.n : problem.n / 2 + 1;
  }
  double scale = fft.normalization == Normalization::None ? 1
                 : fft.normalization == Normalization::N ? 1 / count
                                                         : 1 / std::sqrt(count);
  SmallVector<int64_t> axes = fft.axes;
  llvm::sort(axes);
  schedule.emit(axes, {}, scale, in, out);
}
