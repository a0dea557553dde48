//===- Buffer.cpp - Loads and stores of flat memory -----------------------===//

#include "Buffer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

Type Buffer::getScalarType() const { return getCarrier(elementType(memref)); }

Expr Buffer::load(const Index &position, int64_t width) const {
  ImplicitLocOpBuilder &b = *builder;
  return toCarrier(
      {b, vector::LoadOp::create(b, VectorType::get(width, elementType(memref)),
                                 memref, (offset + position).materialize(b))});
}

Expr Buffer::loadScalar(const Index &position) const {
  ImplicitLocOpBuilder &b = *builder;
  return toCarrier({b, memref::LoadOp::create(
                           b, memref, (offset + position).materialize(b))});
}

Expr Buffer::gather(const Expr &positions) const {
  ImplicitLocOpBuilder &b = *builder;
  auto type = VectorType::get(widthOf(positions), getScalarType());
  Expr all(b, type.clone(b.getI1Type()), 1), unused(b, type, 0);
  return {b, vector::GatherOp::create(b, type, memref, offset.materialize(b),
                                      positions, all, unused)};
}

void Buffer::store(const Index &position, const Expr &vector) const {
  // LLVM 22 stores three narrowed bytes wrongly on AArch64.
  if (int64_t width = widthOf(vector); !llvm::isPowerOf2_64(width)) {
    int64_t head = llvm::bit_floor<uint64_t>(width);
    store(position, pick(vector, 0, head));
    return store(position + head, pick(vector, head, width - head));
  }
  Expr stored = vector.to(elementType(memref));
  vector::StoreOp::create(*builder, stored, memref,
                          (offset + position).materialize(*builder));
}

static Type getWordType(Type real) {
  return IntegerType::get(real.getContext(), real.getIntOrFloatBitWidth());
}

Index Buffer::loadWord(const Index &position) const {
  ImplicitLocOpBuilder &b = *builder;
  Expr word = loadScalar(position).bitcast(getWordType(getScalarType()));
  return {b, arith::IndexCastOp::create(b, b.getIndexType(), word).getResult()};
}

Operation *Buffer::storeWord(const Index &position, const Index &word) const {
  ImplicitLocOpBuilder &b = *builder;
  Type real = getScalarType();
  Expr bits = Expr::fromIndex(b, word).to(getWordType(real)).bitcast(real);
  return memref::StoreOp::create(b, bits, memref,
                                 (offset + position).materialize(b));
}

void Buffer::prefetch(const Index &position) const {
  memref::PrefetchOp::create(*builder, memref,
                             (offset + position).materialize(*builder),
                             /*isWrite=*/false,
                             /*localityHint=*/2, /*isDataCache=*/true);
}
