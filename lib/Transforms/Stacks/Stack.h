//===- Stack.h - Layers that follow each other along time -----------------===//

#ifndef QFFT_TRANSFORMS_STACKS_STACK_H
#define QFFT_TRANSFORMS_STACKS_STACK_H

#include "qfft/IR/Ops.h"

namespace mlir::qfft {

/// How an op's result follows from its operands along time.
struct TimeStep {
  /// Empty if a piece of the result along `axis` needs more than pieces of the
  /// operands, or depends on where it lies.
  static std::optional<TimeStep> get(Operation *op, int64_t axis);

  Operation *op;
  int64_t axis;
  /// The operands that have a time axis, and which it is.
  SmallVector<std::pair<OpOperand *, int64_t>, 2> inputs;
  /// A pointwise op has the default one.
  ConvolutionAxis window;
  /// From the first tap to the last.
  int64_t reach = 0;
  /// How many weights it has, which is the products for each site.
  int64_t weights = 0;
};

/// In program order. Only the last op's result is used outside.
using Stack = SmallVector<TimeStep, 0>;

/// The stacks in `block` that have several convolutions.
std::vector<Stack> findStacks(Block &block);

/// Ops of a stack that run on one piece of time, with their attributes as they
/// are. That leaves wrong elements near each end at which the signal was cut.
struct Section {
  /// Ends a section before each layer that changes the rate and through which
  /// all passes. Empty if paths of different rates meet.
  static std::vector<Section> split(const Stack &stack);

  /// How many elements of each tensor make one unit of time. A piece loses
  /// whole units at each end.
  int64_t getRate(Value tensor) const { return rates.lookup(tensor); }
  Value getResult() const { return steps.back().op->getResult(0); }
  /// The most elements that each tensor has, if `length` of the result are
  /// right.
  DenseMap<Value, int64_t> findLargest(int64_t length) const;

  ArrayRef<TimeStep> steps;
  DenseMap<Value, int64_t> rates;
  /// The wrong elements at the start and at the end of the result.
  std::array<int64_t, 2> margins = {};
};

} // namespace mlir::qfft

#endif // QFFT_TRANSFORMS_STACKS_STACK_H
