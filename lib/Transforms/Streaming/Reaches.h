//===- Reaches.h - How each op reads along time ---------------------------===//

#ifndef QFFT_TRANSFORMS_STREAMING_REACHES_H
#define QFFT_TRANSFORMS_STREAMING_REACHES_H

#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/Tensors.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::qfft {

using Reaches = llvm::Expected<SmallVector<Reach>>;

template <typename Model, typename OpTy>
using ReachModel = ReachOpInterface::ExternalModel<Model, OpTy>;

/// These attach `ReachOpInterface`.
void registerLayerReaches(DialectRegistry &registry);
void registerLoopReaches(DialectRegistry &registry);
void registerViewReaches(DialectRegistry &registry);
inline void registerReaches(DialectRegistry &registry) {
  registerLayerReaches(registry);
  registerLoopReaches(registry);
  registerViewReaches(registry);
}

/// Whether it is a loop that does not run over time.
bool isBatchLoop(Operation *op);
/// The operands that give the shape of a new tensor, a view or a part.
ValueRange getDynamicSizes(Operation *op);

/// `value` and what it follows from through the ops that `passes` accepts, the
/// nearest first.
inline SetVector<Value> traceBack(Value value,
                                  function_ref<bool(Operation *)> passes) {
  SetVector<Value> sources;
  sources.insert(value);
  for (size_t next = 0; next < sources.size(); ++next)
    if (Operation *op = sources[next].getDefiningOp(); op && passes(op))
      sources.insert_range(op->getOperands());
  return sources;
}

/// The reaches of the op whose `rows` are wanted, which is known to have them.
inline SmallVector<Reach> getReaches(const Rows &rows) {
  return llvm::cantFail(cast<ReachOpInterface>(rows.result.getOwner())
                            .getReaches(rows.result, rows.axis));
}

/// A copy of the op, which reads the wanted rows where it read all.
inline Operation *cloneOnSameRows(Rows &rows) {
  IRMapping operands;
  for (const Reach &reach : getReaches(rows))
    operands.map(reach.tensor, rows.take(reach, rows.first, rows.count));
  Operation *op = rows.result.getOwner();
  Operation *copy = rows.b.clone(*op, rows.mapping);
  for (OpOperand &operand : op->getOpOperands())
    if (Value taken = operands.lookupOrNull(operand.get()))
      copy->setOperand(operand.getOperandNumber(), taken);
  return copy;
}

/// `type` with a dynamic size on `axis`.
inline RankedTensorType withAnyLength(Type type, int64_t axis) {
  auto tensor = cast<RankedTensorType>(type);
  SmallVector<int64_t> shape(tensor.getShape());
  shape[axis] = ShapedType::kDynamic;
  return tensor.clone(shape);
}

} // namespace mlir::qfft

#endif // QFFT_TRANSFORMS_STREAMING_REACHES_H
