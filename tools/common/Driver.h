//===- Driver.h - What the command-line tools share -----------------------===//

#ifndef QFFT_TOOLS_DRIVER_H
#define QFFT_TOOLS_DRIVER_H

#include "Outputs.h"
#include "qfft/Execution/Compiler.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::qfft {

/// Prints `error` under the tool's name.
LogicalResult report(llvm::Error error);
LogicalResult report(const Twine &message);

/// Reads IR, or standard input for "-".
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readSource(StringRef path);

/// Makes `--version` print qfft's before LLVM's.
void addVersionPrinter();

/// The flags and the context of a tool that compiles one file.
class Driver {
public:
  Driver();

  /// Parses the command line, and then reads and imports the input file.
  LogicalResult start(int argc, char **argv, StringRef overview);
  /// Whether `--stream` was given.
  bool streams() const { return stream; }
  /// Replaces the public functions of `program`, or `entry`, by their streams.
  LogicalResult deriveStreams(ModuleOp program, StringRef entry = "") const;
  const std::string &getInputPath() const { return input; }

  llvm::cl::OptionCategory category{"qfft options"};
  MLIRContext context{MLIRContext::Threading::DISABLED};
  OwningOpRef<ModuleOp> module;
  CompileOptions options;

private:
  llvm::cl::opt<std::string> input, cpu;
  llvm::cl::opt<unsigned> threads;
  llvm::cl::opt<bool> portable, remarks, lineTables, stream;
  llvm::cl::opt<int64_t> axis;
  DefaultTimingManager timers;
  TimingScope timing;
  std::shared_ptr<llvm::SourceMgr> sources =
      std::make_shared<llvm::SourceMgr>();
  SourceMgrDiagnosticHandler diagnostics{*sources, &context};
};

} // namespace mlir::qfft

#endif // QFFT_TOOLS_DRIVER_H
