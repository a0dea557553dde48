/* Calls spectra.mlir through its header. This is both C and C++. */

#include "spectra.h"

#include <stdio.h>
#include <stdlib.h>

enum { kSamples = 1024, kFrames = 3, kBins = 257, kHalfOne = 0x3c00 };

int main(void) {
  static uint16_t signal[kSamples];
  static float bins[kFrames][kBins][2];
  for (int i = 0; i < kSamples; ++i)
    signal[i] = kHalfOne;
  float *result = &bins[0][0][0];

  int64_t sizes[2] = {0, 0};
  int status = spectra_result_shapes(kSamples, sizes);
  printf("shapes: %d, %dx%d\n", status, (int)sizes[0], (int)sizes[1]);

  size_t bytes = spectra_workspace_size(kSamples);
  char *workspace = (char *)aligned_alloc(QFFT_WORKSPACE_ALIGNMENT, bytes);
  printf("too short: %d, %d, %s\n", spectra(signal, 2, result, 511, workspace),
         spectra_result_shapes(511, sizes),
         spectra_workspace_size(511) == SIZE_MAX ? "SIZE_MAX" : "a size");
  printf("bad workspace: %d, %d\n", spectra(signal, 2, result, kSamples, NULL),
         spectra(signal, 2, result, kSamples, workspace + 4));
  printf("after refusals: %.0f\n", bins[0][0][0]);

  status = spectra(signal, 2, result, kSamples, workspace);
  printf("call: %d, %.0f\n", status, bins[kFrames - 1][0][0]);
  free(workspace);
  return 0;
}
