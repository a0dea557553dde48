//===- QFFT.h - The C API -------------------------------------------------===//

#ifndef QFFT_C_QFFT_H
#define QFFT_C_QFFT_H

#include "mlir-c/IR.h"
#include "mlir-c/Pass.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using,readability-identifier-naming)

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(QFFT, qfft);

/// Adds qfft and all that compiling needs. Call it before parsing.
MLIR_CAPI_EXPORTED void mlirQFFTRegisterCompilerDialects(MlirContext context);
/// Makes the passes and pipelines, and `canonicalize`, `cse`, `inline` and
/// `symbol-dce`, available to `mlirParsePassPipeline`.
MLIR_CAPI_EXPORTED void mlirQFFTRegisterPasses(void);
/// Appends `qfft-to-vector` to the passes of a module. An empty `cpu`, and 0
/// `threads`, take the module's target or the host.
MLIR_CAPI_EXPORTED void mlirQFFTAddToVectorPipeline(MlirOpPassManager passes,
                                                    MlirStringRef cpu,
                                                    unsigned threads,
                                                    bool keepHostOps);

//===----------------------------------------------------------------------===//
// Attributes. The context must have loaded the dialect.
//===----------------------------------------------------------------------===//

/// `#qfft.KIND<VALUE>` for any of the enums, such as "rounding" and
/// "half_even". Null if there is no such attribute.
MLIR_CAPI_EXPORTED MlirAttribute mlirQFFTEnumAttrGet(MlirContext context,
                                                     MlirStringRef kind,
                                                     MlirStringRef value);
/// Empty if `attribute` is not one of the enums.
MLIR_CAPI_EXPORTED MlirStringRef
mlirQFFTEnumAttrGetValue(MlirAttribute attribute);

/// Null, with a diagnostic, if `text` is no layout.
MLIR_CAPI_EXPORTED MlirAttribute mlirQFFTLayoutAttrGet(MlirContext context,
                                                       MlirStringRef text);
MLIR_CAPI_EXPORTED bool mlirAttributeIsAQFFTLayout(MlirAttribute attribute);
MLIR_CAPI_EXPORTED MlirStringRef
mlirQFFTLayoutAttrGetText(MlirAttribute attribute);

/// The value of a module's `qfft.target`. Empty names stand for the host's.
MLIR_CAPI_EXPORTED MlirAttribute mlirQFFTTargetAttrGet(MlirContext context,
                                                       MlirStringRef cpu,
                                                       MlirStringRef triple,
                                                       unsigned threads);

//===----------------------------------------------------------------------===//
// Compile and call
//===----------------------------------------------------------------------===//

/// Parses text or bytecode as qfft's tools do, with `name` in its locations. On
/// failure the result is null, and the context has the diagnostics.
MLIR_CAPI_EXPORTED MlirModule mlirQFFTModuleParse(MlirContext context,
                                                  MlirStringRef source,
                                                  MlirStringRef name);

typedef struct MlirQFFTJit {
  void *ptr;
} MlirQFFTJit;

/// Compiles each public function for this process, and leaves `module` as it
/// is. An empty `cpu`, and 0 `threads`, take the module's target or the host.
/// On failure the result is null, and the context has the diagnostics.
MLIR_CAPI_EXPORTED MlirQFFTJit mlirQFFTJitCreate(MlirModule module,
                                                 MlirStringRef cpu,
                                                 unsigned threads,
                                                 bool portable);
MLIR_CAPI_EXPORTED void mlirQFFTJitDestroy(MlirQFFTJit jit);
static inline bool mlirQFFTJitIsNull(MlirQFFTJit jit) { return !jit.ptr; }

/// An entry point of the C ABI, such as "f" or "f_workspace_size", or null. It
/// is valid until `jit` is destroyed.
MLIR_CAPI_EXPORTED void *mlirQFFTJitLookup(MlirQFFTJit jit, MlirStringRef name);

/// The same entry point with its arguments in an array: each pointer as it is,
/// and any other by its address.
typedef int64_t (*MlirQFFTPackedFunction)(void *const *arguments);
MLIR_CAPI_EXPORTED MlirQFFTPackedFunction
mlirQFFTJitLookupPacked(MlirQFFTJit jit, MlirStringRef name);

/// Hands `callback` the machine code that `mlirQFFTJitCreate` would load, for a
/// cache. Only this build of qfft is sure to load it.
MLIR_CAPI_EXPORTED MlirLogicalResult mlirQFFTJitMakeImage(
    MlirModule module, MlirStringRef cpu, unsigned threads, bool portable,
    MlirStringCallback callback, void *userData);
/// On failure the result is null, and `onError` gets the cause.
MLIR_CAPI_EXPORTED MlirQFFTJit mlirQFFTJitLoad(MlirStringRef image,
                                               MlirStringCallback onError,
                                               void *userData);
/// Hands `callback` a text that changes if LLVM's version or this CPU does.
MLIR_CAPI_EXPORTED void mlirQFFTDescribeHost(MlirStringCallback callback,
                                             void *userData);

/// Hands `callback` an object file for this architecture, as `qfft-compile`
/// writes it.
MLIR_CAPI_EXPORTED MlirLogicalResult
mlirQFFTEmitObject(MlirModule module, MlirStringRef cpu, unsigned threads,
                   bool portable, MlirStringCallback callback, void *userData);

// NOLINTEND(modernize-use-using,readability-identifier-naming)

#ifdef __cplusplus
}
#endif

#endif // QFFT_C_QFFT_H
