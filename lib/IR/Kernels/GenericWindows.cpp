//===- GenericWindows.cpp - What a linalg.generic reads -------------------===//

#include "Windows.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Support/Limits.h"

using namespace mlir;
using namespace mlir::qfft;

bool qfft::isPositional(Value value, Block *body) {
  llvm::SmallSetVector<Value, 8> sources;
  sources.insert(value);
  for (size_t next = 0; next < sources.size(); ++next) {
    Value source = sources[next];
    if (!source.getType().isIndex() && !source.getType().isInteger(1))
      return false;
    Operation *op = source.getDefiningOp();
    if (source.getParentBlock() != body || isa_and_nonnull<tensor::DimOp>(op))
      continue;
    if (!op)
      return false;
    sources.insert_range(op->getOperands());
  }
  return true;
}

bool qfft::isLookup(tensor::ExtractOp extract) {
  return llvm::any_of(extract.getIndices(), [&](Value index) {
    return !isPositional(index, extract->getBlock());
  });
}

StringRef qfft::findTypeObstacle(Type type) {
  if (!isBufferElement(getElementTypeOrSelf(type)))
    return "no vector holds its type of element";
  if (isa<UnrankedTensorType>(type))
    return "it has no rank";
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (tensor && tensor.getEncoding())
    return "it has a tensor with an encoding";
  return tensor && tensor.getRank() > kMaxRank ? "its rank is above the limit"
                                               : "";
}

static bool isLinear(AffineExpr expr) {
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary)
    return !isa<AffineSymbolExpr>(expr);
  return (expr.getKind() == AffineExprKind::Add ||
          expr.getKind() == AffineExprKind::Mul) &&
         isLinear(binary.getLHS()) && isLinear(binary.getRHS());
}

static bool canVectorize(Operation &op, Block *body) {
  if (auto extract = dyn_cast<tensor::ExtractOp>(op))
    return extract.getTensor().getParentBlock() != body &&
           findTypeObstacle(extract.getTensor().getType()).empty() &&
           !(isNibble(extract.getType()) && isLookup(extract));
  if (auto dim = dyn_cast<tensor::DimOp>(op))
    return dim.getSource().getParentBlock() != body && dim.getConstantIndex();
  if (isa<linalg::IndexOp, linalg::YieldOp, complex::CreateOp, complex::ReOp,
          complex::ImOp, complex::ConstantOp>(op))
    return true;
  if (op.getNumResults() != 1 || isa<ShapedType>(op.getResult(0).getType()))
    return false;
  Type type = op.getResult(0).getType();
  if (isa<UnrealizedConversionCastOp>(op))
    return op.getNumOperands() == 1 &&
           signless(type) == signless(op.getOperand(0).getType());
  return isa_and_nonnull<arith::ArithDialect, math::MathDialect>(
             op.getDialect()) &&
         (isa<arith::ConstantOp>(op) || op.hasTrait<OpTrait::Elementwise>());
}

namespace {

/// How the indices of one read follow from the loops.
struct Indices {
  explicit Indices(AffineMap map) : used(~getUnusedDimsBitVector(map)) {
    for (AffineExpr expr : map.getResults()) {
      auto dim = dyn_cast<AffineDimExpr>(expr);
      loops.push_back(dim ? dim.getPosition() : kNoLoop);
    }
  }

  Indices(linalg::GenericOp op, tensor::ExtractOp extract)
      : used(op.getNumLoops()) {
    SetVector<Value> parts;
    for (Value index : extract.getIndices()) {
      auto loop = index.getDefiningOp<linalg::IndexOp>();
      loops.push_back(loop && loop->getParentOp() == op ? loop.getDim()
                                                        : kNoLoop);
      parts.insert(index);
    }
    for (size_t next = 0; next < parts.size(); ++next) {
      Operation *part = parts[next].getDefiningOp();
      if (!part || part->getParentOp() != op)
        continue;
      parts.insert_range(part->getOperands());
      if (auto loop = dyn_cast<linalg::IndexOp>(part))
        used.set(loop.getDim());
      divides |= isa<arith::DivUIOp, arith::DivSIOp, arith::FloorDivSIOp>(part);
      wraps |= isa<arith::RemUIOp, arith::RemSIOp>(part);
      bends |= !isa<linalg::IndexOp, arith::ConstantOp, arith::AddIOp,
                    arith::SubIOp, arith::MulIOp>(part);
      if (isa<arith::MulIOp>(part))
        stride = getConstantIntValue(part->getOperand(1)).value_or(0);
    }
  }

  static constexpr int64_t kNoLoop = -1;
  /// For each index, the loop that it simply is.
  SmallVector<int64_t> loops;
  llvm::SmallBitVector used;
  bool divides = false, wraps = false, bends = false;
  /// A factor in the indices, such as the hop of frames.
  int64_t stride = 0;
};

} // namespace

static Window::Reuse findReuse(RankedTensorType result, RankedTensorType source,
                               const Indices &indices) {
  bool isStatic = result.hasStaticShape() && source.hasStaticShape();
  if (isStatic && result.getNumElements() <= source.getNumElements() &&
      indices.used.all())
    return Window::Reuse::None;
  for (auto [loop, size] : llvm::enumerate(result.getShape()))
    if (size != 1 && !indices.used[loop])
      return Window::Reuse::Broadcast;
  if (indices.divides != indices.wraps)
    return Window::Reuse::Broadcast;
  bool overlaps =
      static_cast<int64_t>(indices.used.count()) > source.getRank() &&
      (ShapedType::isDynamic(result.getShape().back()) ||
       indices.stride < result.getShape().back());
  return overlaps ? Window::Reuse::Overlap : Window::Reuse::None;
}

/// Whether `extract` looks up rows too short for a vector. Loops find such a
/// row once, where a gather would find it for each element.
static bool looksUpShortRows(linalg::GenericOp op, tensor::ExtractOp extract) {
  constexpr int64_t kShortestVector = 16;
  if (!isLookup(extract) || op.getNumLoops() == 0 ||
      Indices(op, extract).loops.back() != op.getNumLoops() - 1)
    return false;
  int64_t length = tensorType(op.getResult(0)).getShape().back();
  return length > 1 && length < kShortestVector;
}

namespace {

struct GenericWindows : WindowModel<GenericWindows, linalg::GenericOp> {
  std::string findObstacle(Operation *operation) const {
    auto op = cast<linalg::GenericOp>(operation);
    if (!op.hasPureTensorSemantics() || op->getNumResults() == 0)
      return "it does not give tensors";
    if (op.getNumReductionLoops() != 0)
      return "its reduction is not one op that may take the terms in any "
             "order, on f32, f64 or integers, after ops that work on vectors";
    for (OpOperand &operand : op->getOpOperands()) {
      AffineMap map = op.getMatchingIndexingMap(&operand);
      if (StringRef obstacle = findTypeObstacle(operand.get().getType());
          !obstacle.empty())
        return obstacle.str();
      if (!llvm::all_of(map.getResults(), isLinear))
        return "an indexing map is not linear";
      if (op.isDpsInit(&operand) && !map.isIdentity())
        return "it does not write its result in order";
    }
    for (Operation &inner : *op.getBody())
      if (!canVectorize(inner, op.getBody()))
        return ("its " + inner.getName().getStringRef() +
                " does not work on vectors here")
            .str();
    for (auto extract : op.getBody()->getOps<tensor::ExtractOp>())
      if (looksUpShortRows(op, extract))
        return "it looks up short rows, where a gather is slower";
    return {};
  }

  SmallVector<Window> getWindows(Operation *operation) const {
    auto op = cast<linalg::GenericOp>(operation);
    RankedTensorType result = tensorType(op.getResult(0));
    SmallVector<Window> windows;
    auto add = [&](Value tensor, const Indices &indices) -> Window & {
      Window &window = windows.emplace_back();
      window.tensor = tensor;
      while (window.leading < rankOf(tensor) &&
             indices.loops[window.leading] == window.leading)
        ++window.leading;
      if (rankOf(tensor) > 0 && result.getRank() > 0 &&
          indices.loops.back() == result.getRank() - 1)
        window.shift = 0;
      window.reuse = findReuse(result, tensorType(tensor), indices);
      // A run that bends is read again, element by element.
      window.places = indices.bends ? 2 : 1;
      return window;
    };
    for (OpOperand &operand : op->getOpOperands()) {
      if (!isa<TensorType>(operand.get().getType()) ||
          !op.payloadUsesValueFromOperand(&operand))
        continue;
      AffineMap map = op.getMatchingIndexingMap(&operand);
      Window &window = add(operand.get(), Indices(map));
      if (map.isIdentity())
        window.fit = Window::Fit::Same;
    }
    for (auto extract : op.getBody()->getOps<tensor::ExtractOp>())
      add(extract.getTensor(), {op, extract}).isLookup = isLookup(extract);
    return windows;
  }
};

} // namespace

void qfft::attachGenericWindows(MLIRContext &context) {
  linalg::GenericOp::attachInterface<GenericWindows>(context);
}
