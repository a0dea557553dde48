//===- ExpandComposites.cpp - Upstream's composite ops as simpler ones ----===//

#include "Import.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_EXPANDCOMPOSITESPASS
#include "qfft/Conversion/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

static bool changesOnlySign(UnrealizedConversionCastOp op) {
  if (op->getNumOperands() != 1 || op->getNumResults() != 1)
    return false;
  auto from = dyn_cast<RankedTensorType>(op->getOperand(0).getType());
  Type to = elementType(op->getResult(0));
  return from && from.clone(to) == op->getResult(0).getType() &&
         signless(from.getElementType()) == signless(to);
}

static Value reinterpretElements(ImplicitLocOpBuilder &b, Operation *op) {
  Value input = op->getOperand(0);
  Type from = signless(elementType(input)), to = elementType(op->getResult(0));
  Value result = mapElements(
      b, to, getShape(b, input), {input}, [&](ArrayRef<Expr> values) -> Value {
        return values[0].to(from).bitcast(signless(to)).to(to);
      });
  return castIfNeeded(b, result, op->getResult(0).getType());
}

/// Where upstream's expansion fails, the op stays and is refused later.
static void expand(Operation *op) {
  if (op->getNumResults() != 1 ||
      !isa<RankedTensorType>(op->getResult(0).getType()))
    return;
  IRRewriter rewriter(op);
  ImplicitLocOpBuilder b(op->getLoc(), op);
  TypeSwitch<Operation *>(op)
      .Case([&](linalg::SoftmaxOp softmax) {
        Operation *previous = op->getPrevNode();
        auto parts = softmax.decomposeOperation(rewriter);
        if (failed(parts))
          return;
        for (Operation *part = op->getPrevNode(); part != previous;
             part = part->getPrevNode())
          part->walk([](math::ExpOp exp) {
            exp.setFastmath(arith::FastMathFlags::afn);
          });
        rewriter.replaceOp(op, *parts);
      })
      .Case([&](linalg::PackOp pack) {
        (void)linalg::lowerPack(rewriter, pack,
                                /*lowerPadLikeWithInsertSlice=*/false);
      })
      .Case([&](linalg::UnPackOp unpack) {
        (void)linalg::lowerUnPack(rewriter, unpack,
                                  /*lowerUnpadLikeWithExtractSlice=*/false);
      })
      .Case([&](tensor::BitcastOp cast) {
        if (cast.getSource().getType().hasRank())
          rewriter.replaceOp(op, reinterpretElements(b, op));
      })
      .Case([&](UnrealizedConversionCastOp cast) {
        if (changesOnlySign(cast))
          rewriter.replaceOp(op, reinterpretElements(b, op));
      });
}

namespace {

struct ExpandComposites final
    : qfft::impl::ExpandCompositesPassBase<ExpandComposites> {
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registry.insert<affine::AffineDialect, math::MathDialect>();
  }

  void runOnOperation() override { getOperation().walk(expand); }
};

} // namespace
