// denoise IN.wav OUT.wav: 16 kHz mono speech through GTCRN, frame by frame.
// libsndfile reads and writes the files, and all else is compiled by qfft.

#include "gtcrn.h"
#include "transforms.h"

#include <math.h>
#include <sndfile.h>
#include <stdlib.h>

enum { N_FFT = 512, FRAME = 257 * 2 };

// Results may not overlap inputs, so two states take turns.
static struct {
  float conv[2 * 16 * 16 * 33], tra[2 * 3 * 16], inter[2 * 33 * 16];
} states[2];

static void require(int holds, const char *complaint) {
  if (!holds) {
    fprintf(stderr, "denoise: %s\n", complaint);
    exit(1);
  }
}

static void *allocate(size_t bytes) {
  void *memory = aligned_alloc(QFFT_WORKSPACE_ALIGNMENT, bytes);
  require(memory || !bytes, "out of memory");
  return memory;
}

int main(int argc, char **argv) {
  require(argc == 3, "usage: denoise IN.wav OUT.wav");
  SF_INFO info = {0};
  SNDFILE *in = sf_open(argv[1], SFM_READ, &info);
  require(in && info.channels == 1 && info.samplerate == 16000,
          "the input must be mono audio at 16 kHz");
  float *signal = allocate(info.frames * sizeof(float)), window[N_FFT];
  int64_t count = sf_read_float(in, signal, info.frames), shape[3];
  require(analyse_result_shapes(count, shape) == QFFT_OK, "it is too short");
  for (int i = 0; i < N_FFT; ++i)
    window[i] = sin(M_PI * i / N_FFT);

  int64_t frames = shape[0];
  float *noisy = allocate(frames * FRAME * sizeof(float));
  float *clean = allocate(frames * FRAME * sizeof(float));
  int status = analyse(signal, window, noisy, count,
                       allocate(analyse_workspace_size(count)));
  void *workspace = allocate(gtcrn_workspace_size());
  for (int64_t t = 0, now = 0; t < frames; ++t, now = !now)
    status |= gtcrn(noisy + t * FRAME, states[now].conv, states[now].tra,
                    states[now].inter, clean + t * FRAME, states[!now].conv,
                    states[!now].tra, states[!now].inter, workspace);
  status |= synthesise(clean, window, signal, frames,
                       allocate(synthesise_workspace_size(frames)));
  status |= synthesise_result_shapes(frames, &count);
  require(status == QFFT_OK, "this CPU cannot run the code");

  info.format = SF_FORMAT_WAV | SF_FORMAT_FLOAT;
  SNDFILE *out = sf_open(argv[2], SFM_WRITE, &info);
  require(out && sf_write_float(out, signal, count) == count && !sf_close(out),
          "cannot write the output");
}
