//===- Interfaces.h - What passes ask of ops ------------------------------===//

#ifndef QFFT_IR_INTERFACES_H
#define QFFT_IR_INTERFACES_H

#include "mlir/IR/OpDefinition.h"
#include "qfft/IR/Reach.h"
#include "qfft/Support/ConvolutionGeometry.h"

namespace mlir::qfft {

/// Which elements of `tensor` a run of an op's result reads.
struct Window {
  enum class Fit : uint8_t {
    /// Those at the same positions, in a tensor of the same shape.
    Same,
    /// The same, but the result's last axis runs over their two parts.
    Parts,
    Other,
  };
  enum class Reuse : uint8_t {
    None,
    /// A few runs read each element, as when frames overlap.
    Overlap,
    /// Any number do.
    Broadcast,
  };

  Value tensor;
  /// On this many axes from the first, the positions are the same.
  int64_t leading = 0;
  /// What is added to the position on the last axis, if that is all.
  std::optional<int64_t> shift;
  Fit fit = Fit::Other;
  Reuse reuse = Reuse::None;
  /// At how many places the op's code reads it.
  int64_t places = 1;
  /// Whether the positions depend on the elements of a tensor.
  bool isLookup = false;
  /// Whether a leader loads through it, as it does through its first window.
  bool isLoaded = false;
};

/// How a leader's work can be cut into tiles.
enum class Cut : uint8_t {
  /// It cannot, so it is the only leader of its kernel.
  None,
  /// On the leading axes of its window.
  Rows,
  /// On its last axis; a tile reads the rows that reach into it.
  Hops,
  /// On the axes that a reduction keeps.
  Lines,
};

} // namespace mlir::qfft

#include "qfft/IR/Interfaces.h.inc"

#endif // QFFT_IR_INTERFACES_H
