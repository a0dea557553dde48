//===- Import.cpp - What the conversions into qfft share ------------------===//

#include "Import.h"

#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_CONVERTQUANTTOQFFTPASS
#define GEN_PASS_DEF_CONVERTSTABLEHLOTOQFFTPASS
#define GEN_PASS_DEF_CONVERTTOSATOQFFTPASS
#include "qfft/Conversion/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

Value qfft::convertIntegers(ImplicitLocOpBuilder &b, Value tensor,
                            Type element) {
  std::optional<Constant> constant = Constant::get(tensor);
  if (!constant || elementType(tensor) == element)
    return convertElements(b, tensor, element);
  return makeConstant(
      b, makeIntegers(constant->getType().clone(element),
                      [&](int64_t i) { return constant->integer(i); }));
}

/// `ui8` storage means the same as `u8`, but no `quant.scast` takes it.
static void makeStorageSignless(Operation *root) {
  auto rebuild = [](auto type, auto... parameters) -> Type {
    return decltype(type)::get(type.getFlags(), signless(type.getStorageType()),
                               type.getExpressedType(), parameters...,
                               type.getStorageTypeMin(),
                               type.getStorageTypeMax());
  };
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](quant::UniformQuantizedType type) {
    return rebuild(type, type.getScale(), type.getZeroPoint());
  });
  replacer.addReplacement([&](quant::UniformQuantizedPerAxisType type) {
    return rebuild(type, type.getScales(), type.getZeroPoints(),
                   type.getQuantizedDimension());
  });
  replacer.addReplacement([&](quant::UniformQuantizedSubChannelType type) {
    return rebuild(type, type.getScales(), type.getZeroPoints(),
                   type.getQuantizedDimensions(), type.getBlockSizes());
  });
  replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

namespace {

struct ImportPattern final : RewritePattern {
  ImportPattern(MLIRContext *context, StringRef name, Importer import)
      : RewritePattern(name, 1, context), import(std::move(import)) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    // A trial, which the rewriter does not hear of, finds the reason to
    // decline.
    if (std::string reason = tryImport(op); !reason.empty()) {
      emitRemark(op->getLoc())
          << op->getName() << " is not converted to qfft: " << reason;
      return failure();
    }
    ImplicitLocOpBuilder b(op->getLoc(), rewriter);
    SmallVector<Value> results = cantFail(import(b, op));
    for (auto [result, type] : llvm::zip_equal(results, op->getResultTypes()))
      result = castIfNeeded(b, result, type);
    rewriter.replaceOp(op, results);
    return success();
  }

  std::string tryImport(Operation *op) const {
    if (!llvm::all_of(op->getOperandTypes(), llvm::IsaPred<RankedTensorType>) ||
        !llvm::all_of(op->getResultTypes(), llvm::IsaPred<RankedTensorType>))
      return "it has a value that is not a ranked tensor";
    std::string reason;
    ScopedDiagnosticHandler listener(op->getContext(),
                                     [&](Diagnostic &diagnostic) {
                                       if (reason.empty())
                                         reason = diagnostic.str();
                                     });
    Operation *previous = op->getPrevNode();
    ImplicitLocOpBuilder b(op->getLoc(), op);
    if (llvm::Error error = import(b, op).takeError())
      reason = toString(std::move(error));
    while (op->getPrevNode() != previous) {
      if (reason.empty())
        (void)verify(op->getPrevNode(), /*verifyRecursively=*/false);
      op->getPrevNode()->erase();
    }
    return reason;
  }

  Importer import;
};

template <typename Base, void (*Populate)(RewritePatternSet &)>
struct Import : Base {
  void runOnOperation() override {
    RewritePatternSet patterns(&this->getContext());
    Populate(patterns);
    walkAndApplyPatterns(this->getOperation(), std::move(patterns));
  }
};

struct ConvertTosaToQFFT final
    : Import<qfft::impl::ConvertTosaToQFFTPassBase<ConvertTosaToQFFT>,
             populateTosaToQFFTPatterns> {};

struct ConvertStablehloToQFFT final
    : Import<qfft::impl::ConvertStablehloToQFFTPassBase<ConvertStablehloToQFFT>,
             populateStablehloToQFFTPatterns> {};

struct ConvertQuantToQFFT final
    : Import<qfft::impl::ConvertQuantToQFFTPassBase<ConvertQuantToQFFT>,
             populateQuantToQFFTPatterns> {
  void runOnOperation() override {
    makeStorageSignless(getOperation());
    Import::runOnOperation();
    // Casts to and from storage now meet in pairs, which fold.
    (void)rewriteOps(getOperation(), RewritePatternSet(&getContext()),
                     llvm::IsaPred<quant::StorageCastOp>);
  }
};

} // namespace

void qfft::addImporter(RewritePatternSet &patterns, StringRef name,
                       Importer import) {
  patterns.add<ImportPattern>(patterns.getContext(), name, std::move(import));
}
