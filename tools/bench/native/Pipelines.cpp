// The pipelines of docs/examples, as a user of FFT libraries would write them:
// vectorised loops around the library, on tiles that stay in the cache.

#include "Tiling.h"

#include <cmath>
#include <cstring>

using namespace bench;

namespace {

constexpr float i16Scale = 0x1p-15F;

constexpr int lanes = 8;
using Floats = float __attribute__((ext_vector_type(lanes)));
using Pair = float __attribute__((ext_vector_type(2)));

template <typename Vector = Floats>
Vector load(const float *source) {
  Vector values;
  std::memcpy(&values, source, sizeof(values));
  return values;
}

template <typename Vector>
void store(float *target, Vector values) {
  std::memcpy(target, &values, sizeof(values));
}

/// Multiplies four interleaved complex numbers by four others.
Floats multiplyComplex(Floats a, Floats b) {
  const Floats signs = {-1, 1, -1, 1, -1, 1, -1, 1};
  return a * b.s00224466 + a.s10325476 * (b.s11335577 * signs);
}

/// `target` may be one of the factors.
void multiplySpectra(const float *a, const float *b, float *target,
                     int64_t bins) {
  int64_t i = 0;
  for (; i + lanes <= 2 * bins; i += lanes)
    store(target + i, multiplyComplex(load(a + i), load(b + i)));
  for (; i < 2 * bins; i += 2) {
    float re = a[i] * b[i] - a[i + 1] * b[i + 1];
    target[i + 1] = a[i] * b[i + 1] + a[i + 1] * b[i];
    target[i] = re;
  }
}

float power(const float *bin) { return bin[0] * bin[0] + bin[1] * bin[1]; }

/// Windows and sums the frames that overlap in each of `count` hops. The
/// earlier frames lie just before `frames`.
template <int Length, int Hop>
void overlapAdd(const float *frames, const float *window, int64_t count,
                float *__restrict sums) {
  // A short hop takes a whole vector, whose excess the next hop overwrites.
  float taps[Length + lanes] = {};
  std::copy_n(window, Length, taps);
  for (int64_t hop = 0; hop < count; ++hop)
    for (int i = 0; i < Hop; i += lanes) {
      Floats sum = 0;
      for (int age = 0; age < Length / Hop; ++age)
        sum += load(frames + (hop - age) * Length + age * Hop + i) *
               load(taps + age * Hop + i);
      store(sums + hop * Hop + i, sum);
    }
}

/// A centred inverse STFT of `tiling.items` frames, without the division by
/// the window's envelope. `makeSpectra(firstFrame, count, spectra)` gives the
/// input, and `emit(firstSample, count, sums)` takes the output.
template <int Length, int Hop, typename MakeSpectra, typename Emit>
void inverseStft(const Tiling &tiling, const float *window,
                 MakeSpectra makeSpectra, Emit emit) {
  constexpr int64_t history = Length / Hop - 1;
  constexpr int64_t firstHop = Length / 2 / Hop;
  const int64_t frames = tiling.items;
  Tiling hops = tiling;
  hops.items = firstHop + frames - 1;
  hops.forEachShare([&](int64_t begin, int64_t end, Scratch &scratch) {
    float *signal = scratch.signal();
    float *earlier = signal - history * Length;
    std::fill(earlier, signal, 0.0F);
    // A thread starts early, to compute the frames that reach into its share.
    for (int64_t first = std::max<int64_t>(begin - history, 0); first < end;
         first += tiling.tile) {
      int64_t count = std::min(tiling.tile, end - first);
      int64_t present = std::clamp<int64_t>(frames - first, 0, count);
      makeSpectra(first, present, scratch.spectrum());
      tiling.transforms[0](scratch.spectrum(), signal);
      std::fill(signal + present * Length, signal + count * Length, 0.0F);
      overlapAdd<Length, Hop>(signal, window, count, scratch.sums());
      std::memmove(earlier, earlier + count * Length,
                   history * Length * sizeof(float));
      int64_t kept = std::max({first, begin, firstHop});
      emit((kept - firstHop) * Hop, (first + count - kept) * Hop,
           scratch.sums() + (kept - first) * Hop);
    }
  });
}

} // namespace

/// The window of an inverse STFT, and one over each output sample's envelope.
struct Synthesis {
  const float *window;
  const float *gains;
};

/// `window` includes the samples' scale.
extern "C" void whisper(const Tiling *tiling, const int16_t *audio,
                        int64_t samples, const float *__restrict window,
                        float *__restrict powers) {
  constexpr int length = 400, hop = 160, bins = length / 2 + 1;
  tiling->forEachTile([&](int64_t first, int64_t count, Scratch &scratch) {
    for (int64_t frame = 0; frame < count; ++frame) {
      float *signal = scratch.signal() + frame * length;
      int64_t start = (first + frame) * hop - length / 2;
      if (start >= 0 && start + length <= samples) {
        for (int i = 0; i < length; ++i)
          signal[i] = audio[start + i] * window[i];
        continue;
      }
      for (int i = 0; i < length; ++i) {
        int64_t at = std::abs(start + i);
        signal[i] = audio[std::min(at, 2 * (samples - 1) - at)] * window[i];
      }
    }
    tiling->transforms[0](scratch.signal(), scratch.spectrum());
    for (int64_t i = 0; i < count * bins; ++i)
      powers[first * bins + i] = power(scratch.spectrum() + 2 * i);
  });
}

/// One antenna at a time. `window` is as long as either axis, and the rows of
/// the 2-D transform are `pitch` complex numbers apart.
extern "C" void radar(const Tiling *tiling, const int16_t *samples,
                      const float *window, int64_t pitch,
                      float *__restrict magnitudes) {
  constexpr int size = 128;
  float pairWindow[2 * size];
  for (int i = 0; i < 2 * size; ++i)
    pairWindow[i] = window[i / 2] * i16Scale;
  tiling->forEachTile([&](int64_t antenna, int64_t, Scratch &scratch) {
    auto offset = [&](int chirp) {
      return (chirp * tiling->items + antenna) * size;
    };
    for (int chirp = 0; chirp < size; ++chirp) {
      float *row = scratch.signal() + 2 * chirp * pitch;
      float weight = window[chirp];
      for (int i = 0; i < 2 * size; ++i)
        row[i] = samples[2 * offset(chirp) + i] * (pairWindow[i] * weight);
    }
    tiling->transforms[0](scratch.signal(), scratch.spectrum());
    for (int chirp = 0; chirp < size; ++chirp)
      for (int i = 0; i < size; ++i)
        magnitudes[offset(chirp) + i] =
            std::sqrt(power(scratch.spectrum() + 2 * (chirp * pitch + i)));
  });
}

/// How GTCRN's bands become a mask over the bins.
struct MaskTables {
  /// tanh of the dequantized value, for each byte.
  const float *activations;
  const int32_t *lowerBands;
  const float *fractions;
};

extern "C" void gtcrnTail(const Tiling *tiling, const uint8_t *bands,
                          const float *noisy, const MaskTables *tables,
                          const Synthesis *synthesis, float *__restrict audio) {
  constexpr int length = 512, hop = 256, bins = 257, bandCount = 129;
  // The low bins are bands of their own.
  constexpr int directBins = 64;
  auto makeSpectra = [&](int64_t first, int64_t count, float *spectra) {
    for (int64_t frame = first; frame < first + count; ++frame) {
      float mask[2 * bins], values[2 * bandCount];
      for (int i = 0; i < 2 * bandCount; ++i)
        values[i] = tables->activations[bands[frame * 2 * bandCount + i]];
      std::copy_n(values, 2 * directBins, mask);
      for (int bin = directBins; bin < bins; ++bin) {
        const float *band = values + 2 * tables->lowerBands[bin];
        Pair from = load<Pair>(band), to = load<Pair>(band + 2);
        store(mask + 2 * bin, from + (to - from) * tables->fractions[bin]);
      }
      multiplySpectra(noisy + frame * 2 * bins, mask,
                      spectra + (frame - first) * 2 * bins, bins);
    }
  };
  auto emit = [&](int64_t first, int64_t count, const float *sums) {
    for (int64_t i = 0; i < count; ++i)
      audio[first + i] = sums[i] * synthesis->gains[first + i];
  };
  inverseStft<length, hop>(*tiling, synthesis->window, makeSpectra, emit);
}

/// `synthesis` includes the scales of the spectra and of the audio.
extern "C" void vocoderHead(const Tiling *tiling, const int8_t *quantized,
                            int zeroPoint, const Synthesis *synthesis,
                            int16_t *__restrict audio) {
  constexpr int length = 20, hop = 5, values = length + 2;
  auto makeSpectra = [=](int64_t first, int64_t count,
                         float *__restrict spectra) {
    for (int64_t i = 0; i < count * values; ++i)
      spectra[i] = quantized[first * values + i] - zeroPoint;
  };
  auto emit = [=](int64_t first, int64_t count, const float *sums) {
    for (int64_t i = 0; i < count; ++i) {
      float sample = sums[i] * synthesis->gains[first + i];
      audio[first + i] = std::rint(std::clamp(sample, -32768.0F, 32767.0F));
    }
  };
  inverseStft<length, hop>(*tiling, synthesis->window, makeSpectra, emit);
}

/// `response` includes the inverse transform's 1/n.
extern "C" void fastConvolution(const Tiling *tiling, const float *signals,
                                const float *response, float *filtered) {
  constexpr int length = 4096, bins = length / 2 + 1;
  tiling->forEachTile([&](int64_t first, int64_t count, Scratch &scratch) {
    tiling->transforms[0](signals + first * length, scratch.spectrum());
    for (int64_t row = 0; row < count; ++row) {
      float *spectrum = scratch.spectrum() + row * 2 * bins;
      multiplySpectra(spectrum, response, spectrum, bins);
    }
    tiling->transforms[1](scratch.spectrum(), filtered + first * length);
  });
}
