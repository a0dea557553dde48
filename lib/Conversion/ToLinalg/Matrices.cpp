//===- Matrices.cpp - Products, sums and reshapes of lowerings ------------===//

#include "Lowerings.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::qfft;

static SmallVector<ReassociationIndices> joinAll(int64_t rank) {
  return {llvm::to_vector<2>(llvm::seq(rank))};
}

Value qfft::reshape(ImplicitLocOpBuilder &b, Value tensor,
                    ArrayRef<Index> shape) {
  Value flat =
      tensor::CollapseShapeOp::create(b, tensor, joinAll(rankOf(tensor)));
  SmallVector<int64_t> sizes = getStaticShape(shape);
  int64_t count = ShapedType::isStaticShape(sizes) ? llvm::product_of(sizes)
                                                   : ShapedType::kDynamic;
  flat = castIfNeeded(b, flat, tensorType(flat).clone({count}));
  return tensor::ExpandShapeOp::create(b, tensorType(flat).clone(sizes), flat,
                                       joinAll(sizes.size()),
                                       foldAll(b, shape));
}

Value qfft::multiplyMatrices(ImplicitLocOpBuilder &b, Value lhs, Value rhs) {
  Type element = elementType(lhs);
  Shape shape = getShape(b, lhs);
  shape.back() = getShape(b, rhs).back();
  Value zero = makeZero(b, element);
  Value zeros = linalg::FillOp::create(b, zero, makeEmpty(b, element, shape))
                    .getResult(0);
  // With the columns innermost, even plain loops vectorize without reordering a
  // sum.
  unsigned row = shape.size() - 2, depth = row + 1, column = row + 2;
  auto take = [&](unsigned first, unsigned second) {
    SmallVector<unsigned> loops = llvm::to_vector(llvm::seq(row));
    loops.append({first, second});
    return AffineMap::getMultiDimMapWithTargets(column + 1, loops,
                                                b.getContext());
  };
  SmallVector<utils::IteratorType> iterators(column + 1,
                                             utils::IteratorType::parallel);
  iterators[depth] = utils::IteratorType::reduction;
  return linalg::GenericOp::create(
             b, zeros.getType(), ValueRange{lhs, rhs}, zeros,
             ArrayRef{take(row, depth), take(depth, column), take(row, column)},
             iterators,
             [&](OpBuilder &, Location, ValueRange x) {
               linalg::YieldOp::create(
                   b, Value(Expr(b, x[2]) + Expr(b, x[0]) * Expr(b, x[1])));
             })
      .getResult(0);
}

Value qfft::accumulate(ImplicitLocOpBuilder &b, Value sum, const Index &count,
                       function_ref<Value(Value, const Index &)> add) {
  // Without a loop in its body, the op around the sum can vectorize.
  constexpr int64_t kMostUnrolled = 16;
  if (count.getConstant().value_or(INT64_MAX) <= kMostUnrolled) {
    for (int64_t step : llvm::seq(*count.getConstant()))
      sum = add(sum, step);
    return sum;
  }
  SmallVector<Value> range = materializeAll(b, {0, count, 1});
  auto loop = scf::ForOp::create(b, range[0], range[1], range[2], sum);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  scf::YieldOp::create(
      b, add(loop.getRegionIterArg(0), Index(b, loop.getInductionVar())));
  return loop.getResult(0);
}
