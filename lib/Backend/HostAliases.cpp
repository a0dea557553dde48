//===- HostAliases.cpp - Fit tensors to a host's bufferization ------------===//

#include "HostAliases.h"

#include "Loops.h"
#include "OneShot.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "qfft/IR/Dialect.h"

using namespace mlir;
using namespace mlir::bufferization;
using namespace mlir::qfft;

static bool isTensor(Value value) {
  return isa<RankedTensorType>(value.getType());
}

/// Upstream needs both regions of a loop to take the same tensors. They do once
/// the first region runs in front of the loop, and at the end of each turn.
static void rotate(scf::WhileOp loop) {
  if (isHostOp(loop) || !hasTensorSemantics(loop) ||
      loop.getInits().getTypes() == loop.getResultTypes())
    return;
  IRRewriter rewriter(loop);
  // Gives the condition, and what it hands on.
  auto runTest = [&](OpBuilder &b, ValueRange arguments) {
    IRMapping copies;
    copies.map(loop.getBeforeArguments(), arguments);
    for (Operation &op : loop.getBeforeBody()->without_terminator())
      b.clone(op, copies);
    return llvm::map_to_vector(
        loop.getConditionOp().getOperands(),
        [&](Value value) { return copies.lookupOrDefault(value); });
  };
  SmallVector<Value> first = runTest(rewriter, loop.getInits());
  auto rotated = scf::WhileOp::create(
      rewriter, loop.getLoc(), ValueRange(first).getTypes(), first,
      [](OpBuilder &b, Location loc, ValueRange state) {
        scf::ConditionOp::create(b, loc, state.front(), state);
      },
      nullptr);
  rewriter.mergeBlocks(loop.getAfterBody(), rotated.getAfterBody(),
                       rotated.getAfterArguments().drop_front());
  scf::YieldOp end = rotated.getYieldOp();
  rewriter.setInsertionPoint(end);
  end->setOperands(runTest(rewriter, end.getOperands()));
  rewriter.replaceOp(loop, rotated.getResults().drop_front());
}

namespace {

/// A tensor that a region of a loop takes, and the one that it hands on for it.
struct Turn {
  BlockArgument taken;
  OpOperand *handedOn;
};

} // namespace

static SmallVector<Turn> findTurns(ModuleOp module) {
  SmallVector<Turn> turns;
  auto add = [&](Block *block, size_t firstArgument, size_t firstOperand) {
    for (auto [argument, operand] :
         llvm::zip(block->getArguments().drop_front(firstArgument),
                   block->back().getOpOperands().drop_front(firstOperand)))
      if (isTensor(argument) && argument.getType() == operand.get().getType() &&
          !isHostOp(block->getParentOp()))
        turns.push_back({argument, &operand});
  };
  module.walk([&](scf::ForOp loop) { add(loop.getBody(), 1, 0); });
  module.walk([&](scf::WhileOp loop) {
    add(loop.getBeforeBody(), 0, 1);
    add(loop.getAfterBody(), 0, 0);
  });
  return turns;
}

/// Copies what is handed on into what was taken. Nothing may then see the old
/// contents, so a region that makes views of those works on a copy.
static void carryInPlace(Turn turn, bool isOnlyRead) {
  auto b = ImplicitLocOpBuilder::atBlockBegin(turn.taken.getLoc(),
                                              turn.taken.getOwner());
  if (!isOnlyRead) {
    Value own = copyTensor(b, turn.taken);
    turn.taken.replaceAllUsesExcept(own, own.getDefiningOp());
  }
  b.setInsertionPoint(turn.handedOn->getOwner());
  requireSameSizes(b, turn.handedOn->get(), turn.taken);
  turn.handedOn->set(
      MaterializeInDestinationOp::create(b, turn.handedOn->get(), turn.taken)
          .getResult());
}

LogicalResult qfft::addCopiesForHost(ModuleOp module) {
  module.walk(rotate);
  SmallVector<Turn> turns = findTurns(module);
  // Upstream takes the results of a call for separate buffers.
  SmallVector<func::ReturnOp> exits;
  module.walk([&](func::ReturnOp exit) {
    if (!isHostOp(exit) && llvm::count_if(exit.getOperands(), isTensor) > 1)
      exits.push_back(exit);
  });
  OneShotBufferizationOptions options;
  options.bufferizeFunctionBoundaries = true;
  options.allowReturnAllocsFromLoops = true;
  options.allowUnknownOps = true;
  // A copy may change what the analysis does elsewhere.
  for (bool hasChanged = !turns.empty() || !exits.empty(); hasChanged;) {
    OneShotAnalysisState analysis(module, options);
    if (failed(analyzeModuleOp(module, analysis)))
      return failure();
    SmallVector<std::pair<Turn, bool>> moved;
    llvm::erase_if(turns, [&](Turn turn) {
      if (analysis.areEquivalentBufferizedValues(turn.taken,
                                                 turn.handedOn->get()))
        return false;
      moved.emplace_back(
          turn, llvm::all_of(turn.taken.getUses(), [&](OpOperand &use) {
            return !use.getOwner()->hasTrait<OpTrait::IsTerminator>() &&
                   !analysis.bufferizesToMemoryWrite(use) &&
                   analysis.getAliasingValues(use).getNumAliases() == 0;
          }));
      return true;
    });
    SmallVector<OpOperand *> repeated;
    for (func::ReturnOp exit : exits)
      for (OpOperand &result : exit->getOpOperands())
        if (isTensor(result.get()) &&
            llvm::any_of(
                exit.getOperands().take_front(result.getOperandNumber()),
                [&](Value earlier) {
                  return isTensor(earlier) &&
                         analysis.areAliasingBufferizedValues(earlier,
                                                              result.get());
                }))
          repeated.push_back(&result);

    for (auto [turn, isOnlyRead] : moved)
      carryInPlace(turn, isOnlyRead);
    for (OpOperand *result : repeated) {
      ImplicitLocOpBuilder b(result->getOwner()->getLoc(), result->getOwner());
      result->set(copyTensor(b, result->get()));
    }
    hasChanged = !moved.empty() || !repeated.empty();
  }
  return success();
}
