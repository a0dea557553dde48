//===- Reach.h - The windows of an op along time --------------------------===//

#ifndef QFFT_IR_REACH_H
#define QFFT_IR_REACH_H

#include "mlir/IR/IRMapping.h"
#include "qfft/IR/Index.h"
#include "llvm/Support/Error.h"

namespace mlir::qfft {

/// Row `t` of a result reads those rows of `tensor` that exist from
/// `(t * stride + first) / repeats` to `(t * stride + last) / repeats`.
struct Reach {
  /// The first row that row `t` reads. It may be negative.
  Index findFirst(const Index &t) const;
  /// How many rows of the result need no more than `count` of the tensor.
  Index countReady(const Index &count) const;

  Value tensor;
  int64_t axis = 0;
  /// Whether the result has exactly the tensor's rows.
  bool isSame = true;
  int64_t stride = 1, repeats = 1, first = 0, last = 0;
  /// The index, inside the op, of a read whose place the op computes. The
  /// numbers above are then for the caller to measure.
  Value position = {};
  /// How many rows that read takes.
  int64_t extent = 1;
};

/// The rows of a result that are wanted, and the way to those of the operands.
class Rows {
public:
  Rows(ImplicitLocOpBuilder &b, IRMapping &mapping, OpResult result,
       int64_t axis, Index first, Index count)
      : b(b), mapping(mapping), result(result), axis(axis),
        first(std::move(first)), count(std::move(count)) {}
  virtual ~Rows() = default;

  /// These rows must exist, if there are any.
  virtual Value take(const Reach &reach, const Index &begin,
                     const Index &size) = 0;
  /// How many rows of `tensor` there are so far.
  virtual Index countKnown(Value tensor) = 0;
  /// For a read with a `position`: all that it may need, and which row that
  /// starts with.
  virtual std::pair<Value, Index> takeAll(Value tensor) { return {tensor, 0}; }
  /// What a loop carries: `initial` at first, and later what `suspend` was last
  /// given. The calls of both come in the same order.
  virtual Value resume(Value initial) { return initial; }
  virtual void suspend(Value carried) {}

  /// Like `take`, with `padding` for the rows that do not exist.
  Value takePadded(const Reach &reach, const Index &begin, const Index &size,
                   Value padding);

  ImplicitLocOpBuilder &b;
  /// Of the values that have no time axis.
  IRMapping &mapping;
  OpResult result;
  int64_t axis;
  /// The count may turn out to be 0.
  Index first, count;
};

} // namespace mlir::qfft

#endif // QFFT_IR_REACH_H
