//===- LayerReaches.cpp - How qfft's ops read along time ------------------===//

#include "Reaches.h"
#include "Transforms/Parameters.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::qfft;
using llvm::createStringError;
using Values = SmallVector<Value>;

static Value finish(Operation *copy, const Rows &rows) {
  copy->getResult(0).setType(withAnyLength(rows.result.getType(), rows.axis));
  return copy->getResult(0);
}

/// Each output takes `length` inputs, and starts `stride` after the last.
static Reach gatherFrom(Value tensor, int64_t axis, int64_t length,
                        int64_t stride, int64_t padding) {
  return {tensor, axis, false, stride, 1, -padding, length - 1 - padding};
}

/// How many outputs at either end lack a term, when each input reaches `length`
/// outputs and starts `stride` after the last.
static int64_t countPartial(int64_t length, int64_t stride) {
  return std::max<int64_t>(length - stride, 0);
}

static Reach scatterFrom(Value tensor, int64_t axis, int64_t length,
                         int64_t stride, int64_t cropped) {
  return {tensor, axis,   false,
          1,      stride, cropped - countPartial(length, stride),
          cropped};
}

/// The inputs that scatter to the wanted rows, and where those start among the
/// outputs that then lack no term.
static std::pair<Value, Index> takeScattered(Rows &rows, const Reach &reach,
                                             Value padding) {
  Index begin = reach.findFirst(rows.first);
  Index skipped = rows.first + reach.first - begin * reach.repeats;
  Index size =
      ceilDiv(skipped + rows.count + (reach.last - reach.first), reach.repeats);
  size = select(rows.count > 0, size,
                (reach.last - reach.first) / reach.repeats + 1, rows.b);
  return {rows.takePadded(reach, begin, size, padding), skipped};
}

/// The first `hops` hops of an overlap-add that lack no term. The op itself
/// would spend most of a short chunk's time on the others.
static Value addUpHops(ImplicitLocOpBuilder &b, Value frames, int64_t hop,
                       const Index &hops) {
  int64_t last = rankOf(frames) - 1;
  int64_t count = llvm::divideCeil(tensorType(frames).getDimSize(last), hop);
  Type element = elementType(frames);
  frames = padWithZeros(b, frames, last, 0, count * hop);
  SmallVector<Operand> terms;
  for (int64_t i : llvm::seq(count))
    terms.emplace_back(slice(b, slice(b, frames, last - 1, i, hops), last,
                             (count - 1 - i) * hop, hop));
  Value sums = mapElements(
      b, element, getShape(b, terms.front().tensor), terms,
      [&](ArrayRef<Expr> values) {
        auto widen = [&](const Expr &value) {
          return ComplexExpr::split(b, value).map(
              [&](const Expr &part) { return part.to(precisionOf(element)); });
        };
        ComplexExpr sum = widen(values.front());
        for (const Expr &value : values.drop_front())
          sum = sum + widen(value);
        return sum
            .map([&](const Expr &part) { return part.to(partType(element)); })
            .join();
      });
  SmallVector<ReassociationIndices> groups;
  for (int64_t axis : llvm::seq(last))
    groups.push_back({axis});
  groups.back().push_back(last);
  return tensor::CollapseShapeOp::create(b, sums, groups);
}

static Reaches findReaches(ElementwiseOpInterface op, int64_t axis) {
  SmallVector<Reach> reaches = {{op->getOperand(0), axis}};
  for (Value tensor : op->getOperands().drop_front()) {
    Operand operand = describeOperand(op, tensor);
    for (auto [place, dim] : llvm::enumerate(operand.dims))
      if (dim.axis == axis && dim.blockSize != 1)
        return createStringError("its blocks lie along time");
      else if (dim.axis == axis)
        reaches.push_back({tensor, static_cast<int64_t>(place)});
  }
  return reaches;
}

template <typename OpTy>
static Reaches findTransformReaches(OpTy op, int64_t axis) {
  if (llvm::is_contained(op.getAxes(), axis))
    return createStringError("it works along time, so it needs all of it");
  return SmallVector<Reach>{{op.getInput(), axis}};
}

template <typename OpTy>
static Reaches findViewReaches(OpTy op, int64_t axis) {
  if (axis >= rankOf(op.getInput()))
    return createStringError("it makes that axis");
  return SmallVector<Reach>{{op.getInput(), axis}};
}

static Reaches findLayoutReaches(LayoutTransformOp op, int64_t axis) {
  Layout from = op.getSrcLayout().getLayout(),
         to = op.getDstLayout().getLayout();
  char name = to.getDims()[axis].axis;
  if (from.getBlocking(name) != 1 || to.getBlocking(name) != 1)
    return createStringError("its blocks lie along time");
  return SmallVector<Reach>{{op.getInput(), from.findOuter(name)}};
}

namespace {

/// An op that keeps each row along the axes that `Find` accepts.
template <typename OpTy, Reaches (*Find)(OpTy, int64_t)>
struct SameRows : ReachOpInterface::FallbackModel<SameRows<OpTy, Find>> {
  Reaches getReaches(Operation *op, OpResult, int64_t axis) const {
    return Find(cast<OpTy>(op), axis);
  }
  Values buildRows(Operation *, Rows &rows) const {
    return {finish(cloneOnSameRows(rows), rows)};
  }
};

struct FrameReaches : ReachModel<FrameReaches, FrameOp> {
  Reaches getReaches(Operation *operation, OpResult, int64_t axis) const {
    auto op = cast<FrameOp>(operation);
    if (axis + 1 == rankOf(op))
      return createStringError("it makes that axis");
    if (axis + 2 < rankOf(op))
      return SmallVector<Reach>{{op.getInput(), axis}};
    return SmallVector<Reach>{
        gatherFrom(op.getInput(), axis, op.getFrameLength(), op.getHop(), 0)};
  }

  Values buildRows(Operation *op, Rows &rows) const {
    Reach reach = qfft::getReaches(rows).front();
    if (reach.isSame)
      return {finish(cloneOnSameRows(rows), rows)};
    // The op needs one frame. If none is wanted, nothing reads its samples.
    Index size = (max(rows.count, 1) - 1) * reach.stride + reach.last + 1;
    Value samples =
        rows.takePadded(reach, rows.first * reach.stride, size,
                        makeZero(rows.b, elementType(reach.tensor)));
    Operation *copy = rows.b.clone(*op);
    copy->setOperand(0, samples);
    return {slice(rows.b, finish(copy, rows), rows.axis, 0, rows.count)};
  }
};

struct OverlapReaches : ReachModel<OverlapReaches, OverlapAddOp> {
  Reaches getReaches(Operation *operation, OpResult, int64_t axis) const {
    auto op = cast<OverlapAddOp>(operation);
    int64_t length = op.getInput().getType().getShape().back();
    if (axis + 1 < rankOf(op))
      return SmallVector<Reach>{{op.getInput(), axis}};
    if (ShapedType::isDynamic(length))
      return createStringError("the length of its frames is dynamic");
    return SmallVector<Reach>{scatterFrom(op.getInput(), axis,
                                          llvm::alignTo(length, op.getHop()),
                                          op.getHop(), 0)};
  }

  Values buildRows(Operation *op, Rows &rows) const {
    Reach reach = qfft::getReaches(rows).front();
    if (reach.isSame)
      return {finish(cloneOnSameRows(rows), rows)};
    ImplicitLocOpBuilder &b = rows.b;
    constexpr int64_t kMostTerms = 8;
    int64_t hop = reach.repeats, earlier = -reach.first / hop;
    Index skipped = rows.first % hop;
    Index hops = ceilDiv(skipped + rows.count, hop);
    Value frames =
        rows.takePadded(reach, reach.findFirst(rows.first), hops + earlier,
                        makeZero(b, elementType(reach.tensor)));
    if (earlier < kMostTerms)
      return {slice(b, addUpHops(b, frames, hop, hops), rows.axis, skipped,
                    rows.count)};
    Operation *copy = b.clone(*op);
    copy->setOperand(0, frames);
    return {slice(b, finish(copy, rows), rows.axis, skipped + earlier * hop,
                  rows.count)};
  }
};

struct ConvolutionReaches
    : ReachOpInterface::FallbackModel<ConvolutionReaches> {
  /// Among the spatial axes.
  static size_t findSpatial(const ConvolutionGeometry &geometry, int64_t axis) {
    return geometry.getDataAxes().find(geometry.out.getDims()[axis].axis) - 2;
  }

  /// From the first tap to the last.
  static int64_t getLength(ConvolutionOpInterface op, int64_t axis) {
    ConvolutionGeometry geometry = op.getGeometry();
    char name = geometry.out.getDims()[axis].axis;
    int64_t taps =
        tensorType(op.getWeight()).getDimSize(geometry.kernel.findOuter(name));
    if (ShapedType::isDynamic(taps))
      return taps;
    return (taps * geometry.kernel.getBlocking(name) - 1) *
               geometry.getSpatialAxes()[findSpatial(geometry, axis)].dilation +
           1;
  }

  Reaches getReaches(Operation *operation, OpResult, int64_t axis) const {
    auto op = cast<ConvolutionOpInterface>(operation);
    ConvolutionGeometry geometry = op.getGeometry();
    char name = geometry.out.getDims()[axis].axis;
    if (name == 'C' || geometry.data.getBlocking(name) != 1 ||
        geometry.out.getBlocking(name) != 1)
      return createStringError("its channels or its blocks lie along time");
    int64_t source = geometry.data.findOuter(name);
    if (name == 'N')
      return SmallVector<Reach>{{op.getData(), source}};
    int64_t length = getLength(op, axis);
    if (ShapedType::isDynamic(length))
      return createStringError("the number of its taps along time is dynamic");
    ConvolutionAxis window =
        geometry.getSpatialAxes()[findSpatial(geometry, axis)];
    return SmallVector<Reach>{(window.isForward ? gatherFrom : scatterFrom)(
        op.getData(), source, length, window.stride, window.padBegin)};
  }

  /// The element that adds nothing to a sum.
  static Value makePadding(ConvolutionOpInterface op, Rows &rows) {
    Type element = elementType(op.getData());
    Value zeroPoint = op.getZeroPoints()[0];
    if (!zeroPoint)
      return makeZero(rows.b, element);
    Value number = extract(rows.b, rows.mapping.lookupOrDefault(zeroPoint),
                           Shape(rankOf(zeroPoint)));
    return Expr(rows.b, number).to(element);
  }

  Values buildRows(Operation *operation, Rows &rows) const {
    auto op = cast<ConvolutionOpInterface>(operation);
    Reach reach = qfft::getReaches(rows).front();
    if (reach.isSame)
      return {finish(cloneOnSameRows(rows), rows)};
    ConvolutionGeometry geometry = op.getGeometry();
    SmallVector<ConvolutionAxis, 3> axes = geometry.getSpatialAxes();
    ConvolutionAxis &window = axes[findSpatial(geometry, rows.axis)];
    int64_t length = getLength(op, rows.axis);
    Value padding = makePadding(op, rows), data;
    Index skipped;
    window.padBegin = window.padEnd = window.outputPadding = 0;
    if (window.isForward) {
      Index size = max((rows.count - 1) * reach.stride + length, 0);
      data = rows.takePadded(reach, reach.findFirst(rows.first), size, padding);
    } else {
      std::tie(data, skipped) = takeScattered(rows, reach, padding);
      window.padBegin = countPartial(length, window.stride);
      window.padEnd = length - window.stride;
    }

    Operation *copy = rows.b.clone(*op, rows.mapping);
    copy->setOperand(0, data);
    SmallVector<int64_t> margins, extras;
    for (auto member : {&ConvolutionAxis::padBegin, &ConvolutionAxis::padEnd})
      for (const ConvolutionAxis &axis : axes)
        margins.push_back(axis.*member);
    copy->setAttr("padding", rows.b.getDenseI64ArrayAttr(margins));
    if (window.isForward)
      return {finish(copy, rows)};
    for (const ConvolutionAxis &axis : axes)
      extras.push_back(axis.outputPadding);
    copy->setAttr("output_padding", rows.b.getDenseI64ArrayAttr(extras));
    return {slice(rows.b, finish(copy, rows), rows.axis, skipped, rows.count)};
  }
};

} // namespace

template <typename OpTy, Reaches (*Find)(OpTy, int64_t)>
static void attach(MLIRContext *context) {
  RegisteredOperationName::lookup(OpTy::getOperationName(), context)
      ->template attachInterface<SameRows<OpTy, Find>>();
}

template <typename... OpTys>
static void attachToTransforms(MLIRContext *context) {
  (attach<OpTys, findTransformReaches>(context), ...);
}

void qfft::registerLayerReaches(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, QFFTDialect *dialect) {
    for (RegisteredOperationName name : context->getRegisteredOperations()) {
      if (&name.getDialect() != dialect)
        continue;
      if (name.hasInterface<ElementwiseOpInterface>())
        name.attachInterface<SameRows<ElementwiseOpInterface, findReaches>>();
      if (name.hasInterface<ConvolutionOpInterface>())
        name.attachInterface<ConvolutionReaches>();
    }
    attachToTransforms<FftC2COp, FftR2COp, FftC2ROp, FftShiftOp, IfftShiftOp>(
        context);
    attach<ViewAsComplexOp, findViewReaches>(context);
    attach<ViewAsRealOp, findViewReaches>(context);
    attach<LayoutTransformOp, findLayoutReaches>(context);
    FrameOp::attachInterface<FrameReaches>(*context);
    OverlapAddOp::attachInterface<OverlapReaches>(*context);
  });
}
