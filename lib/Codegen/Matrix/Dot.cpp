//===- Dot.cpp - The multiply-accumulate instructions of a target ---------===//
//
// LLVM does not find these instructions in generic vector code, so they are
// called by name.
//
//===----------------------------------------------------------------------===//

#include "Dot.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;
using Dot = Target::Dot;
using Operands = DotInstruction::Operands;

/// A host's buffer deallocation refuses `llvm.call_intrinsic`, whose effects it
/// does not know.
static Expr callIntrinsic(ImplicitLocOpBuilder &b, StringRef intrinsic,
                          Type result, ValueRange operands) {
  Operation *module =
      SymbolTable::getNearestSymbolTable(b.getBlock()->getParentOp());
  std::string name = ("llvm." + intrinsic).str();
  if (!SymbolTable::lookupSymbolIn(module, name)) {
    auto top = OpBuilder::atBlockBegin(&module->getRegion(0).front());
    func::FuncOp::create(top, b.getLoc(), name,
                         b.getFunctionType(operands.getTypes(), result))
        .setPrivate();
  }
  return {b, func::CallOp::create(b, name, result, operands).getResult(0)};
}

DotTile::DotTile(Kernel &kernel, const MatrixProblem &problem, int64_t rows,
                 int64_t vectors)
    : kernel(kernel), problem(problem), format(getFormat(problem.dot)),
      rows(rows), vectors(vectors),
      lanes(kernel.target.getLanes(byteSize(problem.sumType))) {}

Type DotTile::getScalarType() const {
  return format.scalarBytes ? kernel.b.getIntegerType(8 * format.scalarBytes)
                            : problem.sumType;
}

int64_t DotTile::getInputShift(Type type) const {
  return format.scalarBytes == 1
             ? 128 * (format.takesUnsignedInputs - type.isUnsignedInteger())
             : 0;
}

Expr DotTile::addGroups(Expr sum, const Expr &products) const {
  for (int64_t first : llvm::seq(format.packing))
    sum = sum + pick(products, first, lanes, format.packing);
  return sum;
}

Expr DotTile::emulate(const Expr &sum, const Expr &inputs,
                      const Expr &weights) const {
  Expr wide = inputs.to(problem.sumType);
  if (format.takesUnsignedInputs)
    wide = wide & 0xff;
  Expr columns = weights.to(problem.sumType);
  // Each of two rows meets each of two columns.
  if (format.rows == 2) {
    Expr first = pick(wide, 0, format.packing, 1);
    Expr second = pick(wide, format.packing, format.packing, 1);
    wide = concatenate({first, first, second, second});
    columns = concatenate({columns, columns});
  }
  return addGroups(sum, wide * columns);
}

Expr DotTile::multiplyAdd(const Expr &sum, const Expr &inputs,
                          const Expr &weights) const {
  if (sum.isFloat())
    return fma(inputs, weights, sum);
  if (problem.dot == Dot::Plain)
    return sum + inputs * weights;
  if (kernel.target.isEmulated)
    return emulate(sum, inputs, weights);
  ImplicitLocOpBuilder &b = kernel.b;
  const DotInstruction &instruction =
      *findInstruction(problem.dot, kernel.target);
  auto call = [&](ArrayRef<Value> operands) {
    return callIntrinsic(b, instruction.intrinsic, sum.getType(), operands);
  };
  if (instruction.operands == Operands::SumInputsWeights)
    return call({sum, inputs, weights});
  if (instruction.operands == Operands::SumWeightsInputs)
    return call({sum, weights, inputs});
  Expr total = sum + call({inputs, weights});
  if (!kernel.target.isX86())
    return total;
  // LLVM would regroup the sums of an unrolled loop, and run out of registers.
  return {b, LLVM::InlineAsmOp::create(
                 b, total.getType(), ValueRange{total}, "", "=v,0",
                 /*has_side_effects=*/false, /*is_align_stack=*/false,
                 LLVM::TailCallKind::None, nullptr, nullptr)
                 .getRes()};
}

Expr DotTile::addColumns(const Expr &sum, const Expr &weights) const {
  return format.rows == 1 ? multiplyAdd(sum, weights.like(1), weights)
                          : addGroups(sum, weights.to(problem.sumType));
}

/// The inputs of one step, in each lane.
Expr DotTile::spread(const Buffer &inputs, const Index &position) const {
  Expr step = inputs.load(position, format.packing);
  if (format.packing == 1)
    return widen(step, lanes);
  Type word = kernel.b.getIntegerType(8 * format.packing * format.scalarBytes);
  return reinterpret(widen(reinterpret(step, word), lanes), getScalarType());
}

// `smmla` sums two rows by two columns in a register, so a pair of rows takes
// two registers for each vector of four columns.

Kernel::Values DotTile::start(const Kernel::Values &sums) const {
  if (format.rows == 1)
    return sums;
  Kernel::Values registers;
  for (int64_t row = 0; row < rows; row += 2)
    for (int64_t vector : llvm::seq(vectors)) {
      const Expr &first = sums[row * vectors + vector];
      const Expr &second = sums[std::min(row + 1, rows - 1) * vectors + vector];
      registers.append({pickLanes(first, second, {0, 1, 4, 5}),
                        pickLanes(first, second, {2, 3, 6, 7})});
    }
  return registers;
}

void DotTile::accumulate(Kernel::Values &registers, const Buffer &inputs,
                         const Index &pitch, const Buffer &weights) const {
  int64_t together = format.rows;
  int64_t size = lanes * format.packing / together;
  SmallVector<Expr> columns;
  for (int64_t i : llvm::seq(vectors * together))
    columns.push_back(weights.load(i * size, size));
  Expr *sum = registers.begin();
  for (int64_t row = 0; row < rows; row += together) {
    Expr shared;
    if (together == 2)
      shared = concatenate(
          {inputs.load(row * pitch, format.packing),
           inputs.load(std::min(row + 1, rows - 1) * pitch, format.packing)});
    else if (!problem.isLanewise)
      shared = spread(inputs, row * pitch);
    for (auto [i, column] : llvm::enumerate(columns)) {
      *sum = multiplyAdd(
          *sum, shared ? shared : inputs.load(row * pitch + i * lanes, lanes),
          column);
      ++sum;
    }
  }
}

Kernel::Values DotTile::finish(const Kernel::Values &registers) const {
  if (format.rows == 1)
    return registers;
  Kernel::Values sums;
  for (int64_t row : llvm::seq(rows))
    for (int64_t vector : llvm::seq(vectors)) {
      const Expr *pair = &registers[2 * (row / 2 * vectors + vector)];
      int64_t first = row % 2 * 2;
      sums.push_back(pickLanes(pair[0], pair[1],
                               {first, first + 1, first + 4, first + 5}));
    }
  return sums;
}
