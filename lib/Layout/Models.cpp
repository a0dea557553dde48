//===- Models.cpp - What each op does about layouts -----------------------===//

#include "Transforms/Parameters.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Layout/Passes.h"
#include "qfft/Support/FftPlan.h"
#include "qfft/Transforms/Layouts.h"
#include "qfft/Transforms/ModuleTarget.h"
#include "qfft/Transforms/Tensors.h"

using namespace mlir;
using namespace mlir::qfft;

#include "qfft/Layout/Interfaces.cpp.inc"

/// Where dim `dim` of the unblocked layout `from` lies in `to`.
static int64_t follow(int64_t dim, const Layout &from, const Layout &to) {
  return to.findOuter(from.getDims()[wrapAxis(dim, from.getRank())].axis);
}

static bool staysWhole(int64_t dim, const Layout &from, const Layout &to) {
  return to.getDims()[follow(dim, from, to)].step == 1;
}

static bool isPlain(const Layout &from, const Layout &to) {
  return !from.isBlocked() && !to.isBlocked();
}

/// Inserts a copy of `op` that `change` has adapted to `operands`.
static Value copyWith(ImplicitLocOpBuilder &b, Operation *op,
                      ValueRange operands,
                      function_ref<void(Operation *)> change) {
  Operation *copy = op->clone();
  copy->setOperands(operands);
  change(copy);
  (void)inferResultTypes(copy);
  return b.insert(copy)->getResult(0);
}

/// Whether `tensor`, which is in `from`, is known to divide into `to`'s blocks.
static bool fitsBlocks(Value tensor, const Layout &from, const Layout &to) {
  std::string axes = from.getAxes();
  Shape sizes = getLogicalShape(from, Rules({}, {}).shapeOf(tensor), axes);
  return llvm::all_of(llvm::zip(axes, sizes), [&](auto entry) {
    return (std::get<1>(entry) % to.getBlocking(std::get<0>(entry))).is(0);
  });
}

/// A plan for columns does not suit the last axis.
static bool keepsPlanValid(Operation *op, ArrayRef<int64_t> axes,
                           const Layout &from, const Layout &to) {
  auto text = op->getAttrOfType<StringAttr>(kPlanAttr);
  std::optional<std::vector<FftPlan>> plans =
      text ? llvm::expectedToOptional(FftPlan::parse(text)) : std::nullopt;
  return !plans || llvm::none_of(llvm::zip(*plans, axes), [&](auto part) {
    return std::get<0>(part).hasColumns() &&
           follow(std::get<1>(part), from, to) == to.getRank() - 1;
  });
}

namespace {

template <typename Model, typename OpTy>
using External = LayoutOpInterface::ExternalModel<Model, OpTy>;

struct Convolution : External<Convolution, ConvolutionOpInterface> {
  bool needsLayout(Operation *) const { return true; }

  Value applyLayoutPolicy(Operation *op, ImplicitLocOpBuilder &b,
                          const LayoutPolicy &policy) const {
    ConvolutionGeometry old = cast<ConvolutionOpInterface>(op).getGeometry();
    auto choose = [&](std::optional<Layout> wanted, Value tensor,
                      const Layout &current) {
      if (wanted && old.depth && wanted->getAxes().size() == 4)
        wanted = Layout::get(
            wanted->str().str().insert(wanted->str().find('H'), "D"));
      if (!wanted || fitsBlocks(tensor, current, *wanted))
        return wanted.value_or(current);
      remarkMissed(op, "layout",
                   "a tensor stays " + current.str() +
                       ", as it does not divide into " + wanted->str());
      return current;
    };
    Layout data = choose(policy.input, op->getOperand(0), old.data);
    Layout kernel = choose(policy.kernel, op->getOperand(1), old.kernel);
    Layout out = choose(policy.result, op->getResult(0), old.out);
    if (data == old.data && kernel == old.kernel && out == old.out)
      return {};
    remarkDone(op, "layout",
               data.str() + " by " + kernel.str() + " to " + out.str());
    return convertLayouts(b, op, data, kernel, out);
  }
};

struct Quantization : External<Quantization, ElementwiseOpInterface> {
  bool canCarryLayout(Operation *op, const Layout &from,
                      const Layout &to) const {
    std::optional<int64_t> axis = findInteger(op, "axis");
    return !axis || (findInteger(op, "block_size")
                         ? isPlain(from, to)
                         : !from.isBlocked() && staysWhole(*axis, from, to));
  }

  Value carryLayout(Operation *op, ImplicitLocOpBuilder &b, const Layout &from,
                    const Layout &to, ValueRange operands) const {
    SmallVector<Value> moved(operands);
    if (findInteger(op, "block_size"))
      for (Value &parameter : llvm::drop_begin(moved))
        if (rankOf(parameter) == from.getRank())
          parameter = transformLayout(b, parameter, from, to);
    return copyWith(b, op, moved, [&](Operation *copy) {
      if (std::optional<int64_t> axis = findInteger(op, "axis"))
        copy->setAttr("axis", b.getI64IntegerAttr(follow(*axis, from, to)));
    });
  }
};

struct Broadcasting : External<Broadcasting, ElementwiseOpInterface> {
  SmallVector<unsigned> getLayoutOperands(Operation *op) const {
    RankedTensorType input = tensorType(op->getOperand(0));
    return llvm::filter_to_vector(
        llvm::seq(op->getNumOperands()), [&](unsigned i) {
          return i == 0 ||
                 (input.hasStaticShape() &&
                  tensorType(op->getOperand(i)).getShape() == input.getShape());
        });
  }

  bool canCarryLayout(Operation *op, const Layout &from,
                      const Layout &to) const {
    return isPlain(from, to) ||
           llvm::all_of(op->getOperands().drop_front(), [](Value factor) {
             return rankOf(factor) <= 1 && hasOneElement(factor);
           });
  }

  Value carryLayout(Operation *op, ImplicitLocOpBuilder &b, const Layout &from,
                    const Layout &to, ValueRange operands) const {
    SmallVector<Value> moved(operands);
    SmallVector<unsigned> done = getLayoutOperands(op);
    for (auto [i, factor] : llvm::enumerate(moved)) {
      if (llvm::is_contained(done, i) || hasOneElement(factor))
        continue;
      // Broadcasting adds axes of size 1 in front.
      if (int64_t missing = from.getRank() - rankOf(factor)) {
        SmallVector<ReassociationIndices> groups = {
            llvm::to_vector<2>(llvm::seq(missing + 1))};
        for (int64_t dim : llvm::seq(missing + 1, from.getRank()))
          groups.push_back({dim});
        SmallVector<int64_t> shape(missing, 1);
        llvm::append_range(shape, tensorType(factor).getShape());
        factor = b.createOrFold<tensor::ExpandShapeOp>(
            tensorType(factor).clone(shape), factor, groups);
      }
      factor = transformLayout(b, factor, from, to);
    }
    return copyWith(b, op, moved, [](Operation *) {});
  }
};

template <typename OpTy>
struct Transform : External<Transform<OpTy>, OpTy> {
  bool canCarryLayout(Operation *op, const Layout &from,
                      const Layout &to) const {
    SmallVector<int64_t> axes = cast<OpTy>(op).getAxes();
    return !from.isBlocked() && llvm::all_of(axes, [&](int64_t axis) {
      return staysWhole(axis, from, to);
    }) && keepsPlanValid(op, axes, from, to);
  }

  Value carryLayout(Operation *op, ImplicitLocOpBuilder &b, const Layout &from,
                    const Layout &to, ValueRange operands) const {
    SmallVector<int64_t> dims =
        llvm::map_to_vector(cast<OpTy>(op).getAxes(), [&](int64_t axis) {
          return follow(axis, from, to);
        });
    return copyWith(b, op, operands, [&](Operation *copy) {
      cast<OpTy>(copy).setDimsAttr(b.getDenseI64ArrayAttr(dims));
    });
  }
};

struct Concat : External<Concat, tensor::ConcatOp> {
  SmallVector<unsigned> getLayoutOperands(Operation *op) const {
    return llvm::to_vector(llvm::seq(op->getNumOperands()));
  }

  bool canCarryLayout(Operation *op, const Layout &from,
                      const Layout &to) const {
    return !from.isBlocked() &&
           llvm::all_of(op->getOperands(), [&](Value input) {
             return fitsBlocks(input, from, to);
           });
  }

  Value carryLayout(Operation *op, ImplicitLocOpBuilder &b, const Layout &from,
                    const Layout &to, ValueRange operands) const {
    return tensor::ConcatOp::create(
        b, follow(cast<tensor::ConcatOp>(op).getDim(), from, to), operands);
  }
};

/// Where a slice or a padding lies on each axis of the unblocked layout `from`.
struct Margins {
  /// Whether each of `values` suits the blocks of `to`.
  bool divide(ArrayRef<OpFoldResult> values) const {
    return llvm::all_of(
        llvm::zip_equal(from.getDims(), values), [&](auto entry) {
          int64_t block = to.getBlocking(std::get<0>(entry).axis);
          return block == 1 ||
                 getConstantIntValue(std::get<1>(entry)).value_or(1) % block ==
                     0;
        });
  }

  /// The same for each dim of `to`. Inside a block, `inBlock` gives it.
  SmallVector<OpFoldResult>
  move(ImplicitLocOpBuilder &b, ArrayRef<OpFoldResult> values,
       function_ref<int64_t(int64_t size)> inBlock) const {
    return llvm::map_to_vector(to.getDims(), [&](const Layout::Dim &dim) {
      return (dim.block ? inBlock(dim.block)
                        : Index(b, values[from.findOuter(dim.axis)]) / dim.step)
          .fold(b);
    });
  }

  const Layout &from, &to;
};

struct Pad : External<Pad, tensor::PadOp> {
  bool canCarryLayout(Operation *op, const Layout &from,
                      const Layout &to) const {
    auto pad = cast<tensor::PadOp>(op);
    Margins margins{from, to};
    return !from.isBlocked() && pad.getConstantPaddingValue() &&
           margins.divide(pad.getMixedLowPad()) &&
           margins.divide(pad.getMixedHighPad());
  }

  Value carryLayout(Operation *op, ImplicitLocOpBuilder &b, const Layout &from,
                    const Layout &to, ValueRange operands) const {
    auto pad = cast<tensor::PadOp>(op);
    Value fill = pad.getConstantPaddingValue();
    if (fill.getParentBlock()->getParentOp() == op)
      fill = b.clone(*fill.getDefiningOp())->getResult(0);
    auto move = [&](ArrayRef<OpFoldResult> values) {
      return Margins{from, to}.move(b, values, [](int64_t) { return 0; });
    };
    SmallVector<OpFoldResult> low = move(pad.getMixedLowPad());
    return tensor::PadOp::create(b, Type(), operands[0], low,
                                 move(pad.getMixedHighPad()), fill,
                                 pad.getNofold());
  }
};

template <typename OpTy>
struct Slice : External<Slice<OpTy>, OpTy> {
  static constexpr bool kInserts = std::is_same_v<OpTy, tensor::InsertSliceOp>;

  SmallVector<unsigned> getLayoutOperands(Operation *) const {
    return llvm::to_vector(llvm::seq(kInserts ? 2U : 1U));
  }

  bool canCarryLayout(Operation *op, const Layout &from,
                      const Layout &to) const {
    auto slice = cast<OpTy>(op);
    Margins margins{from, to};
    return !from.isBlocked() && slice.getDroppedDims().none() &&
           (!to.isBlocked() || slice.hasUnitStride()) &&
           margins.divide(slice.getMixedOffsets()) &&
           margins.divide(slice.getMixedSizes()) &&
           fitsBlocks(op->getOperand(kInserts), from, to);
  }

  Value carryLayout(Operation *op, ImplicitLocOpBuilder &b, const Layout &from,
                    const Layout &to, ValueRange operands) const {
    auto slice = cast<OpTy>(op);
    Margins margins{from, to};
    auto offsets =
        margins.move(b, slice.getMixedOffsets(), [](int64_t) { return 0; });
    auto sizes = margins.move(b, slice.getMixedSizes(),
                              [](int64_t size) { return size; });
    auto strides = to.isBlocked()
                       ? foldAll(b, Shape(to.getRank(), 1))
                       : margins.move(b, slice.getMixedStrides(), nullptr);
    if constexpr (kInserts) {
      Type part = tensor::ExtractSliceOp::inferResultType(
          tensorType(operands[1]), sizes);
      return OpTy::create(b, castIfNeeded(b, operands[0], part), operands[1],
                          offsets, sizes, strides);
    } else {
      return OpTy::create(b, operands[0], offsets, sizes, strides);
    }
  }
};

template <typename OpTy>
struct Elementwise : External<Elementwise<OpTy>, OpTy> {
  SmallVector<unsigned> getLayoutOperands(Operation *op) const {
    auto linalg = cast<linalg::LinalgOp>(op);
    SmallVector<unsigned> full;
    for (OpOperand *input : linalg.getDpsInputOperands())
      if (linalg.getMatchingIndexingMap(input).isIdentity())
        full.push_back(input->getOperandNumber());
    return full;
  }

  bool canCarryLayout(Operation *op, const Layout &from, const Layout &) const {
    auto linalg = cast<linalg::LinalgOp>(op);
    return !from.isBlocked() && op->getNumResults() == 1 &&
           linalg.isAllParallelLoops() && !linalg.hasIndexSemantics() &&
           linalg.getIndexingMapsArray().back().isIdentity() &&
           !linalg.payloadUsesValueFromOperand(linalg.getDpsInitOperand(0));
  }

  /// The loops follow the new layout, and broadcast operands stay as they are.
  Value carryLayout(Operation *op, ImplicitLocOpBuilder &b, const Layout &from,
                    const Layout &to, ValueRange operands) const {
    SmallVector<AffineExpr> oldLoops(from.getRank(),
                                     b.getAffineConstantExpr(0));
    for (auto [loop, dim] : llvm::enumerate(to.getDims())) {
      AffineExpr &old = oldLoops[from.findOuter(dim.axis)];
      old = old + b.getAffineDimExpr(loop) * dim.step;
    }
    AffineMap toOld = AffineMap::get(to.getRank(), 0, oldLoops, b.getContext());
    SmallVector<AffineMap> maps =
        cast<linalg::LinalgOp>(op).getIndexingMapsArray();
    for (AffineMap &map : maps)
      map = map.isIdentity() ? b.getMultiDimIdentityMap(to.getRank())
                             : map.compose(toOld);
    Value empty =
        makeEmpty(b, elementType(op->getResult(0)),
                  getShape(b, operands[getLayoutOperands(op).front()]));
    auto generic = linalg::GenericOp::create(
        b, empty.getType(), operands.drop_back(), empty, maps,
        SmallVector<utils::IteratorType>(to.getRank(),
                                         utils::IteratorType::parallel));
    IRMapping mapping;
    op->getRegion(0).cloneInto(&generic.getRegion(), mapping);
    return generic.getResult(0);
  }
};

} // namespace

template <template <typename> class Model, typename... OpTys>
static void attach(MLIRContext *context) {
  (OpTys::template attachInterface<Model<OpTys>>(*context), ...);
}

void qfft::registerLayoutExternalModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, QFFTDialect *) {
    for (RegisteredOperationName name : context->getRegisteredOperations()) {
      // A host's own ops bring their own models.
      if (!isa<QFFTDialect>(name.getDialect()))
        continue;
      if (name.hasInterface<ConvolutionOpInterface>())
        name.attachInterface<Convolution>();
      else if (name.hasInterface<ElementwiseOpInterface>())
        takesParameters(name) ? name.attachInterface<Quantization>()
                              : name.attachInterface<Broadcasting>();
    }
    attach<Transform, FftC2COp, FftR2COp, FftC2ROp, FftOp, IfftOp, RfftOp,
           IrfftOp, HfftOp, IhfftOp, FftShiftOp, IfftShiftOp>(context);
  });
  registry.addExtension(+[](MLIRContext *context, tensor::TensorDialect *) {
    tensor::ConcatOp::attachInterface<Concat>(*context);
    tensor::PadOp::attachInterface<Pad>(*context);
    attach<Slice, tensor::ExtractSliceOp, tensor::InsertSliceOp>(context);
  });
  registry.addExtension(+[](MLIRContext *context, linalg::LinalgDialect *) {
    using namespace linalg;
    attach<Elementwise, GenericOp, MapOp, ElementwiseOp, AddOp, SubOp, MulOp,
           DivOp, MaxOp, MinOp, AbsOp, NegFOp, ExpOp, LogOp, SqrtOp, SquareOp,
           TanhOp>(context);
  });
}
