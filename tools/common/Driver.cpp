//===- Driver.cpp - What the command-line tools share ---------------------===//

#include "Driver.h"

#include "mlir/IR/Remarks.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "qfft/Execution/Source.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::qfft;
namespace cl = llvm::cl;

LogicalResult qfft::report(llvm::Error error) {
  return error ? report(toString(std::move(error))) : success();
}

LogicalResult qfft::report(const Twine &message) {
  llvm::WithColor::error() << message << "\n";
  return failure();
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
qfft::readSource(StringRef path) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    return llvm::createStringError("cannot open '" + path +
                                   "': " + file.getError().message());
  return prepareSource(**file);
}

/// The IR of a whole ONNX model, whose function takes the file's name.
static llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
importModel(StringRef path, const char *tool) {
  namespace sys = llvm::sys;
  // In the Python package, the executable is the interpreter.
  std::string self = sys::fs::getMainExecutable(tool, nullptr);
  SmallString<128> script;
  // A bare name came from PATH, not from the working folder.
  if (sys::path::has_parent_path(tool))
    std::ignore = sys::fs::real_path(tool, script);
  SmallVector<StringRef> folders = {sys::path::parent_path(script),
                                    sys::path::parent_path(self)};
  auto importer = sys::findProgramByName("qfft-onnx", folders);
  if (!importer)
    importer = sys::findProgramByName("qfft-onnx");
  if (!importer)
    return llvm::createStringError(
        "an ONNX model needs qfft-onnx, from qfft's Python package, on PATH");
  std::string name;
  for (char c : sys::path::stem(path))
    name += llvm::isAlnum(c) ? c : '_';
  if (name.empty() || llvm::isDigit(name.front()))
    name.insert(0, "model_");
  SmallString<128> output;
  if (std::error_code error =
          sys::fs::createTemporaryFile("qfft", "mlir", output))
    return llvm::createStringError("cannot make a temporary file: " +
                                   error.message());
  llvm::FileRemover remover(output);
  if (sys::ExecuteAndWait(*importer, {*importer, "import", "--whole", "--name",
                                      name, "-o", output, "--", path}) != 0)
    return llvm::createStringError("cannot import '" + path + "' whole");
  auto text = readSource(output);
  if (!text)
    return text;
  return llvm::MemoryBuffer::getMemBufferCopy((*text)->getBuffer(),
                                              path + " (imported)");
}

void qfft::addVersionPrinter() {
  cl::SetVersionPrinter([](raw_ostream &os) {
    os << "qfft " QFFT_VERSION "\n";
    cl::PrintVersionMessage();
  });
}

/// The shared LLVM library registers flags of its own, `--threads` among them.
static StringRef claimFlag(StringRef name) {
  if (cl::Option *taken = cl::getRegisteredOptions().lookup(name))
    taken->removeArgument();
  return name;
}

Driver::Driver()
    : input(cl::Positional, cl::Required,
            cl::desc("<input.mlir or model.onnx>"), cl::cat(category)),
      cpu("cpu",
          cl::desc(
              "LLVM CPU names, with commas between them (default: the host)"),
          cl::value_desc("name"), cl::cat(category)),
      threads(claimFlag("threads"),
              cl::desc("The number of threads (default: 1)"),
              cl::cat(category)),
      portable("portable", cl::desc("Lower through linalg alone"),
               cl::cat(category)),
      remarks("remarks",
              cl::desc("Say what was planned and fused, and what fell back"),
              cl::cat(category)),
      lineTables("g", cl::desc("Add line tables that point at the input"),
                 cl::cat(category)),
      stream("stream", cl::desc("Take the signal in chunks, with a state"),
             cl::cat(category)),
      axis("axis",
           cl::desc("With --stream, the first argument's time axis (default: "
                    "its last dynamic one)"),
           cl::cat(category)) {
  // The flags that print the IR take passes by name.
  registerAllPasses();
  registerPassesAndPipelines();
  registerAsmPrinterCLOptions();
  registerDefaultTimingManagerCLOptions();
  registerMLIRContextCLOptions();
  registerPassManagerCLOptions();
}

LogicalResult Driver::start(int argc, char **argv, StringRef overview) {
  addVersionPrinter();
  for (auto &[name, option] : cl::getRegisteredOptions())
    if (name.starts_with("mlir-timing") || name.starts_with("mlir-print-ir"))
      option->addCategory(category);
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv, overview);
  applyDefaultTimingManagerCLOptions(timers);
  timing = timers.getRootScope();
  options.timing = &timing;
  options.lineTables = lineTables;
  if (threads.getNumOccurrences() > 0 && threads == 0)
    return report("--threads must be at least 1");
  if (axis.getNumOccurrences() > 0 && !stream)
    return report("--axis needs --stream");
  options.cpu = cpu;
  options.threads = threads;
  options.portable = portable;

  DialectRegistry registry;
  registerCompilerDialects(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);
  if (remarks &&
      failed(remark::enableOptimizationRemarks(
          context, nullptr, std::make_unique<remark::RemarkEmittingPolicyAll>(),
          {"qfft", "", "", "", ""}, /*printAsEmitRemarks=*/true)))
    return failure();

  auto source = StringRef(input).ends_with_insensitive(".onnx")
                    ? importModel(input, argv[0])
                    : readSource(input);
  if (!source)
    return report(source.takeError());
  sources->AddNewSourceBuffer(std::move(*source), SMLoc());
  {
    TimingScope parsing = timing.nest("Parser");
    module = parseSourceFile<ModuleOp>(sources, &context);
  }
  return module ? importProgram(*module, options) : failure();
}

LogicalResult Driver::deriveStreams(ModuleOp program, StringRef entry) const {
  StreamOptions chosen{std::nullopt, entry.str(), portable};
  if (axis.getNumOccurrences() > 0)
    chosen.axis = axis;
  return qfft::deriveStreams(program, chosen, options);
}
