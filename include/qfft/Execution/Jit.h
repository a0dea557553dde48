//===- Jit.h - Compiled code in this process ------------------------------===//

#ifndef QFFT_EXECUTION_JIT_H
#define QFFT_EXECUTION_JIT_H

#include "qfft/Execution/Compiler.h"

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace mlir::qfft {

/// A dense array that owns its memory, aligned as a workspace must be. A scalar
/// is an array of rank 0, and two 4-bit elements share a byte.
class Array {
public:
  /// The contents start as zeros.
  static llvm::Expected<Array> create(Type element, ArrayRef<int64_t> shape);

  Type getElementType() const { return element; }
  ArrayRef<int64_t> getShape() const { return shape; }
  MutableArrayRef<char> getBytes() const { return {start, byteCount}; }

private:
  Type element;
  SmallVector<int64_t> shape;
  std::shared_ptr<void> memory;
  char *start = nullptr;
  size_t byteCount = 0;
};

/// Says what was expected and what was found, if `array` is not of `type`.
llvm::Error checkArgument(Type type, const Array &array);

/// One function with its arguments, results and workspace, ready to run.
class Call {
public:
  Call(Call &&) = default;
  Call &operator=(Call &&) = default;

  llvm::Error run() const;
  /// The least time of one run, in seconds, over about `budget` seconds.
  double measure(double budget) const;
  ArrayRef<Array> getResults() const { return results; }
  size_t getWorkspaceBytes() const { return workspace.getBytes().size(); }

private:
  friend class Jit;
  Call() = default;

  int64_t (*function)(void *const *) = nullptr;
  std::vector<Array> arguments, results;
  Array workspace;
  std::vector<int64_t> dynamicSizes;
  std::vector<void *> addresses;
};

class Jit {
public:
  static FailureOr<Jit> compile(ModuleOp module, const CompileOptions &options);
  /// The machine code that `compile` would load, for a cache. Only this build
  /// of qfft is sure to load it.
  static FailureOr<std::string> makeImage(ModuleOp module,
                                          const CompileOptions &options);
  /// The result has no signatures.
  static llvm::Expected<Jit> load(StringRef image);
  Jit(Jit &&) noexcept;
  Jit &operator=(Jit &&) noexcept;
  ~Jit();

  ArrayRef<Signature> getSignatures() const { return signatures; }
  /// An entry point of the C ABI, such as "f" or "f_workspace_size", or null.
  void *lookUp(StringRef name) const;
  /// The same entry point with its arguments in an array: each pointer as it
  /// is, and any other by its address.
  using PackedFunction = int64_t (*)(void *const *);
  PackedFunction lookUpPacked(const Twine &name) const;
  /// Checks `arguments` against the signature, and allocates the rest. The call
  /// must not outlive this object.
  llvm::Expected<Call> prepare(const Signature &signature,
                               std::vector<Array> arguments) const;

private:
  Jit();

  std::vector<Signature> signatures;
  std::unique_ptr<llvm::orc::LLJIT> engine;
};

} // namespace mlir::qfft

#endif // QFFT_EXECUTION_JIT_H
