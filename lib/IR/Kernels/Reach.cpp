//===- Reach.cpp - The windows of an op along time ------------------------===//

#include "qfft/IR/Reach.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

Index Reach::findFirst(const Index &t) const {
  return (t * stride + llvm::mod(first, repeats)) / repeats +
         llvm::divideFloorSigned(first, repeats);
}

Index Reach::countReady(const Index &count) const {
  Index room = count * repeats + (stride - 1 - last);
  return (last < stride ? room : max(room, 0)) / stride;
}

Value Rows::takePadded(const Reach &reach, const Index &begin,
                       const Index &size, Value padding) {
  Index before = min(max(0 - begin, 0), size);
  Index inside =
      max(min(countKnown(reach.tensor) - (begin + before), size - before), 0);
  Value rows = take(reach, begin + before, inside);
  Shape low(rankOf(rows)), high(rankOf(rows));
  low[reach.axis] = before;
  high[reach.axis] = size - before - inside;
  SmallVector<OpFoldResult> lows = foldAll(b, low), highs = foldAll(b, high);
  return tensor::PadOp::create(b, Type(), rows, lows, highs, padding);
}
