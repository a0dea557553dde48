// Filters one signal in chunks of several sizes, on as many threads at once.
// Each must match the run over the whole signal, and that the known answer.

#include "filter.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { FRAME = 512, LENGTH = 96000, KEPT_BIN = 20, DROPPED_BIN = 200, RUNS = 4 };

static float input[LENGTH], gains[FRAME / 2 + 1], window[FRAME];
static struct Run {
  int64_t chunk;
  float output[LENGTH];
} runs[RUNS] = {{LENGTH}, {1}, {160}, {1000}};

static void *filter(void *argument) {
  struct Run *run = argument;
  void *state = malloc(app_filter_state_size());
  void *workspace = aligned_alloc(QFFT_WORKSPACE_ALIGNMENT,
                                  app_filter_workspace_size(run->chunk));
  float *next = run->output;
  int64_t count;
  app_filter_reset(state);
  for (int start = 0; start < LENGTH; start += run->chunk, next += count)
    if (app_filter_push(state, input + start, gains, window, run->chunk, next,
                        &count, workspace) != QFFT_OK)
      abort();
  if (app_filter_flush(state, gains, window, next, &count, workspace) != QFFT_OK ||
      count > APP_FILTER_LATENCY || next + count != run->output + LENGTH)
    abort();
  free(workspace);
  free(state);
  return NULL;
}

static double tone(int bin, int sample) {
  return sin(2 * M_PI * bin * sample / FRAME);
}

int main(void) {
  for (int i = 0; i < LENGTH; ++i)
    input[i] = tone(KEPT_BIN, i) + tone(DROPPED_BIN, i);
  for (int i = 0; i < FRAME; ++i)
    window[i] = sin(M_PI * i / FRAME);
  for (int bin = 0; bin <= FRAME / 2; ++bin)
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
    if (i >= FRAME && i < LENGTH - FRAME)
      fromTone = fmax(fromTone, fabs(runs[0].output[i] - tone(KEPT_BIN, i)));
  }
  printf("from the whole run: %g, from the tone: %g\n", fromWhole, fromTone);
  return !(fromWhole < 2e-6 && fromTone < 1e-3);
}
