//===- Passes.h - The stages down to the LLVM dialect ---------------------===//

#ifndef QFFT_PIPELINES_PASSES_H
#define QFFT_PIPELINES_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassOptions.h"

namespace mlir::qfft {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "qfft/Pipelines/Passes.h.inc"

/// What is empty or 0 here comes from the module's `qfft.target`, or else from
/// the host.
struct CompileOptions {
  std::string cpu;
  std::string triple;
  unsigned threads = 0;
  /// Lower through linalg alone, without fusion or tuned kernels.
  bool portable = false;
};

/// Turns `quant` casts into qfft ops, and refuses what no later stage takes.
void buildImportPipeline(OpPassManager &pm);
/// Checks the program and leaves primitives, with their layouts and fusion
/// chosen.
void buildPreparePipeline(OpPassManager &pm, const CompileOptions &options);
/// From what `buildPreparePipeline` leaves, to upstream ops.
void buildKernelPipeline(OpPassManager &pm, const CompileOptions &options);
/// From upstream ops on tensors to the LLVM dialect, with the C ABI.
void buildBackendPipeline(OpPassManager &pm);
/// All four: `--qfft-to-llvm`.
void buildToLLVMPipeline(OpPassManager &pm, const CompileOptions &options);

/// Registers every qfft pass and pipeline for use by name.
void registerPassesAndPipelines();
/// Adds qfft, and the upstream dialects and extensions that its pipelines use.
void registerDialects(DialectRegistry &registry);

/// What a compiled function returns.
enum class Status : uint8_t {
  Ok,
  InvalidSizes,
  BadWorkspace,
  UnsupportedCpu,
  /// An assert failed on the way, so the results are only partly written.
  CheckFailed,
};
inline constexpr int64_t kWorkspaceAlignment = 64;
inline constexpr StringLiteral kWorkspaceSizeSuffix = "_workspace_size";
inline constexpr StringLiteral kResultShapesSuffix = "_result_shapes";

} // namespace mlir::qfft

#endif // QFFT_PIPELINES_PASSES_H
