//===- Sharing.h - One function for kernels that are alike ----------------===//

#ifndef QFFT_CODEGEN_SHARING_H
#define QFFT_CODEGEN_SHARING_H

#include "Codegen/Emit/Kernel.h"

#include <map>

namespace mlir::qfft {

/// The layers of a model often differ only in their weights and scales. Their
/// loops become one function, so that later stages compile those once.
class KernelSharing {
public:
  /// Erases the kernel's loops at once if they have been seen before.
  void add(const EmittedKernel &kernel);
  /// Writes the functions and their calls.
  void finish();

  struct Member {
    EmittedKernel kernel;
    /// What the loops take from outside, in the order of first use.
    SetVector<Value> operands;
    /// The value of each constant that is a number.
    SmallVector<TypedAttr> numbers;
  };

private:
  /// Only the first member of a group keeps its loops.
  std::vector<std::vector<Member>> groups;
  std::map<std::vector<const void *>, size_t> groupOfForm;
};

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_SHARING_H
