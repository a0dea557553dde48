//===- custom_ops.c - Compiled kernels as custom ops of ONNX Runtime ------===//

#include "custom_ops.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

/// The first version with kernels that return errors. Later runtimes take it.
enum { kApiVersion = 16, kAlignment = 64, kCheckFailed = 4 };

#define TRY(call)                                                              \
  do {                                                                         \
    OrtStatus *failure = (call);                                               \
    if (failure)                                                               \
      return failure;                                                          \
  } while (0)

typedef struct {
  size_t size;
  /// Whether the last run succeeded. Its dynamic sizes then follow the bytes.
  bool hasTables;
  _Alignas(kAlignment) char bytes[];
} Workspace;

/// A node of one session, which may run it on several threads at once.
typedef struct {
  const OrtApi *api;
  const Kernel *kernel;
  /// Kept from run to run. A run takes it, so a second one makes its own.
  _Atomic(Workspace *) spare;
} Node;

/// The first version that lends its threads, or null.
static _Atomic(const OrtApi *) threadApi;

static const Kernel *getKernel(const OrtCustomOp *op) {
  return (const Kernel *)op;
}

static OrtStatus *fail(const Node *node, const char *problem) {
  char message[256];
  snprintf(message, sizeof message, "qfft's %s: %s", node->kernel->name,
           problem);
  return node->api->CreateStatus(ORT_FAIL, message);
}

/// Adds the input's dynamic sizes at `*sizes`.
static OrtStatus *readInput(const Node *node, OrtKernelContext *context,
                            size_t position, void **buffer, int64_t **sizes) {
  const OrtApi *api = node->api;
  const Tensor *expected = &node->kernel->tensors[position];
  const OrtValue *value = NULL;
  OrtTensorTypeAndShapeInfo *info = NULL;
  TRY(api->KernelContext_GetInput(context, position, &value));
  TRY(api->GetTensorMutableData((OrtValue *)value, buffer));
  TRY(api->GetTensorTypeAndShape(value, &info));
  size_t rank = 0;
  int64_t shape[kMaxRank];
  OrtStatus *status = api->GetDimensionsCount(info, &rank);
  bool fits = !status && rank == expected->rank;
  if (fits)
    status = api->GetDimensions(info, shape, rank);
  api->ReleaseTensorTypeAndShapeInfo(info);
  TRY(status);
  for (size_t axis = 0; fits && axis < rank; ++axis)
    if (expected->shape[axis] < 0)
      *(*sizes)++ = shape[axis];
    else
      fits = shape[axis] == expected->shape[axis];
  return fits ? NULL
              : fail(node,
                     "an input's shape is not the one that the model declares");
}

static Workspace *takeWorkspace(Node *node, size_t size, size_t keyBytes) {
  Workspace *workspace = atomic_exchange(&node->spare, NULL);
  if (workspace && workspace->size >= size)
    return workspace;
  free(workspace);
  workspace = aligned_alloc(kAlignment,
                            ((size + keyBytes) / kAlignment + 2) * kAlignment);
  if (workspace)
    *workspace = (Workspace){.size = size};
  return workspace;
}

static OrtStatus *compute(void *state, OrtKernelContext *context) {
  Node *node = state;
  const Kernel *kernel = node->kernel;
  void *buffers[kernel->inputs + kernel->outputs];
  int64_t sizes[kernel->inputs * kMaxRank + 1],
      shapes[kernel->outputs * kMaxRank];
  int64_t *next = sizes;
  for (size_t i = 0; i < kernel->inputs; ++i)
    TRY(readInput(node, context, i, &buffers[i], &next));
  size_t keyBytes = (next - sizes) * sizeof *sizes;
  size_t workspaceSize = kernel->measure(sizes, shapes);
  if (workspaceSize == SIZE_MAX)
    return fail(node, "the inputs' sizes break a constraint of an op");

  next = shapes;
  for (size_t i = 0; i < kernel->outputs; ++i) {
    size_t rank = kernel->tensors[kernel->inputs + i].rank;
    OrtValue *value = NULL;
    TRY(node->api->KernelContext_GetOutput(context, i, next, rank, &value));
    TRY(node->api->GetTensorMutableData(value, &buffers[kernel->inputs + i]));
    next += rank;
  }
  Workspace *workspace = takeWorkspace(node, workspaceSize, keyBytes);
  if (!workspace)
    return fail(node, "cannot allocate the workspace");
  char *key = workspace->bytes + workspace->size;
  bool isAgain = workspace->hasTables && memcmp(key, sizes, keyBytes) == 0;
  usePool((Pool){threadApi, context});
  int status = kernel->run(buffers, sizes, workspace->bytes, isAgain);
  workspace->hasTables = status == 0;
  memcpy(key, sizes, keyBytes);
  free(atomic_exchange(&node->spare, workspace));
  if (status == kCheckFailed)
    return fail(node, "an input's value breaks a constraint of an op");
  return status == 0
             ? NULL
             : fail(node, "this CPU lacks instructions that the code needs");
}

static OrtStatus *createNode(const OrtCustomOp *op, const OrtApi *api,
                             const OrtKernelInfo *info, void **state) {
  Node *node = *state = calloc(1, sizeof(Node));
  if (!node)
    return api->CreateStatus(ORT_FAIL, "out of memory");
  node->api = api;
  node->kernel = getKernel(op);
  return NULL;
}

static void destroyNode(void *state) {
  free(((Node *)state)->spare);
  free(state);
}

static const char *getName(const OrtCustomOp *op) {
  return getKernel(op)->name;
}
static const char *getProvider(const OrtCustomOp *op) { return NULL; }
static size_t countInputs(const OrtCustomOp *op) {
  return getKernel(op)->inputs;
}
static size_t countOutputs(const OrtCustomOp *op) {
  return getKernel(op)->outputs;
}
static ONNXTensorElementDataType getInputType(const OrtCustomOp *op, size_t i) {
  return getKernel(op)->tensors[i].element;
}
static ONNXTensorElementDataType getOutputType(const OrtCustomOp *op,
                                               size_t i) {
  return getInputType(op, countInputs(op) + i);
}
static OrtCustomOpInputOutputCharacteristic getRequired(const OrtCustomOp *op,
                                                        size_t i) {
  return INPUT_OUTPUT_REQUIRED;
}
static OrtMemType getMemory(const OrtCustomOp *op, size_t i) {
  return OrtMemTypeDefault;
}

__attribute__((constructor)) static void describeOps(void) {
  for (Kernel *const *kernel = qfftKernels; *kernel; ++kernel)
    (*kernel)->op = (OrtCustomOp){.version = kApiVersion,
                                  .GetName = getName,
                                  .GetExecutionProviderType = getProvider,
                                  .GetInputType = getInputType,
                                  .GetInputTypeCount = countInputs,
                                  .GetOutputType = getOutputType,
                                  .GetOutputTypeCount = countOutputs,
                                  .KernelDestroy = destroyNode,
                                  .GetInputCharacteristic = getRequired,
                                  .GetOutputCharacteristic = getRequired,
                                  .GetInputMemoryType = getMemory,
                                  .CreateKernelV2 = createNode,
                                  .KernelComputeV2 = compute};
}

// NOLINTNEXTLINE(readability-identifier-naming)
OrtStatus *RegisterCustomOps(OrtSessionOptions *options,
                             const OrtApiBase *base) {
  const OrtApi *api = base->GetApi(kApiVersion);
  if (!api)
    return base->GetApi(1)->CreateStatus(
        ORT_FAIL, "qfft's kernels need ONNX Runtime 1.16 or later");
  // Asking 1.16 for a later version would print a complaint.
  if (strncmp(base->GetVersionString(), "1.16.", strlen("1.16.")) != 0)
    threadApi = base->GetApi(kApiVersion + 1);
  // Sessions point to the domain and may outlive `options`, so it is never
  // freed.
  OrtCustomOpDomain *domain = NULL;
  TRY(api->CreateCustomOpDomain(qfftDomain, &domain));
  for (Kernel *const *kernel = qfftKernels; *kernel; ++kernel)
    TRY(api->CustomOpDomain_Add(domain, &(*kernel)->op));
  return api->AddCustomOpDomain(options, domain);
}
