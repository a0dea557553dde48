//===- EntryPoints.cpp - The C ABI of compiled functions ------------------===//

#include "Aliases.h"
#include "Calls.h"
#include "EntrySizes.h"
#include "Expansions.h"
#include "Pointers.h"
#include "Workspace.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "qfft/IR/Dialect.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Pipelines/Passes.h"
#include "qfft/Transforms/ModuleTarget.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_MAKEENTRYPOINTSPASS
#include "qfft/Pipelines/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

static bool isAbiType(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  if (!buffer)
    return isAbiScalar(type);
  return buffer.getLayout().isIdentity() && !buffer.getMemorySpace() &&
         (isBufferElement(buffer.getElementType()) ||
          buffer.getElementType().isIndex());
}

/// The allocation that `buffer` is all of, if it is made once in a call.
static memref::AllocOp findWholeAllocation(Value buffer) {
  while (isa_and_nonnull<memref::CastOp, memref::CollapseShapeOp,
                         memref::ExpandShapeOp>(buffer.getDefiningOp()))
    buffer = buffer.getDefiningOp()->getOperand(0);
  auto allocation = buffer.getDefiningOp<memref::AllocOp>();
  return allocation && allocation->getBlock()->isEntryBlock() &&
                 isa<func::FuncOp>(allocation->getParentOp())
             ? allocation
             : nullptr;
}

/// Which thread runs `op`, and how many there are.
static std::pair<Index, Index> getThread(ImplicitLocOpBuilder &b,
                                         Operation *op) {
  Index thread = 0, count = 1;
  for (auto loop = op->getParentOfType<scf::ForallOp>(); loop;
       loop = loop->getParentOfType<scf::ForallOp>())
    for (auto [variable, trips] :
         llvm::zip_equal(loop.getInductionVars(), loop.getStaticUpperBound())) {
      thread = thread + Index(b, variable) * count;
      count = count * trips;
    }
  return {thread, count};
}

namespace {

/// Where everything lies in one call.
struct CallLayout {
  struct Place {
    Index offset, threadStride;
  };
  DenseMap<Operation *, Place> places;
  SmallVector<Shape> argumentShapes, resultShapes;
  Index workspaceBytes;
};

/// Replaces one bufferized function by its entry points.
class EntryPoints {
public:
  EntryPoints(func::FuncOp function, const Target &target)
      : function(function), b(function.getLoc(), function),
        pointer(LLVM::LLVMPointerType::get(b.getContext())),
        sizeType(b.getIntegerType(target.isWasm() ? 32 : 64)) {}

  LogicalResult build() {
    if (failed(checkAliases(function)) || failed(analyze()) ||
        failed(buildWorkspaceSize()))
      return failure();
    buildResultShapes();
    if (!forgets.empty())
      buildFirstCall();
    buildMain(forgets.empty() ? "" : kAgainSuffix);
    function.erase();
    return success();
  }

private:
  LogicalResult analyze() {
    for (Type type : llvm::concat<const Type>(function.getArgumentTypes(),
                                              function.getResultTypes()))
      if (auto buffer = dyn_cast<MemRefType>(type); !isAbiType(type))
        return function.emitError("the C ABI cannot pass a value of type ")
               << (buffer && buffer.getLayout().isIdentity() &&
                           !buffer.getMemorySpace()
                       ? memref::getTensorTypeFromMemRefType(type)
                       : type);
    for (Type type : function.getArgumentTypes()) {
      if (auto buffer = dyn_cast<MemRefType>(type))
        sizeTypes.append(buffer.getNumDynamicDims(), b.getI64Type());
      else if (type.isIntOrIndex())
        integerTypes.push_back(type);
    }
    auto exits = function.getOps<func::ReturnOp>();
    if (!llvm::hasSingleElement(exits))
      return function.emitError("a public function needs exactly one return");
    exit = *exits.begin();
    for (Value result : exit.getOperands()) {
      memref::AllocOp allocation = findWholeAllocation(result);
      inPlace.push_back(llvm::is_contained(inPlace, allocation) ? nullptr
                                                                : allocation);
    }

    findTables();
    SmallVector<memref::AllocOp> temporaries;
    WalkResult walk = function.walk([&](memref::AllocOp allocation) {
      if (!allocation.getType().getLayout().isIdentity())
        return WalkResult(
            allocation.emitError("the workspace holds only dense buffers"));
      if (!llvm::is_contained(inPlace, allocation) &&
          !forgets.contains(allocation))
        temporaries.push_back(allocation);
      auto loop = allocation->getParentOfType<scf::ForallOp>();
      if (!allocation->getParentOfType<scf::ParallelOp>() &&
          (!loop ||
           (loop.isNormalized() && loop.getDynamicUpperBound().empty())))
        return WalkResult::advance();
      return WalkResult(allocation.emitError(
          "a parallel loop that allocates must count from 0 to a constant"));
    });
    slots = assignSlots(function, temporaries);
    for (Operation *tables : forgets.keys())
      slots.push_back({cast<memref::AllocOp>(tables)});
    return failure(walk.wasInterrupted());
  }

  void findTables() {
    bool isNameFree = !SymbolTable::lookupSymbolIn(
        function->getParentOp(), (function.getName() + kAgainSuffix).str());
    function.walk([&](memref::StoreOp store) {
      if (!store->removeAttr(kForgetAttr) || !isNameFree)
        return;
      auto tables = store.getMemRef().getDefiningOp<memref::AllocOp>();
      if (tables && !tables->getParentOfType<scf::ForallOp>())
        forgets[tables] = store;
    });
  }

  /// Starts a function that returns `whenInvalid` from its last block.
  func::FuncOp start(const Twine &suffix, ArrayRef<Type> arguments, Type result,
                     int64_t whenInvalid) {
    b.setInsertionPoint(function);
    auto entry = func::FuncOp::create(b, (function.getName() + suffix).str(),
                                      b.getFunctionType(arguments, result));
    entry.addEntryBlock();
    b.setInsertionPointToEnd(entry.addBlock());
    func::ReturnOp::create(b, Value(Expr(b, result, whenInvalid)));
    b.setInsertionPointToEnd(&entry.front());
    return entry;
  }

  void finish(Status status) {
    func::ReturnOp::create(
        b, Value(Expr(b, b.getI32Type(), static_cast<int>(status))));
  }

  static LogicalResult refuseSize(Location loc) {
    return emitError(loc, "a size here depends on tensor contents or on a "
                          "loop; sizes must follow from those of the "
                          "arguments and from integer arguments");
  }

  /// Makes `check` at the start of the call, if it can be made there.
  void hoist(cf::AssertOp check, EntrySizes &sizes) {
    Value holds = sizes.recompute(check.getArg());
    if (!holds)
      return;
    // An op that may run must have valid sizes, since they lay out the
    // workspace. The program's own check counts only where it does run.
    EntrySizes::Reach reach = sizes.getReach(check);
    if (!reach.isExact && !check->hasAttr(kSizeCheckAttr))
      return;
    sizes.require(!reach.mayRun || Condition(&b, holds));
    hoisted.insert(check);
  }

  /// Checks the sizes of a call, and lays it out.
  FailureOr<CallLayout> layOut(func::FuncOp entry, ValueRange dynamicSizes,
                               ValueRange integers) {
    EntrySizes sizes(b, function, dynamicSizes, integers, &entry.back());
    function.walk([&](cf::AssertOp check) { hoist(check, sizes); });

    CallLayout layout;
    auto requireAddressable = [&](const Index &bytes) {
      if (sizeType.isInteger(32))
        sizes.require(bytes <= INT32_MAX);
    };
    bool isKnown = true;
    auto shapeOf = [&](Value value) {
      std::optional<Shape> shape = Shape();
      if (isa<MemRefType>(value.getType()))
        shape = sizes.getShape(value);
      if (!shape && std::exchange(isKnown, false))
        (void)refuseSize(value.getLoc());
      return shape.value_or(Shape());
    };
    layout.argumentShapes =
        llvm::map_to_vector(function.getArguments(), shapeOf);
    for (auto [result, allocation] : llvm::zip(exit.getOperands(), inPlace)) {
      layout.resultShapes.push_back(shapeOf(result));
      requireAddressable(
          sizes.requireBytes(layout.resultShapes.back(), elementType(result)));
    }
    for (const Slot &slot : slots) {
      Index slotBytes = 0;
      for (memref::AllocOp allocation : slot) {
        std::optional<Shape> largest = sizes.getLargestShape(allocation);
        Shape shape = largest ? *largest : shapeOf(allocation);
        Condition isReached = sizes.getReach(allocation).mayRun;
        for (Index &size : shape)
          if (!size.getConstant())
            size = select(isReached, size, 0, b);
        Index bytes =
            ceilDiv(sizes.requireBytes(shape, elementType(allocation)),
                    kWorkspaceAlignment) *
            kWorkspaceAlignment;
        Index threads = getThread(b, allocation).second;
        // Prefetchers run to the end of a page, and would take a neighbour's
        // lines.
        constexpr int64_t kPageBytes = 4096;
        if (!threads.is(1))
          bytes = bytes + kPageBytes;
        layout.places[allocation] = {layout.workspaceBytes, bytes};
        slotBytes = max(slotBytes, bytes * threads);
      }
      layout.workspaceBytes = layout.workspaceBytes + slotBytes;
    }
    if (!isKnown)
      return failure();
    requireAddressable(layout.workspaceBytes);
    return layout;
  }

  FailureOr<CallLayout> startQuery(StringRef suffix, ArrayRef<Type> trailing,
                                   Type result, int64_t whenInvalid) {
    func::FuncOp entry =
        start(suffix,
              llvm::to_vector_of<Type>(llvm::concat<const Type>(
                  ArrayRef(sizeTypes), ArrayRef(integerTypes), trailing)),
              result, whenInvalid);
    ValueRange arguments = entry.getArguments();
    return layOut(entry, arguments.take_front(sizeTypes.size()),
                  arguments.slice(sizeTypes.size(), integerTypes.size()));
  }

  LogicalResult buildWorkspaceSize() {
    FailureOr<CallLayout> layout =
        startQuery(kWorkspaceSizeSuffix, {}, sizeType, -1);
    if (succeeded(layout))
      func::ReturnOp::create(
          b, Value(Expr::fromIndex(b, layout->workspaceBytes).to(sizeType)));
    return layout;
  }

  void buildResultShapes() {
    CallLayout layout =
        *startQuery(kResultShapesSuffix, pointer, b.getI32Type(),
                    static_cast<int>(Status::InvalidSizes));
    Value sizes = b.getInsertionBlock()->getParent()->getArguments().back();
    int64_t position = 0;
    for (const Shape &shape : layout.resultShapes)
      for (const Index &size : shape) {
        Value address = advance(b, sizes, sizeof(int64_t) * position++);
        LLVM::StoreOp::create(b, Expr::fromIndex(b, size), address);
      }
    finish(Status::Ok);
  }

  void requireWorkspace(Value workspace, const Index &bytes) {
    Expr address(b, LLVM::PtrToIntOp::create(b, b.getI64Type(), workspace));
    Condition isAligned(&b, (address & (kWorkspaceAlignment - 1)) == 0);
    Condition isNull(&b, address == 0);
    Value isGood = (isAligned && (!isNull || bytes == 0)).materialize(b);
    Block *current = b.getInsertionBlock();
    Block *bad =
        b.createBlock(current->getParent(), current->getParent()->end());
    finish(Status::BadWorkspace);
    Block *good = b.createBlock(bad);
    b.setInsertionPointToEnd(current);
    cf::CondBranchOp::create(b, isGood, good, bad);
    b.setInsertionPointToEnd(good);
  }

  /// Starts a function that does the work, with a checked workspace.
  std::pair<func::FuncOp, CallLayout> startCall(StringRef suffix) {
    SmallVector<Type> types;
    for (Type type : function.getArgumentTypes())
      types.push_back(isa<MemRefType>(type) ? pointer : type);
    types.append(function.getNumResults(), pointer);
    llvm::append_range(types, sizeTypes);
    types.push_back(pointer);
    func::FuncOp entry = start(suffix, types, b.getI32Type(),
                               static_cast<int>(Status::InvalidSizes));
    // Inputs may overlap each other, which is harmless as none is written.
    for (auto [i, type] : llvm::enumerate(types))
      if (type == pointer)
        entry.setArgAttr(i, LLVM::LLVMDialect::getNoAliasAttrName(),
                         b.getUnitAttr());

    ValueRange arguments = entry.getArguments();
    ValueRange inputs = arguments.take_front(function.getNumArguments());
    CallLayout layout =
        *layOut(entry, arguments.drop_back().take_back(sizeTypes.size()),
                llvm::filter_to_vector(inputs, [](Value input) {
                  return input.getType().isIntOrIndex();
                }));
    requireWorkspace(arguments.back(), layout.workspaceBytes);
    return {entry, layout};
  }

  /// Marks all tables as not filled, and goes on as a later call does.
  void buildFirstCall() {
    auto [entry, layout] = startCall("");
    for (auto [tables, store] : forgets) {
      const CallLayout::Place &place = layout.places[tables];
      Type word = store.getValueToStore().getType();
      // Tables in a branch that is not taken have no bytes.
      scf::IfOp::create(
          b, (place.threadStride > 0).materialize(b),
          [&, workspace = entry.getArguments().back()](OpBuilder &, Location) {
            Value address = advance(b, workspace, place.offset);
            LLVM::StoreOp::create(b, Expr(b, word, 0), address);
            scf::YieldOp::create(b);
          });
      store.erase();
    }
    auto call =
        func::CallOp::create(b, (function.getName() + kAgainSuffix).str(),
                             b.getI32Type(), entry.getArguments());
    func::ReturnOp::create(b, call.getResults());
  }

  void buildMain(StringRef suffix) {
    auto [entry, layout] = startCall(suffix);
    if (!suffix.empty())
      entry->setAttr("passthrough", b.getStrArrayAttr({"noinline"}));
    ValueRange arguments = entry.getArguments();
    ValueRange inputs = arguments.take_front(function.getNumArguments());
    ValueRange outputs =
        arguments.slice(inputs.size(), function.getNumResults());
    Value workspace = arguments.back();
    SmallVector<Value> forwarded(inputs);
    for (auto [input, type, shape] : llvm::zip_equal(
             forwarded, function.getArgumentTypes(), layout.argumentShapes))
      if (auto buffer = dyn_cast<MemRefType>(type))
        input = makeBuffer(b, buffer, input, shape);
    cf::BranchOp::create(b, &function.front(), forwarded);
    entry.getBody().getBlocks().splice(std::next(b.getBlock()->getIterator()),
                                       function.getBody().getBlocks());

    storeResults(outputs, layout);
    for (const Slot &slot : slots)
      for (memref::AllocOp allocation : slot) {
        const CallLayout::Place &place = layout.places[allocation];
        b.setInsertionPoint(allocation);
        Index offset =
            place.offset + getThread(b, allocation).first * place.threadStride;
        moveAllocation(allocation, advance(b, workspace, offset));
      }
    entry.walk([&](Operation *op) {
      // A thread cannot return, so its tiles and slices go unchecked.
      bool isSkipped = op->hasAttr(kSizeCheckAttr) &&
                       (op->getParentOfType<scf::ForallOp>() ||
                        op->getParentOfType<scf::ParallelOp>());
      if (isSkipped || hoisted.contains(op) || isa<memref::DeallocOp>(op))
        op->erase();
    });
  }

  void moveAllocation(memref::AllocOp allocation, Value address) {
    b.setInsertionPoint(allocation);
    assert(allocation.getType().getLayout().isIdentity() &&
           "the workspace holds dense buffers");
    Shape shape;
    for (OpFoldResult size : allocation.getMixedSizes())
      shape.emplace_back(b, size);
    allocation.replaceAllUsesWith(
        makeBuffer(b, allocation.getType(), address, shape));
    allocation.erase();
  }

  /// An odd number of 4-bit elements leaves half a byte over.
  void clearSpareNibble(Value output, const Index &count) {
    scf::IfOp::create(
        b, (count % 2 == 1).materialize(b), [&](OpBuilder &, Location) {
          Type nibble = b.getI4Type();
          Value buffer =
              makeBuffer(b, MemRefType::get(ShapedType::kDynamic, nibble),
                         output, count + 1);
          Expr zero(b, nibble, 0);
          memref::StoreOp::create(b, zero, buffer, count.materialize(b));
          scf::YieldOp::create(b);
        });
  }

  void storeResults(ValueRange outputs, CallLayout &layout) {
    for (auto [i, output] : llvm::enumerate(outputs)) {
      if (isNibble(elementType(exit.getOperand(i)))) {
        b.setInsertionPoint(exit);
        clearSpareNibble(output, product(layout.resultShapes[i]));
      }
      if (inPlace[i]) {
        moveAllocation(inPlace[i], output);
        continue;
      }
      b.setInsertionPoint(exit);
      Value result = exit.getOperand(i);
      if (auto type = dyn_cast<MemRefType>(result.getType()))
        linalg::makeMemRefCopyOp(
            b, b.getLoc(), result,
            makeBuffer(b, type, output, layout.resultShapes[i]));
      else
        memref::StoreOp::create(
            b, result,
            makeBuffer(b, MemRefType::get({}, result.getType()), output, {}));
    }
    b.setInsertionPoint(exit);
    finish(Status::Ok);
    exit.erase();
  }

  func::FuncOp function;
  ImplicitLocOpBuilder b;
  Type pointer;
  /// C's `size_t`.
  Type sizeType;
  SmallVector<Type> sizeTypes, integerTypes;
  func::ReturnOp exit;
  /// For each result, the allocation that its pointer replaces, or null.
  SmallVector<memref::AllocOp> inPlace;
  SmallVector<Slot> slots;
  /// The allocations of tables, and the store that marks each as not filled.
  llvm::MapVector<Operation *, memref::StoreOp> forgets;
  DenseSet<Operation *> hoisted;
};

struct MakeEntryPoints final
    : qfft::impl::MakeEntryPointsPassBase<MakeEntryPoints> {
  void runOnOperation() override {
    FailureOr<Target> target = getTarget(getOperation());
    if (failed(target) || failed(checkSymbols()))
      return signalPassFailure();
    for (auto function :
         llvm::make_early_inc_range(getOperation().getOps<func::FuncOp>()))
      if (function.isPublic() && failed(EntryPoints(function, *target).build()))
        return signalPassFailure();
    getOperation().walk(spellOutStrides);
    getOperation().walk(declareForC);
  }

  LogicalResult checkSymbols() {
    SymbolTableCollection tables;
    SymbolTable &table = tables.getSymbolTable(getOperation());
    for (auto function : getOperation().getOps<func::FuncOp>())
      for (StringRef suffix : {kWorkspaceSizeSuffix, kResultShapesSuffix})
        if (Operation *other =
                table.lookup((function.getName() + suffix).str());
            other && function.isPublic())
          return other->emitError("this name is needed for the C ABI of @")
                 << function.getName();
    WalkResult walk = getOperation().walk([&](func::CallOp call) -> WalkResult {
      auto callee = table.lookup<func::FuncOp>(call.getCallee());
      if (callee.isExternal())
        return checkExternalCall(call, tables);
      if (callee.getName().starts_with(kSharedKernelName) &&
          callee.getNoInline())
        return success();
      return call.emitError("the call to @")
             << call.getCallee() << " cannot be inlined; is it recursive?";
    });
    return failure(walk.wasInterrupted());
  }
};

} // namespace
