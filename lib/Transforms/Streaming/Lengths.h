//===- Lengths.h - The sizes that follow from a signal's length -----------===//

#ifndef QFFT_TRANSFORMS_STREAMING_LENGTHS_H
#define QFFT_TRANSFORMS_STREAMING_LENGTHS_H

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "qfft/IR/Index.h"

namespace mlir::qfft {

/// In steps of input.
inline constexpr int64_t kLongestWait = 1 << 22;
/// A length at which all has settled.
inline constexpr int64_t kLate = int64_t{1} << 32;

/// Each size of each tensor in a function's own block, as arithmetic on the
/// sizes of its arguments.
using ResolvedSizes = DenseMap<Value, SmallVector<OpFoldResult>>;

/// Rewrites `function` to compute them. `axes` has the time axis of each
/// argument, or -1.
ResolvedSizes resolveSizes(func::FuncOp function, ArrayRef<int64_t> axes);

/// The function's own arithmetic, run for any length of its signals.
class Lengths {
public:
  /// `axes` has the time axis of each argument, or -1.
  Lengths(func::FuncOp function, ArrayRef<int64_t> axes);

  bool dependsOnLength(Value value) const { return dependents.contains(value); }
  bool dependsOnLength(Operation *op) const { return ops.contains(op); }

  /// The values for one length. It remembers what it has computed.
  class Trial {
  public:
    Trial(const Lengths &lengths, int64_t length)
        : lengths(lengths), length(length) {}
    void set(Value value, int64_t least, int64_t most);
    ConstantIntRanges getRange(Value value);
    std::optional<int64_t> get(Value value);

  private:
    const Lengths &lengths;
    int64_t length;
    DenseMap<Value, ConstantIntRanges> known;
  };

  /// The least length that fails no check, if there is one up to `most`.
  std::optional<int64_t> findShortest(int64_t most) const;

  /// `mapping`, and the values for signals of `length`.
  IRMapping clone(ImplicitLocOpBuilder &b, IRMapping mapping,
                  const Index &length) const;

  /// Those that depend on the length.
  SmallVector<cf::AssertOp> checks;

private:
  DenseSet<Value> roots, dependents;
  SetVector<Operation *> ops;
};

} // namespace mlir::qfft

#endif // QFFT_TRANSFORMS_STREAMING_LENGTHS_H
