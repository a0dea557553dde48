//===- CheckSupport.cpp - Refuse what qfft cannot compile -----------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "qfft/IR/Dialect.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Pipelines/Passes.h"
#include "qfft/Transforms/Planning.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_CHECKSUPPORTPASS
#include "qfft/Pipelines/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

static constexpr std::array kDialects = {
    "affine",     "arith", "bufferization", "builtin", "cf",     "complex",
    "func",       "index", "linalg",        "llvm",    "math",   "memref",
    "ml_program", "omp",   "qfft",          "scf",     "tensor", "ub",
    "vector"};

static LogicalResult checkDialect(Operation *op) {
  StringRef dialect = op->getName().getDialectNamespace();
  if (op->isRegistered() && llvm::is_contained(kDialects, dialect))
    return success();
  InFlightDiagnostic error =
      op->emitOpError("has no lowering in the qfft pipeline");
  if (dialect == "stablehlo")
    error << "; convert the program with qfft-stablehlo";
  return error;
}

/// Whether a buffer can hold it.
static bool isElement(Type type) {
  Type part = partType(type);
  return part.isIntOrIndex() || isFloat(part) || isFloat8(type);
}

static bool isSupported(Type type) {
  if (auto shaped = dyn_cast<ShapedType>(type))
    return isElement(shaped.getElementType()) ||
           (isa<VectorType>(type) && isSupported(shaped.getElementType()));
  return isElement(type) || isa<FunctionType>(type) ||
         llvm::is_contained({"llvm", "omp"}, type.getDialect().getNamespace());
}

static LogicalResult checkTypes(Operation *op) {
  SmallVector<Type> types(op->getResultTypes());
  for (Region &region : op->getRegions())
    for (Block &block : region)
      llvm::append_range(types, block.getArgumentTypes());
  for (Type type : types)
    if (!isSupported(type))
      return op->emitOpError("has the type ")
             << type << ", which qfft cannot compile";
  return success();
}

static LogicalResult checkState(Operation *op) {
  auto llvmGlobal = dyn_cast<LLVM::GlobalOp>(op);
  if (isa<ml_program::GlobalStoreOp, ml_program::GlobalStoreGraphOp>(op) ||
      (llvmGlobal && !llvmGlobal.getConstant()))
    return op->emitOpError("keeps state between calls, but compiled code is "
                           "re-entrant; pass the state in and return it");
  auto buffer = dyn_cast<memref::GlobalOp>(op);
  auto tensor = dyn_cast<ml_program::GlobalOp>(op);
  if ((buffer && buffer.isUninitialized()) ||
      (tensor && !isa_and_nonnull<ElementsAttr>(tensor.getValueAttr())))
    return op->emitOpError("has no elements for its value");
  return success();
}

/// Upstream's lowerings would drop these without a word.
static LogicalResult checkConversion(Operation *op) {
  auto narrowing = dyn_cast<arith::TruncFOp>(op);
  if (narrowing && narrowing.getRoundingmode().value_or(
                       arith::RoundingMode::to_nearest_even) !=
                       arith::RoundingMode::to_nearest_even)
    return op->emitOpError("rounds ")
           << stringifyRoundingMode(*narrowing.getRoundingmode())
           << ", but qfft rounds only to_nearest_even";
  if (!isa<UnrealizedConversionCastOp>(op) || op->getNumOperands() != 1 ||
      op->getNumResults() != 1 ||
      isa<BaseMemRefType>(op->getResult(0).getType()))
    return success();
  Type from = elementType(op->getOperand(0)),
       to = elementType(op->getResult(0));
  if (isBufferElement(from) && isBufferElement(to) &&
      signless(from) != signless(to))
    return op->emitOpError("has no meaning from ") << from << " to " << to;
  return success();
}

namespace {

struct CheckSupport final : qfft::impl::CheckSupportPassBase<CheckSupport> {
  using Base::Base;

  void runOnOperation() override {
    // A whole model in another dialect needs one error for each kind of op.
    DenseSet<OperationName> refused;
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (refused.contains(op->getName()))
        return WalkResult::skip();
      // Folding drops a pair of these, which should round.
      bool isOurs =
          !inHost || isa<quant::QuantizeCastOp, quant::DequantizeCastOp>(op);
      if (isOurs && (failed(checkDialect(op)) || failed(checkTypes(op)))) {
        refused.insert(op->getName());
        signalPassFailure();
        return WalkResult::skip();
      }
      if ((isOurs && failed(checkState(op))) ||
          (!isHostOp(op) && failed(checkConversion(op))) ||
          failed(checkPlanForm(op)))
        signalPassFailure();
      return WalkResult::advance();
    });
    markAllAnalysesPreserved();
  }
};

} // namespace
