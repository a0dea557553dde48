//===- Calls.cpp - Calls that leave the module ----------------------------===//

#include "Calls.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

bool qfft::isAbiScalar(Type type) {
  return type.isIndex() || isF32OrF64(type) ||
         (type.isSignlessInteger() && isReal(type));
}

static bool isCFunction(func::FuncOp function) {
  return function && function.isExternal() &&
         !function.getName().starts_with("llvm.");
}

LogicalResult qfft::checkExternalCall(func::CallOp call,
                                      SymbolTableCollection &tables) {
  auto callee =
      tables.lookupNearestSymbolFrom<func::FuncOp>(call, call.getCalleeAttr());
  if (!isCFunction(callee))
    return success();
  for (Type type : llvm::concat<const Type>(callee.getArgumentTypes(),
                                            callee.getResultTypes()))
    if (!isAbiScalar(type))
      return call.emitError("@") << call.getCallee()
                                 << " has no body, and a C function takes and "
                                    "gives only integers, f32 and f64, but not "
                                 << type;
  if (callee.getNumResults() > 1)
    return call.emitError("@")
           << call.getCallee()
           << " has no body, and a C function has at most one result";
  return success();
}

void qfft::declareForC(func::FuncOp external) {
  if (!isCFunction(external))
    return;
  StringRef zeros = LLVM::LLVMDialect::getZExtAttrName(),
            sign = LLVM::LLVMDialect::getSExtAttrName();
  for (auto [i, type] : llvm::enumerate(external.getArgumentTypes()))
    if (type.isInteger() && type.getIntOrFloatBitWidth() < 32 &&
        !external.getArgAttr(i, zeros))
      external.setArgAttr(i, type.isInteger(1) ? zeros : sign,
                          UnitAttr::get(type.getContext()));
}
