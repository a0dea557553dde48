//===- Toolchain.cpp - The system's libraries and linker ------------------===//

#include "Toolchain.h"

#include "Link.h"
#include "llvm/Support/Program.h"

using namespace llvm;
namespace qfft = mlir::qfft;

std::string qfft::getOpenMPLibrary() { return QFFT_OPENMP_DIR "/libomp.so"; }

std::vector<std::string> qfft::getWasmLibraries() {
  return {QFFT_WASM_LIBC, QFFT_WASM_BUILTINS};
}

Expected<int> qfft::runWasmLinker(ArrayRef<std::string> arguments,
                                  StringRef log) {
  if (!sys::fs::can_execute(QFFT_WASM_LD))
    return createStringError("a .wasm file needs " QFFT_WASM_LD ", from LLD");
  return runLinker(QFFT_WASM_LD, arguments, log);
}
