//===- Passes.h - The stages down to the LLVM dialect ---------------------===//

#ifndef QFFT_PIPELINES_PASSES_H
#define QFFT_PIPELINES_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassOptions.h"
#include "mlir/Support/Timing.h"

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
  /// For `Program` and `Jit`: give the machine code line tables that point at
  /// the ops' locations.
  bool lineTables = false;
  /// For `Program` and `Jit`: where to record the time of each stage, or null.
  TimingScope *timing = nullptr;
};

/// `cpu`, `triple` and `threads` are as in `CompileOptions`.
struct ToVectorOptions {
  std::string cpu;
  std::string triple;
  unsigned threads = 0;
  /// Leave alone the ops that do not join the kernel of a qfft op.
  bool keepHostOps = false;
};

struct StreamOptions {
  /// Of the first argument. By default, its last dynamic one.
  std::optional<int64_t> axis;
  /// The one function to keep. By default, each public one.
  std::string entry;
  /// As in `CompileOptions`, whose arithmetic the stream then has.
  bool portable = false;
};

/// `--qfft-stream`: turns functions of a whole signal into steps with state.
void buildStreamPipeline(OpPassManager &pm, const StreamOptions &options = {});

/// `--qfft-to-vector`: tuned kernels in upstream ops, for a host to finish.
/// Functions keep their signatures and calls.
void buildToVectorPipeline(OpPassManager &pm,
                           const ToVectorOptions &options = {});

/// `--qfft-import`: lowers TOSA, `quant` and upstream's composite ops, and
/// refuses what no later stage takes.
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
/// Of the entry point that reuses the tables in the workspace.
inline constexpr StringLiteral kAgainSuffix = "_again";

} // namespace mlir::qfft

#endif // QFFT_PIPELINES_PASSES_H
