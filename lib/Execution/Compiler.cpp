//===- Compiler.cpp - From a module to machine code -----------------------===//

#include "qfft/Execution/Compiler.h"

#include "CodeGeneration.h"
#include "Link.h"
#include "Progress.h"
#include "Wasm/JavaScript.h"
#include "Wrappers.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/OpenMP/OpenMPToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Transforms/Passes.h"
#include "qfft/Transforms/ModuleTarget.h"
#include "qfft/Transforms/Passes.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace mlir;
using namespace mlir::qfft;

struct Program::LLVMState {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::TargetMachine> machine;
  std::unique_ptr<llvm::Module> module;
  bool callsUserFunctions = false;
  /// The root of the caller's timers, or a scope that records nothing.
  TimingScope untimed, *timing = &untimed;
  Progress::Clock::time_point start = Progress::Clock::now();
};

Program::Program(Location loc)
    : loc(loc), llvmState(std::make_unique<LLVMState>()) {}
Program::Program(Program &&) noexcept = default;
Program &Program::operator=(Program &&) noexcept = default;
Program::~Program() = default;

int64_t Signature::countDynamicSizes() const {
  int64_t count = 0;
  for (Type argument : type.getInputs())
    if (auto shaped = dyn_cast<ShapedType>(argument))
      count += shaped.getNumDynamicDims();
  return count;
}

bool Signature::hasFixedState() const {
  return stream && countDynamicSizes() ==
                       llvm::count_if(stream->argumentAxes,
                                      [](int64_t axis) { return axis >= 0; });
}

void qfft::registerCompilerDialects(DialectRegistry &registry) {
  registerDialects(registry);
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerOpenMPDialectTranslation(registry);
}

static std::vector<std::string> readNames(func::FuncOp function, StringRef key,
                                          size_t count) {
  auto names = function->getAttrOfType<ArrayAttr>(key);
  if (!names || names.size() != count ||
      !llvm::all_of(names, llvm::IsaPred<StringAttr>))
    return {};
  auto texts = names.getAsValueRange<StringAttr>();
  return {texts.begin(), texts.end()};
}

/// Gives each public function its symbol.
static FailureOr<std::vector<Signature>> nameEntryPoints(ModuleOp module,
                                                         StringRef prefix) {
  std::vector<Signature> signatures;
  SmallVector<func::FuncOp> functions = llvm::filter_to_vector(
      module.getOps<func::FuncOp>(), [](auto f) { return f.isPublic(); });
  if (functions.empty())
    return emitError(module.getLoc(), "the module has no public function");
  for (func::FuncOp function : functions) {
    auto stream = StreamDescription::get(function);
    signatures.push_back({function.getName().str(),
                          (prefix + function.getName()).str(),
                          function.getFunctionType(), /*keepsTables=*/false,
                          readNames(function, "input_names",
                                    stream ? stream->argumentAxes.size()
                                           : function.getNumArguments()),
                          readNames(function, "output_names",
                                    stream ? stream->resultAxes.size()
                                           : function.getNumResults()),
                          stream});
  }
  if (prefix.empty())
    return signatures;
  // The longest first, so that no new name meets an old one.
  llvm::stable_sort(functions, [](func::FuncOp a, func::FuncOp b) {
    return a.getName().size() > b.getName().size();
  });
  SymbolTable table(module);
  for (func::FuncOp function : functions) {
    std::string symbol = (prefix + function.getName()).str();
    if (table.lookup(symbol) || failed(table.rename(function, symbol)))
      return function.emitError("the symbol '") << symbol << "' is taken";
  }
  return signatures;
}

/// Follows MLIR's flags for printing the IR, if the process has them.
static LogicalResult runPasses(PassManager &pm, ModuleOp module,
                               const CompileOptions &options) {
  (void)applyPassManagerCLOptions(pm);
  if (options.timing)
    pm.enableTiming(*options.timing);
  return pm.run(module);
}

LogicalResult qfft::importProgram(ModuleOp module,
                                  const CompileOptions &options) {
  PassManager pm(module.getContext());
  buildImportPipeline(pm);
  return runPasses(pm, module, options);
}

LogicalResult qfft::deriveStreams(ModuleOp module, const StreamOptions &stream,
                                  const CompileOptions &options) {
  PassManager pm(module.getContext());
  buildStreamPipeline(pm, stream);
  return runPasses(pm, module, options);
}

LogicalResult Program::addVariant(ModuleOp source,
                                  const CompileOptions &options) {
  OwningOpRef<ModuleOp> module = source.clone();
  PassManager targeting(source.getContext());
  targeting.addPass(
      createSetTargetPass({options.cpu, options.triple, options.threads}));
  if (failed(targeting.run(*module)))
    return failure();
  Target target = *getTarget(*module);
  if (llvm::any_of(targets, [&](const Target &other) {
        return other.cpu == target.cpu;
      }))
    return success();
  if (target.isWasm() && !targets.empty())
    return emitError(loc, "a WebAssembly module is for one CPU, as it cannot "
                          "ask what its engine has");

  Progress progress(source.getContext(), llvmState->start);
  PassManager pm(source.getContext());
  progress.follow(pm);
  buildToLLVMPipeline(pm, options);
  pm.addPass(options.lineTables ? LLVM::createDIScopeForLLVMFuncOpPass()
                                : createStripDebugInfoPass());
  if (failed(runPasses(pm, *module, options)))
    return failure();
  LLVMState &state = *llvmState;
  progress.enter("translating to LLVM IR");
  TimingScope timer = state.timing->nest("Translate to LLVM IR");
  if (!state.machine)
    state.machine = makeMachine(target);
  (*module)->setAttr(
      "llvm.data_layout",
      StringAttr::get(
          source.getContext(),
          state.machine->createDataLayout().getStringRepresentation()));
  std::unique_ptr<llvm::Module> variant =
      translateModuleToLLVMIR(*module, state.context, "qfft");
  if (!variant)
    return failure();
  for (Signature &signature : signatures) {
    std::string again = signature.symbol + kAgainSuffix.str();
    llvm::Function *function = variant->getFunction(again);
    signature.keepsTables |=
        function && !function->isDeclaration() &&
        llvm::none_of(signatures, [&](const Signature &other) {
          return other.symbol == again;
        });
  }
  markAsVariant(*variant, signatures, target);
  targets.push_back(target);
  if (!state.module)
    state.module = std::move(variant);
  else if (llvm::Linker::linkModules(*state.module, std::move(variant)))
    return emitError(loc, "cannot join the code for ")
           << target.cpu << " to the rest";
  return success();
}

FailureOr<Program> Program::compile(ModuleOp source,
                                    const CompileOptions &options,
                                    StringRef symbolPrefix) {
  OwningOpRef<ModuleOp> module = source.clone();
  Program program(source.getLoc());
  // This gives the signatures the types that callers have.
  PassManager imports(source.getContext());
  buildImportPipeline(imports);
  if (failed(imports.run(*module)))
    return failure();
  auto signatures = nameEntryPoints(*module, symbolPrefix);
  if (failed(signatures))
    return failure();
  program.signatures = std::move(*signatures);
  LLVMState &state = *program.llvmState;
  state.context.setDiscardValueNames(true);
  state.callsUserFunctions =
      llvm::any_of(module->getOps<func::FuncOp>(),
                   [](func::FuncOp f) { return f.isExternal(); });
  if (options.timing)
    state.timing = options.timing;
  for (StringRef cpu : llvm::split(options.cpu, ',')) {
    CompileOptions variant = options;
    variant.cpu = cpu.trim();
    if (failed(program.addVariant(*module, variant)))
      return failure();
  }
  addDispatchers(*state.module, program.signatures, program.targets);
  for (const Signature &signature : program.signatures)
    if (signature.hasFixedState())
      if (llvm::Error error = addStreamEntryPoints(*state.module, signature,
                                                   program.targets.front()))
        return emitError(source.getLoc(), toString(std::move(error)));
  Progress progress(source.getContext(), state.start);
  progress.enter("optimizing");
  TimingScope timer = state.timing->nest("Optimize LLVM IR");
  optimize(*state.module, *state.machine);
  return program;
}

bool Program::usesOpenMP() const {
  return llvmState->module->getFunction("__kmpc_fork_call") != nullptr;
}

FailureOr<std::string> Program::emit(Format format) const {
  const Target &target = targets.front();
  if (format == (target.isWasm() ? Format::SharedLibrary : Format::WasmModule))
    return emitError(loc, "code for ")
           << target.triple << " cannot be a "
           << (target.isWasm() ? ".so" : ".wasm") << " file";
  if (format == Format::LLVMIR) {
    std::string text;
    llvm::raw_string_ostream(text) << *llvmState->module;
    return text;
  }
  Progress progress(loc.getContext(), llvmState->start);
  progress.enter("generating machine code");
  TimingScope timer = llvmState->timing->nest("Generate machine code");
  // Code generation changes the IR.
  std::unique_ptr<llvm::Module> module = llvm::CloneModule(*llvmState->module);
  if (format == Format::PackedObject)
    addPackedEntryPoints(*module, signatures);
  if (format == Format::WasmModule)
    describeForJavaScript(*module, signatures);
  SmallString<0> code;
  llvm::raw_svector_ostream stream(code);
  if (failed(generateCode(*module, *llvmState->machine,
                          format == Format::Assembly, stream)))
    return emitError(loc, "LLVM cannot emit code for ") << target.triple;
  if (format != Format::SharedLibrary && format != Format::WasmModule)
    return std::string(code);
  llvm::Expected<std::string> library =
      target.isWasm() ? linkWasmModule(code, *llvmState->module)
                      : linkSharedLibrary(code, target, usesOpenMP(),
                                          llvmState->callsUserFunctions);
  if (!library)
    return emitError(loc, toString(library.takeError()));
  return *library;
}
