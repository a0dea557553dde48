// Splits a batch into cache-sized tiles, and the tiles among threads.

#ifndef QFFT_BENCH_TILING_H
#define QFFT_BENCH_TILING_H

#include "Call.h"

#include <algorithm>
#include <cstdint>

namespace bench {

/// One thread's intermediates: three buffers of 256 KiB.
class Scratch {
public:
  float *spectrum() { return storage; }
  float *signal() { return storage + pitch; }
  float *sums() { return storage + 2 * pitch; }

private:
  // The slack keeps the buffers apart modulo 4 KiB. Overlap-add also holds its
  // earlier frames there, and runs a few values past the ends.
  static constexpr int pitch = (256 << 10) / sizeof(float) + 1024 + 336;

  alignas(64) float storage[3 * pitch];
};

struct Tiling {
  Transform transforms[2];
  int64_t items;
  /// The number of items that the transforms were planned for.
  int64_t tile;
  int64_t threads;

  /// Calls `body(begin, end, scratch)` for each thread's share of the items.
  template <typename Body>
  void forEachShare(Body body) const {
    int64_t tiles = (items + tile - 1) / tile;
    auto runShare = [&](int64_t thread) {
      static thread_local Scratch scratch;
      int64_t begin = tiles * thread / threads * tile;
      int64_t end = tiles * (thread + 1) / threads * tile;
      body(begin, std::min(end, items), scratch);
    };
    if (threads == 1)
      return runShare(0);
#pragma omp parallel for num_threads(threads)
    for (int64_t thread = 0; thread < threads; ++thread)
      runShare(thread);
  }

  /// Calls `body(first, count, scratch)` for each tile.
  template <typename Body>
  void forEachTile(Body body) const {
    forEachShare([&](int64_t begin, int64_t end, Scratch &scratch) {
      for (int64_t first = begin; first < end; first += tile)
        body(first, std::min(tile, end - first), scratch);
    });
  }
};

} // namespace bench

#endif // QFFT_BENCH_TILING_H
