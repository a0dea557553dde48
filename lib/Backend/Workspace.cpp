//===- Workspace.cpp - Share one block of memory among allocations --------===//

#include "Workspace.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

namespace {

/// A span of the function's ops, in the order in which they are written.
struct Span {
  int64_t begin = INT64_MAX, end = 0;

  void include(const Span &other) {
    begin = std::min(begin, other.begin);
    end = std::max(end, other.end);
  }
};

class Lifetimes {
public:
  explicit Lifetimes(func::FuncOp function) : function(function) {
    int64_t clock = 0;
    function->walk([&](Operation *op, const WalkStage &stage) {
      if (stage.isBeforeAllRegions())
        spans[op].begin = clock++;
      if (stage.isAfterAllRegions())
        spans[op].end = clock++;
    });
  }

  Span of(memref::AllocOp allocation) const {
    // With branches, the written order is not the order of execution.
    if (!function->getRegion(0).hasOneBlock())
      return spans.lookup(function);
    Span span;
    // Threads pass through a parallel loop at their own pace.
    for (auto loop = allocation->getParentOfType<scf::ForallOp>(); loop;
         loop = loop->getParentOfType<scf::ForallOp>())
      span.include(spans.lookup(loop));

    SetVector<Value> aliases;
    aliases.insert(allocation);
    for (size_t next = 0; next < aliases.size(); ++next) {
      for (Operation *user : aliases[next].getUsers()) {
        addAliases(user, aliases);
        // A use in a loop lasts as long as the loop does.
        while (
            !user->getParentRegion()->isAncestor(allocation->getParentRegion()))
          user = user->getParentOp();
        span.include(spans.lookup(user));
      }
    }
    return span;
  }

private:
  /// Takes every buffer that comes out of `user` for a view of what went in.
  static void addAliases(Operation *user, SetVector<Value> &aliases) {
    Operation *op =
        user->hasTrait<OpTrait::IsTerminator>() ? user->getParentOp() : user;
    SmallVector<Value> values(op->getResults());
    if (!isa<func::FuncOp>(op))
      for (Region &region : op->getRegions())
        llvm::append_range(values, region.getArguments());
    for (Value value : values)
      if (isa<BaseMemRefType>(value.getType()))
        aliases.insert(value);
  }

  Operation *function;
  DenseMap<Operation *, Span> spans;
};

} // namespace

/// Dynamic sizes are guessed, which only affects how well the slots fit.
static double estimateBytes(memref::AllocOp allocation) {
  constexpr double kTypicalSize = 256;
  double bytes = byteSize(allocation.getType().getElementType());
  for (int64_t size : allocation.getType().getShape())
    bytes *= ShapedType::isDynamic(size) ? kTypicalSize : size;
  return bytes;
}

SmallVector<Slot> qfft::assignSlots(func::FuncOp function,
                                    ArrayRef<memref::AllocOp> allocations) {
  Lifetimes lifetimes(function);
  SmallVector<memref::AllocOp> largestFirst(allocations);
  llvm::stable_sort(largestFirst, [](memref::AllocOp a, memref::AllocOp b) {
    return estimateBytes(a) > estimateBytes(b);
  });
  SmallVector<Slot> slots;
  SmallVector<SmallVector<Span>> taken;
  for (memref::AllocOp allocation : largestFirst) {
    Span span = lifetimes.of(allocation);
    size_t slot = llvm::find_if(taken,
                                [&](ArrayRef<Span> others) {
                                  return llvm::all_of(others, [&](Span other) {
                                    return other.end < span.begin ||
                                           span.end < other.begin;
                                  });
                                }) -
                  taken.begin();
    if (slot == slots.size()) {
      slots.emplace_back();
      taken.emplace_back();
    }
    slots[slot].push_back(allocation);
    taken[slot].push_back(span);
  }
  return slots;
}
