//===- LowerTosa.cpp - All of TOSA, by qfft and by upstream ---------------===//

#include "Import.h"
#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "qfft/Transforms/Passes.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_LOWERTOSAPASS
#include "qfft/Conversion/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

static bool isUnsigned(Type type) {
  Type element = getElementTypeOrSelf(type);
  auto quantized = dyn_cast<quant::QuantizedType>(element);
  return quantized ? !quantized.isSigned() : element.isUnsignedInteger();
}

/// Whether the op's lowering honours an unsigned type.
static bool readsSigns(Operation *op) {
  return isa<tosa::CastOp, tosa::MaxPool2dOp, tosa::RescaleOp>(op);
}

static bool ignoresSigns(Operation *op) {
  using namespace tosa;
  return isa<AddOp, BitwiseAndOp, BitwiseNotOp, BitwiseOrOp, BitwiseXorOp,
             ConcatOp, ConstOp, EqualOp, GatherOp, IdentityOp,
             LogicalLeftShiftOp, LogicalRightShiftOp, PadOp, ReshapeOp,
             ReverseOp, ScatterOp, SelectOp, SliceOp, SubOp, TileOp,
             TransposeOp>(op);
}

/// A tensor of plain integers in place of `type`, if that is quantized or
/// unsigned.
static Type getIntegers(Type type, bool keepsSign) {
  auto tensor = dyn_cast<TensorType>(type);
  if (!tensor)
    return type;
  Type element = tensor.getElementType();
  if (auto quantized = dyn_cast<quant::QuantizedType>(element))
    element = quantized.getStorageType();
  Builder b(type.getContext());
  return tensor.clone(
      isUnsigned(type)
          ? getIntegerType(b, element.getIntOrFloatBitWidth(), keepsSign)
          : element);
}

/// The same bits as a tensor of `type`.
static Value retype(ImplicitLocOpBuilder &b, Value tensor, Type type) {
  Value source = tensor;
  while (source.getType() != type &&
         isa_and_nonnull<quant::StorageCastOp, tensor::BitcastOp>(
             source.getDefiningOp()))
    source = source.getDefiningOp()->getOperand(0);
  if (source.getType() == type)
    return source;
  auto castBits = [&](Value bits, Type to) -> Value {
    if (bits.getType() == to)
      return bits;
    if (isa<quant::QuantizedType>(elementType(bits)) ||
        isa<quant::QuantizedType>(getElementTypeOrSelf(to)))
      return quant::StorageCastOp::create(b, to, bits);
    return tensor::BitcastOp::create(b, to, bits);
  };
  return castBits(castBits(tensor, getIntegers(type, /*keepsSign=*/false)),
                  type);
}

/// Upstream's lowerings crash on quantized types, and most take unsigned
/// integers for signed ones.
static LogicalResult usePlainIntegers(Operation *op) {
  if (op->getNumRegions() > 0 || op->hasTrait<OpTrait::IsTerminator>())
    return success();
  if (!readsSigns(op) && !ignoresSigns(op) &&
      (llvm::any_of(op->getOperandTypes(), isUnsigned) ||
       llvm::any_of(op->getResultTypes(), isUnsigned)))
    return op->emitOpError("has no lowering for unsigned elements; rescale "
                           "them to signed ones first");
  ImplicitLocOpBuilder b(op->getLoc(), op);
  for (OpOperand &operand : op->getOpOperands())
    operand.set(retype(b, operand.get(),
                       getIntegers(operand.get().getType(), readsSigns(op))));
  b.setInsertionPointAfter(op);
  auto constant = dyn_cast<tosa::ConstOp>(op);
  for (Value result : op->getResults()) {
    Type written = result.getType();
    Type plain = getIntegers(
        written,
        constant ? isUnsigned(constant.getValues().getType()) : readsSigns(op));
    if (plain == written)
      continue;
    auto uses = llvm::to_vector(llvm::make_pointer_range(result.getUses()));
    result.setType(plain);
    Value restored = retype(b, result, written);
    for (OpOperand *use : uses)
      use->set(restored);
  }
  return success();
}

static OpPassManager buildLowering() {
  OpPassManager pm(ModuleOp::getOperationName());
  pm.addNestedPass<func::FuncOp>(tosa::createTosaInferShapesPass());
  pm.addPass(qfft::createConvertTosaToQFFTPass());
  pm.addPass(createTosaToMLProgram());
  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createTosaToSCFPass());
  functions.addPass(tosa::createTosaOptionalDecompositionsPass());
  functions.addPass(tosa::createTosaMakeBroadcastablePass());
  functions.addPass(tosa::createTosaToLinalgNamed());
  functions.addPass(tosa::createTosaMakeBroadcastablePass());
  functions.addPass(tosa::createTosaToLinalg());
  functions.addPass(createTosaToTensorPass());
  functions.addPass(createTosaToArithPass({/*includeApplyRescale=*/true}));
  // The constant shapes, which no lowering erases.
  pm.addPass(qfft::createResolveSizesPass());
  return pm;
}

namespace {

struct LowerTosa final : qfft::impl::LowerTosaPassBase<LowerTosa> {
  void getDependentDialects(DialectRegistry &registry) const override {
    buildLowering().getDependentDialects(registry);
  }

  // Upstream's passes fold whatever they meet, which no other program wants.
  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation().walk([&](Operation *op) {
      if (isa_and_nonnull<tosa::TosaDialect>(op->getDialect()))
        ops.push_back(op);
    });
    if (ops.empty())
      return markAllAnalysesPreserved();
    if (failed(refuseQuantCasts(getOperation())) ||
        llvm::any_of(
            ops, [](Operation *op) { return failed(usePlainIntegers(op)); }))
      return signalPassFailure();
    OpPassManager lowering = buildLowering();
    if (failed(runPipeline(lowering, getOperation())))
      signalPassFailure();
  }
};

} // namespace
