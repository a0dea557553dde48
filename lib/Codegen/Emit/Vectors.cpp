//===- Vectors.cpp - Shuffles and the order of lanes ----------------------===//

#include "Vectors.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "qfft/IR/Constant.h"
#include "qfft/IR/ElementTypes.h"

namespace mlir::qfft {

using Mask = SmallVector<int64_t, 32>;

static Mask makeMask(int64_t count, function_ref<int64_t(int64_t)> source) {
  return llvm::map_to_vector<32>(llvm::seq(count), source);
}

Lanes::Lanes(int64_t width) : order(llvm::to_vector<16>(llvm::seq(width))) {}

Lanes Lanes::paired(int64_t width, Type part) {
  Lanes lanes(width);
  int64_t run = kBlockBytes / 2 / byteSize(part);
  if (width % (2 * run) == 0)
    for (int64_t &lane : lanes.order)
      lane = lane / (2 * run) * run + lane / run % 2 * (width / 2) + lane % run;
  return lanes;
}

Lanes Lanes::reversed() const {
  Lanes lanes = *this;
  for (int64_t &element : lanes.order)
    element = size() - 1 - element;
  return lanes;
}

Expr Lanes::arrange(const Expr &natural) const {
  return pickLanesMerging(natural, natural, order);
}

Expr Lanes::restore(const Expr &arranged) const {
  return pickLanesMerging(arranged, arranged,
                          makeMask(size(), [&](int64_t element) {
                            return llvm::find(order, element) - order.begin();
                          }));
}

Expr Lanes::getOffsets(ImplicitLocOpBuilder &b, Type type) const {
  return {b, arith::ConstantOp::create(
                 b, makeIntegers(VectorType::get(size(), type),
                                 [&](int64_t lane) { return order[lane]; }))};
}

Type getCarrier(Type element) {
  Type part = partType(element);
  return isHalf(part) || isNarrowStorage(part)
             ? IntegerType::get(element.getContext(), 8 * byteSize(part))
             : signless(part);
}

Expr toCarrier(const Expr &value) {
  Type element = value.getElementType();
  return isHalf(element) || isFloat8(element)
             ? value.bitcast(getCarrier(element))
             : value.to(getCarrier(element));
}

Expr fromCarrier(const Expr &carried, Type element) {
  return isHalf(element) || isFloat8(element) ? carried.bitcast(element)
                                              : carried.to(element);
}

int64_t widthOf(const Expr &vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

Expr broadcast(const Expr &scalar, int64_t width) {
  ImplicitLocOpBuilder &b = scalar.getBuilder();
  return {b, b.createOrFold<vector::BroadcastOp>(
                 VectorType::get(width, scalar.getElementType()), scalar)};
}

Expr broadcastIndex(ImplicitLocOpBuilder &b, const Index &index, Type type,
                    int64_t width) {
  return broadcast(Expr::fromIndex(b, index).to(type), width);
}

ComplexExpr broadcastScalar(ImplicitLocOpBuilder &b, Value scalar,
                            int64_t width) {
  return ComplexExpr::split(b, scalar).map(
      [&](const Expr &part) { return broadcast(toCarrier(part), width); });
}

Expr fma(const Expr &a, const Expr &b, const Expr &c) {
  return a.apply<vector::FMAOp>(b, c);
}

ComplexExpr multiply(const ComplexExpr &x, const ComplexExpr &factor) {
  if (!x.im)
    return {x.re * factor.re, x.re * factor.im};
  ComplexExpr crossed{x.im * factor.im, x.im * factor.re};
  return {fma(x.re, factor.re, -crossed.re), fma(x.re, factor.im, crossed.im)};
}

Expr pickLanes(const Expr &lhs, const Expr &rhs, ArrayRef<int64_t> mask) {
  if (llvm::equal(mask, llvm::seq(widthOf(lhs))))
    return lhs;
  ImplicitLocOpBuilder &b = lhs.getBuilder();
  return {b, vector::ShuffleOp::create(b, lhs, rhs, mask)};
}

Expr pickLanesMerging(const Expr &lhs, const Expr &rhs,
                      ArrayRef<int64_t> mask) {
  using Source = std::pair<Value, int64_t>;
  auto choose = [](Value first, Value second, int64_t lane) {
    int64_t width = cast<VectorType>(first.getType()).getNumElements();
    return lane < width ? Source(first, lane) : Source(second, lane - width);
  };
  SetVector<Value> vectors;
  Mask merged;
  for (int64_t lane : mask) {
    Source source = choose(lhs, rhs, lane);
    if (auto inner = source.first.getDefiningOp<vector::ShuffleOp>())
      source =
          choose(inner.getV1(), inner.getV2(), inner.getMask()[source.second]);
    vectors.insert(source.first);
    if (vectors.size() > 2 || source.first.getType() != vectors[0].getType())
      return pickLanes(lhs, rhs, mask);
    merged.push_back(
        source.second +
        (source.first == vectors[0]
             ? 0
             : cast<VectorType>(source.first.getType()).getNumElements()));
  }
  ImplicitLocOpBuilder &b = lhs.getBuilder();
  return pickLanes({b, vectors.front()}, {b, vectors.back()}, merged);
}

Expr pick(const Expr &vector, int64_t begin, int64_t count, int64_t step) {
  return pickLanesMerging(vector, vector, makeMask(count, [&](int64_t lane) {
                            return begin + lane * step;
                          }));
}

Expr pickVariable(const Expr &vector, const Index &lane) {
  ImplicitLocOpBuilder &b = vector.getBuilder();
  return broadcast({b, vector::ExtractOp::create(b, vector, lane.fold(b))}, 1);
}

Expr concatenate(ArrayRef<Expr> vectors) {
  if (vectors.size() == 1)
    return vectors.front();
  size_t half = llvm::PowerOf2Ceil(vectors.size()) / 2;
  Expr low = concatenate(vectors.take_front(half));
  Expr high = concatenate(vectors.drop_front(half));
  return pickLanes(low, widen(high, widthOf(low)),
                   llvm::to_vector(llvm::seq(widthOf(low) + widthOf(high))));
}

Expr reinterpret(const Expr &vector, Type element) {
  ImplicitLocOpBuilder &b = vector.getBuilder();
  int64_t bytes = widthOf(vector) * byteSize(vector.getElementType());
  return {b, b.createOrFold<vector::BitCastOp>(
                 VectorType::get(bytes / byteSize(element), element), vector)};
}

Expr zip(ArrayRef<Expr> vectors) {
  int64_t count = vectors.size(), width = widthOf(vectors.front());
  Expr all = concatenate(vectors);
  return pickLanes(all, all, makeMask(count * width, [&](int64_t lane) {
                     return lane % count * width + lane / count;
                   }));
}

Expr repeat(const Expr &vector, int64_t width) {
  return pickLanes(vector, vector, makeMask(width, [&](int64_t lane) {
                     return lane % widthOf(vector);
                   }));
}

Expr widen(const Expr &vector, int64_t width) {
  return pickLanes(vector, vector, makeMask(width, [&](int64_t lane) {
                     return std::min(lane, widthOf(vector) - 1);
                   }));
}

Expr interleave(const ComplexExpr &parts) {
  int64_t width = widthOf(parts.re);
  return pickLanesMerging(parts.re, parts.im,
                          makeMask(2 * width, [&](int64_t lane) {
                            return lane / 2 + lane % 2 * width;
                          }));
}

ComplexExpr deinterleave(const Expr &pairs) {
  int64_t width = widthOf(pairs) / 2;
  return {pick(pairs, 0, width, 2), pick(pairs, 1, width, 2)};
}

int64_t getBlockWidth(const Expr &vector) {
  return std::min(widthOf(vector),
                  kBlockBytes / byteSize(vector.getElementType()));
}

/// Transposes a square whose cells are `cell` lanes wide, in each `span` lanes
/// of rows that are `rowStep` apart. Each round unzips neighbouring rows, which
/// is one instruction both within 128-bit blocks and across them.
static void transposeCells(MutableArrayRef<Expr> rows, int64_t rowStep,
                           int64_t cell, int64_t span) {
  int64_t width = widthOf(rows.front()), side = span / cell;
  for (int64_t round = 1; round < side; round *= 2) {
    SmallVector<Expr> next(side);
    for (int64_t row = 0; row < side; ++row)
      next[row / 2 + row % 2 * (side / 2)] =
          pickLanes(rows[(row & ~1) * rowStep], rows[(row | 1) * rowStep],
                    makeMask(width, [&](int64_t lane) {
                      int64_t column = 2 * (lane % span / cell) + row % 2;
                      return column / side * width + lane / span * span +
                             column % side * cell + lane % cell;
                    }));
    for (auto [row, value] : llvm::enumerate(next))
      rows[row * rowStep] = value;
  }
}

void transposeBlocks(MutableArrayRef<Expr> rows) {
  transposeCells(rows, 1, 1, getBlockWidth(rows.front()));
}

void transpose(MutableArrayRef<Expr> rows) {
  int64_t width = widthOf(rows.front()), block = getBlockWidth(rows.front());
  for (int64_t first = 0; first < width; first += block)
    transposeBlocks(rows.slice(first, block));
  for (int64_t first = 0; first < block; ++first)
    transposeCells(rows.drop_front(first), block, block, width);
}

void transpose(MutableArrayRef<ComplexExpr> rows) {
  for (Expr ComplexExpr::*part : {&ComplexExpr::re, &ComplexExpr::im}) {
    if (!(rows.front().*part))
      continue;
    SmallVector<Expr> vectors = llvm::map_to_vector(
        rows, [&](const ComplexExpr &row) { return row.*part; });
    transpose(vectors);
    for (auto [row, vector] : llvm::zip_equal(rows, vectors))
      row.*part = vector;
  }
}

void transposeSquare(int64_t side, function_ref<Expr(int64_t)> load,
                     function_ref<void(int64_t, const Expr &)> store) {
  SmallVector<Expr> square = llvm::map_to_vector(llvm::seq(side), load);
  transpose(square);
  for (auto [row, words] : llvm::enumerate(square))
    store(row, words);
}

} // namespace mlir::qfft
