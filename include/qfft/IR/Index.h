//===- Index.h - Sizes and positions, static or dynamic -------------------===//

#ifndef QFFT_IR_INDEX_H
#define QFFT_IR_INDEX_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpDefinition.h"

namespace mlir::qfft {

/// A truth value that is known, computed by IR, or unknown.
class Condition {
public:
  Condition(bool known) : known(known) {}
  /// Unknown if `value` is null.
  Condition(ImplicitLocOpBuilder *builder, Value value)
      : builder(builder), dynamic(value) {}

  bool isTrue() const { return known == true; }
  bool isFalse() const { return known == false; }
  Value materialize(ImplicitLocOpBuilder &b) const;

  Condition operator!() const;
  friend Condition operator&&(const Condition &lhs, const Condition &rhs);
  friend Condition operator||(const Condition &lhs, const Condition &rhs);

private:
  std::optional<bool> known;
  ImplicitLocOpBuilder *builder = nullptr;
  Value dynamic;
};

/// A constant plus multiples of `index` values. Linear arithmetic emits no IR;
/// anything else emits it at the builder's current position. Without a
/// builder, as in a verifier, a dynamic index is simply unknown.
class Index {
public:
  Index(int64_t constant = 0) : offset(constant) {}
  Index(ImplicitLocOpBuilder &builder, OpFoldResult value);
  static Index unknown();

  std::optional<int64_t> getConstant() const;
  /// The constant, or `ShapedType::kDynamic`.
  int64_t getStaticSize() const;
  bool is(int64_t constant) const { return getConstant() == constant; }
  bool isKnownMultipleOf(int64_t divisor) const;
  int64_t getOffset() const { return offset; }
  /// Each value, with its factor.
  ArrayRef<std::pair<Value, int64_t>> getTerms() const { return terms; }

  Value materialize(ImplicitLocOpBuilder &b) const;
  OpFoldResult fold(ImplicitLocOpBuilder &b) const;

  friend Index operator+(const Index &lhs, const Index &rhs);
  friend Index operator-(const Index &lhs, const Index &rhs);
  friend Index operator*(const Index &lhs, const Index &rhs);
  /// Division and remainder take no negative operands.
  friend Index operator/(const Index &lhs, const Index &rhs);
  friend Index operator%(const Index &lhs, const Index &rhs);
  friend Index min(const Index &lhs, const Index &rhs);
  friend Index max(const Index &lhs, const Index &rhs);
  friend Index select(const Condition &condition, const Index &ifTrue,
                      const Index &ifFalse, ImplicitLocOpBuilder &b);

  friend Condition operator==(const Index &lhs, const Index &rhs);
  friend Condition operator<(const Index &lhs, const Index &rhs);
  friend Condition operator<=(const Index &lhs, const Index &rhs);
  friend Condition operator>(const Index &lhs, const Index &rhs);
  friend Condition operator>=(const Index &lhs, const Index &rhs);

private:
  template <typename OpTy>
  static Index emit(const Index &lhs, const Index &rhs);
  template <auto Predicate>
  static Condition compare(const Index &lhs, const Index &rhs);
  Index scaled(int64_t factor) const;
  bool isUnknown() const { return !terms.empty() && !builder; }

  int64_t offset = 0;
  SmallVector<std::pair<Value, int64_t>, 2> terms;
  ImplicitLocOpBuilder *builder = nullptr;
};

Index min(const Index &lhs, const Index &rhs);
Index max(const Index &lhs, const Index &rhs);
Index select(const Condition &condition, const Index &ifTrue,
             const Index &ifFalse, ImplicitLocOpBuilder &b);
Index ceilDiv(const Index &lhs, const Index &rhs);
Diagnostic &operator<<(Diagnostic &diagnostic, const Index &index);

using Shape = SmallVector<Index, 3>;

Index product(ArrayRef<Index> sizes);
/// The sizes of a ranked tensor.
Shape getShape(ImplicitLocOpBuilder &b, Value tensor);
SmallVector<int64_t> getStaticShape(ArrayRef<Index> shape);
SmallVector<OpFoldResult> foldAll(ImplicitLocOpBuilder &b,
                                  ArrayRef<Index> indices);
SmallVector<Value> materializeAll(ImplicitLocOpBuilder &b,
                                  ArrayRef<Index> indices);

} // namespace mlir::qfft

#endif // QFFT_IR_INDEX_H
