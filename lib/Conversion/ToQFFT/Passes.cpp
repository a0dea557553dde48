//===- Passes.cpp - The passes that run the importers ---------------------===//

#include "Import.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_CONVERTQUANTTOQFFTPASS
#define GEN_PASS_DEF_CONVERTSTABLEHLOTOQFFTPASS
#define GEN_PASS_DEF_CONVERTTOSATOQFFTPASS
#include "qfft/Conversion/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

/// `ui8` storage means the same as `u8`, but no `quant.scast` takes it.
static void makeStorageSignless(Operation *root) {
  auto rebuild = [](auto type, auto... parameters) -> Type {
    return decltype(type)::get(type.getFlags(), signless(type.getStorageType()),
                               type.getExpressedType(), parameters...,
                               type.getStorageTypeMin(),
                               type.getStorageTypeMax());
  };
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](quant::UniformQuantizedType type) {
    return rebuild(type, type.getScale(), type.getZeroPoint());
  });
  replacer.addReplacement([&](quant::UniformQuantizedPerAxisType type) {
    return rebuild(type, type.getScales(), type.getZeroPoints(),
                   type.getQuantizedDimension());
  });
  replacer.addReplacement([&](quant::UniformQuantizedSubChannelType type) {
    return rebuild(type, type.getScales(), type.getZeroPoints(),
                   type.getQuantizedDimensions(), type.getBlockSizes());
  });
  replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

/// Casts to and from storage meet in pairs after an import, and those fold.
static void cancelStorageCasts(Operation *root) {
  (void)rewriteOps(root, RewritePatternSet(root->getContext()),
                   llvm::IsaPred<quant::StorageCastOp>);
}

/// cast(x) -> extract(cast(from_elements(x)))
static void wrapScalarCast(Operation *op) {
  if (!isa<quant::QuantizeCastOp, quant::DequantizeCastOp>(op) ||
      isa<ShapedType>(op->getResult(0).getType()))
    return;
  ImplicitLocOpBuilder b(op->getLoc(), op);
  auto tensorOf = [](Type element) {
    return RankedTensorType::get({}, element);
  };
  // Storage is what a tensor can be made from and taken apart into.
  auto toStorage = [](Type type) {
    auto quantized = dyn_cast<quant::QuantizedType>(type);
    return quantized ? quantized.getStorageType() : type;
  };
  auto castTo = [&](Value value, Type type) -> Value {
    return value.getType() == type
               ? value
               : quant::StorageCastOp::create(b, type, value);
  };
  Value input = op->getOperand(0), result = op->getResult(0);
  Type from = input.getType(), to = result.getType();
  Value wrapped = tensor::FromElementsOp::create(
      b, tensorOf(toStorage(from)), castTo(input, toStorage(from)));
  Value cast = b.create(b.getLoc(), op->getName().getIdentifier(),
                        castTo(wrapped, tensorOf(from)), tensorOf(to))
                   ->getResult(0);
  result.replaceAllUsesWith(
      castTo(extract(b, castTo(cast, tensorOf(toStorage(to))), {}), to));
  op->erase();
}

namespace {

template <typename Base, void (*Populate)(RewritePatternSet &)>
struct Import : Base {
  void runOnOperation() override {
    RewritePatternSet patterns(&this->getContext());
    Populate(patterns);
    walkAndApplyPatterns(this->getOperation(), std::move(patterns));
  }
};

struct ConvertTosaToQFFT final
    : Import<qfft::impl::ConvertTosaToQFFTPassBase<ConvertTosaToQFFT>,
             populateTosaToQFFTPatterns> {};

struct ConvertStablehloToQFFT final
    : Import<qfft::impl::ConvertStablehloToQFFTPassBase<ConvertStablehloToQFFT>,
             populateStablehloToQFFTPatterns> {
  void getDependentDialects(DialectRegistry &registry) const override {
    Import::getDependentDialects(registry);
    registry.insert<quant::QuantDialect>();
  }
  void runOnOperation() override {
    makeStorageSignless(getOperation());
    Import::runOnOperation();
    cancelStorageCasts(getOperation());
    // Nothing else knows that an unregistered constant has no effect.
    getOperation().walk([](Operation *op) {
      if (op->getName().getStringRef() == "stablehlo.constant" &&
          op->use_empty())
        op->erase();
    });
  }
};

struct ConvertQuantToQFFT final
    : Import<qfft::impl::ConvertQuantToQFFTPassBase<ConvertQuantToQFFT>,
             populateQuantToQFFTPatterns> {
  void runOnOperation() override {
    makeStorageSignless(getOperation());
    getOperation().walk(wrapScalarCast);
    Import::runOnOperation();
    cancelStorageCasts(getOperation());
  }
};

} // namespace
