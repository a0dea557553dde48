//===- Buffer.h - Loads and stores of flat memory -------------------------===//

#ifndef QFFT_CODEGEN_EMIT_BUFFER_H
#define QFFT_CODEGEN_EMIT_BUFFER_H

#include "Vectors.h"

namespace mlir::qfft {

/// A flat run of signless scalars in memory.
struct Buffer {
  Expr load(const Index &position, int64_t width) const;
  Expr loadScalar(const Index &position) const;
  Expr gather(const Expr &positions) const;
  void store(const Index &position, const Expr &vector) const;
  /// A count, which takes the place of one float.
  Index loadWord(const Index &position) const;
  Operation *storeWord(const Index &position, const Index &word) const;
  /// Into the second cache, so as not to crowd out what is in use.
  void prefetch(const Index &position) const;
  /// The same memory from `position` on.
  Buffer from(const Index &position) const {
    return {builder, memref, offset + position};
  }
  Type getScalarType() const;

  ImplicitLocOpBuilder *builder = nullptr;
  Value memref;
  Index offset;
};

inline constexpr int64_t kCacheLine = 64;

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_EMIT_BUFFER_H
