//===- Plugin.cpp - qfft for a stock mlir-opt -----------------------------===//

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "qfft/Pipelines/Passes.h"

using namespace mlir;

extern "C" LLVM_ATTRIBUTE_WEAK DialectPluginLibraryInfo
mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "qfft", QFFT_VERSION,
          [](DialectRegistry *registry) {
            qfft::registerDialects(*registry);
            qfft::registerPassesAndPipelines();
          }};
}

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "qfft", QFFT_VERSION,
          qfft::registerPassesAndPipelines};
}
