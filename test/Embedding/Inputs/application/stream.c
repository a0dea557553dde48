// Filters one signal in blocks of several sizes, on as many threads at once.
// Each must match the run over the whole signal, and that the known answer.

#include "filter.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
  HOP = 256,
  LENGTH = 600 * HOP,
  KEPT_BIN = 20,
  DROPPED_BIN = 200,
  RUNS = 4
};

static float input[LENGTH], gains[HOP + 1], window[2 * HOP];
static struct Run {
  int64_t block;
  float output[LENGTH];
} runs[RUNS] = {{LENGTH}, {HOP}, {3 * HOP}, {40 * HOP}};

static void *filter(void *argument) {
  struct Run *run = argument;
  void *workspace = aligned_alloc(QFFT_WORKSPACE_ALIGNMENT,
                                  app_stream_filter_workspace_size(run->block));
  // Results may not overlap inputs, so the state has two copies that take
  // turns.
  float last[2][HOP] = {{0}}, overlap[2][HOP] = {{0}};
  for (int start = 0, now = 0; start < LENGTH; start += run->block, now = !now)
    if (app_stream_filter(input + start, gains, window, last[now], overlap[now],
                          run->output + start, last[!now], overlap[!now],
                          run->block, workspace) != QFFT_OK)
      abort();
  free(workspace);
  return NULL;
}

static double tone(int bin, int sample) {
  return sin(M_PI * bin * sample / HOP);
}

int main(void) {
  for (int i = 0; i < LENGTH; ++i)
    input[i] = tone(KEPT_BIN, i) + tone(DROPPED_BIN, i);
  for (int i = 0; i < 2 * HOP; ++i)
    window[i] = sin(M_PI * i / (2 * HOP));
  for (int bin = 0; bin <= HOP; ++bin)
    gains[bin] = bin < (KEPT_BIN + DROPPED_BIN) / 2;

  pthread_t threads[RUNS];
  for (int i = 0; i < RUNS; ++i)
    pthread_create(&threads[i], NULL, filter, &runs[i]);
  for (int i = 0; i < RUNS; ++i)
    pthread_join(threads[i], NULL);

  double fromWhole = 0, fromTone = 0;
  for (int i = 0; i < LENGTH; ++i) {
    for (int run = 1; run < RUNS; ++run)
      fromWhole =
          fmax(fromWhole, fabs(runs[run].output[i] - runs[0].output[i]));
    if (i >= 2 * HOP)
      fromTone =
          fmax(fromTone, fabs(runs[0].output[i] - tone(KEPT_BIN, i - HOP)));
  }
  printf("from the whole run: %g, from the tone: %g\n", fromWhole, fromTone);
  return !(fromWhole < 5e-7 && fromTone < 1e-3);
}
