//===- Target.h - What a CPU offers ---------------------------------------===//

#ifndef QFFT_SUPPORT_TARGET_H
#define QFFT_SUPPORT_TARGET_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace mlir::qfft {

/// All that planners and kernel generators know about a machine.
struct Target {
  /// How narrow integers are multiplied and summed into 32-bit lanes.
  enum class Dot {
    /// Widened and multiplied one by one.
    Plain,
    /// Pairs of i16: `pmaddwd`, or WebAssembly's `i32x4.dot_i16x8_s`.
    Pairs,
    /// Four ui8 by four i8, or pairs of i16: `vpdpbusd` and `vpdpwssd`.
    Vnni,
    /// Four i8 by four i8: `sdot`.
    Sdot,
    /// A 2x8 by an 8x2 matrix of i8: `smmla`.
    Smmla,
  };

  /// Empty names, and the CPU `host`, stand for this machine. `emulate` is the
  /// CPU to shape the kernels for, if that is not `cpu`.
  static llvm::Expected<Target> get(llvm::StringRef cpu = "",
                                    llvm::StringRef triple = "",
                                    llvm::StringRef emulate = "");

  bool isX86() const { return llvm::StringRef(triple).starts_with("x86"); }
  bool isWasm() const { return llvm::StringRef(triple).starts_with("wasm"); }
  /// Whether the CPU has an LLVM feature, such as `avx2`.
  bool has(llvm::StringRef feature) const;
  int64_t getLanes(int64_t elementBytes) const {
    return vectorBytes / elementBytes;
  }

  std::string triple;
  std::string cpu;
  /// In LLVM's form: `+avx2,+fma,...`.
  std::string features;
  int64_t threads = 1;
  /// Whether the members below describe a CPU other than `cpu`.
  bool isEmulated = false;

  int64_t vectorBytes = 16;
  int64_t registers = 16;
  bool hasFma = false;
  /// Whether float additions have ports that multiplications do not use.
  bool hasSeparateAdders = false;
  Dot dot = Dot::Plain;
  int64_t l1Bytes = 32 << 10;
  int64_t l2Bytes = 512 << 10;
};

/// Makes LLVM's x86, AArch64 and WebAssembly back ends available.
void initializeBackends();

} // namespace mlir::qfft

#endif // QFFT_SUPPORT_TARGET_H
