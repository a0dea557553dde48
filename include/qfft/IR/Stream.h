//===- Stream.h - What callers need to know of a stream -------------------===//

#ifndef QFFT_IR_STREAM_H
#define QFFT_IR_STREAM_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"

namespace mlir::qfft {

inline constexpr StringLiteral kStartSuffix = "_start", kStepSuffix = "_step";

/// The `qfft.stream` of a function `f_step`, which has the type
/// `(arguments, states, position, ends) -> (results, states, counts)`.
struct StreamDescription {
  /// Empty if `function` has no such attribute, or one that does not fit it.
  static std::optional<StreamDescription> get(Operation *function);
  DictionaryAttr toAttribute(MLIRContext *context) const;

  size_t countStates(FunctionType step) const {
    return step.getNumResults() - 2 * resultAxes.size();
  }

  /// The time axis of each; -1 for an argument that has none.
  SmallVector<int64_t> argumentAxes, resultAxes;
  /// The most input steps by which an output trails the input at its own time.
  int64_t latency = 0;
  /// Each `period` steps of input give `rate` of the fastest result.
  int64_t period = 1, rate = 1;
  /// The most steps that a call gives beyond its input's share of those.
  int64_t slack = 0;
  /// From this position on, all sizes repeat those of earlier calls.
  int64_t horizon = 0;
};

} // namespace mlir::qfft

#endif // QFFT_IR_STREAM_H
