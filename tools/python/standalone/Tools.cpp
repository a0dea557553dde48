//===- Tools.cpp - The tools, inside the extension module -----------------===//

#include "Tools.h"

#include "common/Main.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/InitLLVM.h"

static int run(llvm::StringRef name, int argc, char **argv) {
  using namespace mlir::qfft;
  llvm::InitLLVM init(argc, argv);
  auto *main = llvm::StringSwitch<decltype(&optMain)>(name)
                   .Case("qfft-opt", optMain)
                   .Case("qfft-compile", compileMain)
                   .Default(runMain);
  return failed(main(argc, argv));
}

void qfft::python::becomeTool(const std::string &name,
                              std::vector<std::string> words) {
  std::vector<char *> argv(words.size() + 1);
  llvm::transform(words, argv.begin(),
                  [](std::string &word) { return word.data(); });
  std::exit(run(name, words.size(), argv.data()));
}
