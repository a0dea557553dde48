//===- Main.h - The tools as functions ------------------------------------===//
//
// An executable calls one from Main.cpp, and the Python package has them all.
//
//===----------------------------------------------------------------------===//

#ifndef QFFT_TOOLS_COMMON_MAIN_H
#define QFFT_TOOLS_COMMON_MAIN_H

#include "llvm/Support/LogicalResult.h"

namespace mlir::qfft {

/// A process may call one of these, once.
llvm::LogicalResult optMain(int argc, char **argv);
llvm::LogicalResult compileMain(int argc, char **argv);
llvm::LogicalResult runMain(int argc, char **argv);

} // namespace mlir::qfft

#endif // QFFT_TOOLS_COMMON_MAIN_H
