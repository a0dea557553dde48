//===- Symbols.h - The names that C can take ------------------------------===//

#ifndef QFFT_EXECUTION_SYMBOLS_H
#define QFFT_EXECUTION_SYMBOLS_H

#include "mlir/IR/Types.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::qfft {

/// Narrow floats are passed as their bits, and complex numbers as their parts.
std::string getCType(Type element);

/// Gives parameters the program's own names, each of them once.
class ParameterNames {
public:
  std::string claim(std::string name);
  /// The nearest free name to `given[i]`, or else to `kind` and `i`.
  std::string get(ArrayRef<std::string> given, StringRef kind, size_t i);

private:
  llvm::StringSet<> taken = {"workspace", "sizes"};
};

} // namespace mlir::qfft

#endif // QFFT_EXECUTION_SYMBOLS_H
