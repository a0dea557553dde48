//===- Import.cpp - What the conversions into qfft share ------------------===//

#include "Import.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::qfft;

Value qfft::convertIntegers(ImplicitLocOpBuilder &b, Value tensor,
                            Type element) {
  std::optional<Constant> constant = Constant::get(tensor);
  if (elementType(tensor) == element)
    return tensor;
  // Such as `i48`, which `Constant` does not read.
  if (DenseIntElementsAttr odd;
      !constant && matchPattern(tensor, m_Constant(&odd)))
    return makeConstant(b, odd.mapValues(element, [&](const APInt &value) {
      return value.sextOrTrunc(element.getIntOrFloatBitWidth());
    }));
  if (!constant)
    return convertElements(b, tensor, element);
  return makeConstant(
      b, makeIntegers(constant->getType().clone(element),
                      [&](int64_t i) { return constant->integer(i); }));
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

} // namespace

void qfft::addImporter(RewritePatternSet &patterns, StringRef name,
                       Importer import) {
  patterns.add<ImportPattern>(patterns.getContext(), name, std::move(import));
}
