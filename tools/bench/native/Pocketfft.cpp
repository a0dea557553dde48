// pocketfft behind the interface that wasm/race.mjs calls.

#include <complex>
#include <cstdint>
#include <mutex>

#ifdef __wasm__
// Without threads, libc++ has no mutex for the cache of plans.
namespace std {
struct mutex {
  void lock() {}
  void unlock() {}
};
} // namespace std
// This gives pocketfft vectors of 16 bytes.
#define __SSE2__
#endif

#define POCKETFFT_CACHE_SIZE 16
#define POCKETFFT_NO_MULTITHREADING
#include "pocketfft_hdronly.h"

namespace {

enum class Kind : uint8_t { C2c, R2c, C2r };

struct Plan {
  Kind kind = Kind::C2c;
  bool isDouble = false;
  pocketfft::shape_t shape, axes;
  pocketfft::stride_t signalStrides, spectrumStrides;
};

} // namespace

static Plan state;

static pocketfft::stride_t getStrides(const pocketfft::shape_t &shape,
                                      ptrdiff_t bytes) {
  pocketfft::stride_t strides(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; bytes *= shape[axis])
    strides[axis] = bytes;
  return strides;
}

template <typename Real>
static void transform(const void *source, void *target) {
  using Complex = std::complex<Real>;
  const auto &[kind, isDouble, shape, axes, signal, spectrum] = state;
  if (kind == Kind::C2c)
    pocketfft::c2c(shape, signal, spectrum, axes, true,
                   static_cast<const Complex *>(source),
                   static_cast<Complex *>(target), Real(1));
  else if (kind == Kind::R2c)
    pocketfft::r2c(shape, signal, spectrum, axes, true,
                   static_cast<const Real *>(source),
                   static_cast<Complex *>(target), Real(1));
  else
    pocketfft::c2r(shape, spectrum, signal, axes, false,
                   static_cast<const Complex *>(source),
                   static_cast<Real *>(target), Real(1));
}

extern "C" int plan(Kind kind, bool isDouble, int axisMask, int rank,
                    const int *shape) {
  state = {kind, isDouble, pocketfft::shape_t(shape, shape + rank), {}, {}, {}};
  for (int axis = 0; axis < rank; ++axis)
    if (axisMask >> axis & 1)
      state.axes.push_back(axis);
  pocketfft::shape_t bins = state.shape;
  if (kind != Kind::C2c)
    bins[state.axes.back()] = bins[state.axes.back()] / 2 + 1;
  ptrdiff_t bytes = isDouble ? 8 : 4;
  state.signalStrides =
      getStrides(state.shape, kind == Kind::C2c ? 2 * bytes : bytes);
  state.spectrumStrides = getStrides(bins, 2 * bytes);
  return 1;
}

extern "C" void run(const void *source, void *target) {
  (state.isDouble ? transform<double> : transform<float>)(source, target);
}
