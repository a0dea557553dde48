//===- Stablehlo.cpp - stablehlo.fft as a qfft op -------------------------===//
//
// The op is read by name, so this needs no StableHLO to build, and works
// whether or not the host has registered that dialect.
//
//===----------------------------------------------------------------------===//

#include "Import.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::qfft;
using llvm::createStringError;

static Imported importFft(ImplicitLocOpBuilder &b, Operation *op) {
  Attribute written = op->getAttr("fft_length"), kind = op->getAttr("fft_type");
  auto lengths = dyn_cast_or_null<DenseI64ArrayAttr>(written);
  // Older versions wrote a tensor.
  if (auto tensor = dyn_cast_or_null<DenseIntElementsAttr>(written))
    lengths = b.getDenseI64ArrayAttr(llvm::map_to_vector(
        tensor, [](const APInt &length) { return length.getSExtValue(); }));
  if (!lengths || !kind || op->getNumOperands() != 1 ||
      op->getNumResults() != 1)
    return createStringError(
        "it needs one operand, one result, fft_type and fft_length");

  // The attribute prints as `#stablehlo<fft_type RFFT>`.
  std::string text = llvm::formatv("{0}", kind);
  StringRef name =
      llvm::StringSwitch<StringRef>(StringRef(text).rsplit(' ').second)
          .Case("FFT>", FftOp::getOperationName())
          .Case("IFFT>", IfftOp::getOperationName())
          .Case("RFFT>", RfftOp::getOperationName())
          .Case("IRFFT>", IrfftOp::getOperationName())
          .Default("");
  if (name.empty())
    return createStringError("its fft_type is " + text);
  return SmallVector<Value>{b.create(b.getLoc(), b.getStringAttr(name),
                                     op->getOperands(), op->getResultTypes(),
                                     {{"lengths", lengths}})
                                ->getResult(0)};
}

void qfft::populateStablehloToQFFTPatterns(RewritePatternSet &patterns) {
  addImporter(patterns, "stablehlo.fft", importFft);
}
