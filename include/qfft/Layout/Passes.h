//===- Passes.h - Layout inference ----------------------------------------===//

#ifndef QFFT_LAYOUT_PASSES_H
#define QFFT_LAYOUT_PASSES_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "qfft/Support/Layout.h"

namespace mlir::qfft {

/// The layouts that an op should take. One that is empty stays as it is.
struct LayoutPolicy {
  std::optional<Layout> input, kernel, result;
};

} // namespace mlir::qfft

#include "qfft/Layout/Interfaces.h.inc"

namespace mlir::qfft {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "qfft/Layout/Passes.h.inc"

/// Attaches `LayoutOpInterface` to qfft's ops and to upstream's.
void registerLayoutExternalModels(DialectRegistry &registry);

} // namespace mlir::qfft

#endif // QFFT_LAYOUT_PASSES_H
