//===- Parameters.h - The further operands of an elementwise op -----------===//

#ifndef QFFT_TRANSFORMS_PARAMETERS_H
#define QFFT_TRANSFORMS_PARAMETERS_H

#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/Tensors.h"

namespace mlir::qfft {

/// Whether they are quantization parameters. Otherwise they broadcast.
inline bool takesParameters(OperationName name) {
  return llvm::is_contained(name.getAttributeNames(), "axis");
}

/// Empty if the op declares no such attribute, or leaves it out.
inline std::optional<int64_t> findInteger(Operation *op, StringRef name) {
  auto attr = dyn_cast_or_null<IntegerAttr>(
      op->getInherentAttr(name).value_or(Attribute()));
  return attr ? std::optional(attr.getInt()) : std::nullopt;
}

/// How `op` reads `tensor`, which is an operand after its first.
inline Operand describeOperand(ElementwiseOpInterface op, Value tensor) {
  int64_t rank = rankOf(op->getResult(0));
  if (!takesParameters(op->getName()))
    return Operand::broadcast(tensor, rank);
  return Operand::parameter(tensor, rank, findInteger(op, "axis"),
                            findInteger(op, "block_size"));
}

} // namespace mlir::qfft

#endif // QFFT_TRANSFORMS_PARAMETERS_H
