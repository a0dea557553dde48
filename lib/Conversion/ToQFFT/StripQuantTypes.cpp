//===- StripQuantTypes.cpp - Quantized types as their storage -------------===//

#include "Import.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_STRIPQUANTTYPESPASS
#include "qfft/Conversion/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

/// The unsigned tensor that a caller has for `type`, or null.
static RankedTensorType findUnsignedStorage(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  auto quantized = dyn_cast<quant::QuantizedType>(getElementTypeOrSelf(type));
  if (!tensor || !quantized || quantized.isSigned())
    return nullptr;
  Builder b(type.getContext());
  return tensor.clone(getIntegerType(b, quantized.getStorageTypeIntegralWidth(),
                                     /*isUnsigned=*/true));
}

/// Gives `function` the signs that its storage had in `written`.
static void restoreSigns(func::FuncOp function, FunctionType written) {
  ImplicitLocOpBuilder b(function.getLoc(), function.getBody());
  for (auto [argument, type] :
       llvm::zip_equal(function.getArguments(), written.getInputs()))
    if (RankedTensorType storage = findUnsignedStorage(type)) {
      auto bits = tensor::BitcastOp::create(b, argument.getType(), argument);
      argument.replaceAllUsesExcept(bits, bits);
      argument.setType(storage);
    }
  SmallVector<Type> results(function.getResultTypes());
  for (auto [i, type] : llvm::enumerate(written.getResults()))
    if (RankedTensorType storage = findUnsignedStorage(type)) {
      results[i] = storage;
      for (auto exit : function.getOps<func::ReturnOp>()) {
        b.setInsertionPoint(exit);
        exit.setOperand(
            i, tensor::BitcastOp::create(b, storage, exit.getOperand(i)));
      }
    }
  function.setType(
      b.getFunctionType(function.getBody().getArgumentTypes(), results));
}

LogicalResult qfft::refuseQuantCasts(Operation *root) {
  WalkResult search = root->walk([](Operation *op) -> WalkResult {
    if (isa<quant::QuantizeCastOp, quant::DequantizeCastOp>(op))
      return op->emitOpError("has no lowering in the qfft pipeline");
    return success();
  });
  return failure(search.wasInterrupted());
}

namespace {

struct StripQuantTypes final
    : qfft::impl::StripQuantTypesPassBase<StripQuantTypes> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(refuseQuantCasts(module)))
      return signalPassFailure();
    SmallVector<std::pair<func::FuncOp, FunctionType>> entries;
    for (auto function : module.getOps<func::FuncOp>())
      if (function.isPublic())
        entries.emplace_back(function, function.getFunctionType());

    AttrTypeReplacer replacer;
    replacer.addReplacement(
        [](quant::QuantizedType type) { return type.getStorageType(); });
    replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                          /*replaceLocs=*/false,
                                          /*replaceTypes=*/true);
    module.walk([](quant::StorageCastOp cast) {
      cast->replaceAllUsesWith(cast->getOperands());
      cast.erase();
    });
    // A caller in the module has signless storage.
    for (auto [function, written] : entries)
      if (function.getFunctionType() != written &&
          SymbolTable::symbolKnownUseEmpty(function, module))
        restoreSigns(function, written);
  }
};

} // namespace
