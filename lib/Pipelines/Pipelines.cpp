//===- Pipelines.cpp - The stages down to the LLVM dialect ----------------===//

#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SCF/Transforms/Passes.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "qfft/Conversion/Passes.h"
#include "qfft/Layout/Passes.h"
#include "qfft/Pipelines/Passes.h"
#include "qfft/Transforms/Passes.h"

#include <mutex>

using namespace mlir;
using namespace mlir::qfft;

static void addCleanUp(OpPassManager &pm) {
  pm.addPass(createResolveSizesPass());
  pm.addPass(createCanonicalizerPass());
  pm.addPass(createCSEPass());
}

void qfft::buildImportPipeline(OpPassManager &pm) {
  pm.addPass(createConvertQuantToQFFTPass());
  pm.addPass(createLowerTosaPass());
  pm.addPass(createStripQuantTypesPass());
  pm.addPass(createExpandCompositesPass());
  pm.addPass(createCheckSupportPass());
}

static void addPreparationOfLayers(OpPassManager &pm) {
  pm.addPass(createRaiseConvolutionsPass());
  pm.addPass(createMoveViewsPass());
  pm.addPass(createInferLayoutPass());
  pm.addPass(createFuseQuantizersPass());
}

/// In a host, functions keep their calls and their signatures. `keepsHostOps`
/// leaves out the passes that would rewrite ops outside the kernels.
static void addChecksAndDecomposition(OpPassManager &pm, bool inHost,
                                      bool keepsHostOps) {
  // Folding would hide a bad constant, and dropping an op its constraints.
  pm.addPass(createValidatePass({inHost}));
  if (!keepsHostOps) {
    pm.addPass(createExpandComplexPass());
    pm.addPass(createConvertElementwiseToLinalgPass());
  }
  pm.addPass(createSnapshotBuffersPass());
  pm.addPass(createCheckSizesPass());
  if (!inHost) {
    pm.addPass(createInlinerPass({}, [](OpPassManager &) {}));
    pm.addPass(createSymbolDCEPass());
    pm.addPass(createValidatePass());
  }
  pm.addPass(createInferShapesPass({/*keepSignatures=*/inHost}));
  addCleanUp(pm);
  // An inferred size may be beyond a limit.
  pm.addPass(createValidatePass({inHost}));
  pm.addPass(createDecomposePass());
  if (!keepsHostOps) {
    pm.addPass(createLinalgGeneralizeNamedOpsPass());
    pm.addPass(createConvertComplexToStandardPass());
  }
  addCleanUp(pm);
}

static void addPreparation(OpPassManager &pm, bool portable) {
  pm.addPass(createInlineKernelsPass());
  addChecksAndDecomposition(pm, /*inHost=*/false, /*keepsHostOps=*/false);
  if (!portable)
    addPreparationOfLayers(pm);
}

void qfft::buildPreparePipeline(OpPassManager &pm,
                                const CompileOptions &options) {
  pm.addPass(
      createSetTargetPass({options.cpu, options.triple, options.threads}));
  addPreparation(pm, options.portable);
}

void qfft::buildStreamPipeline(OpPassManager &pm,
                               const StreamOptions &options) {
  buildImportPipeline(pm);
  // Quantizers fuse and layouts settle before states come between the layers.
  addPreparation(pm, options.portable);
  pm.addPass(createCSEPass());
  pm.addPass(createDeriveStreamsPass(
      {options.axis.value_or(kLastDynamicAxis), options.entry}));
  addCleanUp(pm);
}

void qfft::buildKernelPipeline(OpPassManager &pm,
                               const CompileOptions &options) {
  if (options.portable)
    return pm.addPass(createConvertQFFTToLinalgPass({/*keepTarget=*/true}));
  pm.addPass(createTileStacksPass());
  pm.addPass(createFormKernelsPass());
  pm.addPass(createPlanPass());
  pm.addPass(createConvertQFFTToVectorPass());
}

void qfft::buildToVectorPipeline(OpPassManager &pm,
                                 const ToVectorOptions &options) {
  pm.addPass(
      createSetTargetPass({options.cpu, options.triple, options.threads}));
  pm.addPass(createInlineKernelsPass());
  pm.addPass(createConvertQuantToQFFTPass());
  pm.addPass(createConvertStablehloToQFFTPass());
  if (options.keepHostOps) {
    pm.addPass(createConvertTosaToQFFTPass());
    pm.addPass(createMarkHostOpsPass());
  }
  pm.addPass(createCheckSupportPass({/*inHost=*/true}));
  if (!options.keepHostOps) {
    pm.addPass(createLowerTosaPass());
    pm.addPass(createExpandCompositesPass());
  }
  addChecksAndDecomposition(pm, /*inHost=*/true, options.keepHostOps);
  addPreparationOfLayers(pm);
  buildKernelPipeline(pm, {});
  addCleanUp(pm);
  pm.addPass(createLegalizeFloatsPass());
  pm.addPass(createHandOverPass());
}

static void addBackend(OpPassManager &pm) {
  addCleanUp(pm);
  pm.addPass(createBufferizePass());
  addCleanUp(pm);
  pm.addPass(createMakeEntryPointsPass());
  pm.addPass(createPackConstantsPass());
  pm.addPass(createConvertLinalgToLoopsPass());
  pm.addPass(createConvertComplexToStandardPass());
  pm.addPass(createLegalizeFloatsPass());
  pm.addPass(createConvertVectorToSCFPass());
  pm.addPass(createPackNibblesPass());
  pm.addPass(memref::createExpandStridedMetadataPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createForallToParallelLoopPass());
  pm.addPass(createConvertSCFToOpenMPPass());
  pm.addPass(createConvertVectorToLLVMPass());
  // Loops inside the OpenMP regions must outlive the scopes around them.
  pm.addPass(createFinalizeMemRefToLLVMConversionPass());
  pm.addPass(createSCFToControlFlowPass());
  pm.addPass(createLowerChecksPass());
  pm.addPass(createConvertMathToLLVMPass());
  pm.addPass(createConvertMathToLibmPass());
  pm.addPass(createConvertToLLVMPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
  pm.addPass(createFinishLLVMPass());
}

void qfft::buildBackendPipeline(OpPassManager &pm) {
  pm.addPass(createCheckSupportPass());
  addBackend(pm);
}

void qfft::buildToLLVMPipeline(OpPassManager &pm,
                               const CompileOptions &options) {
  buildImportPipeline(pm);
  buildPreparePipeline(pm, options);
  buildKernelPipeline(pm, options);
  addBackend(pm);
}

namespace {

template <typename Flags>
struct TargetFlags : PassPipelineOptions<Flags> {
  template <typename T>
  using Option = mlir::detail::PassOptions::Option<T>;

  Option<std::string> cpu{*this, "cpu",
                          llvm::cl::desc("An LLVM CPU name, or host")};
  Option<std::string> triple{*this, "triple",
                             llvm::cl::desc("An LLVM target triple")};
  Option<unsigned> threads{*this, "threads",
                           llvm::cl::desc("The number of threads")};

private:
  TargetFlags() = default;
  friend Flags;
};

struct ToLLVMFlags : TargetFlags<ToLLVMFlags> {
  Option<bool> portable{*this, "portable",
                        llvm::cl::desc("Lower through linalg alone")};
};

struct ToVectorFlags : TargetFlags<ToVectorFlags> {
  Option<bool> keepHostOps{
      *this, "keep-host-ops",
      llvm::cl::desc("Leave alone the ops that join no kernel of a qfft op")};
};

struct StreamFlags : PassPipelineOptions<StreamFlags> {
  Option<int64_t> axis{
      *this, "axis", llvm::cl::init(kLastDynamicAxis),
      llvm::cl::desc(
          "The first argument's time axis (default: its last dynamic one)")};
  Option<std::string> entry{
      *this, "entry",
      llvm::cl::desc("The one function to keep (default: all)")};
  Option<bool> portable{*this, "portable",
                        llvm::cl::desc("Keep the portable path's arithmetic")};
};

} // namespace

static void registerOnce() {
  registerQFFTTransformsPasses();
  registerQFFTConversionPasses();
  registerQFFTLayoutPasses();
  registerQFFTPipelinesPasses();
  PassPipelineRegistration<ToLLVMFlags>(
      "qfft-to-llvm", "Compile to the LLVM dialect, with the C ABI",
      [](OpPassManager &pm, const ToLLVMFlags &options) {
        buildToLLVMPipeline(pm, {options.cpu, options.triple, options.threads,
                                 options.portable});
      });
  PassPipelineRegistration<ToVectorFlags>(
      "qfft-to-vector",
      "Emit tuned kernels in upstream ops, for a host to finish",
      [](OpPassManager &pm, const ToVectorFlags &options) {
        buildToVectorPipeline(pm, {options.cpu, options.triple, options.threads,
                                   options.keepHostOps});
      });
  PassPipelineRegistration<StreamFlags>(
      "qfft-stream", "Turn functions of a whole signal into steps with state",
      [](OpPassManager &pm, const StreamFlags &options) {
        buildStreamPipeline(
            pm, {options.axis.getValue(), options.entry, options.portable});
      });
  PassPipelineRegistration<>(
      "qfft-import", "The stages of qfft-to-llvm that lower other dialects",
      buildImportPipeline);
  PassPipelineRegistration<>(
      "qfft-backend", "The stages of qfft-to-llvm after the last qfft op",
      buildBackendPipeline);
}

void qfft::registerPassesAndPipelines() {
  static std::once_flag once;
  std::call_once(once, registerOnce);
}

void qfft::registerDialects(DialectRegistry &registry) {
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registry.insert<QFFTDialect>();
  registerBufferizationExternalModels(registry);
  registerLayoutExternalModels(registry);
  registerTilingExternalModels(registry);
}
