//===- Dot.cpp - The multiply-accumulate instructions of a target ---------===//
//
// LLVM does not find these instructions in generic vector code, so they are
// called by name.
//
//===----------------------------------------------------------------------===//

#include "Dot.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::qfft;
using Dot = Target::Dot;

DotTile::DotTile(Kernel &kernel, const ConvolutionProblem &problem,
                 int64_t sites, int64_t vectors)
    : kernel(kernel), problem(problem), sites(sites), vectors(vectors),
      lanes(problem.getLanes(kernel.target)), packing(problem.getPacking()) {}

Type DotTile::getSumType() const {
  if (!problem.isFloat)
    return kernel.b.getI32Type();
  return problem.sumBytes == 8 ? kernel.b.getF64Type() : kernel.b.getF32Type();
}

Type DotTile::getScalarType() const {
  return problem.isFloat
             ? getSumType()
             : kernel.b.getIntegerType(8 * problem.getScalarBytes());
}

int64_t DotTile::getInputShift(Type type) const {
  if (problem.getScalarBytes() != 1)
    return 0;
  // VNNI takes unsigned inputs, and Arm signed ones.
  return 128 * ((problem.dot == Dot::Vnni) - type.isUnsignedInteger());
}

static Expr call(const Twine &name, const Expr &model,
                 ArrayRef<Value> operands) {
  ImplicitLocOpBuilder &b = model.getBuilder();
  return {b, LLVM::CallIntrinsicOp::create(
                 b, model.getType(), b.getStringAttr("llvm." + name), operands)
                 .getResult(0)};
}

Expr DotTile::emulate(const Expr &sum, const Expr &inputs,
                      const Expr &weights) const {
  Type i32 = sum.getElementType();
  Expr wide = inputs.to(i32);
  if (problem.dot == Dot::Vnni)
    wide = wide & 0xff;
  Expr columns = weights.to(i32);
  // `smmla` pairs each of two sites with each of two columns.
  if (problem.dot == Dot::Smmla) {
    Expr first = pick(wide, 0, packing, 1);
    Expr second = pick(wide, packing, packing, 1);
    wide = concatenate({first, first, second, second});
    columns = concatenate({columns, columns});
  }
  Expr products = wide * columns;
  Expr total = sum;
  for (int64_t channel : llvm::seq(packing))
    total = total + pick(products, channel, lanes, packing);
  return total;
}

Expr DotTile::multiplyAdd(const Expr &sum, const Expr &inputs,
                          const Expr &weights) const {
  const Target &target = kernel.target;
  if (problem.isFloat)
    return fma(inputs, weights, sum);
  if (problem.dot == Dot::Plain)
    return sum + inputs * weights;
  if (target.isEmulated)
    return emulate(sum, inputs, weights);
  if (problem.dot == Dot::Smmla)
    return call("aarch64.neon.smmla", sum, {sum, inputs, weights});
  if (problem.dot == Dot::Sdot)
    return call("aarch64.neon.sdot", sum, {sum, weights, inputs});
  if (target.dot == Dot::Vnni)
    return call((problem.dot == Dot::Vnni ? "x86.avx512.vpdpbusd."
                                          : "x86.avx512.vpdpwssd.") +
                    Twine(8 * target.vectorBytes),
                sum, {sum, inputs, weights});
  Expr total = sum + call(target.vectorBytes == 64   ? "x86.avx512.pmaddw.d.512"
                          : target.vectorBytes == 32 ? "x86.avx2.pmadd.wd"
                                                     : "x86.sse2.pmadd.wd",
                          sum, {inputs, weights});
  // LLVM would regroup the sums of an unrolled loop, and run out of registers.
  ImplicitLocOpBuilder &b = kernel.b;
  return {b, LLVM::InlineAsmOp::create(
                 b, total.getType(), ValueRange{total}, "", "=v,0",
                 /*has_side_effects=*/false, /*is_align_stack=*/false,
                 LLVM::TailCallKind::None, nullptr, nullptr)
                 .getRes()};
}

/// The channels at `position`, `count` times over.
Expr DotTile::spread(const Buffer &inputs, const Index &position,
                     int64_t count) const {
  Expr channels = inputs.load(position, packing);
  if (packing == 1)
    return widen(channels, count);
  Type word = kernel.b.getIntegerType(8 * packing * problem.getScalarBytes());
  return reinterpret(widen(reinterpret(channels, word), count),
                     getScalarType());
}

// `smmla` sums two sites by two columns in a register, so a pair of sites takes
// two registers for each vector of four columns.

Kernel::Values DotTile::start(const Kernel::Values &sums) const {
  if (problem.dot != Dot::Smmla)
    return sums;
  Kernel::Values registers;
  for (int64_t site = 0; site < sites; site += 2)
    for (int64_t vector : llvm::seq(vectors)) {
      const Expr &first = sums[site * vectors + vector];
      const Expr &second =
          sums[std::min(site + 1, sites - 1) * vectors + vector];
      registers.append({pickLanes(first, second, {0, 1, 4, 5}),
                        pickLanes(first, second, {2, 3, 6, 7})});
    }
  return registers;
}

void DotTile::accumulate(Kernel::Values &registers, const Buffer &inputs,
                         int64_t pitch, const Buffer &weights) const {
  int64_t together = problem.dot == Dot::Smmla ? 2 : 1;
  int64_t size = lanes * packing / together;
  SmallVector<Expr> columns;
  for (int64_t i : llvm::seq(vectors * together))
    columns.push_back(weights.load(i * size, size));
  Expr *sum = registers.begin();
  for (int64_t site = 0; site < sites; site += together) {
    Expr shared;
    if (together == 2)
      shared = concatenate(
          {inputs.load(site * pitch, packing),
           inputs.load(std::min(site + 1, sites - 1) * pitch, packing)});
    else if (!problem.isDepthwise(kernel.target))
      shared = spread(inputs, site * pitch, lanes);
    for (auto [i, column] : llvm::enumerate(columns)) {
      *sum = multiplyAdd(
          *sum, shared ? shared : inputs.load(site * pitch + i * lanes, lanes),
          column);
      ++sum;
    }
  }
}

Kernel::Values DotTile::finish(const Kernel::Values &registers) const {
  if (problem.dot != Dot::Smmla)
    return registers;
  Kernel::Values sums;
  for (int64_t site : llvm::seq(sites))
    for (int64_t vector : llvm::seq(vectors)) {
      const Expr *pair = &registers[2 * (site / 2 * vectors + vector)];
      int64_t first = site % 2 * 2;
      sums.push_back(pickLanes(pair[0], pair[1],
                               {first, first + 1, first + 4, first + 5}));
    }
  return sums;
}
