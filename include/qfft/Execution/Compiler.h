//===- Compiler.h - From a module to machine code -------------------------===//

#ifndef QFFT_EXECUTION_COMPILER_H
#define QFFT_EXECUTION_COMPILER_H

#include "mlir/IR/BuiltinOps.h"
#include "qfft/IR/Stream.h"
#include "qfft/Pipelines/Passes.h"
#include "qfft/Support/Target.h"

namespace mlir::qfft {

/// A public function, as the program declares it.
struct Signature {
  /// The name in the IR.
  std::string name;
  /// The name in the machine code.
  std::string symbol;
  FunctionType type;
  /// Whether it makes tables at run time, and so has an `_again` entry point.
  bool keepsTables = false;
  /// From the function's `input_names` and `output_names`, or else empty.
  std::vector<std::string> inputNames = {}, outputNames = {};
  /// Set if it is the step of a stream.
  std::optional<StreamDescription> stream = std::nullopt;

  /// How many `?` the argument types have.
  int64_t countDynamicSizes() const;
  /// Whether it is a step whose only dynamic sizes are those along time, so
  /// that it has `_push` and the other entry points of a stream.
  bool hasFixedState() const;
};

/// Adds all that `Program::compile` needs of a context.
void registerCompilerDialects(DialectRegistry &registry);

/// Runs `--qfft-import` on `module`, which then has the signatures of its
/// compiled code. `Program::compile` does not need this.
LogicalResult importProgram(ModuleOp module,
                            const CompileOptions &options = {});

/// Runs `--qfft-stream` on `module`.
LogicalResult deriveStreams(ModuleOp module, const StreamOptions &stream,
                            const CompileOptions &options = {});

/// The optimized LLVM IR of a module. Failures are reported as diagnostics.
class Program {
public:
  /// Leaves `module` as it is. Each public function's symbol starts with
  /// `symbolPrefix`. `options.cpu` may list several CPUs, with commas: each
  /// call then runs the variant that needs the most of what its machine has.
  static FailureOr<Program> compile(ModuleOp module,
                                    const CompileOptions &options,
                                    StringRef symbolPrefix = "");
  Program(Program &&) noexcept;
  Program &operator=(Program &&) noexcept;
  ~Program();

  ArrayRef<Signature> getSignatures() const { return signatures; }
  /// One for each CPU. They share their triple.
  ArrayRef<Target> getTargets() const { return targets; }
  Location getLoc() const { return loc; }
  bool usesOpenMP() const;

  enum class Format : uint8_t {
    LLVMIR,
    Assembly,
    Object,
    SharedLibrary,
    /// An object with the further entry points that `Jit` calls.
    PackedObject,
    /// A WebAssembly module that imports nothing.
    WasmModule,
  };
  /// The contents of a file in `format`.
  FailureOr<std::string> emit(Format format) const;

private:
  explicit Program(Location loc);
  LogicalResult addVariant(ModuleOp source, const CompileOptions &options);

  Location loc;
  std::vector<Target> targets;
  std::vector<Signature> signatures;
  /// Held by one pointer, so that they are always destroyed in order.
  struct LLVMState;
  std::unique_ptr<LLVMState> llvmState;
};

/// Reports each public function whose symbol is no C identifier, or is taken by
/// the C library.
LogicalResult checkSymbolsForC(ModuleOp module, StringRef symbolPrefix);

/// Reports each one that `emitHeader` could not declare, such as `int8_t`.
LogicalResult checkSymbolsForHeader(ModuleOp module, StringRef symbolPrefix);

/// A header, valid as C and as C++, that declares the entry points of
/// `program`.
std::string emitHeader(const Program &program, StringRef fileName);

/// An ES module that calls a `Format::WasmModule` on typed arrays. By default
/// it loads `wasmPath`, which is relative to its own folder.
std::string emitJavaScript(StringRef wasmPath);

/// The TypeScript declarations of that module, for `program`.
std::string emitTypeScript(const Program &program);

} // namespace mlir::qfft

#endif // QFFT_EXECUTION_COMPILER_H
