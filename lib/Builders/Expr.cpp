//===- Expr.cpp - Arithmetic that reads as its formula --------------------===//

#include "qfft/Transforms/Expr.h"

#include "NarrowFloats.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/IR/BuiltinOps.h"
#include "qfft/IR/ElementTypes.h"

namespace mlir::qfft {

static Type withElement(Type type, Type element) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.clone(element) : element;
}

Expr::Expr(ImplicitLocOpBuilder &builder, Type type, double number)
    : builder(&builder) {
  Type element = getElementTypeOrSelf(type);
  TypedAttr attr;
  if (isa<FloatType>(element))
    attr = builder.getFloatAttr(element, number);
  else
    attr = builder.getIntegerAttr(
        element,
        APInt(64, static_cast<int64_t>(number), /*isSigned=*/true)
            .sextOrTrunc(element.isIndex() ? 64
                                           : element.getIntOrFloatBitWidth()));
  if (auto vector = dyn_cast<VectorType>(type))
    attr = DenseElementsAttr::get(vector, Attribute(attr));
  value = arith::ConstantOp::create(builder, attr);
}

Expr Expr::fromIndex(ImplicitLocOpBuilder &builder, const Index &index) {
  return {builder, builder.createOrFold<arith::IndexCastOp>(
                       builder.getI64Type(), index.materialize(builder))};
}

Type Expr::getElementType() const { return elementType(value); }

template <typename OpTy>
static Expr convert(const Expr &operand, Type element) {
  ImplicitLocOpBuilder &b = operand.getBuilder();
  return {b, b.createOrFold<OpTy>(withElement(operand.getType(), element),
                                  Value(operand))};
}

/// Adds or removes an integer's signedness.
static Expr retype(const Expr &operand, Type element) {
  if (operand.getElementType() == element)
    return operand;
  ImplicitLocOpBuilder &b = operand.getBuilder();
  return {b, UnrealizedConversionCastOp::create(
                 b, withElement(operand.getType(), element), Value(operand))
                 .getResult(0)};
}

Expr Expr::to(Type element) const {
  Type from = getElementType();
  if (from == element)
    return *this;
  // LLVM has no float8 types.
  if (isFloat8(from))
    return widenFloat8(*this).to(element);
  if (isFloat8(element))
    return narrowToFloat8(
        from.isF64() ? roundToOdd(*this) : to(builder->getF32Type()), element);
  if (element.isUnsignedInteger())
    return retype(
        (isFloat() ? to(builder->getI32Type()) : *this).to(signless(element)),
        element);
  unsigned fromWidth = from.getIntOrFloatBitWidth();
  unsigned toWidth = element.getIntOrFloatBitWidth();
  bool toFloat = isa<FloatType>(element);
  if (isFloat()) {
    if (!toFloat)
      return convert<arith::FPToSIOp>(*this, element);
    if (fromWidth == toWidth)
      return to(builder->getF32Type()).to(element);
    return toWidth > fromWidth ? convert<arith::ExtFOp>(*this, element)
                               : convert<arith::TruncFOp>(*this, element);
  }
  bool isUnsigned = from.isUnsignedInteger() || fromWidth == 1;
  Expr bits = retype(*this, signless(from));
  // Processors convert signed words.
  if (toFloat && fromWidth < 32)
    return to(builder->getI32Type()).to(element);
  if (toFloat)
    return isUnsigned ? convert<arith::UIToFPOp>(bits, element)
                      : convert<arith::SIToFPOp>(bits, element);
  if (toWidth <= fromWidth)
    return toWidth == fromWidth ? bits
                                : convert<arith::TruncIOp>(bits, element);
  return isUnsigned ? convert<arith::ExtUIOp>(bits, element)
                    : convert<arith::ExtSIOp>(bits, element);
}

Expr Expr::bitcast(Type element) const {
  return convert<arith::BitcastOp>(*this, element);
}

template <typename FloatOp, typename IntegerOp>
static Expr binary(const Expr &lhs, const Expr &rhs) {
  return lhs.isFloat() ? lhs.apply<FloatOp>(rhs) : lhs.apply<IntegerOp>(rhs);
}

static Expr compare(const Expr &lhs, const Expr &rhs,
                    arith::CmpFPredicate floats,
                    arith::CmpIPredicate integers) {
  ImplicitLocOpBuilder &b = lhs.getBuilder();
  if (lhs.isFloat())
    return {b, b.createOrFold<arith::CmpFOp>(floats, lhs, rhs)};
  return {b, b.createOrFold<arith::CmpIOp>(integers, lhs, rhs)};
}

Expr operator+(const Expr &lhs, const Expr &rhs) {
  return binary<arith::AddFOp, arith::AddIOp>(lhs, rhs);
}
Expr operator-(const Expr &lhs, const Expr &rhs) {
  return binary<arith::SubFOp, arith::SubIOp>(lhs, rhs);
}
Expr operator*(const Expr &lhs, const Expr &rhs) {
  return binary<arith::MulFOp, arith::MulIOp>(lhs, rhs);
}
Expr operator/(const Expr &lhs, const Expr &rhs) {
  return binary<arith::DivFOp, arith::DivSIOp>(lhs, rhs);
}
Expr operator&(const Expr &lhs, const Expr &rhs) {
  return lhs.apply<arith::AndIOp>(rhs);
}
Expr operator|(const Expr &lhs, const Expr &rhs) {
  return lhs.apply<arith::OrIOp>(rhs);
}
Expr operator<<(const Expr &lhs, const Expr &rhs) {
  return lhs.apply<arith::ShLIOp>(rhs);
}
Expr operator>>(const Expr &lhs, const Expr &rhs) {
  return lhs.apply<arith::ShRSIOp>(rhs);
}
Expr operator==(const Expr &lhs, const Expr &rhs) {
  return compare(lhs, rhs, arith::CmpFPredicate::OEQ, arith::CmpIPredicate::eq);
}
Expr operator<(const Expr &lhs, const Expr &rhs) {
  return compare(lhs, rhs, arith::CmpFPredicate::OLT,
                 arith::CmpIPredicate::slt);
}
Expr operator>(const Expr &lhs, const Expr &rhs) {
  return compare(lhs, rhs, arith::CmpFPredicate::OGT,
                 arith::CmpIPredicate::sgt);
}
Expr min(const Expr &lhs, const Expr &rhs) {
  return lhs.isFloat() ? select(lhs < rhs, lhs, rhs)
                       : lhs.apply<arith::MinSIOp>(rhs);
}
Expr max(const Expr &lhs, const Expr &rhs) {
  return lhs.isFloat() ? select(lhs > rhs, lhs, rhs)
                       : lhs.apply<arith::MaxSIOp>(rhs);
}

Expr operator-(const Expr &operand) {
  return operand.isFloat() ? operand.apply<arith::NegFOp>() : 0 - operand;
}

Expr select(const Expr &condition, const Expr &ifTrue, const Expr &ifFalse) {
  return condition.apply<arith::SelectOp>(ifTrue, ifFalse);
}

Expr isNumber(const Expr &operand) {
  return compare(operand, operand, arith::CmpFPredicate::ORD,
                 arith::CmpIPredicate::eq);
}

ComplexExpr ComplexExpr::split(ImplicitLocOpBuilder &b, Value scalar) {
  if (!isa<ComplexType>(scalar.getType()))
    return {{b, scalar}, {}};
  return {{b, b.createOrFold<complex::ReOp>(scalar)},
          {b, b.createOrFold<complex::ImOp>(scalar)}};
}

Value ComplexExpr::join() const {
  if (!im)
    return re;
  return re.getBuilder().createOrFold<complex::CreateOp>(
      ComplexType::get(re.getType()), re, im);
}

ComplexExpr operator+(const ComplexExpr &lhs, const ComplexExpr &rhs) {
  return {lhs.re + rhs.re, rhs.im ? lhs.im + rhs.im : lhs.im};
}

ComplexExpr operator-(const ComplexExpr &lhs, const ComplexExpr &rhs) {
  return {lhs.re - rhs.re, rhs.im ? lhs.im - rhs.im : lhs.im};
}

ComplexExpr operator*(const ComplexExpr &lhs, const ComplexExpr &rhs) {
  ComplexExpr straight = lhs.map([&](Expr part) { return part * rhs.re; });
  if (!rhs.im)
    return straight;
  ComplexExpr crossed = lhs.map([&](Expr part) { return part * rhs.im; });
  return {straight.re - crossed.im, crossed.re + straight.im};
}

ComplexExpr select(const Expr &condition, const ComplexExpr &ifTrue,
                   const ComplexExpr &ifFalse) {
  return {select(condition, ifTrue.re, ifFalse.re),
          ifTrue.im ? select(condition, ifTrue.im, ifFalse.im) : Expr()};
}

} // namespace mlir::qfft
