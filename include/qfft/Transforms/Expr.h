//===- Expr.h - Arithmetic that reads as its formula ----------------------===//

#ifndef QFFT_TRANSFORMS_EXPR_H
#define QFFT_TRANSFORMS_EXPR_H

#include "mlir/IR/Builders.h"
#include "qfft/IR/Index.h"

namespace mlir::qfft {

/// A scalar or vector of floats or signed integers. Its operators emit `arith`
/// ops, in the order in which C++ evaluates them; a plain number takes the type
/// of the other operand.
class Expr {
public:
  Expr() = default;
  Expr(ImplicitLocOpBuilder &builder, Value value)
      : builder(&builder), value(value) {}
  /// A constant; a vector type repeats it.
  Expr(ImplicitLocOpBuilder &builder, Type type, double number);
  /// An `index` as an `i64`.
  static Expr fromIndex(ImplicitLocOpBuilder &builder, const Index &index);

  operator Value() const { return value; }
  explicit operator bool() const { return static_cast<bool>(value); }
  ImplicitLocOpBuilder &getBuilder() const { return *builder; }
  Type getType() const { return value.getType(); }
  Type getElementType() const;
  bool isFloat() const { return isa<FloatType>(getElementType()); }

  Expr like(double number) const { return {*builder, getType(), number}; }
  /// Converts each element. It honours `ui8`, `ui16` and `i1` on either side,
  /// which no other operation takes. A float must fit an integer type.
  Expr to(Type element) const;
  Expr bitcast(Type element) const;

  /// Emits an op whose result has this one's type.
  template <typename OpTy, typename... Others>
  Expr apply(const Others &...others) const {
    return {*builder, builder->createOrFold<OpTy>(value, Value(others)...)};
  }

private:
  ImplicitLocOpBuilder *builder = nullptr;
  Value value;
};

#define QFFT_DECLARE_BINARY(NAME)                                              \
  Expr NAME(const Expr &lhs, const Expr &rhs);                                 \
  inline Expr NAME(const Expr &lhs, double rhs) {                              \
    return NAME(lhs, lhs.like(rhs));                                           \
  }                                                                            \
  inline Expr NAME(double lhs, const Expr &rhs) {                              \
    return NAME(rhs.like(lhs), rhs);                                           \
  }
QFFT_DECLARE_BINARY(operator+)
QFFT_DECLARE_BINARY(operator-)
QFFT_DECLARE_BINARY(operator*)
QFFT_DECLARE_BINARY(operator/)
QFFT_DECLARE_BINARY(operator&)
QFFT_DECLARE_BINARY(operator|)
QFFT_DECLARE_BINARY(operator<<)
/// An arithmetic shift.
QFFT_DECLARE_BINARY(operator>>)
/// Comparisons with NaN are false.
QFFT_DECLARE_BINARY(operator==)
QFFT_DECLARE_BINARY(operator<)
QFFT_DECLARE_BINARY(operator>)
/// These give `rhs` if either is NaN, as one x86 instruction does.
QFFT_DECLARE_BINARY(min)
QFFT_DECLARE_BINARY(max)
#undef QFFT_DECLARE_BINARY

Expr operator-(const Expr &operand);
Expr select(const Expr &condition, const Expr &ifTrue, const Expr &ifFalse);
Expr isNumber(const Expr &operand);

/// Crossed bounds give `high`.
template <typename Bound>
Expr clamp(const Expr &operand, const Bound &low, const Bound &high) {
  return min(max(operand, low), high);
}

/// A complex number, or a real one if `im` is null.
struct ComplexExpr {
  Expr re, im;

  /// Takes a scalar of a complex or real type apart.
  static ComplexExpr split(ImplicitLocOpBuilder &b, Value scalar);
  /// The inverse of `split`.
  Value join() const;

  static ComplexExpr fromParts(ArrayRef<Expr> parts) {
    return {parts[0], parts.size() == 2 ? parts[1] : Expr()};
  }
  SmallVector<Expr> getParts() const {
    return im ? SmallVector<Expr>{re, im} : SmallVector<Expr>{re};
  }

  /// Applies `function` to each part that exists.
  template <typename Function>
  ComplexExpr map(Function function) const {
    Expr first = function(re);
    return {first, im ? function(im) : Expr()};
  }
  ComplexExpr conjugate() const { return {re, im ? -im : im}; }
  ComplexExpr toComplex() const { return {re, im ? im : re.like(0)}; }
};

/// Every product and sum is rounded. `rhs` may be real.
ComplexExpr operator+(const ComplexExpr &lhs, const ComplexExpr &rhs);
ComplexExpr operator-(const ComplexExpr &lhs, const ComplexExpr &rhs);
ComplexExpr operator*(const ComplexExpr &lhs, const ComplexExpr &rhs);
ComplexExpr select(const Expr &condition, const ComplexExpr &ifTrue,
                   const ComplexExpr &ifFalse);

} // namespace mlir::qfft

#endif // QFFT_TRANSFORMS_EXPR_H
