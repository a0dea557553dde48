//===- InferShapes.cpp - Refine dynamic sizes -----------------------------===//

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/Passes.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_INFERSHAPESPASS
#include "qfft/Transforms/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

namespace {

/// op : T -> cast(op : inferred) : T
struct RefineResults final
    : OpInterfaceRewritePattern<InferShapedTypeOpInterface> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(InferShapedTypeOpInterface op,
                                PatternRewriter &rewriter) const override {
    SmallVector<ShapedTypeComponents> shapes;
    if (!isQFFTOp(op) || failed(op.inferReturnTypeComponents(
                             getContext(), std::nullopt, op->getOperands(),
                             op->getRawDictionaryAttrs(),
                             op->getPropertiesStorage(), {}, shapes)))
      return failure();
    bool changed = false;
    rewriter.setInsertionPointAfter(op);
    for (auto [result, shape] : llvm::zip_equal(op->getResults(), shapes)) {
      RankedTensorType written = tensorType(result);
      SmallVector<int64_t> sizes(written.getShape());
      for (auto [size, inferred] : llvm::zip_equal(sizes, shape.getDims()))
        if (ShapedType::isDynamic(size))
          size = inferred;
      if (written.getShape() == ArrayRef(sizes))
        continue;
      Value refined = result;
      rewriter.modifyOpInPlace(op,
                               [&] { refined.setType(written.clone(sizes)); });
      auto cast =
          tensor::CastOp::create(rewriter, op.getLoc(), written, refined);
      rewriter.replaceAllUsesExcept(refined, cast, cast);
      changed = true;
    }
    return success(changed);
  }
};

struct InferShapes final : qfft::impl::InferShapesPassBase<InferShapes> {
  using Base::Base;

  void runOnOperation() override {
    MLIRContext *context = &getContext();
    RewritePatternSet patterns(context);
    patterns.add<RefineResults>(context);
    tensor::CastOp::getCanonicalizationPatterns(patterns, context);
    tensor::DimOp::getCanonicalizationPatterns(patterns, context);
    tensor::EmptyOp::getCanonicalizationPatterns(patterns, context);
    for (Dialect *dialect : context->getLoadedDialects())
      if (isa<QFFTDialect, linalg::LinalgDialect, tensor::TensorDialect>(
              dialect))
        dialect->getCanonicalizationPatterns(patterns);
    GreedyRewriteConfig config;
    config.setUseTopDownTraversal().setMaxIterations(
        GreedyRewriteConfig::kNoLimit);
    if (failed(
            applyPatternsGreedily(getOperation(), std::move(patterns), config)))
      return signalPassFailure();

    if (keepSignatures)
      return;
    SymbolTableCollection tables;
    SymbolUserMap users(tables, getOperation());
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (function.getBody().hasOneBlock() && users.useEmpty(function))
        refineResults(function);
  }

  static void refineResults(func::FuncOp function) {
    Operation *terminator = function.front().getTerminator();
    if (!isa<func::ReturnOp>(terminator))
      return;
    for (OpOperand &result : terminator->getOpOperands()) {
      auto cast = result.get().getDefiningOp<tensor::CastOp>();
      if (!tensor::canFoldIntoConsumerOp(cast))
        continue;
      result.set(cast.getSource());
      if (cast->use_empty())
        cast.erase();
    }
    function.setType(FunctionType::get(function.getContext(),
                                       function.getArgumentTypes(),
                                       terminator->getOperandTypes()));
  }
};

} // namespace
