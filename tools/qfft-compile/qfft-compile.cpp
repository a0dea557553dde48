//===- qfft-compile.cpp - Compile a module ahead of time ------------------===//

#include "Driver.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::qfft;
namespace cl = llvm::cl;

static std::optional<Program::Format> chooseFormat(StringRef path) {
  using Format = Program::Format;
  return llvm::StringSwitch<std::optional<Format>>(
             llvm::sys::path::extension(path))
      .Case(".so", Format::SharedLibrary)
      .Case(".o", Format::Object)
      .Case(".s", Format::Assembly)
      .Case(".ll", Format::LLVMIR)
      .Default(std::nullopt);
}

static LogicalResult run(int argc, char **argv) {
  Driver driver;
  cl::cat category(driver.category);
  cl::opt<std::string> output("o", cl::Required,
                              cl::desc("The output: .so, .o, .s or .ll"),
                              cl::value_desc("file"), category);
  cl::opt<std::string> header("header", cl::desc("Also write a C header"),
                              cl::value_desc("file"), category);
  cl::opt<std::string> triple(
      "triple", cl::desc("An LLVM target triple (default: the host)"), category);
  cl::opt<std::string> prefix(
      "symbol-prefix", cl::desc("Put this before each function's name"),
      category);
  if (failed(driver.start(argc, argv,
                          "Compiles the public functions of a qfft module\n")))
    return failure();
  driver.options.triple = triple;

  std::optional<Program::Format> format = chooseFormat(output);
  if (!format)
    return report("the output must end in .so, .o, .s or .ll, but is '" +
                  output + "'");
  if (failed(checkSymbolsForC(*driver.module, prefix)))
    return failure();
  FailureOr<Program> program =
      Program::compile(*driver.module, driver.options, prefix);
  if (failed(program))
    return failure();
  FailureOr<std::string> code = program->emit(*format);
  if (failed(code))
    return failure();

  std::vector<OutputFile> files = {{output, std::move(*code)}};
  if (!header.empty())
    files.push_back(
        {header, emitHeader(*program, llvm::sys::path::filename(header))});
  return report(writeFiles(files));
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  return failed(run(argc, argv));
}
