//===- qfft-opt.cpp - mlir-opt with the qfft dialect and passes -----------===//

#include "Driver.h"
#include "Main.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

using namespace mlir;
using namespace mlir::qfft;
namespace cl = llvm::cl;

LogicalResult qfft::optMain(int argc, char **argv) {
  addVersionPrinter();
  registerAllPasses();
  registerPassesAndPipelines();
  DialectRegistry registry;
  registerDialects(registry);

  // `--remarks` is short for one of MLIR's flags.
  cl::opt<bool> remarks(
      "remarks",
      cl::desc("Say what was planned and fused, and what fell back"));
  std::string filter = "--remarks-filter=qfft";
  SmallVector<char *> arguments(argv, argv + argc);
  for (char *&argument : arguments)
    if (StringRef(argument).starts_with("-") &&
        StringRef(argument).ltrim('-') == remarks.ArgStr)
      argument = filter.data();
  auto [input, output] = registerAndParseCLIOptions(
      argc, arguments.data(), "The qfft optimizer driver\n", registry);

  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return MlirOptMain(argc, argv, input, output, registry);
  auto source = readSource(input);
  if (!source)
    return report(source.takeError());
  OutputFile result{output, {}};
  llvm::raw_string_ostream stream(result.contents);
  LogicalResult status = MlirOptMain(
      output == "-" ? static_cast<raw_ostream &>(llvm::outs()) : stream,
      std::move(*source), registry, config);
  if (failed(status) || output == "-")
    return status;
  return report(writeFiles(result));
}
