//===- FormKernels.cpp - Decide which tensors reach memory ----------------===//
//
// From the last op back, each op joins the kernel that reads it if `Schedule`
// accepts the two together and the price is right. Otherwise it starts a kernel
// of its own, and the refusal is the reason why its result is stored.
//
//===----------------------------------------------------------------------===//

#include "Fusion.h"
#include "Transforms/Raising/Raising.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/Passes.h"
#include "qfft/Transforms/Tensors.h"

#include <deque>

namespace mlir::qfft {
#define GEN_PASS_DEF_FORMKERNELSPASS
#define GEN_PASS_DEF_INLINEKERNELSPASS
#include "qfft/Transforms/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

namespace {

/// A kernel in the making.
struct Draft {
  /// In program order. The kernel will stand where the last one does.
  SmallVector<Operation *> ops;
  llvm::SmallMapVector<Value, std::string, 2> results;

  SmallVector<Value> getResults() const {
    return llvm::to_vector(llvm::make_first_range(results));
  }
};

struct Readers {
  llvm::SmallSetVector<Draft *, 2> drafts;
  /// Why the tensor must be in memory whatever the drafts do, if it must.
  std::string need;
};

} // namespace

/// Whether bufferization gives the result its source's memory as it is.
static bool isReshape(Operation *op) {
  return isView(op) && !isQFFTOp(op) && !isa<tensor::ExtractSliceOp>(op);
}

/// Makes an operand of each value that the body takes from outside. Numbers and
/// empty tensors are copied in instead.
static void isolate(KernelOp kernel) {
  Region &region = kernel.getRegion();
  auto findOutside = [&] {
    SetVector<Value> outside;
    getUsedValuesDefinedAbove(region, outside);
    return outside;
  };
  auto copyIn = [&](Value value) -> Value {
    return OpBuilder(region).clone(*value.getDefiningOp())->getResult(0);
  };
  for (Value value : findOutside())
    if (value.getDefiningOp<tensor::EmptyOp>())
      replaceAllUsesInRegionWith(value, copyIn(value), region);
  for (Value value : findOutside()) {
    bool isNumber =
        matchPattern(value, m_Constant()) && !isa<TensorType>(value.getType());
    if (!isNumber)
      kernel.getInputsMutable().append(value);
    replaceAllUsesInRegionWith(
        value,
        isNumber ? copyIn(value)
                 : region.addArgument(value.getType(), value.getLoc()),
        region);
  }
}

namespace {

class Former {
public:
  Former(Operation *root, Candidates candidates, SourceNames names)
      : candidates(candidates), names(std::move(names)) {
    root->walk<WalkOrder::PreOrder>([&](Operation *op) {
      positions[op] = ops.size();
      ops.push_back(op);
      return isa<KernelOp, linalg::LinalgOp, tensor::PadOp>(op)
                 ? WalkResult::skip()
                 : WalkResult::advance();
    });
  }

  bool run() {
    for (Operation *op : llvm::reverse(ops))
      if (mayJoinKernel(op) && !op->use_empty() && !owners.contains(op))
        isView(op) ? placeView(op) : place(op);
    bool hasFormed = false;
    for (Draft &draft : drafts)
      hasFormed |= build(draft);
    for (Operation *op : llvm::reverse(ops))
      if (owners.contains(op) && op->use_empty())
        op->erase();
    return hasFormed;
  }

private:
  /// The op among `ops` that is, or holds, the owner of `use`.
  Operation *getReader(OpOperand &use) const {
    Operation *reader = use.getOwner();
    while (!positions.contains(reader))
      reader = reader->getParentOp();
    return reader;
  }

  StringRef nameOf(Operation *op) const {
    auto found = names.find(op);
    bool isLowered = isa<linalg::GenericOp>(op) && found != names.end();
    return (isLowered ? found->second : op->getName()).getStringRef();
  }

  Readers findReaders(Value tensor) const {
    Readers readers;
    for (OpOperand &use : tensor.getUses()) {
      Operation *reader = getReader(use);
      auto owner = owners.find(reader);
      if (owner != owners.end())
        readers.drafts.insert_range(owner->second);
      if (isa<func::ReturnOp>(reader))
        readers.need = kReturned;
      else if (auto kept = keptViews.find(reader); kept != keptViews.end())
        readers.need = kept->second;
      else if (owner == owners.end() && readers.need.empty())
        readers.need = (nameOf(reader) + " takes it from memory").str();
    }
    return readers;
  }

  bool mayFuse(Operation *op) const {
    return candidates == Candidates::All || op->hasAttr(kFusedAttr);
  }

  void addOps(Draft &draft, ArrayRef<Operation *> more) const {
    llvm::append_range(draft.ops, more);
    llvm::sort(draft.ops, [&](Operation *a, Operation *b) {
      return positions.lookup(a) < positions.lookup(b);
    });
    draft.ops.erase(llvm::unique(draft.ops), draft.ops.end());
  }

  /// Why `draft` should not be a kernel, if there is a reason.
  static std::string findObjection(const Draft &draft) {
    llvm::Expected<Schedule> schedule =
        Schedule::get(draft.ops, draft.getResults());
    return schedule ? findExcessCost(*schedule)
                    : toString(schedule.takeError());
  }

  /// Adds `op` to `draft`, or says why not.
  std::string join(Operation *op, Draft &draft) {
    Draft grown = draft;
    addOps(grown, op);
    std::string objection = findObjection(grown);
    if (objection.empty()) {
      draft = std::move(grown);
      owners[op].push_back(&draft);
    }
    return objection;
  }

  Draft &start(Operation *op) {
    Draft &draft = drafts.emplace_back();
    draft.ops.push_back(op);
    owners[op].push_back(&draft);
    return draft;
  }

  /// A view is no work, so each kernel that reads it gets a copy of the op.
  void placeView(Operation *op) {
    auto [readers, need] = findReaders(op->getResult(0));
    // No buffer is a view as complex or as real, so a kernel must store that.
    bool isCopied = isQFFTOp(op);
    for (Draft *reader : readers)
      if (!isCopied || need.empty())
        if (std::string objection = join(op, *reader); need.empty())
          need = objection;
    if (need.empty())
      return;
    if (isReshape(op))
      keptViews[op] = need;
    else
      start(op).results[op->getResult(0)] = need;
  }

  void place(Operation *op) {
    if (op->getNumResults() > 1) {
      Draft &draft = start(op);
      for (Value result : op->getResults())
        if (!result.use_empty())
          draft.results[result] = "its op has several results";
      return;
    }
    Readers readers = findReaders(op->getResult(0));
    std::string reason = readers.need;
    if (reason.empty() && !mayFuse(op))
      reason = "it is not marked qfft.fused";
    else if (reason.empty() && readers.drafts.size() > 1)
      reason = "several kernels read it";
    else if (reason.empty() && !isBeside(op, *readers.drafts.front()))
      reason = "a loop or a branch reads it";
    else if (reason.empty())
      reason = join(op, *readers.drafts.front());
    if (reason.empty())
      return;
    Draft &draft = start(op);
    draft.results[op->getResult(0)] = reason;
    if (readers.drafts.size() + !readers.need.empty() > 1)
      adoptReaders(draft, readers);
    else if (isa<LeaderOpInterface>(op) && mayFuse(op) && readers.need.empty())
      takeEpilogue(draft, *readers.drafts.front());
  }

  /// Whether `op` keeps the positions of `tensor`, and needs nothing else that
  /// `draft` computes.
  bool followsAlone(Operation *op, Value tensor, const Draft &draft) const {
    return isa<linalg::GenericOp>(op) && op->getNumResults() == 1 &&
           !draft.results.contains(op->getResult(0)) &&
           llvm::all_of(cast<WindowOpInterface>(op).getWindows(),
                        [&](const Window &window) {
                          return window.tensor == tensor
                                     ? window.fit == Window::Fit::Same
                                     : !llvm::is_contained(
                                           draft.ops,
                                           window.tensor.getDefiningOp());
                        });
  }

  /// Of the ops between a leader and the kernel that refused it, the leader
  /// takes those up to the narrowest tensor, which is the cheapest to store.
  void takeEpilogue(Draft &leader, Draft &reader) {
    auto [tensor, reason] = leader.results.front();
    SmallVector<Operation *> chain;
    size_t taken = 0;
    // A transform's last pass has the fewest registers to spare, so there an op
    // has to save bytes.
    int64_t bytes =
        byteSize(elementType(tensor)) - isTransform(tensor.getDefiningOp());
    while (Operation *user = getOnlyUser(tensor)) {
      if (!llvm::is_contained(reader.ops, user) || !isBeside(user, leader) ||
          !followsAlone(user, tensor, reader))
        break;
      chain.push_back(user);
      tensor = user->getResult(0);
      if (byteSize(elementType(tensor)) <= bytes) {
        bytes = byteSize(elementType(tensor));
        taken = chain.size();
      }
    }
    chain.resize(taken);
    if (chain.empty())
      return;
    Draft grown{leader.ops, {}}, rest = reader;
    addOps(grown, chain);
    grown.results[chain.back()->getResult(0)] = reason;
    llvm::erase_if(
        rest.ops, [&](Operation *op) { return llvm::is_contained(chain, op); });
    if (!findObjection(grown).empty() || !findObjection(rest).empty())
      return;
    leader = std::move(grown);
    reader = std::move(rest);
    for (Operation *op : chain)
      owners[op] = {&leader};
  }

  static bool isBeside(Operation *op, const Draft &draft) {
    return op->getBlock() == draft.ops.back()->getBlock();
  }

  /// The ops from a leader to `op`, if each has only the next as its reader and
  /// keeps all positions.
  SmallVector<Operation *> findSpine(Operation *op, int64_t depth = 0) const {
    constexpr int64_t kLongest = 32;
    if (isa<LeaderOpInterface>(op))
      return {op};
    for (const Window &window : cast<WindowOpInterface>(op).getWindows()) {
      Operation *source = window.tensor.getDefiningOp();
      if (!source || depth == kLongest || window.fit != Window::Fit::Same ||
          source->getBlock() != op->getBlock() || !mayFuse(source) ||
          source->getNumResults() != 1 || getOnlyUser(window.tensor) != op ||
          !mayJoinKernel(source))
        continue;
      if (SmallVector<Operation *> spine = findSpine(source, depth + 1);
          !spine.empty()) {
        spine.push_back(op);
        return spine;
      }
    }
    return {};
  }

  /// A leader's kernel may go on to compute those that read its result.
  void adoptReaders(Draft &draft, const Readers &readers) {
    SmallVector<Operation *> spine = findSpine(draft.ops.front());
    if (spine.empty())
      return;
    bool mayDrop = readers.need.empty() && mayFuse(spine.back());
    if (merge(draft, spine, readers.drafts.getArrayRef(), mayDrop))
      return;
    for (Draft *reader : llvm::reverse(readers.drafts))
      merge(draft, spine, reader, /*dropsFirst=*/false);
  }

  /// Whether nothing outside `group` needs a result of `merged` before its end.
  bool canWait(const Draft &merged, ArrayRef<Draft *> group) const {
    auto isInside = [&](Operation *reader) {
      auto owner = owners.find(reader);
      return owner != owners.end() && !keptViews.contains(reader) &&
             llvm::all_of(owner->second, [&](Draft *draft) {
               return llvm::is_contained(group, draft);
             });
    };
    return llvm::all_of(merged.getResults(), [&](Value result) {
      return llvm::all_of(result.getUses(), [&](OpOperand &use) {
        Operation *reader = getReader(use);
        return isInside(reader) ||
               positions.lookup(reader) > positions.lookup(merged.ops.back());
      });
    });
  }

  bool merge(Draft &draft, ArrayRef<Operation *> spine,
             ArrayRef<Draft *> readers, bool dropsFirst) {
    // A leader emits each result at each of its stores.
    constexpr size_t kMostResults = 4;
    Draft merged = draft;
    if (dropsFirst)
      merged.results.clear();
    addOps(merged, spine);
    for (Draft *reader : readers) {
      if (!isBeside(spine.back(), *reader))
        return false;
      addOps(merged, reader->ops);
      for (const auto &result : reader->results)
        merged.results.insert(result);
    }
    SmallVector<Draft *> group(readers);
    group.push_back(&draft);
    if (merged.results.size() > kMostResults || !canWait(merged, group) ||
        !findObjection(merged).empty())
      return false;
    for (Operation *op : merged.ops) {
      llvm::erase_if(owners[op], [&](Draft *owner) {
        return llvm::is_contained(group, owner);
      });
      owners[op].push_back(&draft);
    }
    for (Draft *reader : readers)
      *reader = {};
    draft = std::move(merged);
    return true;
  }

  bool build(const Draft &draft) {
    if (llvm::all_of(draft.ops, [](Operation *op) {
          return isHostOp(op) || (isView(op) && !isQFFTOp(op));
        }))
      return false;
    IRRewriter rewriter(draft.ops.back());
    SmallVector<Value> results = draft.getResults();
    auto kernel =
        KernelOp::create(rewriter, draft.ops.back()->getLoc(),
                         ValueRange(results).getTypes(), ValueRange(),
                         rewriter.getStrArrayAttr(llvm::to_vector_of<StringRef>(
                             llvm::make_second_range(draft.results))));
    rewriter.createBlock(&kernel.getRegion());
    IRMapping inner;
    for (Operation *op : draft.ops) {
      // Reshaping memory is free.
      if (isReshape(op) && !inner.contains(op->getOperand(0)))
        continue;
      Operation *copy = rewriter.clone(*op, inner);
      copy->removeAttr(kFusedAttr);
      copy->walk([](Operation *taken) { taken->removeAttr(kHostAttr); });
      if (auto generic = dyn_cast<linalg::GenericOp>(copy);
          generic && names.contains(op))
        generic.setDoc(nameOf(op));
    }
    YieldOp::create(rewriter, kernel.getLoc(),
                    llvm::map_to_vector(results, [&](Value result) {
                      return inner.lookup(result);
                    }));
    isolate(kernel);
    rewriter.replaceAllUsesWith(results, kernel.getResults());
    return true;
  }

  Candidates candidates;
  SourceNames names;
  SmallVector<Operation *> ops;
  DenseMap<Operation *, size_t> positions;
  std::deque<Draft> drafts;
  /// Only a view has more than one.
  DenseMap<Operation *, SmallVector<Draft *, 1>> owners;
  /// The reshapes that also stay outside all kernels, and why.
  DenseMap<Operation *, std::string> keptViews;
};

/// Between quantized layers only integers should be stored, so each reader
/// dequantizes for itself.
void repeatDequantizers(Operation *root) {
  root->walk([](DequantizeOp op) {
    if (!isa_and_nonnull<QuantizeOp, RequantizeOp>(
            op.getInput().getDefiningOp()) ||
        llvm::any_of(op->getUsers(), [&](Operation *user) {
          return user->getBlock() != op->getBlock() ||
                 user->hasTrait<OpTrait::IsTerminator>();
        }))
      return;
    for (OpOperand &use : llvm::make_early_inc_range(op->getUses()))
      if (!op->hasOneUse() && !isa<tensor::DimOp>(use.getOwner()))
        use.set(OpBuilder(op).clone(*op)->getResult(0));
  });
}

struct FormKernels final : qfft::impl::FormKernelsPassBase<FormKernels> {
  void runOnOperation() override {
    raiseProductsAndReductions(getOperation());
    repeatDequantizers(getOperation());
    if (failed(formKernels(getOperation(), Candidates::All)))
      return signalPassFailure();
    reportKernels(getOperation());
  }
};

struct InlineKernels final : qfft::impl::InlineKernelsPassBase<InlineKernels> {
  void runOnOperation() override { inlineKernels(getOperation()); }
};

} // namespace

FailureOr<bool> qfft::formKernels(Operation *root, Candidates candidates) {
  FailureOr<SourceNames> names = lowerForKernels(root);
  if (failed(names))
    return failure();
  bool hasFormed = Former(root, candidates, std::move(*names)).run();
  eraseUnusedOps(root);
  return hasFormed;
}
