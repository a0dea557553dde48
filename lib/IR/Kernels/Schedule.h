//===- Schedule.h - In what order the ops of a kernel run -----------------===//
//
// The one statement of what can be fused. Forming a kernel asks it of each
// candidate, the verifier of each body, and the emitters follow its answer.
//
//===----------------------------------------------------------------------===//

#ifndef QFFT_IR_KERNELS_SCHEDULE_H
#define QFFT_IR_KERNELS_SCHEDULE_H

#include "qfft/IR/Ops.h"
#include "qfft/Support/Limits.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/Error.h"

namespace mlir::qfft {

class Schedule {
public:
  /// `ops` are in program order. The error says why they cannot run as one.
  static llvm::Expected<Schedule> get(ArrayRef<Operation *> ops,
                                      ValueRange results);

  /// A leader. Unless it writes outputs, it fills a tile for those after it.
  struct Stage {
    LeaderOpInterface op;
    /// For a cut in hops: how far its tile lies from the output's.
    int64_t shift = 0;
    /// The stage that is cut in hops and reads this one's rows, if any.
    Operation *owner = nullptr;
  };
  struct Output {
    /// The result, or that of which it is a view as complex or as real.
    Value tensor;
    /// The stage on whose stores it rides. If null, it has a loop of its own.
    Operation *writer = nullptr;
  };
  /// The ops that are computed in one place, with the way to each.
  using Trace = llvm::MapVector<Value, Window>;

  bool contains(Value tensor) const {
    return ops.contains(tensor.getDefiningOp());
  }

  SmallVector<Stage> stages;
  SmallVector<Output> outputs;
  /// The cut that all stages share.
  Cut cut = Cut::None;
  /// For a cut in rows or lines: on this many axes from the first.
  int64_t leading = kMaxRank;
  /// One for each output, then one for the input of each stage, and then one
  /// for each other tensor that a stage loads.
  SmallVector<Trace> traces;

private:
  Trace trace(const Window &start) const;
  /// The way from `traces[index]` to a stage, or null.
  const Window *findWay(size_t index, const Stage &stage) const;
  llvm::Error cutInRows();
  llvm::Error cutInHops();
  llvm::Error cutInLines();

  SetVector<Operation *> ops;
};

/// The ops of a body that a schedule takes: all but sizes and constants.
SmallVector<Operation *> getTensorOps(KernelOp kernel);

/// What a remark calls `op`. A generic goes by the op that it came from, or by
/// the only op in its body.
StringRef getSourceName(Operation *op);

/// Replaces each kernel under `root` by its body.
void inlineKernels(Operation *root);

} // namespace mlir::qfft

#endif // QFFT_IR_KERNELS_SCHEDULE_H
