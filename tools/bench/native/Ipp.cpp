// IPP's transforms over a batch, and the chains that are made of its calls.

#include "Tiling.h"

#include <ipp.h>

using namespace bench;

namespace {

/// Grows to the largest size asked for, and lives as long as the process.
Ipp8u *workBuffer(int64_t bytes) {
  // Thread-local storage costs a call, which a short transform would notice.
#ifdef _OPENMP
  thread_local
#endif
      static struct {
    Ipp8u *data;
    int64_t bytes;
  } buffer;
  if (bytes > buffer.bytes) {
    ippsFree(buffer.data);
    buffer = {ippsMalloc_8u_L(bytes), bytes};
  }
  return buffer.data;
}

struct Steps {
  int64_t item;
  /// Between the rows of a 2-D transform.
  int64_t row;
};

} // namespace

/// As `Ipp.plan` in rivals/ipp.py writes it. Steps are in bytes.
struct IppPlan {
  union {
    IppStatus (*line)(const void *source, void *target, const void *spec,
                      Ipp8u *work);
    IppStatus (*plane)(const void *source, int sourceStep, void *target,
                       int targetStep, const void *spec, Ipp8u *work);
  };
  const void *spec;
  int64_t workBytes;
  int64_t items;
  int64_t threads;
  Steps source;
  Steps target;

  template <typename Body>
  void forEachItem(const char *from, char *to, Body body) const {
    auto runItem = [&](int64_t i) {
      body(from + i * source.item, to + i * target.item, workBuffer(workBytes));
    };
    if (threads == 1) {
      for (int64_t i = 0; i < items; ++i)
        runItem(i);
      return;
    }
#pragma omp parallel for num_threads(threads)
    for (int64_t i = 0; i < items; ++i)
      runItem(i);
  }
};

extern "C" void transformLine(const IppPlan *plan, const void *source,
                              void *target) {
  plan->line(source, target, plan->spec, workBuffer(plan->workBytes));
}

extern "C" void transformLines(const IppPlan *plan, const char *source,
                               char *target) {
  plan->forEachItem(source, target, [=](auto from, auto to, Ipp8u *work) {
    plan->line(from, to, plan->spec, work);
  });
}

extern "C" void transformPlanes(const IppPlan *plan, const char *source,
                                char *target) {
  plan->forEachItem(source, target, [=](auto from, auto to, Ipp8u *work) {
    plan->plane(from, plan->source.row, to, plan->target.row, plan->spec, work);
  });
}

/// IPP has several complex products, and none is the fastest everywhere.
using Multiply = IppStatus (*)(const Ipp32fc *, const Ipp32fc *, Ipp32fc *,
                               int);

static Ipp32fc *asComplex(float *values) {
  return reinterpret_cast<Ipp32fc *>(values);
}

// Each chain takes one row at a time: `tiling` has tiles of 1.

/// `equalizer` includes the scales of the input and of the output.
extern "C" void radioChain(const Tiling *tiling, int length,
                           const Ipp16s *source, const Ipp32fc *equalizer,
                           Ipp16s *target, Multiply multiply) {
  tiling->forEachTile([&](int64_t row, int64_t, Scratch &scratch) {
    float *signal = scratch.signal(), *spectrum = scratch.spectrum();
    ippsConvert_16s32f(source + row * 2 * length, signal, 2 * length);
    tiling->transforms[0](signal, spectrum);
    multiply(asComplex(spectrum), equalizer, asComplex(signal), length);
    ippsConvert_32f16s_Sfs(signal, target + row * 2 * length, 2 * length,
                           ippRndNear, 0);
  });
}

extern "C" void powerChain(const Tiling *tiling, int length,
                           const float *source, const float *window,
                           float *target) {
  const int bins = length / 2 + 1;
  tiling->forEachTile([&](int64_t row, int64_t, Scratch &scratch) {
    float *signal = scratch.signal(), *spectrum = scratch.spectrum();
    ippsMul_32f(source + row * length, window, signal, length);
    tiling->transforms[0](signal, spectrum);
    ippsPowerSpectr_32fc(asComplex(spectrum), target + row * bins, bins);
  });
}

/// `response` includes the inverse transform's 1/n.
extern "C" void filterChain(const Tiling *tiling, int length,
                            const float *source, const Ipp32fc *response,
                            float *target, Multiply multiply) {
  tiling->forEachTile([&](int64_t row, int64_t, Scratch &scratch) {
    float *spectrum = scratch.spectrum(), *product = scratch.signal();
    tiling->transforms[0](source + row * length, spectrum);
    multiply(asComplex(spectrum), response, asComplex(product), length / 2 + 1);
    tiling->transforms[1](product, target + row * length);
  });
}
