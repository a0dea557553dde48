// PFFFT behind the interface that race.mjs calls.

#include <math.h>
#include <stdlib.h>
#include <string.h>

// This chooses its SSE code, which xmmintrin.h turns into SIMD128.
#define i386
#include "pffft.c"

enum { C2C, R2C, C2R };

static struct {
  int kind, length, rows;
  PFFFT_Setup *setup;
  float *work;
} state;

int plan(int kind, int isDouble, int axisMask, int rank, const int *shape) {
  int length = shape[rank - 1];
  if (isDouble || axisMask != 1 << (rank - 1) ||
      length % (kind == C2C ? 16 : 32))
    return 0;
  state.kind = kind;
  state.length = length;
  state.rows = 1;
  for (int axis = 0; axis < rank - 1; ++axis)
    state.rows *= shape[axis];
  state.setup =
      pffft_new_setup(length, kind == C2C ? PFFFT_COMPLEX : PFFFT_REAL);
  state.work = pffft_aligned_malloc(2 * length * sizeof(float));
  return state.setup != NULL;
}

// PFFFT keeps the last real bin in the imaginary part of the first.
void run(float *in, float *out) {
  int n = state.length;
  for (int row = 0; row < state.rows; ++row) {
    if (state.kind == C2R)
      in[1] = in[n];
    pffft_transform_ordered(state.setup, in, out, state.work,
                            state.kind == C2R ? PFFFT_BACKWARD : PFFFT_FORWARD);
    if (state.kind == C2R)
      in[1] = 0;
    if (state.kind == R2C) {
      out[n] = out[1];
      out[1] = out[n + 1] = 0;
    }
    in += state.kind == C2C ? 2 * n : state.kind == C2R ? n + 2 : n;
    out += state.kind == C2C ? 2 * n : state.kind == R2C ? n + 2 : n;
  }
}
