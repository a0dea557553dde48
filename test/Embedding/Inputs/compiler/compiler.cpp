// A compiler with one op of its own, which takes its other kernels from qfft.
// It reads a module and prints it in the LLVM dialect.

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/Transforms/TileUsingInterface.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "qfft/Layout/Passes.h"
#include "qfft/Pipelines/Passes.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;

namespace host {

/// `x / (1 + abs(x))` for each element.
struct SoftsignOp
    : Op<SoftsignOp, OpTrait::OneOperand, OpTrait::OneResult,
         OpTrait::SameOperandsAndResultType, MemoryEffectOpInterface::Trait,
         qfft::LayoutOpInterface::Trait, TilingInterface::Trait> {
  using Op::Op;
  using Sizes = ArrayRef<OpFoldResult>;

  static StringRef getOperationName() { return "host.softsign"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
  static Operation *create(OpBuilder &b, Location loc, Value x) {
    return b.create(loc, b.getStringAttr(getOperationName()), x, x.getType());
  }
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}
  int64_t getRank() {
    return cast<ShapedType>(getOperand().getType()).getRank();
  }

  // Layout inference: the op works in whichever layout its operand has.
  bool canCarryLayout(const qfft::Layout &, const qfft::Layout &) {
    return true;
  }
  Value carryLayout(ImplicitLocOpBuilder &b, const qfft::Layout &,
                    const qfft::Layout &, ValueRange operands) {
    return create(b, getLoc(), operands[0])->getResult(0);
  }

  // Tiling: a tile of the result reads the same tile of the operand.
  SmallVector<utils::IteratorType> getLoopIteratorTypes() {
    return SmallVector<utils::IteratorType>(getRank(),
                                            utils::IteratorType::parallel);
  }
  SmallVector<Range> getIterationDomain(OpBuilder &b) {
    return llvm::map_to_vector(tensor::getMixedSizes(b, getLoc(), getOperand()),
                               [&](OpFoldResult size) {
                                 return Range{b.getIndexAttr(0), size,
                                              b.getIndexAttr(1)};
                               });
  }
  FailureOr<TilingResult> getTiledImplementation(OpBuilder &b, Sizes offsets,
                                                 Sizes sizes) {
    SmallVector<OpFoldResult> strides(getRank(), b.getIndexAttr(1));
    auto part = tensor::ExtractSliceOp::create(b, getLoc(), getOperand(),
                                               offsets, sizes, strides);
    Operation *tile = create(b, getLoc(), part);
    return TilingResult{{tile}, {tile->getResult(0)}, {part}};
  }
  LogicalResult getResultTilePosition(OpBuilder &, unsigned, Sizes offsets,
                                      Sizes sizes,
                                      SmallVector<OpFoldResult> &resultOffsets,
                                      SmallVector<OpFoldResult> &resultSizes) {
    resultOffsets.assign(offsets.begin(), offsets.end());
    resultSizes.assign(sizes.begin(), sizes.end());
    return success();
  }
};

struct HostDialect : Dialect {
  static StringRef getDialectNamespace() { return "host"; }
  explicit HostDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<HostDialect>()) {
    addOperations<SoftsignOp>();
  }
};

} // namespace host

/// Cuts `op` into bands of four rows, and pulls what it reads into that loop.
static LogicalResult tileAndFuse(host::SoftsignOp op) {
  IRRewriter rewriter(op);
  scf::SCFTileAndFuseOptions options;
  options.tilingOptions.setTileSizes(
      getAsIndexOpFoldResult(op.getContext(), {0, 4}));
  auto tiled = scf::tileConsumerAndFuseProducersUsingSCF(rewriter, op, options);
  if (succeeded(tiled))
    rewriter.replaceOp(op, tiled->replacements.lookup(op->getResult(0)));
  return tiled;
}

static void lowerToLinalg(host::SoftsignOp op) {
  IRRewriter b(op);
  Value x = op.getOperand();
  b.replaceOpWithNewOp<linalg::MapOp>(
      op, x, x, [](OpBuilder &b, Location loc, ValueRange elements) {
        Value one = arith::ConstantOp::create(
            b, loc, b.getOneAttr(elements[0].getType()));
        Value divisor = arith::AddFOp::create(
            b, loc, one, math::AbsFOp::create(b, loc, elements[0]));
        linalg::YieldOp::create(
            b, loc, Value(arith::DivFOp::create(b, loc, elements[0], divisor)));
      });
}

static constexpr StringLiteral kUpstreamPasses =
    "one-shot-bufferize{bufferize-function-boundaries "
    "function-boundary-type-conversion=identity-layout-map},"
    "canonicalize,buffer-deallocation-pipeline,func.func(optimize-allocation-"
    "liveness),"
    "convert-bufferization-to-memref,convert-linalg-to-loops,convert-complex-"
    "to-standard,"
    "convert-vector-to-scf,expand-strided-metadata,lower-affine,convert-scf-to-"
    "cf,"
    "convert-vector-to-llvm,convert-math-to-llvm,convert-to-llvm,reconcile-"
    "unrealized-casts";

static LogicalResult compile(ModuleOp module) {
  PassManager layouts(module.getContext());
  layouts.addPass(qfft::createInferLayoutPass());
  if (failed(layouts.run(module)))
    return failure();

  SmallVector<host::SoftsignOp> ops;
  module.walk([&](host::SoftsignOp op) { ops.push_back(op); });
  for (host::SoftsignOp op : ops)
    if (failed(tileAndFuse(op)))
      return op.emitOpError("cannot be tiled");
  module.print(llvm::errs());
  module.walk(lowerToLinalg);

  PassManager kernels(module.getContext());
  qfft::buildToVectorPipeline(kernels);
  if (failed(parsePassPipeline(kUpstreamPasses, kernels)))
    return failure();
  return kernels.run(module);
}

int main(int argc, char **argv) {
  registerAllPasses();
  DialectRegistry registry;
  qfft::registerDialects(registry);
  MLIRContext context(registry);
  context.loadDialect<host::HostDialect, math::MathDialect, scf::SCFDialect>();

  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler diagnostics(sources, &context);
  auto module =
      parseSourceFile<ModuleOp>(argc > 1 ? argv[1] : "-", sources, &context);
  if (!module || failed(compile(*module)))
    return 1;
  module->print(llvm::outs());
}
