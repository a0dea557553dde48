//===- qfft-lsp-server.cpp - MLIR's language server, with qfft ------------===//

#include "Driver.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "qfft/Pipelines/Passes.h"

int main(int argc, char **argv) {
  mlir::qfft::addVersionPrinter();
  mlir::DialectRegistry registry;
  mlir::qfft::registerDialects(registry);
  return failed(mlir::MlirLspServerMain(argc, argv, registry));
}
