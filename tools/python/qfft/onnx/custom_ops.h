//===- custom_ops.h - The table of a model's kernels ----------------------===//

#ifndef QFFT_ONNX_CUSTOM_OPS_H
#define QFFT_ONNX_CUSTOM_OPS_H

#include <onnxruntime_c_api.h>
#include <stdbool.h>

enum { kMaxRank = 16 };

typedef struct {
  ONNXTensorElementDataType element;
  size_t rank;
  /// -1 is a dynamic size.
  int64_t shape[kMaxRank];
} Tensor;

typedef struct {
  /// First, so that ONNX Runtime's pointer to it is one to the kernel.
  OrtCustomOp op;
  const char *name;
  size_t inputs, outputs;
  /// The inputs, then the outputs.
  const Tensor *tensors;
  /// Writes the outputs' shapes. Returns the workspace's size, or SIZE_MAX.
  size_t (*measure)(const int64_t *sizes, int64_t *shapes);
  /// `isAgain` says that a run with these sizes left its tables there.
  int (*run)(void *const *buffers, const int64_t *sizes, void *workspace,
             bool isAgain);
} Kernel;

/// The threads of the session that runs a node. `api` is null if it lends none.
typedef struct {
  const OrtApi *api;
  const OrtKernelContext *context;
} Pool;
/// For the kernels that this thread runs from now on.
void usePool(Pool pool);

extern const size_t qfftThreads;
extern const char *const qfftDomain;
/// Ends in null.
extern Kernel *const qfftKernels[];

#endif // QFFT_ONNX_CUSTOM_OPS_H
