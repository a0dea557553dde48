//===- Functions.cpp - Code that several kernels call ---------------------===//

#include "Kernel.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "qfft/IR/Dialect.h"
#include "qfft/IR/ElementTypes.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::qfft;

func::FuncOp qfft::makeKernelFunction(Location loc, StringRef name,
                                      TypeRange arguments) {
  Builder b(loc.getContext());
  auto function =
      func::FuncOp::create(loc, name, b.getFunctionType(arguments, {}));
  function.setPrivate();
  function.setNoInline(true);
  // The conversion to LLVM drops that mark, but keeps this one.
  function->setAttr("passthrough", b.getStrArrayAttr({"noinline"}));
  function->setAttr(
      "llvm.linkage",
      LLVM::LinkageAttr::get(b.getContext(), LLVM::Linkage::Internal));
  return function;
}

void Kernel::call(StringRef name, ArrayRef<Buffer> buffers,
                  ArrayRef<Index> indices,
                  function_ref<void(ArrayRef<Buffer>, ArrayRef<Index>)> body) {
  SmallVector<Value> operands;
  for (const Buffer &buffer : buffers) {
    operands.push_back(b.createOrFold<memref::CastOp>(
        MemRefType::get(ShapedType::kDynamic, elementType(buffer.memref)),
        buffer.memref));
    operands.push_back(buffer.offset.materialize(b));
  }
  llvm::append_range(operands, materializeAll(b, indices));

  std::string symbol = (kSharedKernelName + "_" + name).str();
  Operation *module = SymbolTable::getNearestSymbolTable(start);
  if (!SymbolTable::lookupSymbolIn(module, symbol)) {
    OpBuilder::InsertionGuard guard(b);
    func::FuncOp function =
        makeKernelFunction(b.getLoc(), symbol, ValueRange(operands).getTypes());
    SymbolTable(module).insert(function);
    b.setInsertionPointToStart(function.addEntryBlock());
    SmallVector<Buffer, 4> ownBuffers;
    Shape ownIndices;
    for (size_t i : llvm::seq(buffers.size()))
      ownBuffers.push_back({&b, function.getArgument(2 * i),
                            Index(b, function.getArgument(2 * i + 1))});
    for (Value index : function.getArguments().take_back(indices.size()))
      ownIndices.emplace_back(b, index);
    llvm::SaveAndRestore staysSerial(isShared, true);
    body(ownBuffers, ownIndices);
    func::ReturnOp::create(b);
  }
  func::CallOp::create(b, symbol, TypeRange(), operands);
}
