//===- QFFT.cpp - The C API -----------------------------------------------===//

#include "qfft-c/QFFT.h"

#include "mlir/CAPI/Pass.h"
#include "mlir/CAPI/Registration.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Transforms/Passes.h"
#include "qfft/Execution/Jit.h"
#include "qfft/Execution/Source.h"
#include "qfft/IR/Dialect.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::qfft;

// NOLINTNEXTLINE(readability-identifier-naming)
MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(QFFT, qfft, QFFTDialect)

void mlirQFFTRegisterCompilerDialects(MlirContext context) {
  DialectRegistry registry;
  registerCompilerDialects(registry);
  unwrap(context)->appendDialectRegistry(registry);
  unwrap(context)->loadDialect<QFFTDialect>();
}

void mlirQFFTRegisterPasses() {
  registerPassesAndPipelines();
  registerCanonicalizerPass();
  registerCSEPass();
  registerInlinerPass();
  registerSymbolDCEPass();
}

void mlirQFFTAddToVectorPipeline(MlirOpPassManager passes, MlirStringRef cpu,
                                 unsigned threads, bool keepHostOps) {
  buildToVectorPipeline(*unwrap(passes),
                        {unwrap(cpu).str(), "", threads, keepHostOps});
}

namespace {

template <typename... AttrTys>
struct EnumAttrs {
  static Attribute get(MLIRContext *context, StringRef kind, StringRef value) {
    Attribute found;
    auto tryKind = [&](auto attr) {
      using AttrTy = decltype(attr);
      auto parsed = qfft::symbolizeEnum<decltype(attr.getValue())>(value);
      if (kind == AttrTy::getMnemonic() && parsed)
        found = AttrTy::get(context, *parsed);
    };
    (tryKind(AttrTys()), ...);
    return found;
  }

  static StringRef getValue(Attribute attribute) {
    return TypeSwitch<Attribute, StringRef>(attribute)
        .template Case<AttrTys...>(
            [](auto attr) { return stringifyEnum(attr.getValue()); })
        .Default(StringRef());
  }
};

using Enums = EnumAttrs<RoundingAttr, RescaleAttr, RangeModeAttr,
                        NormalizationAttr, NormAttr, PadModeAttr>;

} // namespace

MlirAttribute mlirQFFTEnumAttrGet(MlirContext context, MlirStringRef kind,
                                  MlirStringRef value) {
  return wrap(Enums::get(unwrap(context), unwrap(kind), unwrap(value)));
}

MlirStringRef mlirQFFTEnumAttrGetValue(MlirAttribute attribute) {
  return wrap(Enums::getValue(unwrap(attribute)));
}

MlirAttribute mlirQFFTLayoutAttrGet(MlirContext context, MlirStringRef text) {
  auto report = [&] { return emitError(UnknownLoc::get(unwrap(context))); };
  return wrap(LayoutAttr::getChecked(report, unwrap(context), unwrap(text)));
}

bool mlirAttributeIsAQFFTLayout(MlirAttribute attribute) {
  return isa<LayoutAttr>(unwrap(attribute));
}

MlirStringRef mlirQFFTLayoutAttrGetText(MlirAttribute attribute) {
  return wrap(cast<LayoutAttr>(unwrap(attribute)).getText());
}

MlirAttribute mlirQFFTTargetAttrGet(MlirContext context, MlirStringRef cpu,
                                    MlirStringRef triple, unsigned threads) {
  auto name = [&](MlirStringRef text) {
    return text.length ? StringAttr::get(unwrap(context), unwrap(text))
                       : StringAttr();
  };
  return wrap(
      TargetAttr::get(unwrap(context), name(cpu), name(triple), threads, {}));
}

MlirModule mlirQFFTModuleParse(MlirContext context, MlirStringRef source,
                               MlirStringRef name) {
  auto buffer = prepareSource({unwrap(source), unwrap(name)});
  if (!buffer) {
    emitError(UnknownLoc::get(unwrap(context)), toString(buffer.takeError()));
    return {nullptr};
  }
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(*buffer), SMLoc());
  return wrap(parseSourceFile<ModuleOp>(sources, unwrap(context)).release());
}

MlirQFFTJit mlirQFFTJitCreate(MlirModule module, MlirStringRef cpu,
                              unsigned threads, bool portable) {
  FailureOr<Jit> jit =
      Jit::compile(unwrap(module), {unwrap(cpu).str(), "", threads, portable});
  return {failed(jit) ? nullptr : new Jit(std::move(*jit))};
}

void mlirQFFTJitDestroy(MlirQFFTJit jit) { delete static_cast<Jit *>(jit.ptr); }

void *mlirQFFTJitLookup(MlirQFFTJit jit, MlirStringRef name) {
  return static_cast<Jit *>(jit.ptr)->lookUp(unwrap(name));
}

MlirQFFTPackedFunction mlirQFFTJitLookupPacked(MlirQFFTJit jit,
                                               MlirStringRef name) {
  return static_cast<Jit *>(jit.ptr)->lookUpPacked(unwrap(name));
}

static MlirLogicalResult deliver(const FailureOr<std::string> &contents,
                                 MlirStringCallback callback, void *userData) {
  if (succeeded(contents))
    callback(wrap(StringRef(*contents)), userData);
  return wrap(LogicalResult(contents));
}

MlirLogicalResult mlirQFFTJitMakeImage(MlirModule module, MlirStringRef cpu,
                                       unsigned threads, bool portable,
                                       MlirStringCallback callback,
                                       void *userData) {
  return deliver(Jit::makeImage(unwrap(module),
                                {unwrap(cpu).str(), "", threads, portable}),
                 callback, userData);
}

MlirQFFTJit mlirQFFTJitLoad(MlirStringRef image, MlirStringCallback onError,
                            void *userData) {
  llvm::Expected<Jit> jit = Jit::load(unwrap(image));
  if (jit)
    return {new Jit(std::move(*jit))};
  deliver(toString(jit.takeError()), onError, userData);
  return {nullptr};
}

void mlirQFFTDescribeHost(MlirStringCallback callback, void *userData) {
  llvm::Expected<Target> host = Target::get("", "");
  deliver(LLVM_VERSION_STRING " " +
              (host ? host->triple + " " + host->cpu + " " + host->features
                    : toString(host.takeError())),
          callback, userData);
}

MlirLogicalResult mlirQFFTEmitObject(MlirModule module, MlirStringRef cpu,
                                     unsigned threads, bool portable,
                                     MlirStringCallback callback,
                                     void *userData) {
  if (failed(checkSymbolsForC(unwrap(module), "")))
    return mlirLogicalResultFailure();
  FailureOr<Program> program = Program::compile(
      unwrap(module), {unwrap(cpu).str(), "", threads, portable});
  if (failed(program))
    return mlirLogicalResultFailure();
  return deliver(program->emit(Program::Format::Object), callback, userData);
}
