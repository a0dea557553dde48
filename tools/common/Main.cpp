//===- Main.cpp - The executable of one tool ------------------------------===//

#include "Main.h"

#include "llvm/Support/InitLLVM.h"

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  return failed(mlir::qfft::QFFT_MAIN(argc, argv));
}
