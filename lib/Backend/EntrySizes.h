//===- EntrySizes.h - Sizes recomputed at the start of a call -------------===//

#ifndef QFFT_BACKEND_ENTRYSIZES_H
#define QFFT_BACKEND_ENTRYSIZES_H

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "qfft/IR/Index.h"

namespace mlir::qfft {

/// Copies the arithmetic behind a function's sizes to another place, where it
/// depends only on the sizes of the arguments and on integer arguments.
class EntrySizes {
public:
  /// `dynamicSizes` has an `i64` for each `?` in the argument types of
  /// `function`, and `integers` stands for its integer arguments. A failed
  /// check branches to `invalid`.
  EntrySizes(ImplicitLocOpBuilder &b, func::FuncOp function,
             ValueRange dynamicSizes, ValueRange integers, Block *invalid);

  /// Null if `value` depends on anything else.
  Value recompute(Value value);
  std::optional<Shape> getShape(Value buffer);
  /// Also takes sizes that vary, as those of tiles do, up to a bound.
  std::optional<Shape> getLargestShape(memref::AllocOp allocation);
  struct Reach {
    /// False only if the op does not run.
    Condition mayRun = true;
    /// Whether it is sure to run otherwise.
    bool isExact = true;
  };
  /// Decides the branches and loops around `op`, as far as it can.
  Reach getReach(Operation *op);

  void require(const Condition &condition);
  /// The bytes of a buffer, which must be within the limits.
  Index requireBytes(ArrayRef<Index> shape, Type element);

private:
  std::optional<Condition> holds(Value condition);
  /// Makes `chosen` be `shape` where `condition` holds. If that is unknown,
  /// the call requires them to be equal, and this fails if they never are.
  LogicalResult choose(const std::optional<Condition> &condition,
                       ArrayRef<Index> shape, Shape &chosen);
  /// Whether the op around `region` runs it.
  std::optional<Condition> isEntered(Region &region);
  /// Follows arithmetic that grows with its operands.
  std::optional<Index> findUpperBound(Value size);
  std::optional<Index> findUpperBound(AffineExpr term,
                                      affine::AffineApplyOp apply);
  void cloneSafely(Operation *op);
  std::optional<Shape> recomputeAll(ArrayRef<OpFoldResult> sizes);

  ImplicitLocOpBuilder &b;
  Block *invalid;
  IRMapping values;
  DenseMap<Value, Shape> argumentShapes;
  DenseSet<Value> unavailable;
  DenseMap<Value, std::optional<Index>> bounds;
};

} // namespace mlir::qfft

#endif // QFFT_BACKEND_ENTRYSIZES_H
