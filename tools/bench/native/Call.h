// Calls that Python describes and C++ makes, so that no rival's header is
// needed here.

#ifndef QFFT_BENCH_CALL_H
#define QFFT_BENCH_CALL_H

#include <cstdint>

namespace bench {

/// A C function with up to six integer or pointer arguments. On x86-64 these
/// travel in registers, and a callee ignores the ones that it does not take.
struct Call {
  using Word = int64_t;

  void (*function)(Word, Word, Word, Word, Word, Word);
  Word arguments[6];

  void operator()() const {
    function(arguments[0], arguments[1], arguments[2], arguments[3],
             arguments[4], arguments[5]);
  }
};

/// A planned FFT. FFTW, MKL and the other rivals' wrappers have this signature.
struct Transform {
  void (*execute)(void *plan, const void *source, void *target);
  void *plan;

  void operator()(const void *source, void *target) const {
    execute(plan, source, target);
  }
};

} // namespace bench

#endif // QFFT_BENCH_CALL_H
