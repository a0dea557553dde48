//===- qfft-compile.cpp - Compile a module ahead of time ------------------===//

#include "Driver.h"
#include "Main.h"
#include "qfft/Execution/Tuner.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

#include <filesystem>

using namespace mlir;
using namespace mlir::qfft;
namespace cl = llvm::cl;

static std::optional<Program::Format> chooseFormat(StringRef path) {
  using Format = Program::Format;
  return llvm::StringSwitch<std::optional<Format>>(
             llvm::sys::path::extension(path))
      .Case(".so", Format::SharedLibrary)
      .Case(".wasm", Format::WasmModule)
      .Case(".o", Format::Object)
      .Case(".s", Format::Assembly)
      .Case(".ll", Format::LLVMIR)
      .Default(std::nullopt);
}

/// Where TypeScript looks for the types of `script`; empty if that is no ES
/// module.
static std::string getTypesPath(StringRef script) {
  if (script.consume_back(".js"))
    return (script + ".d.ts").str();
  return script.consume_back(".mjs") ? (script + ".d.mts").str() : "";
}

/// `path`, as seen from the folder of `origin`.
static std::string getRelativePath(const std::string &path,
                                   const std::string &origin) {
  auto resolve = [](const std::string &name) {
    std::error_code unused;
    return std::filesystem::absolute(name, unused).lexically_normal();
  };
  return resolve(path).lexically_relative(resolve(origin).parent_path());
}

LogicalResult qfft::compileMain(int argc, char **argv) {
  Driver driver;
  cl::cat category(driver.category);
  cl::opt<std::string> output("o", cl::Required,
                              cl::desc("The output: .so, .wasm, .o, .s or .ll"),
                              cl::value_desc("file"), category);
  cl::opt<std::string> header("header", cl::desc("Also write a C header"),
                              cl::value_desc("file"), category);
  cl::opt<std::string> script("js",
                              cl::desc("With .wasm, also write a JavaScript "
                                       "module, and its types beside it"),
                              cl::value_desc("file"), category);
  cl::opt<std::string> triple(
      "triple", cl::desc("An LLVM target triple (default: the host)"),
      category);
  cl::opt<std::string> prefix("symbol-prefix",
                              cl::desc("Put this before each function's name"),
                              category);
  cl::opt<bool> tune("tune",
                     cl::desc("Choose plans by timing them on this machine"),
                     category);
  cl::opt<unsigned> candidates(
      "tune-candidates", cl::init(16),
      cl::desc("How many plans --tune times for each op (default: 16)"),
      category);
  cl::opt<std::string> savedPlans(
      "save-plans",
      cl::desc("With --tune, write the input with the winning plans"),
      cl::value_desc("file"), category);
  if (failed(driver.start(argc, argv,
                          "Compiles the public functions of a qfft module\n")))
    return failure();

  std::optional<Program::Format> format = chooseFormat(output);
  if (!format)
    return report("the output must end in .so, .wasm, .o, .s or .ll, but is '" +
                  output + "'");
  bool isWasm = format == Program::Format::WasmModule;
  driver.options.triple =
      triple.empty() && isWasm ? "wasm32" : triple.getValue();
  std::string types = getTypesPath(script);
  if (!script.empty() && !isWasm)
    return report("--js needs an output that ends in .wasm");
  if (!script.empty() && types.empty())
    return report("--js must end in .js or .mjs, but is '" + script + "'");
  if (!tune && !savedPlans.empty())
    return report("--save-plans needs --tune");
  if (candidates == 0)
    return report("--tune-candidates must be at least 1");
  if (llvm::Error error = checkOutputs(
          driver.getInputPath(), {output, header, script, types, savedPlans}))
    return report(std::move(error));
  auto checkSymbols = [&](ModuleOp module) {
    return failure(
        failed(checkSymbolsForC(module, prefix)) ||
        (!header.empty() && failed(checkSymbolsForHeader(module, prefix))));
  };
  if ((!driver.streams() && failed(checkSymbols(*driver.module))) ||
      (tune && !driver.options.portable &&
       failed(tunePlans(*driver.module, driver.options, candidates))))
    return failure();
  OwningOpRef<ModuleOp> module = driver.module->clone();
  if (driver.streams() &&
      (failed(driver.deriveStreams(*module)) || failed(checkSymbols(*module))))
    return failure();
  FailureOr<Program> program =
      Program::compile(*module, driver.options, prefix);
  if (failed(program))
    return failure();
  for (const Signature &signature : program->getSignatures())
    if (driver.streams() && signature.stream && !signature.hasFixedState())
      return report("a stream in C needs static sizes apart from time, but @" +
                    StringRef(signature.name).drop_back(kStepSuffix.size()) +
                    " has others");
  // `await` would call it, as it calls that of a promise.
  if (!script.empty() &&
      llvm::any_of(program->getSignatures(), [](const Signature &function) {
        return function.symbol == "then";
      }))
    return report("JavaScript cannot load a function named 'then'; rename it "
                  "or give a symbol prefix");
  FailureOr<std::string> code = program->emit(*format);
  if (failed(code))
    return failure();

  std::vector<OutputFile> files = {{output, std::move(*code)}};
  if (!header.empty())
    files.push_back(
        {header, emitHeader(*program, llvm::sys::path::filename(header))});
  if (!script.empty()) {
    files.push_back({script, emitJavaScript(getRelativePath(output, script))});
    files.push_back({types, emitTypeScript(*program)});
  }
  if (!savedPlans.empty()) {
    files.push_back({savedPlans, ""});
    llvm::raw_string_ostream(files.back().contents) << *driver.module << "\n";
  }
  return report(writeFiles(files));
}
