//===- InferLayout.cpp - Choose layouts and carry them along --------------===//
//
// Ops that need a layout get it between transforms. In program order, each op
// that reads such a transform then takes its input instead, and passes the
// transform on, until it meets its inverse or the end.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/CSE.h"
#include "qfft/Conversion/Passes.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Layout/Passes.h"
#include "qfft/Transforms/Layouts.h"
#include "qfft/Transforms/OpKinds.h"
#include "qfft/Transforms/Tensors.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_INFERLAYOUTPASS
#include "qfft/Layout/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

static SmallVector<Value> getLayoutInputs(LayoutOpInterface op) {
  return llvm::map_to_vector(op.getLayoutOperands(),
                             [&](unsigned i) { return op->getOperand(i); });
}

/// The transform that made `value`, looking through casts.
static LayoutTransformOp findTransform(Value value) {
  while (auto cast = value.getDefiningOp<tensor::CastOp>())
    value = cast.getSource();
  return value.getDefiningOp<LayoutTransformOp>();
}

namespace {

struct InferLayout final : qfft::impl::InferLayoutPassBase<InferLayout> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<affine::AffineDialect, complex::ComplexDialect,
                    linalg::LinalgDialect, math::MathDialect, QFFTDialect>();
    registerLayoutExternalModels(registry);
  }

  void runOnOperation() override {
    LayoutPolicy given;
    if (failed(parse(dataLayout, "NCHW", given.input)) ||
        failed(parse(kernelLayout, "IOHW", given.kernel)))
      return signalPassFailure();
    given.result = given.input;

    SmallVector<LayoutOpInterface> ops;
    getOperation().walk([&](LayoutOpInterface op) {
      if (op->getNumResults() == 1)
        ops.push_back(op);
    });
    findChains(ops);
    for (LayoutOpInterface op : ops)
      if (op.needsLayout())
        apply(op, given);
      else if (failed(carry(op)))
        return signalPassFailure();
    cleanUp();
  }

private:
  LogicalResult parse(StringRef text, StringRef axes,
                      std::optional<Layout> &layout) {
    if (text.empty())
      return success();
    if (llvm::Error error = Layout::parse(text).moveInto(layout))
      return emitError(getOperation().getLoc(), toString(std::move(error)));
    if (!layout->hasAxes(axes))
      return emitError(getOperation().getLoc())
             << "layout \"" << text << "\" must have the axes " << axes;
    return success();
  }

  /// Finds the ops that come after one that needs a layout, and before one.
  void findChains(ArrayRef<LayoutOpInterface> ops) {
    auto carries = [](LayoutOpInterface op) {
      int64_t rank = rankOf(op->getResult(0));
      return (rank == 4 || rank == 5) &&
             op.canCarryLayout(Layout::get(rank == 4 ? "NCHW" : "NCDHW"),
                               Layout::get(rank == 4 ? "NHWC" : "NDHWC"));
    };
    auto passesOn = [&](Operation *op, const DenseSet<Operation *> &found) {
      auto layoutOp = dyn_cast_or_null<LayoutOpInterface>(op);
      return layoutOp && (layoutOp.needsLayout() ||
                          (found.contains(op) && carries(layoutOp)));
    };
    follows.clear();
    precedes.clear();
    for (LayoutOpInterface op : ops)
      for (Value input : getLayoutInputs(op))
        if (passesOn(input.getDefiningOp(), follows))
          follows.insert(op);
    for (LayoutOpInterface op : llvm::reverse(ops))
      if (passesOn(op, precedes))
        for (Value input : getLayoutInputs(op))
          precedes.insert(input.getDefiningOp());
  }

  static void replace(Operation *op, ImplicitLocOpBuilder &b, Value result) {
    op->getResult(0).replaceAllUsesWith(
        castIfNeeded(b, result, op->getResult(0).getType()));
  }

  void apply(LayoutOpInterface op, LayoutPolicy policy) {
    if (!policy.input && follows.contains(op))
      policy.input = channelsLast;
    if (!policy.result && precedes.contains(op))
      policy.result = channelsLast;
    ImplicitLocOpBuilder b(op.getLoc(), op);
    if (Value result = op.applyLayoutPolicy(b, policy))
      replace(op, b, result);
  }

  /// op(transform(x)) -> transform(op(x))
  LogicalResult carry(LayoutOpInterface op) {
    SmallVector<Value> inputs = getLayoutInputs(op);
    auto *first = llvm::find_if(inputs, findTransform);
    // A join is worth new transforms only on the way to another convolution.
    if (first == inputs.end() ||
        !(precedes.contains(op) || llvm::all_of(inputs, [](Value input) {
            return findTransform(input) || matchPattern(input, m_Constant());
          })))
      return success();
    Layout from = findTransform(*first).getDstLayout().getLayout();
    Layout to = findTransform(*first).getSrcLayout().getLayout();
    if (!op.canCarryLayout(from, to))
      return isQFFTOp(op) && to.isBlocked() && precedes.contains(op)
                 ? carryAsGeneric(op)
                 : success();
    ImplicitLocOpBuilder b(op.getLoc(), op);
    SmallVector<Value> operands(op->getOperands());
    for (unsigned i : op.getLayoutOperands())
      operands[i] = transformLayout(b, operands[i], from, to);
    replace(
        op, b,
        transformLayout(b, op.carryLayout(b, from, to, operands), to, from));
    return success();
  }

  /// An `axis` cannot name both parts of a blocked axis, but an indexing map
  /// can.
  LogicalResult carryAsGeneric(LayoutOpInterface op) {
    if (op->use_empty() || !isElementwise(op))
      return success();
    OpOperand &use = *op->use_begin();
    RewritePatternSet patterns(&getContext());
    populateElementwiseToLinalgPatterns(patterns);
    if (failed(rewriteOps(op, std::move(patterns))))
      return failure();
    auto generic = use.get().getDefiningOp<linalg::GenericOp>();
    if (!generic)
      return success();
    precedes.insert(generic);
    return carry(cast<LayoutOpInterface>(*generic));
  }

  /// transform(dequantize(x)) -> dequantize(transform(x)), which moves fewer
  /// bytes and leaves the dequantize next to its convolution.
  static LogicalResult hoist(LayoutTransformOp transform,
                             PatternRewriter &rewriter) {
    auto dequantize = transform.getInput().getDefiningOp<DequantizeOp>();
    Layout from = transform.getSrcLayout().getLayout();
    Layout to = transform.getDstLayout().getLayout();
    auto op = dyn_cast_or_null<LayoutOpInterface>(dequantize.getOperation());
    if (!op || !op->hasOneUse() || !op.canCarryLayout(from, to))
      return failure();
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    SmallVector<Value> operands(op->getOperands());
    operands[0] = transformLayout(b, operands[0], from, to);
    rewriter.replaceOp(transform,
                       castIfNeeded(b, op.carryLayout(b, from, to, operands),
                                    transform.getType()));
    return success();
  }

  void cleanUp() {
    eraseUnusedOps(getOperation());
    // Branches share one transform.
    IRRewriter rewriter(&getContext());
    DominanceInfo dominance;
    eliminateCommonSubExpressions(rewriter, dominance, getOperation());
    RewritePatternSet patterns(&getContext());
    LayoutTransformOp::getCanonicalizationPatterns(patterns, &getContext());
    patterns.add(hoist);
    (void)rewriteOps(getOperation(), std::move(patterns),
                     llvm::IsaPred<LayoutTransformOp>);
    eraseUnusedOps(getOperation());
  }

  Layout channelsLast = Layout::get("NHWC");
  DenseSet<Operation *> follows, precedes;
};

} // namespace
