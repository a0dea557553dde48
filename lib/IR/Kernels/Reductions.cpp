//===- Reductions.cpp - The matrix products and reductions that lead ------===//

#include "Reductions.h"

#include "Windows.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "qfft/IR/Dialect.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

static bool isSummable(Type type) {
  return isF32OrF64(type) || (isReal(type) && type.isSignlessInteger());
}

std::optional<Contraction> Contraction::get(ArrayRef<AffineMap> maps,
                                            RankedTensorType result) {
  AffineMap out = maps[2];
  if (!isSummable(result.getElementType()) || result.getRank() == 0 ||
      result.getShape().back() == 1 ||
      out.getNumDims() != out.getNumResults() + 1 ||
      !llvm::all_of(maps,
                    [](AffineMap map) { return map.isProjectedPermutation(); }))
    return std::nullopt;
  unsigned column = out.getDimPosition(result.getRank() - 1);
  unsigned depth = getUnusedDimsBitVector(out).find_first();
  unsigned right = maps[1].isFunctionOfDim(column);
  AffineMap lhs = maps[1 - right], rhs = maps[right];
  if (lhs.isFunctionOfDim(column) || !rhs.isFunctionOfDim(column) ||
      !lhs.isFunctionOfDim(depth) || !rhs.isFunctionOfDim(depth))
    return std::nullopt;
  std::optional<Contraction> contraction;
  for (auto [axis, size] : llvm::enumerate(result.getShape())) {
    unsigned loop = out.getDimPosition(axis);
    if (!rhs.isFunctionOfDim(loop) && !lhs.isFunctionOfDim(loop))
      return std::nullopt;
    // With one row, packing would be most of the work. A reduction needs none.
    if (!rhs.isFunctionOfDim(loop) && size != 1)
      contraction = {right, column, depth, loop};
  }
  return contraction;
}

Operation *qfft::findCombiner(Block *body) {
  Value before = body->getArguments().back();
  Operation *op = body->back().getOperand(0).getDefiningOp();
  return isa_and_nonnull<arith::AddFOp, arith::MulFOp, arith::MaximumFOp,
                         arith::MinimumFOp, arith::MaxNumFOp, arith::MinNumFOp,
                         arith::AddIOp, arith::MulIOp, arith::MaxSIOp,
                         arith::MinSIOp, arith::MaxUIOp, arith::MinUIOp,
                         arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op) &&
                 isSummable(before.getType()) && before.hasOneUse() &&
                 op->hasOneUse() && *before.user_begin() == op
             ? op
             : nullptr;
}

bool qfft::reducesLastAxes(linalg::ReduceOp op) {
  return op.getDimensions().front() == rankOf(op.getResult(0));
}

static std::string findOperandObstacle(linalg::LinalgOp op) {
  if (!op.hasPureTensorSemantics() || op->getNumResults() != 1 || isHostOp(op))
    return "it has no tuned kernel";
  for (Type type : op->getOperandTypes())
    if (StringRef obstacle = findTypeObstacle(type); !obstacle.empty())
      return obstacle.str();
  return {};
}

static SmallVector<Window> loadAllOperands(Operation *op) {
  return llvm::map_to_vector<1>(op->getOperands(), [](Value operand) {
    Window window{operand, 0, {}};
    window.isLoaded = true;
    return window;
  });
}

namespace {

struct ContractionWindows
    : WindowModel<ContractionWindows, linalg::ContractOp> {
  static constexpr Cut kCut = Cut::None;

  std::string findObstacle(Operation *operation) const {
    auto op = cast<linalg::ContractOp>(operation);
    if (std::string obstacle = findOperandObstacle(op); !obstacle.empty())
      return obstacle;
    Type sum = elementType(op.getResult(0)),
         input = elementType(op->getOperand(0));
    return input == elementType(op->getOperand(1)) &&
                   (input == sum ||
                    (isI32(sum) && input.isSignlessInteger(16) &&
                     op.getCast() == linalg::TypeFn::cast_signed)) &&
                   Contraction::get(op.getIndexingMapsArray(),
                                    tensorType(op.getResult(0)))
               ? ""
               : "it has no tuned kernel";
  }
  SmallVector<Window> getWindows(Operation *op) const {
    return loadAllOperands(op);
  }
};

struct ReductionWindows : WindowModel<ReductionWindows, linalg::ReduceOp> {
  static constexpr Cut kCut = Cut::Lines;

  std::string findObstacle(Operation *operation) const {
    auto op = cast<linalg::ReduceOp>(operation);
    if (std::string obstacle = findOperandObstacle(op); !obstacle.empty())
      return obstacle;
    Operation *combiner = findCombiner(op.getBody());
    return combiner && !op.getDimensions().empty() &&
                   llvm::is_contained(combiner->getOperands(),
                                      op.getBody()->getArgument(0))
               ? ""
               : "its body is not one op that may take the terms in any order";
  }
  SmallVector<Window> getWindows(Operation *op) const {
    return loadAllOperands(op);
  }
};

} // namespace

void qfft::attachReductionWindows(MLIRContext &context) {
  attachLeader<ContractionWindows, linalg::ContractOp>(context);
  attachLeader<ReductionWindows, linalg::ReduceOp>(context);
}
