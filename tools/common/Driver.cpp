//===- Driver.cpp - What the command-line tools share ---------------------===//

#include "Driver.h"

#include "mlir/IR/Remarks.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "qfft/Execution/Source.h"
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
    : input(cl::Positional, cl::Required, cl::desc("<input.mlir>"),
            cl::cat(category)),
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

  auto source = readSource(input);
  if (!source)
    return report(source.takeError());
  sources->AddNewSourceBuffer(std::move(*source), SMLoc());
  {
    TimingScope parsing = timing.nest("Parser");
    module = parseSourceFile<ModuleOp>(sources, &context);
  }
  return module ? importProgram(*module, options) : failure();
}
