//===- Kernel.cpp - Scratch, tables and results of a kernel ---------------===//

#include "Kernel.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "qfft/IR/Constant.h"
#include "qfft/IR/Dialect.h"
#include "qfft/IR/ElementTypes.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::qfft;

/// Pointers have no type in LLVM, so this cast cancels once both sides are
/// descriptors. `vector.load` takes neither complex nor unsigned elements.
static Value retype(ImplicitLocOpBuilder &b, Value memref, Type scalar) {
  auto type = cast<MemRefType>(memref.getType());
  if (type.getElementType() == scalar)
    return memref;
  return UnrealizedConversionCastOp::create(b, Type(type.clone(scalar)), memref)
      .getResult(0);
}

static Value viewFlat(ImplicitLocOpBuilder &b, Value memref, Type scalar,
                      const Index &count) {
  memref = retype(b, memref, scalar);
  auto type = MemRefType::get(count.getStaticSize(), scalar);
  return memref::ReinterpretCastOp::create(
      b, type, memref, b.getIndexAttr(0), ArrayRef{count.fold(b)},
      ArrayRef<OpFoldResult>{b.getIndexAttr(1)});
}

Kernel::Kernel(Operation *op, const Target &target)
    : b(op->getLoc(), op), target(target), previous(op->getPrevNode()),
      start(arith::ConstantIndexOp::create(b, 0)) {}

OpBuilder::InsertionGuard Kernel::moveToStart() {
  OpBuilder::InsertionGuard guard(b);
  // Code that runs first may itself ask for something earlier.
  Block *block = start->getBlock();
  Operation *here =
      b.getBlock() != block
          ? block->findAncestorOpInBlock(*b.getBlock()->getParentOp())
      : b.getInsertionPoint() != block->end() ? &*b.getInsertionPoint()
                                              : nullptr;
  b.setInsertionPoint(here && here->isBeforeInBlock(start) ? here : start);
  return guard;
}

static Value allocate(ImplicitLocOpBuilder &b, Type element,
                      ArrayRef<int64_t> written, ArrayRef<Index> shape) {
  SmallVector<Value> dynamic;
  for (auto [size, value] : llvm::zip_equal(written, shape))
    if (ShapedType::isDynamic(size))
      dynamic.push_back(value.materialize(b));
  return memref::AllocOp::create(b, MemRefType::get(written, element), dynamic,
                                 b.getI64IntegerAttr(kCacheLine));
}

Buffer Kernel::scratch(Type scalar, const Index &count) {
  return {&b, allocate(b, scalar, count.getStaticSize(), count), 0};
}

void Kernel::fillOnce(const Buffer &tables, const Index &key,
                      function_ref<void()> fill) {
  tables.storeWord(0, 0)->setAttr(kForgetAttr, b.getUnitAttr());
  branch(!(tables.loadWord(0) == key), [&] {
    fill();
    tables.storeWord(0, key);
  });
}

Buffer Kernel::computeTable(StringRef name, Type scalar, int64_t count,
                            function_ref<void(const Buffer &)> fill) {
  Attribute key = b.getStringAttr(name);
  if (!tables.contains(key)) {
    OpBuilder::InsertionGuard guard = moveToStart();
    llvm::SaveAndRestore outsideThreads(isShared, false);
    Buffer buffer = scratch(scalar, count);
    fillOnce(buffer, 1, [&] { fill(buffer); });
    tables[key] = buffer;
  }
  return tables[key];
}

Buffer Kernel::flatten(Value memref, const Index &elements) {
  Type element = elementType(memref);
  Type scalar = element.isInteger(1) ? b.getI8Type()
                : isNibble(element)  ? signless(element)
                                     : getCarrier(element);
  return {
      &b,
      viewFlat(b, memref, scalar, elements * (isAnyComplex(element) ? 2 : 1)),
      0};
}

Buffer Kernel::table(DenseElementsAttr values) {
  if (!tables.contains(values)) {
    OpBuilder::InsertionGuard guard = moveToStart();
    tables[values] = read(arith::ConstantOp::create(b, values));
  }
  return tables[values];
}

Buffer Kernel::read(Value tensor) {
  if (!buffers.contains(tensor)) {
    OpBuilder::InsertionGuard guard = moveToStart();
    auto type =
        MemRefType::get(tensorType(tensor).getShape(), elementType(tensor));
    Value memref = bufferization::ToBufferOp::create(b, type, tensor,
                                                     /*read_only=*/true);
    buffers[tensor] = flatten(memref, product(shapeOf(tensor)));
  }
  return buffers[tensor];
}

Shape Kernel::shapeOf(Value tensor) {
  if (!shapes.contains(tensor)) {
    OpBuilder::InsertionGuard guard = moveToStart();
    shapes[tensor] = getShape(b, tensor);
  }
  return shapes[tensor];
}

Buffer Kernel::allocateResult(RankedTensorType type, ArrayRef<Index> shape) {
  OpBuilder::InsertionGuard guard = moveToStart();
  results.push_back(allocate(b, type.getElementType(), type.getShape(), shape));
  return flatten(results.back(), product(shape));
}

Index Lookup::operator()(const Index &i) {
  if (std::optional<int64_t> known = i.getConstant())
    return values[*known];
  if (values.size() < 2)
    return values.empty() ? 0 : values.front();
  int64_t step = values[1] - values[0];
  if (llvm::all_of(llvm::seq<size_t>(2, values.size()), [&](size_t entry) {
        return values[entry] - values[entry - 1] == step;
      }))
    return values.front() + i * step;
  ImplicitLocOpBuilder &b = kernel.b;
  if (!buffer) {
    Type word =
        b.getIntegerType(llvm::all_of(values, llvm::isInt<32>) ? 32 : 64);
    buffer = kernel.table(
        makeIntegers(RankedTensorType::get(values.size(), word),
                     [&](int64_t entry) { return values[entry]; }));
  }
  return {b,
          arith::IndexCastOp::create(b, b.getIndexType(), buffer->loadScalar(i))
              .getResult()};
}

EmittedKernel Kernel::finish() {
  Block *block = start->getBlock();
  assert(b.getInsertionBlock() == block && "a loop or a branch is still open");
  SmallVector<Value> tensors =
      llvm::map_to_vector(results, [&](Value result) -> Value {
        return bufferization::ToTensorOp::create(
            b, memref::getTensorTypeFromMemRefType(result.getType()), result,
            /*restrict=*/true, /*writable=*/true);
      });
  // Outside a region, the casts between tensors and buffers would be merged,
  // hoisted or folded, and bufferization would miss when each tensor is read.
  auto region = scf::ExecuteRegionOp::create(b, ValueRange(tensors).getTypes(),
                                             /*no_inline=*/true);
  Block *body = b.createBlock(&region.getRegion());
  body->getOperations().splice(body->end(), block->getOperations(),
                               previous ? std::next(previous->getIterator())
                                        : block->begin(),
                               region->getIterator());
  scf::YieldOp::create(b, tensors);
  return {region, start, tensors.front().getDefiningOp()};
}
