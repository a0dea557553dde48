//===- Index.cpp - Sizes and positions, static or dynamic -----------------===//

#include "qfft/IR/Index.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace mlir::qfft {

// Constants saturate, so that an absurd size stays absurd and is refused.
static int64_t saturate(__int128_t value) {
  constexpr __int128_t limit = INT64_MAX;
  return static_cast<int64_t>(std::clamp(value, -limit, limit));
}

Value Condition::materialize(ImplicitLocOpBuilder &b) const {
  return known ? arith::ConstantIntOp::create(b, *known, 1) : dynamic;
}

Condition Condition::operator!() const {
  if (known)
    return !*known;
  if (!builder)
    return *this;
  return {builder,
          arith::XOrIOp::create(*builder, dynamic,
                                Condition(true).materialize(*builder))};
}

Condition operator&&(const Condition &lhs, const Condition &rhs) {
  if (lhs.isFalse() || rhs.isTrue())
    return lhs;
  if (rhs.isFalse() || lhs.isTrue() || !lhs.builder)
    return rhs;
  return {lhs.builder,
          arith::AndIOp::create(*lhs.builder, lhs.dynamic, rhs.dynamic)};
}

Condition operator||(const Condition &lhs, const Condition &rhs) {
  if (lhs.isTrue() || rhs.isFalse())
    return lhs;
  if (rhs.isTrue() || lhs.isFalse() || !lhs.builder)
    return rhs;
  return {lhs.builder,
          arith::OrIOp::create(*lhs.builder, lhs.dynamic, rhs.dynamic)};
}

Index::Index(ImplicitLocOpBuilder &builder, OpFoldResult value) {
  if (std::optional<int64_t> constant = getConstantIntValue(value)) {
    offset = *constant;
    return;
  }
  this->builder = &builder;
  terms.emplace_back(cast<Value>(value), 1);
}

Index Index::unknown() {
  Index index;
  index.terms.emplace_back(Value(), 1);
  return index;
}

std::optional<int64_t> Index::getConstant() const {
  return terms.empty() ? std::optional(offset) : std::nullopt;
}

int64_t Index::getStaticSize() const {
  return getConstant().value_or(ShapedType::kDynamic);
}

bool Index::isKnownMultipleOf(int64_t divisor) const {
  return offset % divisor == 0 && llvm::all_of(terms, [&](const auto &term) {
           return term.second % divisor == 0;
         });
}

Value Index::materialize(ImplicitLocOpBuilder &b) const {
  Value sum;
  auto add = [&](Value term) {
    sum = sum ? arith::AddIOp::create(b, sum, term) : term;
  };
  for (auto [value, factor] : terms)
    add(factor == 1 ? value
                    : arith::MulIOp::create(
                          b, value, arith::ConstantIndexOp::create(b, factor)));
  if (offset != 0 || !sum)
    add(arith::ConstantIndexOp::create(b, offset));
  return sum;
}

OpFoldResult Index::fold(ImplicitLocOpBuilder &b) const {
  if (terms.empty())
    return b.getIndexAttr(offset);
  return materialize(b);
}

template <typename OpTy>
Index Index::emit(const Index &lhs, const Index &rhs) {
  if (lhs.isUnknown() || rhs.isUnknown())
    return unknown();
  ImplicitLocOpBuilder &b = lhs.builder ? *lhs.builder : *rhs.builder;
  Value left = lhs.materialize(b);
  Value right = rhs.materialize(b);
  return {b, OpTy::create(b, left, right).getResult()};
}

Index Index::scaled(int64_t factor) const {
  if (factor == 0)
    return 0;
  Index result = *this;
  result.offset = saturate(__int128_t{offset} * factor);
  for (auto &term : result.terms)
    term.second = saturate(__int128_t{term.second} * factor);
  return result;
}

Index operator+(const Index &lhs, const Index &rhs) {
  if (lhs.isUnknown() || rhs.isUnknown())
    return Index::unknown();
  Index sum = lhs;
  sum.offset = saturate(__int128_t{lhs.offset} + rhs.offset);
  if (rhs.builder)
    sum.builder = rhs.builder;
  for (const auto &term : rhs.terms) {
    auto *same = llvm::find_if(sum.terms, [&](const auto &other) {
      return other.first == term.first;
    });
    if (same == sum.terms.end()) {
      sum.terms.push_back(term);
      continue;
    }
    same->second += term.second;
    if (same->second == 0)
      sum.terms.erase(same);
  }
  return sum;
}

Index operator-(const Index &lhs, const Index &rhs) {
  return lhs + rhs.scaled(-1);
}

Index operator*(const Index &lhs, const Index &rhs) {
  if (lhs.terms.empty())
    return rhs.scaled(lhs.offset);
  if (rhs.terms.empty())
    return lhs.scaled(rhs.offset);
  return Index::emit<arith::MulIOp>(lhs, rhs);
}

Index operator/(const Index &lhs, const Index &rhs) {
  if (lhs.is(0) || rhs.is(0))
    return 0;
  if (!rhs.terms.empty() ||
      (!lhs.terms.empty() && !lhs.isKnownMultipleOf(rhs.offset)))
    return Index::emit<arith::DivUIOp>(lhs, rhs);
  Index quotient = lhs;
  quotient.offset /= rhs.offset;
  for (auto &term : quotient.terms)
    term.second /= rhs.offset;
  return quotient;
}

Index operator%(const Index &lhs, const Index &rhs) {
  if (lhs.is(0) || rhs.is(0) ||
      (rhs.terms.empty() && lhs.isKnownMultipleOf(rhs.offset)))
    return 0;
  if (lhs.terms.empty() && rhs.terms.empty())
    return lhs.offset % rhs.offset;
  return Index::emit<arith::RemUIOp>(lhs, rhs);
}

Index min(const Index &lhs, const Index &rhs) {
  if (std::optional<int64_t> difference = (lhs - rhs).getConstant())
    return *difference < 0 ? lhs : rhs;
  return Index::emit<arith::MinSIOp>(lhs, rhs);
}

Index max(const Index &lhs, const Index &rhs) {
  if (std::optional<int64_t> difference = (lhs - rhs).getConstant())
    return *difference > 0 ? lhs : rhs;
  return Index::emit<arith::MaxSIOp>(lhs, rhs);
}

Index select(const Condition &condition, const Index &ifTrue,
             const Index &ifFalse, ImplicitLocOpBuilder &b) {
  if (condition.isTrue() || condition.isFalse())
    return condition.isTrue() ? ifTrue : ifFalse;
  SmallVector<Value> values = materializeAll(b, {ifTrue, ifFalse});
  return {b, arith::SelectOp::create(b, condition.materialize(b), values[0],
                                     values[1])
                 .getResult()};
}

Index ceilDiv(const Index &lhs, const Index &rhs) {
  return (lhs + rhs - 1) / rhs;
}

template <auto Predicate>
Condition Index::compare(const Index &lhs, const Index &rhs) {
  Index difference = lhs - rhs;
  if (difference.terms.empty())
    return arith::applyCmpPredicate(
        Predicate, APInt(64, difference.offset, true), APInt(64, 0));
  if (difference.isUnknown())
    return {nullptr, Value()};
  ImplicitLocOpBuilder &b = *difference.builder;
  SmallVector<Value> sides = materializeAll(b, {lhs, rhs});
  return {&b, arith::CmpIOp::create(b, Predicate, sides[0], sides[1])};
}

Condition operator==(const Index &lhs, const Index &rhs) {
  return Index::compare<arith::CmpIPredicate::eq>(lhs, rhs);
}
Condition operator<(const Index &lhs, const Index &rhs) {
  return Index::compare<arith::CmpIPredicate::slt>(lhs, rhs);
}
Condition operator<=(const Index &lhs, const Index &rhs) {
  return Index::compare<arith::CmpIPredicate::sle>(lhs, rhs);
}
Condition operator>(const Index &lhs, const Index &rhs) { return rhs < lhs; }
Condition operator>=(const Index &lhs, const Index &rhs) { return rhs <= lhs; }

Diagnostic &operator<<(Diagnostic &diagnostic, const Index &index) {
  if (std::optional<int64_t> constant = index.getConstant())
    return diagnostic << *constant;
  return diagnostic << "?";
}

Index product(ArrayRef<Index> sizes) {
  Index result = 1;
  for (const Index &size : sizes)
    result = result * size;
  return result;
}

Shape getShape(ImplicitLocOpBuilder &b, Value tensor) {
  Shape shape;
  for (OpFoldResult size : tensor::getMixedSizes(b, b.getLoc(), tensor))
    shape.emplace_back(b, size);
  return shape;
}

SmallVector<int64_t> getStaticShape(ArrayRef<Index> shape) {
  return llvm::map_to_vector(
      shape, [](const Index &size) { return size.getStaticSize(); });
}

SmallVector<OpFoldResult> foldAll(ImplicitLocOpBuilder &b,
                                  ArrayRef<Index> indices) {
  return llvm::map_to_vector(indices,
                             [&](const Index &index) { return index.fold(b); });
}

SmallVector<Value> materializeAll(ImplicitLocOpBuilder &b,
                                  ArrayRef<Index> indices) {
  return llvm::map_to_vector(
      indices, [&](const Index &index) { return index.materialize(b); });
}

} // namespace mlir::qfft
