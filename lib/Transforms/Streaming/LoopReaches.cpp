//===- LoopReaches.cpp - How generics and loops read along time -----------===//

#include "Reaches.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::qfft;
using llvm::createStringError;
using Values = SmallVector<Value>;

namespace {

/// Where an op reads or writes a part of a tensor, on one axis.
struct Access {
  /// Null if the index is static.
  OpOperand *index;
  /// Dynamic if the part has a dynamic size or gaps.
  int64_t extent = 1;
};

} // namespace

/// Empty unless `use` is the whole tensor of such an op.
static std::optional<Access> findAccess(OpOperand &use, int64_t axis) {
  Operation *op = use.getOwner();
  bool writes = isa<tensor::InsertOp, tensor::InsertSliceOp>(op);
  if (use.getOperandNumber() != (writes ? 1 : 0))
    return std::nullopt;
  if (isa<tensor::ExtractOp, tensor::InsertOp>(op))
    return Access{&op->getOpOperand(use.getOperandNumber() + 1 + axis)};
  if (!isa<tensor::ExtractSliceOp, tensor::InsertSliceOp>(op))
    return std::nullopt;
  auto part = cast<OffsetSizeAndStrideOpInterface>(op);
  return Access{part.isDynamicOffset(axis)
                    ? &op->getOpOperand(part.getIndexOfDynamicOffset(axis))
                    : nullptr,
                part.getStaticStrides()[axis] == 1 ? part.getStaticSizes()[axis]
                                                   : ShapedType::kDynamic};
}

/// Visits each read, in the body of `op`, of a tensor of dynamic length from
/// outside at an index that follows from time.
static void
visitLookups(Operation *op, function_ref<bool(Value)> isTime,
             function_ref<void(OpOperand &, int64_t, Access)> visitor) {
  auto isInside = [&](Operation *other) { return op->isProperAncestor(other); };
  op->getRegion(0).walk([&](Operation *inner) {
    if (!isa<tensor::ExtractOp, tensor::ExtractSliceOp>(inner))
      return;
    OpOperand &use = inner->getOpOperand(0);
    if (op->isAncestor(use.get().getParentBlock()->getParentOp()))
      return;
    for (auto [axis, size] : llvm::enumerate(tensorType(use.get()).getShape()))
      if (Access access = *findAccess(use, axis);
          ShapedType::isDynamic(size) && access.index &&
          ShapedType::isStatic(access.extent) &&
          llvm::any_of(traceBack(access.index->get(), isInside), isTime))
        return visitor(use, axis, access);
  });
}

static void addLookups(Operation *op, function_ref<bool(Value)> isTime,
                       SmallVectorImpl<Reach> &reaches) {
  visitLookups(op, isTime, [&](OpOperand &use, int64_t axis, Access access) {
    Reach &reach = reaches.emplace_back(Reach{use.get(), axis, false});
    reach.position = access.index->get();
    reach.extent = access.extent;
  });
}

static void moveIndex(OpOperand &index, const Index &origin) {
  ImplicitLocOpBuilder b(index.getOwner()->getLoc(), index.getOwner());
  index.set((Index(b, index.get()) - Index(b, origin.fold(b))).materialize(b));
}

/// A copy of the op, whose lookups read the rows at hand.
static Operation *cloneWithLookups(Rows &rows, Operation *op,
                                   function_ref<bool(Value)> isTime) {
  DenseMap<Value, std::pair<Value, Index>> sources;
  visitLookups(op, isTime, [&](OpOperand &use, int64_t, Access) {
    sources[use.get()] = rows.takeAll(use.get());
  });
  // An earlier copy's arguments would otherwise stand in for this one's.
  op->walk([&](Block *block) {
    for (BlockArgument argument : block->getArguments())
      rows.mapping.erase(argument);
  });
  Operation *copy = rows.b.clone(*op, rows.mapping);
  visitLookups(op, isTime, [&](OpOperand &use, int64_t, Access access) {
    Operation *read = rows.mapping.lookup(use.getOwner());
    auto [tensor, origin] = sources[use.get()];
    read->setOperand(0, tensor);
    moveIndex(read->getOpOperand(access.index->getOperandNumber()), origin);
  });
  return copy;
}

namespace {

struct GenericReaches : ReachModel<GenericReaches, linalg::GenericOp> {
  static auto isTimeOf(linalg::GenericOp op, unsigned loop) {
    return [=](Value value) {
      auto index = value.getDefiningOp<linalg::IndexOp>();
      return index && index->getParentOp() == op && index.getDim() == loop;
    };
  }

  static AffineExpr getTime(linalg::GenericOp op, OpResult result,
                            int64_t axis) {
    return op.getIndexingMapMatchingResult(result).getResult(axis);
  }

  /// Empty if the operand does not vary with `loop`.
  static llvm::Expected<std::optional<Reach>>
  findReach(linalg::GenericOp op, OpOperand &operand, unsigned loop) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    std::optional<Reach> reach;
    SmallVector<int64_t> sizes = op.getStaticLoopRanges();
    for (auto [axis, expr] : llvm::enumerate(map.getResults())) {
      if (!expr.isFunctionOfDim(loop))
        continue;
      bool isLinear = !reach;
      expr.walk([&](AffineExpr part) {
        isLinear &= !isa<AffineBinaryOpExpr>(part) ||
                    part.getKind() <= AffineExprKind::Mul;
      });
      SmallVector<int64_t> at(sizes.size());
      int64_t origin = isLinear ? map.compose(at)[axis] : 0;
      reach = {operand.get(),
               static_cast<int64_t>(axis),
               isa<AffineDimExpr>(expr),
               0,
               1,
               0,
               origin};
      for (auto [other, size] : llvm::enumerate(sizes)) {
        if (!isLinear || !expr.isFunctionOfDim(other))
          continue;
        at[other] = 1;
        int64_t factor = map.compose(at)[axis] - origin;
        at[other] = 0;
        isLinear &= factor > 0 && (other == loop || ShapedType::isStatic(size));
        if (other == loop)
          reach->stride = factor;
        else if (isLinear)
          reach->last += factor * (size - 1);
      }
      if (!isLinear)
        return createStringError("an indexing map does not move forward in "
                                 "time by even steps");
    }
    if (!reach && op.isDpsInit(&operand))
      return createStringError("it reduces along time, so it needs all of it");
    return reach;
  }

  Reaches getReaches(Operation *operation, OpResult result,
                     int64_t axis) const {
    auto op = cast<linalg::GenericOp>(operation);
    auto time = dyn_cast<AffineDimExpr>(getTime(op, result, axis));
    if (!time || !op.hasPureTensorSemantics())
      return createStringError(
          "it does not write its result in the order of time");
    SmallVector<Reach> reaches;
    for (OpOperand &operand : op->getOpOperands()) {
      auto reach = findReach(op, operand, time.getPosition());
      if (!reach)
        return reach.takeError();
      if (*reach)
        reaches.push_back(**reach);
    }
    addLookups(op, isTimeOf(op, time.getPosition()), reaches);
    return reaches;
  }

  Values buildRows(Operation *operation, Rows &rows) const {
    auto op = cast<linalg::GenericOp>(operation);
    unsigned loop =
        cast<AffineDimExpr>(getTime(op, rows.result, rows.axis)).getPosition();
    SmallVector<std::pair<unsigned, Value>> operands;
    for (OpOperand &operand : op->getOpOperands())
      if (std::optional<Reach> reach = cantFail(findReach(op, operand, loop))) {
        Index size = (rows.count - 1) * reach->stride + reach->last + 1;
        if (!reach->isSame)
          size = select(rows.count > 0, size, 0, rows.b);
        operands.emplace_back(
            operand.getOperandNumber(),
            rows.take(*reach, rows.first * reach->stride, size));
      }
    auto copy =
        cast<linalg::GenericOp>(cloneWithLookups(rows, op, isTimeOf(op, loop)));
    for (auto [number, taken] : operands)
      copy->setOperand(number, taken);
    for (auto [result, init] : llvm::zip(copy.getResults(), copy.getOutputs()))
      result.setType(init.getType());
    if (op.hasIndexSemantics()) {
      ImplicitLocOpBuilder b(op.getLoc(), copy);
      Value first = rows.first.materialize(b);
      for (auto index : to_vector(copy.getBody()->getOps<linalg::IndexOp>()))
        if (index.getDim() == loop) {
          b.setInsertionPointAfter(index);
          auto moved = arith::AddIOp::create(b, index, first);
          index.getResult().replaceAllUsesExcept(moved, moved);
        }
    }
    return copy.getResults();
  }
};

/// A loop of a fixed count, for which time is a batch: the only dynamic axis.
struct BatchLoop {
  static bool hasTime(Value value) {
    auto type = dyn_cast<RankedTensorType>(value.getType());
    return type && !type.hasStaticShape();
  }

  static int64_t getTime(Value tensor) {
    ArrayRef<int64_t> shape = tensorType(tensor).getShape();
    return llvm::find(shape, ShapedType::kDynamic) - shape.begin();
  }

  /// Whether each row of the op's result reads only that row of its operands.
  static bool keepsRowsApart(Operation *op) {
    auto windows = dyn_cast<ReachOpInterface>(op);
    auto generic = dyn_cast<linalg::GenericOp>(op);
    if (!windows || op->getNumResults() != 1 || !hasTime(op->getResult(0)) ||
        tensorType(op->getResult(0)).getNumDynamicDims() != 1 ||
        (generic && generic.hasIndexSemantics()))
      return false;
    std::optional<SmallVector<Reach>> reaches = llvm::expectedToOptional(
        windows.getReaches(op->getResult(0), getTime(op->getResult(0))));
    return reaches && llvm::count_if(op->getOperands(), hasTime) ==
                          llvm::count_if(*reaches, [](const Reach &reach) {
                            return reach.axis == getTime(reach.tensor) &&
                                   !reach.position && reach.stride == 1 &&
                                   reach.repeats == 1 && !reach.first &&
                                   !reach.last;
                          });
  }

  static Reaches getReaches(scf::ForOp loop) {
    SmallVector<Reach> reaches;
    WalkResult walk = loop.walk([&](Operation *op) {
      auto timed = llvm::make_filter_range(op->getOperands(), hasTime);
      for (Value tensor : timed)
        if (loop.isDefinedOutsideOfLoop(tensor))
          reaches.push_back({tensor, getTime(tensor)});
      return timed.empty() || isa<scf::ForOp, scf::YieldOp>(op) ||
                     keepsRowsApart(op)
                 ? WalkResult::advance()
                 : WalkResult::interrupt();
    });
    if (walk.wasInterrupted())
      return createStringError("it does not take one turn for each step of "
                               "time, nor does it keep the steps apart");
    return reaches;
  }

  static Values buildRows(scf::ForOp loop, Rows &rows) {
    IRMapping mapping = rows.mapping;
    for (const Reach &reach : qfft::getReaches(rows))
      mapping.map(reach.tensor, rows.take(reach, rows.first, rows.count));
    Value count = rows.count.materialize(rows.b);
    loop.walk([&](Operation *op) {
      for (Value size : getDynamicSizes(op))
        mapping.map(size, count);
    });
    return rows.b.clone(*loop, mapping)->getResults();
  }
};

/// A loop that writes one row in each turn, and may carry a state.
struct ForReaches : ReachModel<ForReaches, scf::ForOp> {
  /// The axis on which each turn writes its own row of `carried`, and touches
  /// no other. Adds the indices to `touched`.
  static std::optional<int64_t>
  findWrittenAxis(scf::ForOp op, BlockArgument carried,
                  SmallVectorImpl<OpOperand *> &touched) {
    auto type = dyn_cast<RankedTensorType>(carried.getType());
    for (int64_t axis = 0; type && axis < type.getRank(); ++axis) {
      Values versions = {carried};
      SmallVector<OpOperand *> indices;
      bool keepsToRow = type.isDynamicDim(axis);
      for (size_t next = 0; keepsToRow && next < versions.size(); ++next)
        for (OpOperand &use : versions[next].getUses()) {
          if (&use == op.getTiedLoopYieldedValue(carried))
            continue;
          std::optional<Access> access = findAccess(use, axis);
          keepsToRow &= access && access->extent == 1 && access->index &&
                        access->index->get() == op.getInductionVar();
          if (keepsToRow)
            indices.push_back(access->index);
          if (keepsToRow && use.getOperandNumber() == 1)
            versions.push_back(use.getOwner()->getResult(0));
        }
      if (keepsToRow &&
          llvm::is_contained(versions,
                             op.getTiedLoopYieldedValue(carried)->get())) {
        llvm::append_range(touched, indices);
        return axis;
      }
    }
    return std::nullopt;
  }

  Reaches getReaches(Operation *operation, OpResult result,
                     int64_t axis) const {
    auto op = cast<scf::ForOp>(operation);
    if (isBatchLoop(op))
      return BatchLoop::getReaches(op);
    SmallVector<OpOperand *> touched;
    if (!isZeroInteger(op.getLowerBound()) || !isOneInteger(op.getStep()) ||
        findWrittenAxis(op,
                        op.getTiedLoopRegionIterArg(op.getTiedLoopInit(result)),
                        touched) != axis)
      return createStringError(
          "a loop must count from 0 and touch only the row of each turn in its "
          "result; one that runs backward needs all of time");
    SmallVector<Reach> reaches;
    for (auto [initial, carried] :
         llvm::zip_equal(op.getInitArgs(), op.getRegionIterArgs()))
      if (std::optional<int64_t> written =
              findWrittenAxis(op, carried, touched))
        reaches.push_back({initial, *written});
    addLookups(op, [&](Value v) { return v == op.getInductionVar(); }, reaches);
    return reaches;
  }

  Values buildRows(Operation *operation, Rows &rows) const {
    auto op = cast<scf::ForOp>(operation);
    if (isBatchLoop(op))
      return BatchLoop::buildRows(op, rows);
    SmallVector<OpOperand *> touched;
    SmallVector<size_t> states;
    Values initials;
    for (auto [i, initial, carried] :
         llvm::enumerate(op.getInitArgs(), op.getRegionIterArgs())) {
      std::optional<int64_t> axis = findWrittenAxis(op, carried, touched);
      initials.push_back(
          axis ? rows.take({initial, *axis}, rows.first, rows.count)
               : rows.resume(initial));
      if (!axis)
        states.push_back(i);
    }
    Values bounds =
        materializeAll(rows.b, {rows.first, rows.first + rows.count});
    auto copy = cast<scf::ForOp>(cloneWithLookups(
        rows, op, [&](Value v) { return v == op.getInductionVar(); }));
    copy.setLowerBound(bounds[0]);
    copy.setUpperBound(bounds[1]);
    copy.getInitArgsMutable().assign(initials);
    for (OpOperand *index : touched)
      moveIndex(rows.mapping.lookup(index->getOwner())
                    ->getOpOperand(index->getOperandNumber()),
                rows.first);
    for (size_t i : states)
      rows.suspend(copy.getResult(i));
    return copy.getResults();
  }
};

} // namespace

bool qfft::isBatchLoop(Operation *op) {
  auto loop = dyn_cast<scf::ForOp>(op);
  return loop && getConstantIntValue(loop.getUpperBound());
}

ValueRange qfft::getDynamicSizes(Operation *op) {
  return llvm::TypeSwitch<Operation *, ValueRange>(op)
      .Case([](tensor::EmptyOp empty) { return empty.getDynamicSizes(); })
      .Case([](tensor::ExpandShapeOp view) { return view.getOutputShape(); })
      .Case([](OffsetSizeAndStrideOpInterface part) { return part.getSizes(); })
      .Default(ValueRange());
}

void qfft::registerLoopReaches(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, linalg::LinalgDialect *) {
    linalg::GenericOp::attachInterface<GenericReaches>(*context);
  });
  registry.addExtension(+[](MLIRContext *context, scf::SCFDialect *) {
    scf::ForOp::attachInterface<ForReaches>(*context);
  });
}
