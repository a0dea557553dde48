//===- Expansions.h - Reshapes into several dynamic sizes -----------------===//

#ifndef QFFT_BACKEND_EXPANSIONS_H
#define QFFT_BACKEND_EXPANSIONS_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::qfft {

/// Makes `expand` a `reinterpret_cast` if it splits one axis into several of
/// dynamic size, on which `--expand-strided-metadata` crashes.
void spellOutStrides(memref::ExpandShapeOp expand);

} // namespace mlir::qfft

#endif // QFFT_BACKEND_EXPANSIONS_H
