// Feeds docs/examples/filter.mlir from C, where a call costs next to nothing.

#include "chunks.h"

int feed(void *state, const float *signal, const float *gains,
         const float *window, float *output, void *workspace, int64_t length,
         int64_t chunk) {
  int64_t count;
  int status = QFFT_OK;
  filter_reset(state);
  for (int64_t start = 0; start < length; start += chunk, output += count)
    status |= filter_push(state, signal + start, gains, window, chunk, output,
                          &count, workspace);
  return status | filter_flush(state, gains, window, output, &count, workspace);
}
