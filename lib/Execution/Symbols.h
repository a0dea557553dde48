//===- Symbols.h - The names that C can take ------------------------------===//

#ifndef QFFT_EXECUTION_SYMBOLS_H
#define QFFT_EXECUTION_SYMBOLS_H

#include "llvm/ADT/StringRef.h"

namespace mlir::qfft {

/// The nearest name to `text` that a parameter in a header can have.
std::string makeParameterName(llvm::StringRef text);

} // namespace mlir::qfft

#endif // QFFT_EXECUTION_SYMBOLS_H
