//===- Pointers.h - Buffers at raw addresses ------------------------------===//

#ifndef QFFT_BACKEND_POINTERS_H
#define QFFT_BACKEND_POINTERS_H

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "qfft/Transforms/Expr.h"

namespace mlir::qfft {

/// A dense buffer of `type` and `shape` at `pointer`. It is the descriptor that
/// the LLVM conversion will look for, behind a cast that then cancels.
inline Value makeBuffer(ImplicitLocOpBuilder &b, MemRefType type, Value pointer,
                        ArrayRef<Index> shape) {
  Location loc = b.getLoc();
  SmallVector<Type> fields = {pointer.getType(), pointer.getType(),
                              b.getI64Type()};
  if (!shape.empty())
    fields.append(2, LLVM::LLVMArrayType::get(b.getI64Type(), shape.size()));
  MemRefDescriptor descriptor = MemRefDescriptor::poison(
      b, loc, LLVM::LLVMStructType::getLiteral(b.getContext(), fields));
  descriptor.setAllocatedPtr(b, loc, pointer);
  descriptor.setAlignedPtr(b, loc, pointer);
  descriptor.setConstantOffset(b, loc, 0);
  for (auto [dim, size] : llvm::enumerate(shape)) {
    descriptor.setSize(b, loc, dim, Expr::fromIndex(b, size));
    descriptor.setStride(
        b, loc, dim, Expr::fromIndex(b, product(shape.drop_front(dim + 1))));
  }
  return UnrealizedConversionCastOp::create(b, type, Value(descriptor))
      .getResult(0);
}

inline Value advance(ImplicitLocOpBuilder &b, Value pointer,
                     const Index &bytes) {
  return LLVM::GEPOp::create(b, pointer.getType(), b.getI8Type(), pointer,
                             ValueRange{Expr::fromIndex(b, bytes)});
}

} // namespace mlir::qfft

#endif // QFFT_BACKEND_POINTERS_H
