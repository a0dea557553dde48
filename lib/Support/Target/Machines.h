//===- Machines.h - The tables of instructions and cores ------------------===//

#ifndef QFFT_SUPPORT_TARGET_MACHINES_H
#define QFFT_SUPPORT_TARGET_MACHINES_H

#include "qfft/Support/Target.h"

namespace mlir::qfft {

/// How operands are laid out for one way of multiplying integers.
struct DotFormat {
  Target::Dot dot;
  /// How many products go into each lane.
  int64_t packing;
  /// Of an input or a weight; 0 means as wide as the sums.
  int64_t scalarBytes;
  /// How many rows of sums one register holds.
  int64_t rows;
  bool takesUnsignedInputs;
};
const DotFormat &getFormat(Target::Dot dot);

struct DotInstruction {
  /// The format, and the best one of the machines that use this instruction.
  Target::Dot dot, best;
  int64_t vectorBytes;
  llvm::StringLiteral feature, intrinsic;
  enum class Operands : uint8_t {
    InputsWeights,
    SumInputsWeights,
    SumWeightsInputs
  } operands;
};
/// Null for `Plain`, which needs no special instruction.
const DotInstruction *findInstruction(Target::Dot dot, const Target &target);

/// How many rows of `vectors` sums a matrix tile may have in WebAssembly, whose
/// engines load all inputs of a step before they multiply any.
int64_t countWasmTileRows(int64_t vectors, const Target &target);

/// Sets the members of `target` that follow from its features.
void describeMachine(Target &target);

} // namespace mlir::qfft

#endif // QFFT_SUPPORT_TARGET_MACHINES_H
