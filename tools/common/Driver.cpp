//===- Driver.cpp - What the command-line tools share ---------------------===//

#include "Driver.h"

#include "mlir/IR/Remarks.h"
#include "mlir/Parser/Parser.h"
#include "qfft/Execution/Source.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::qfft;
namespace cl = llvm::cl;
namespace fs = llvm::sys::fs;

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

static std::error_code writeAll(llvm::raw_fd_ostream &stream,
                                StringRef contents) {
  (stream << contents).flush();
  std::error_code error = stream.error();
  stream.clear_error();
  return error;
}

llvm::Error qfft::writeFiles(ArrayRef<OutputFile> files) {
  auto fail = [](StringRef path, const Twine &reason) {
    return llvm::createStringError("cannot write '" + path + "': " + reason);
  };
  std::vector<std::pair<fs::TempFile, std::string>> staged;
  llvm::scope_exit discard([&] {
    for (auto &file : staged)
      consumeError(file.first.discard());
  });
  for (const OutputFile &file : files) {
    std::error_code error;
    // A device or a pipe cannot be replaced.
    if (file.path == "-" ||
        (fs::exists(file.path) && !fs::is_regular_file(file.path))) {
      llvm::raw_fd_ostream stream(file.path, error);
      if (!error)
        error = writeAll(stream, file.contents);
      if (error)
        return fail(file.path, error.message());
      continue;
    }
    // A link stays, and its target is replaced.
    SmallString<128> path;
    if (fs::real_path(file.path, path))
      path = file.path;
    llvm::Expected<fs::TempFile> temporary =
        fs::TempFile::create(path + ".%%%%%%.tmp");
    if (!temporary)
      return fail(file.path, toString(temporary.takeError()));
    staged.emplace_back(std::move(*temporary), path);
    llvm::raw_fd_ostream stream(staged.back().first.FD, /*shouldClose=*/false);
    error = writeAll(stream, file.contents);
    if (error)
      return fail(file.path, error.message());
  }
  while (!staged.empty()) {
    auto [temporary, path] = std::move(staged.back());
    staged.pop_back();
    if (llvm::Error error = temporary.keep(path))
      return fail(path, toString(std::move(error)));
  }
  return llvm::Error::success();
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
              cl::cat(category)) {}

LogicalResult Driver::start(int argc, char **argv, StringRef overview) {
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv, overview);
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
  module = parseSourceFile<ModuleOp>(sources, &context);
  return success(static_cast<bool>(module));
}
