//===- LegalizeFloats.cpp - Float ops that LLVM would turn into calls -----===//

#include "Elementary.h"
#include "WasmMath.h"

#include "Builders/NarrowFloats.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Pipelines/Passes.h"
#include "qfft/Transforms/ModuleTarget.h"
#include "qfft/Transforms/Tensors.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_LEGALIZEFLOATSPASS
#include "qfft/Pipelines/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

/// The difference between the exponent biases of f32 and f16.
static constexpr int64_t kRebias = 112;

static bool isNarrowFloat(Type type) { return isHalf(type) || isFloat8(type); }

namespace {

class Legalizer {
public:
  Legalizer(Operation *op, const Target &target)
      : op(op), b(op->getLoc(), op), target(target), f32(b.getF32Type()),
        i32(b.getI32Type()), i16(b.getI16Type()) {}

  /// What stands for the op, or null if it can stay.
  Value rewrite() {
    Type result = elementType(op->getResult(0));
    Expr operand(b, op->getOperand(0));
    if (isa<arith::FPToSIOp>(op) && operand.getElementType().isF32())
      return roundAndConvert(operand, result);
    if (!isNarrowFloat(result) &&
        !llvm::any_of(op->getOperands(), [](Value value) {
          return isNarrowFloat(elementType(value));
        }))
      return {};
    if (isa<arith::ExtFOp>(op))
      return widen(operand).to(result);
    if (isa<arith::TruncFOp>(op))
      return narrow(operand, result);
    if (isa<arith::BitcastOp>(op))
      return {};
    if (isa<arith::SelectOp>(op)) {
      auto bits = [&](int i) {
        return Expr(b, op->getOperand(i))
            .bitcast(b.getIntegerType(result.getIntOrFloatBitWidth()));
      };
      Expr ifTrue = bits(1);
      return select(operand, ifTrue, bits(2)).bitcast(result);
    }

    // Integers convert through f64, where they round at most harmlessly.
    Operation *wide = b.clone(*op);
    b.setInsertionPoint(wide);
    for (OpOperand &input : wide->getOpOperands())
      if (isNarrowFloat(elementType(input.get())))
        input.set(widen({b, input.get()}));
    if (!isNarrowFloat(result))
      return wide->getResult(0);
    b.setInsertionPoint(op);
    Type element = operand.isFloat() ? f32 : b.getF64Type();
    auto vector = dyn_cast<VectorType>(op->getResult(0).getType());
    wide->getResult(0).setType(vector ? vector.clone(element) : element);
    return narrow({b, wide->getResult(0)}, result);
  }

private:
  /// fptosi(roundeven(x)) -> lrint(x), one instruction on x86.
  Value roundAndConvert(Value operand, Type result) {
    auto round = operand.getDefiningOp<math::RoundEvenOp>();
    auto vector = dyn_cast<VectorType>(operand.getType());
    if (!round || !target.isX86() || !isI32(result) ||
        (vector && vector.getRank() != 1))
      return {};
    return LLVM::LrintOp::create(b, op->getResult(0).getType(),
                                 round.getOperand());
  }

  bool convertsF16() const {
    return target.isX86() ? target.has("f16c") : !target.isWasm();
  }

  Expr widen(const Expr &half) {
    bool isBrain = half.getElementType().isBF16();
    if (isFloat8(half.getElementType()) || (!isBrain && convertsF16()))
      return half.to(f32);
    Expr bits = half.bitcast(i16).to(i32);
    if (isBrain)
      return (bits << 16).bitcast(f32);
    Expr magnitude = (bits & 0x7fff) << 13;
    // The product also normalizes subnormals.
    Expr finite = (magnitude.bitcast(f32) * std::exp2(kRebias)).bitcast(i32);
    Expr special = magnitude | 0x7f800000;
    Expr absolute = select(magnitude < (0x7c00 << 13), finite, special);
    return (absolute | (bits & INT32_MIN)).bitcast(f32);
  }

  Expr narrow(Expr x, Type half) {
    if (x.getElementType().isF64())
      x = roundToOdd(x);
    if (isFloat8(half) || (half.isF16() && convertsF16()))
      return x.to(half);
    Expr bits = x.bitcast(i32);
    Expr magnitude = bits & INT32_MAX;
    Expr isNaN = magnitude > 0x7f800000;
    if (half.isBF16()) {
      Expr quiet = (bits >> 16) | 0x40;
      return select(isNaN, quiet, dropBitsToEven(bits, 16))
          .to(i16)
          .bitcast(half);
    }
    Expr normal = min(dropBitsToEven(magnitude - (kRebias << 23), 13), 0x7c00);
    // Adding 0.5 rounds to the spacing of f16's subnormals.
    Expr subnormal = (magnitude.bitcast(f32) + 0.5).bitcast(i32) - 0x3f000000;
    Expr absolute =
        select(magnitude < ((kRebias + 1) << 23), subnormal, normal);
    absolute = select(isNaN, bits.like(0x7e00), absolute);
    return (absolute | ((bits >> 16) & 0x8000)).to(i16).bitcast(half);
  }

  Operation *op;
  ImplicitLocOpBuilder b;
  const Target &target;
  Type f32, i32, i16;
};

struct LegalizeFloats final
    : qfft::impl::LegalizeFloatsPassBase<LegalizeFloats> {
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registry.insert<scf::SCFDialect, vector::VectorDialect>();
  }

  void runOnOperation() override {
    FailureOr<Target> target = getTarget(getOperation());
    if (failed(target))
      return signalPassFailure();
    expandCompoundFunctions(getOperation());
    getOperation().walk([&](Operation *op) {
      if (!(isa_and_nonnull<arith::ArithDialect, math::MathDialect>(
                op->getDialect()) ||
            isa<vector::FMAOp>(op)) ||
          op->getNumOperands() == 0 || op->getNumResults() != 1 || isHostOp(op))
        return;
      if (Value replacement = Legalizer(op, *target).rewrite()) {
        op->getResult(0).replaceAllUsesWith(replacement);
        op->erase();
      }
    });
    if (failed(target->isWasm()
                   ? lowerElementaryFunctionsForWasm(getOperation())
                   : lowerElementaryFunctions(getOperation())))
      signalPassFailure();
  }
};

} // namespace
