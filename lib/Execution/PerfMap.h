//===- PerfMap.h - Names for the JIT's code in a profile ------------------===//

#ifndef QFFT_EXECUTION_PERFMAP_H
#define QFFT_EXECUTION_PERFMAP_H

#include "llvm/Object/ObjectFile.h"

namespace mlir::qfft {

/// Adds the functions of `object`, whose symbol `known` now lies at `address`,
/// to the file in which `perf` looks for them. Names lose `prefix`. With line
/// tables, each line of the source gets a name of its own.
///
/// Writes nothing unless there are line tables, `perf` started this process, or
/// `QFFT_PERF_MAP` is set.
void nameCodeForPerf(const llvm::object::ObjectFile &object,
                     llvm::StringRef known, uint64_t address,
                     llvm::StringRef prefix);

} // namespace mlir::qfft

#endif // QFFT_EXECUTION_PERFMAP_H
