// A host in C: makes attributes, runs a pass by name, compiles and calls.

#include "mlir-c/Pass.h"
#include "qfft-c/QFFT.h"

#include <stdio.h>
#include <stdlib.h>

static MlirStringRef text(const char *string) {
  return mlirStringRefCreateFromCString(string);
}

static void print(MlirStringRef piece, void *stream) {
  fwrite(piece.data, 1, piece.length, stream);
}

int main(void) {
  MlirContext context = mlirContextCreate();
  mlirDialectHandleRegisterDialect(mlirGetDialectHandle__qfft__(), context);
  mlirQFFTRegisterCompilerDialects(context);
  mlirQFFTRegisterPasses();

  MlirAttribute norm =
      mlirQFFTEnumAttrGet(context, text("norm"), text("ortho"));
  MlirAttribute layout = mlirQFFTLayoutAttrGet(context, text("NCHW4c"));
  mlirAttributePrint(norm, print, stdout);
  print(mlirQFFTEnumAttrGetValue(norm), stdout);
  print(mlirQFFTLayoutAttrGetText(layout), stdout);
  mlirAttributePrint(mlirQFFTTargetAttrGet(context, text("host"), text(""), 2),
                     print, stdout);
  if (!mlirAttributeIsAQFFTLayout(layout) ||
      !mlirAttributeIsNull(
          mlirQFFTEnumAttrGet(context, text("norm"), text("n"))))
    return 1;

  MlirModule module = mlirModuleCreateParse(
      context,
      text("func.func @f(%x: tensor<4xf32>) -> tensor<3xcomplex<f32>> {"
           "  %y = qfft.rfft %x : (tensor<4xf32>) -> tensor<3xcomplex<f32>>"
           "  return %y : tensor<3xcomplex<f32>>"
           "}"));
  MlirPassManager passes = mlirPassManagerCreate(context);
  mlirParsePassPipeline(mlirPassManagerGetAsOpPassManager(passes),
                        text("builtin.module(qfft-decompose)"), print, stderr);
  mlirPassManagerRunOnOp(passes, mlirModuleGetOperation(module));
  mlirOperationPrint(mlirModuleGetOperation(module), print, stdout);

  MlirQFFTJit jit = mlirQFFTJitCreate(module, text(""), 0, false);
  if (mlirQFFTJitIsNull(jit) || mlirQFFTJitLookup(jit, text("missing")))
    return 1;
  int (*run)(const float *, float *, void *) =
      mlirQFFTJitLookup(jit, text("f"));
  size_t (*workspaceSize)(void) =
      mlirQFFTJitLookup(jit, text("f_workspace_size"));
  void *workspace = aligned_alloc(64, workspaceSize());
  float x[] = {1, 2, 3, 4}, y[6];
  int status = run(x, y, workspace);
  printf("bins %g %g %g %g %g %g\n", y[0], y[1], y[2], y[3], y[4], y[5]);

  MlirPassManager kernels = mlirPassManagerCreate(context);
  mlirQFFTAddToVectorPipeline(mlirPassManagerGetAsOpPassManager(kernels),
                              text(""), 0, false);
  mlirPassManagerRunOnOp(kernels, mlirModuleGetOperation(module));
  mlirOperationPrint(mlirModuleGetOperation(module), print, stdout);

  mlirPassManagerDestroy(kernels);
  free(workspace);
  mlirQFFTJitDestroy(jit);
  mlirPassManagerDestroy(passes);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  return status;
}
