//===- Store.cpp - The kernel of a tensor that must be in memory ----------===//

#include "Store.h"

#include "Chain.h"
#include "Emitters.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/OpKinds.h"

#include <deque>

using namespace mlir;
using namespace mlir::qfft;

/// The portable lowering has by now taken those that have no tuned kernel.
static bool isAnchor(Operation *op) {
  return isTransform(op) || isConvolution(op);
}

bool qfft::isRoot(Operation *op) {
  if (isAnchor(op) || isa<OverlapAddOp>(op))
    return true;
  if (!isReadable(op))
    return false;
  // A slice or a reshape of memory is no work.
  Value source = op->getOperand(0);
  while (isa_and_nonnull<tensor::ExtractSliceOp>(source.getDefiningOp()))
    source = source.getDefiningOp()->getOperand(0);
  return isa<linalg::GenericOp, tensor::PadOp, ViewAsComplexOp, ViewAsRealOp>(
             op) ||
         (isa<tensor::ExtractSliceOp>(op) &&
          (isComputed(source) ||
           (source.getDefiningOp<OverlapAddOp>() &&
            source.getDefiningOp()->hasAttr(kFusedAttr))));
}

/// The fused transform or convolution that `tensor` follows from element by
/// element, if there is one.
static Operation *findAnchor(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (isAnchor(op))
    return op;
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic || generic->getNumResults() != 1 || !isReadable(generic))
    return nullptr;
  for (Value input : generic.getInputs()) {
    Operation *producer = input.getDefiningOp();
    if (!producer || !producer->hasAttr(kFusedAttr) ||
        producer->getBlock() != op->getBlock())
      continue;
    bool isAligned = llvm::all_of(input.getUses(), [&](OpOperand &use) {
      return isa<tensor::DimOp>(use.getOwner()) ||
             (use.getOwner() == op &&
              generic.getMatchingIndexingMap(&use).isIdentity());
    });
    if (Operation *anchor = isAligned ? findAnchor(input) : nullptr)
      return anchor;
  }
  return nullptr;
}

static LogicalResult emitAnchor(Reader &reader, Operation *anchor, Port &out) {
  Kernel &kernel = reader.kernel;
  auto conv = ConvolutionDescription::get(anchor, kernel.target);
  if (!conv)
    return emitTransformChain(reader, anchor, out);
  FailureOr<ConvolutionPlan> plan =
      getConvolutionPlan(anchor, *conv, kernel.target);
  Input in(reader, conv->data);
  if (succeeded(plan))
    emitConvolution(kernel, *conv, *plan, elementType(anchor->getResult(0)), in,
                    out);
  return plan;
}

Value qfft::findLeader(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic || op->getNumResults() != 1 || !isReadable(op))
    return {};
  // Only constants are sure to exist where the leader is computed.
  auto isConstant = [](Value value) {
    return matchPattern(value, m_Constant());
  };
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(generic.getRegion(), captured);
  auto inputs = llvm::filter_to_vector(
      generic.getDpsInputOperands(),
      [&](OpOperand *input) { return !isConstant(input->get()); });
  if (inputs.size() != 1 || !llvm::all_of(captured, isConstant) ||
      generic.payloadUsesValueFromOperand(generic.getDpsInitOperand(0)) ||
      !generic.getMatchingIndexingMap(inputs.front()).isIdentity())
    return {};
  Value leader = inputs.front()->get();
  Operation *source = leader.getDefiningOp();
  if (!source || source->getBlock() != op->getBlock() ||
      source->hasAttr(kFusedAttr) || !isa<TensorType>(leader.getType()) ||
      !findAnchor(leader) ||
      tensorType(leader).getShape() != tensorType(op->getResult(0)).getShape())
    return {};
  auto comesFirst = [&](Value value) {
    Operation *constant = value.getDefiningOp();
    return value == leader || constant->getBlock() != op->getBlock() ||
           constant->isBeforeInBlock(source);
  };
  return llvm::all_of(generic.getInputs(), comesFirst) &&
                 llvm::all_of(captured, comesFirst)
             ? leader
             : Value();
}

namespace {

/// Writes to several ports.
class Tee final : public Port {
public:
  ComplexExpr read(const Run &run) override { return ports.front()->read(run); }
  void write(const Run &run, const ComplexExpr &values) override {
    for (Port *port : ports)
      port->write(run, values);
  }
  bool isFlat(int64_t count, bool inWholeRows) override {
    return llvm::all_of(
        ports, [&](Port *port) { return port->isFlat(count, inWholeRows); });
  }
  void prefetch(ArrayRef<Index> position, bool isWrite) override {
    for (Port *port : ports)
      port->prefetch(position, isWrite);
  }

  SmallVector<Port *> ports;
};

} // namespace

/// A view is the same bytes, so its source may write them.
static void lookThroughView(Value &tensor, Memory &memory) {
  Operation *view = tensor.getDefiningOp();
  if (!isa<ViewAsComplexOp, ViewAsRealOp>(view))
    return;
  Operation *source = view->getOperand(0).getDefiningOp();
  if (!source || !source->hasAttr(kFusedAttr) ||
      !(isAnchor(source) || isReadable(source)))
    return;
  tensor = view->getOperand(0);
  memory =
      isa<ViewAsRealOp>(view) ? memory.viewAsComplex() : memory.viewAsReal();
}

LogicalResult qfft::store(OpResult result, ArrayRef<Value> followers,
                          const Target &target) {
  Kernel kernel(result.getOwner(), target);
  Reader reader(kernel);
  Shape shape = kernel.shapeOf(result);
  SmallVector<Value> stored = {result};
  llvm::append_range(stored, followers);
  std::vector<Memory> memories;
  for (Value value : stored)
    memories.emplace_back(kernel,
                          kernel.allocateResult(tensorType(value), shape),
                          elementType(value), shape);

  Value tensor = result;
  lookThroughView(tensor, memories.front());
  Tee tee;
  tee.ports.push_back(&memories.front());
  std::deque<Epilogue> branches;
  for (auto [follower, memory] :
       llvm::zip_equal(followers, llvm::drop_begin(memories)))
    tee.ports.push_back(
        &branches.emplace_back(reader, result, follower, memory));
  Port &out = followers.empty() ? *tee.ports.front() : tee;

  if (Operation *anchor = findAnchor(tensor)) {
    Epilogue epilogue(reader, anchor->getResult(0), tensor, out);
    if (failed(emitAnchor(reader, anchor, epilogue)))
      return failure();
  } else if (failed(emitElementwiseChain(reader, tensor, out))) {
    return failure();
  }
  for (auto [value, replacement] : llvm::zip_equal(stored, kernel.finish()))
    value.replaceUsesWithIf(replacement, [](OpOperand &use) {
      return !isa<tensor::DimOp>(use.getOwner());
    });
  return success();
}
