//===- Vectors.h - Shuffles and the order of lanes ------------------------===//

#ifndef QFFT_CODEGEN_EMIT_VECTORS_H
#define QFFT_CODEGEN_EMIT_VECTORS_H

#include "mlir/IR/BuiltinTypes.h"
#include "qfft/Transforms/Expr.h"

namespace mlir::qfft {

/// Shuffles that stay within blocks of this size are the quickest.
inline constexpr int64_t kBlockBytes = 16;

/// Which of a run of elements each lane of a vector holds.
class Lanes {
public:
  /// Lane `i` holds element `i`.
  Lanes(int64_t width = 1);
  /// The order in which shuffles that stay within 128 bits leave the parts of
  /// interleaved complex numbers.
  static Lanes paired(int64_t width, Type part);

  int64_t size() const { return order.size(); }
  int64_t operator[](int64_t lane) const { return order[lane]; }
  bool operator==(const Lanes &other) const { return order == other.order; }
  /// Each lane holds the element at the same distance from the other end.
  Lanes reversed() const;

  /// From the natural order to this one.
  Expr arrange(const Expr &natural) const;
  /// From this order to the natural one.
  Expr restore(const Expr &arranged) const;
  /// The element that each lane holds, as integers of `type`.
  Expr getOffsets(ImplicitLocOpBuilder &b, Type type) const;

private:
  SmallVector<int64_t, 16> order;
};

/// What kernels hold the parts of `element` in. `arith` takes no unsigned
/// types, and LLVM makes calls to move half floats through a branch. A 4-bit
/// value is the low half of a byte, whatever the high half holds.
Type getCarrier(Type element);
Expr toCarrier(const Expr &value);
Expr fromCarrier(const Expr &carried, Type element);

int64_t widthOf(const Expr &vector);
Expr broadcast(const Expr &scalar, int64_t width);
/// `index` in each lane, as an integer of `type`.
Expr broadcastIndex(ImplicitLocOpBuilder &b, const Index &index, Type type,
                    int64_t width);
/// Takes a scalar of any element type.
ComplexExpr broadcastScalar(ImplicitLocOpBuilder &b, Value scalar,
                            int64_t width);
Expr fma(const Expr &a, const Expr &b, const Expr &c);
/// A complex product in four instructions, which may round less than `*` does.
ComplexExpr multiply(const ComplexExpr &x, const ComplexExpr &factor);

/// Picks lanes of `lhs` and then `rhs`.
Expr pickLanes(const Expr &lhs, const Expr &rhs, ArrayRef<int64_t> mask);
/// The same, but it merges with the shuffles that made its operands.
Expr pickLanesMerging(const Expr &lhs, const Expr &rhs, ArrayRef<int64_t> mask);
/// `count` lanes from `begin` on, `step` apart.
Expr pick(const Expr &vector, int64_t begin, int64_t count, int64_t step = 1);
/// One lane, as a vector.
Expr pickVariable(const Expr &vector, const Index &lane);
/// These take vectors of one width.
Expr concatenate(ArrayRef<Expr> vectors);
Expr zip(ArrayRef<Expr> vectors);
/// The same bytes as other elements.
Expr reinterpret(const Expr &vector, Type element);
/// Repeats all lanes up to `width`.
Expr repeat(const Expr &vector, int64_t width);
/// Repeats the last lane up to `width`.
Expr widen(const Expr &vector, int64_t width);
Expr interleave(const ComplexExpr &parts);
ComplexExpr deinterleave(const Expr &pairs);

/// How many elements like those of `vector` fit in 128 bits, or all its lanes.
int64_t getBlockWidth(const Expr &vector);
/// Transposes the square blocks of 128 bits that as many `rows` hold side by
/// side.
void transposeBlocks(MutableArrayRef<Expr> rows);
/// Transposes as many rows as they have lanes.
void transpose(MutableArrayRef<Expr> rows);
void transpose(MutableArrayRef<ComplexExpr> rows);
void transposeSquare(int64_t side, function_ref<Expr(int64_t)> load,
                     function_ref<void(int64_t, const Expr &)> store);

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_EMIT_VECTORS_H
