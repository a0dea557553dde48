//===- CodeGeneration.cpp - From LLVM IR to machine code ------------------===//

#include "CodeGeneration.h"

#include "CpuFeatures.h"
#include "Wasm/Rewrites.h"
#include "mlir/Support/LLVM.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/RuntimeLibcallInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"

using namespace mlir;
using namespace mlir::qfft;

std::unique_ptr<llvm::TargetMachine> qfft::makeMachine(const Target &target) {
  llvm::Triple triple(target.triple);
  std::string unused;
  llvm::TargetOptions options;
  // Only what asks for an FMA gets one, so results match across CPUs.
  options.AllowFPOpFusion = llvm::FPOpFusion::Standard;
  return std::unique_ptr<llvm::TargetMachine>(
      llvm::TargetRegistry::lookupTarget(triple, unused)
          ->createTargetMachine(
              triple, getBaselineCpu(target), "", options,
              target.isWasm() ? llvm::Reloc::Static : llvm::Reloc::PIC_,
              std::nullopt, llvm::CodeGenOptLevel::Aggressive));
}

/// LLVM's loop analyses look back over all the code before a loop, so in a long
/// function each outer loop becomes a function of its own.
static void outlineLoops(llvm::Function &function) {
  constexpr size_t kMostLoops = 40, kMostInner = 20;
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  SmallVector<llvm::Loop *> chosen, pending(loops.begin(), loops.end());
  // A loop may itself hold a long row of kernels.
  for (size_t i = 0; i < pending.size(); ++i)
    if (llvm::Loop *loop = pending[i]; loop->getSubLoops().size() > kMostInner)
      llvm::append_range(pending, loop->getSubLoops());
    else
      chosen.push_back(loop);
  if (chosen.size() <= kMostLoops)
    return;
  llvm::CodeExtractorAnalysisCache cache(function);
  for (llvm::Loop *loop : chosen)
    if (llvm::Function *outlined =
            llvm::CodeExtractor(loop->getBlocks()).extractCodeRegion(cache))
      outlined->addFnAttr(llvm::Attribute::NoInline);
}

/// The search for a CRC takes exponential time in a chain of selects. The same
/// pass finds `memcpy` and `memset`, whose loops have none.
static bool isWorthRunning(StringRef pass, llvm::Any unit) {
  const auto *const *loop = llvm::any_cast<const llvm::Loop *>(&unit);
  return !loop || pass != "LoopIdiomRecognizePass" ||
         llvm::none_of(*(*loop)->getHeader(), llvm::IsaPred<llvm::SelectInst>);
}

void qfft::optimize(llvm::Module &module, llvm::TargetMachine &machine) {
  llvm::PipelineTuningOptions tuning;
  // The kernels are unrolled and vectorized as far as pays.
  tuning.LoopUnrolling = false;
  tuning.LoopInterleaving = false;
  tuning.SLPVectorization = false;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassInstrumentationCallbacks callbacks;
  callbacks.registerShouldRunOptionalPassCallback(isWorthRunning);
  llvm::PassBuilder builder(&machine, tuning, std::nullopt, &callbacks);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  // Descriptors must fall apart first, or their constants would become
  // arguments.
  llvm::ModulePassManager simplify;
  llvm::cantFail(
      builder.parsePassPipeline(simplify, "function(instsimplify,early-cse)"));
  simplify.run(module, modules);
  for (llvm::Function *function :
       llvm::to_vector(llvm::make_pointer_range(module)))
    if (!function->isDeclaration())
      outlineLoops(*function);
  functions.clear();
  builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2)
      .run(module, modules);
  if (machine.getTargetTriple().isWasm()) {
    shareAddresses(module);
    keepExtremaExact(module);
    llvm::ModulePassManager sweep;
    llvm::cantFail(
        builder.parsePassPipeline(sweep, "function(invalidate<all>,adce)"));
    sweep.run(module, modules);
  }
}

/// `addPassesToEmitFile`, less the instruction schedulers. The kernels come in
/// an order that spills little and walks memory well, which those would undo:
/// with them, an FFT takes up to twice as long.
LogicalResult qfft::generateCode(llvm::Module &module,
                                 llvm::TargetMachine &machine, bool asAssembly,
                                 llvm::raw_pwrite_stream &stream) {
  llvm::legacy::PassManager passes;
  llvm::TargetPassConfig *config = machine.createPassConfig(passes);
  auto *info = new llvm::MachineModuleInfoWrapperPass(&machine);
  // Without these, `memcpy` counts as missing and becomes a loop over bytes.
  passes.add(new llvm::TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
  passes.add(new llvm::RuntimeLibraryInfoWrapper(machine.getTargetTriple()));
  passes.add(llvm::createTargetTransformInfoWrapperPass(
      machine.getTargetIRAnalysis()));
  passes.add(config);
  passes.add(info);
  config->setDisableVerify(true);
  for (llvm::AnalysisID scheduler :
       {&llvm::MachineSchedulerID, &llvm::PostMachineSchedulerID,
        &llvm::PostRASchedulerID})
    config->disablePass(scheduler);
  if (config->addISelPasses())
    return failure();
  config->addMachinePasses();
  config->setInitialized();
  if (machine.addAsmPrinter(passes, stream, nullptr,
                            asAssembly ? llvm::CodeGenFileType::AssemblyFile
                                       : llvm::CodeGenFileType::ObjectFile,
                            info->getMMI().getContext()))
    return failure();
  passes.add(llvm::createFreeMachineFunctionPass());
  passes.run(module);
  return success();
}
