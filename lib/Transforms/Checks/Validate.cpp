//===- Validate.cpp - Check limits and constant operands ------------------===//

#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "qfft/IR/Constant.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/OpKinds.h"
#include "qfft/Transforms/Passes.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_VALIDATEPASS
#include "qfft/Transforms/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

namespace {

/// Reports the first fault of one op.
class Checker {
public:
  explicit Checker(Operation *op) : op(op) {}

  bool run() {
    for (Type type : op->getResultTypes())
      limits(type, op->hasTrait<OpTrait::ConstantLike>() ? kMaxConstantElements
                                                         : kMaxElements);
    for (Region &region : op->getRegions())
      for (Type type : region.getArgumentTypes())
        limits(type, kMaxElements);
    if (isQFFTOp(op))
      for (Type type : op->getOperandTypes())
        limits(type, kMaxElements);
    if (auto global = dyn_cast<memref::GlobalOp>(op))
      limits(global.getType(), kMaxConstantElements);
    if (auto pad = dyn_cast<tensor::PadOp>(op)) {
      padding(pad.getStaticLow(), pad.getLow().size());
      padding(pad.getStaticHigh(), pad.getHigh().size());
    }
    // A misspelt attribute would otherwise be ignored.
    if (isQFFTOp(op))
      for (NamedAttribute attribute : op->getDiscardableAttrs())
        require(attribute.getName().getValue().contains('.'),
                "has no attribute ", attribute.getName());
    TypeSwitch<Operation *>(op)
        .Case<QuantizeOp, DequantizeOp, RequantizeOp, RequantizeFixedOp,
              QuantizeRangeOp, ConvolutionOpInterface>(
            [&](auto typed) { operands(typed); });
    return isValid;
  }

private:
  template <typename... Args>
  void require(bool holds, const Args &...message) {
    if (!holds && std::exchange(isValid, false))
      (op->emitOpError() << ... << message);
  }

  void limits(Type type, int64_t mostElements) {
    require(!isa<UnrankedTensorType>(type), "has the unranked type ", type);
    if (auto ranked = dyn_cast<RankedTensorType>(type))
      require(!ranked.getEncoding(), "has a tensor with an encoding: ", type);
    if (!isa<RankedTensorType, MemRefType>(type))
      return;
    auto tensor = cast<ShapedType>(type);
    require(tensor.getRank() <= kMaxRank, "has a tensor of rank ",
            tensor.getRank(), ", above the limit of ", kMaxRank);
    Index elements = 1;
    for (int64_t size : tensor.getShape()) {
      require(size <= kMaxSize, "has a size above the limit of ", kMaxSize,
              " in ", type);
      elements = elements * std::max<int64_t>(size, 1);
    }
    require(elements.getConstant() <= mostElements,
            "has more elements than the limit of ", mostElements, " in ", type);
  }

  /// Upstream's verifier takes any number, and the least i64 for a `?`.
  void padding(ArrayRef<int64_t> margins, int64_t dynamicCount) {
    for (int64_t margin : margins)
      require(ShapedType::isDynamic(margin) ? dynamicCount-- > 0
                                            : margin >= 0 && margin <= kMaxSize,
              "padding must be in [0, ", kMaxSize, "], but is ", margin);
  }

  static void forEach(Value tensor,
                      function_ref<void(const Constant &, int64_t)> check) {
    if (std::optional<Constant> constant = Constant::get(tensor))
      for (int64_t i : llvm::seq(constant->storedSize()))
        check(*constant, i);
  }

  void scale(Value tensor, StringRef name) {
    forEach(tensor, [&](const Constant &constant, int64_t i) {
      double value = constant.real(i);
      require(value > 0 && std::isfinite(value), name,
              " must be positive and finite, but holds ", value);
    });
  }

  /// Requires `tensor` to fit the element type of `quantized`.
  void fits(Value tensor, StringRef name, Value quantized) {
    Type storage = elementType(quantized);
    if (!isStorage(storage) && !isNibble(storage))
      return;
    std::pair<int64_t, int64_t> range = storageLimits(storage);
    forEach(tensor, [&](const Constant &constant, int64_t i) {
      int64_t value = constant.integer(i);
      require(value >= range.first && value <= range.second, name,
              " must be in [", range.first, ", ", range.second, "] for ",
              storage, ", but holds ", value);
    });
  }

  void bounds(ValueRange bounds, Value quantized) {
    if (bounds.empty())
      return;
    fits(bounds[0], "quant_min", quantized);
    fits(bounds[1], "quant_max", quantized);
    std::optional<int64_t> low = getSplatInteger(bounds[0]);
    std::optional<int64_t> high = getSplatInteger(bounds[1]);
    if (low && high)
      require(*low <= *high,
              "quant_min must not exceed quant_max, but they are ", *low,
              " and ", *high);
  }

  void operands(QuantizeOp quantize) {
    scale(quantize.getScale(), "scale");
    fits(quantize.getZeroPoint(), "zero_point", quantize);
    bounds(quantize.getBounds(), quantize);
  }

  void operands(DequantizeOp dequantize) {
    scale(dequantize.getScale(), "scale");
    fits(dequantize.getZeroPoint(), "zero_point", dequantize.getInput());
  }

  template <typename OpTy>
  void requantizeOperands(OpTy requantize) {
    fits(requantize.getInputZeroPoint(), "input_zero_point",
         requantize.getInput());
    fits(requantize.getOutputZeroPoint(), "output_zero_point", requantize);
    bounds(requantize.getBounds(), requantize);
  }

  void operands(RequantizeOp requantize) {
    scale(requantize.getInputScale(), "input_scale");
    scale(requantize.getOutputScale(), "output_scale");
    requantizeOperands(requantize);
  }

  void operands(RequantizeFixedOp requantize) {
    requantizeOperands(requantize);
  }

  void operands(QuantizeRangeOp quantize) {
    std::optional<Constant> low = Constant::get(quantize.getMinRange());
    std::optional<Constant> high = Constant::get(quantize.getMaxRange());
    if (!low || !high || low->size() == 0 || high->size() == 0)
      return;
    for (int64_t i : llvm::seq(std::max(low->storedSize(), high->storedSize())))
      require(low->real(i) <= high->real(i),
              "min_range must not exceed max_range, but they are ",
              low->real(i), " and ", high->real(i));
  }

  void operands(ConvolutionOpInterface conv) {
    auto [inputZeroPoint, kernelZeroPoint] = conv.getZeroPoints();
    if (!inputZeroPoint)
      return;
    scale(conv->getOperand(4), "input_scale");
    scale(conv->getOperand(5), "kernel_scale");
    fits(inputZeroPoint, "input_zero_point", conv.getData());
    fits(kernelZeroPoint, "kernel_zero_point", conv.getWeight());
  }

  Operation *op;
  bool isValid = true;
};

/// Calls that each call twice would take the inliner exponential time.
LogicalResult checkInlinedSizes(ModuleOp module) {
  CallGraph graph(module);
  DenseMap<Operation *, int64_t> sizes;
  SymbolTableCollection symbols;
  // Callees come first.
  for (auto cycle = llvm::scc_begin<const CallGraph *>(&graph);
       !cycle.isAtEnd(); ++cycle)
    for (const CallGraphNode *node : *cycle) {
      if (node->isExternal())
        continue;
      Operation *function = node->getCallableRegion()->getParentOp();
      int64_t size = 0;
      function->walk([&](Operation *op) {
        auto call = dyn_cast<CallOpInterface>(op);
        size +=
            call ? sizes.lookup(call.resolveCallableInTable(&symbols)) + 1 : 1;
      });
      if (size > kMaxOps)
        return emitError(function->getLoc())
               << "with its calls inlined, this function has " << size
               << " ops, above the limit of " << kMaxOps;
      sizes[function] = size;
    }
  return success();
}

/// The kernels look through views recursively.
LogicalResult checkViewChains(ModuleOp module) {
  DenseMap<Value, int64_t> lengths;
  WalkResult walk = module.walk([&](Operation *op) -> WalkResult {
    int64_t length = isView(op) ? lengths.lookup(op->getOperand(0)) + 1 : 0;
    if (length > kMaxViewChain)
      return emitError(op->getLoc())
             << "this chain of views is longer than the limit of "
             << kMaxViewChain;
    if (length > 0)
      lengths[op->getResult(0)] = length;
    return success();
  });
  return failure(walk.wasInterrupted());
}

struct Validate final : qfft::impl::ValidatePassBase<Validate> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if ((!inHost || isQFFTOp(op) || isa<tensor::PadOp>(op)) &&
          !isHostOp(op) && !Checker(op).run())
        signalPassFailure();
    });
    if ((!inHost && failed(checkInlinedSizes(getOperation()))) ||
        failed(checkViewChains(getOperation())))
      signalPassFailure();
    markAllAnalysesPreserved();
  }
};

} // namespace
