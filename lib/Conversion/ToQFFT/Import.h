//===- Import.h - What the conversions into qfft share --------------------===//

#ifndef QFFT_CONVERSION_TOQFFT_IMPORT_H
#define QFFT_CONVERSION_TOQFFT_IMPORT_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/Conversion/Passes.h"
#include "qfft/IR/Constant.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/Tensors.h"

namespace mlir::qfft {

/// Builds what stands for an op's results, or says why it cannot.
using Imported = llvm::Expected<SmallVector<Value>>;
using Importer = std::function<Imported(ImplicitLocOpBuilder &, Operation *)>;

/// Adds a pattern for the op `name`. An op that `import` declines, or for which
/// it builds invalid qfft ops, stays as it is, with a remark.
void addImporter(RewritePatternSet &patterns, StringRef name, Importer import);

template <typename OpTy>
void addImporter(RewritePatternSet &patterns,
                 Imported (*import)(ImplicitLocOpBuilder &, OpTy)) {
  addImporter(patterns, OpTy::getOperationName(),
              [import](ImplicitLocOpBuilder &b, Operation *op) {
                return import(b, cast<OpTy>(op));
              });
}

/// The same bits as integers of another signedness, or widened to more bits.
Value convertIntegers(ImplicitLocOpBuilder &b, Value tensor, Type element);

/// Floats as the quantized type `type`, or the reason why qfft cannot.
llvm::Expected<Value> quantizeTo(ImplicitLocOpBuilder &b, Value floats,
                                 RankedTensorType type, bool offsetFirst);
/// The floats that a tensor of a quantized type stands for.
llvm::Expected<Value> dequantizeFrom(ImplicitLocOpBuilder &b, Value quantized);

/// Reports a `qcast` or `dcast` that is left, since folding would drop a pair.
LogicalResult refuseQuantCasts(Operation *root);

inline Imported single(llvm::Expected<Value> result) {
  if (!result)
    return result.takeError();
  return SmallVector<Value>{*result};
}

inline Type getIntegerType(Builder &b, unsigned width, bool isUnsigned) {
  return isUnsigned ? b.getIntegerType(width, /*isSigned=*/false)
                    : b.getIntegerType(width);
}

} // namespace mlir::qfft

#endif // QFFT_CONVERSION_TOQFFT_IMPORT_H
