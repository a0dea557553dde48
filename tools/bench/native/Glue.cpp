// Loops around an FFT library, for rows that are more than one call to it.
// Each takes a batch that is a whole number of tiles.

#include "Tiling.h"

using namespace bench;

/// `sourceBytes` and `targetBytes` are the sizes of one item.
extern "C" void transformTiles(const Tiling *tiling, const char *source,
                               char *target, int64_t sourceBytes,
                               int64_t targetBytes) {
  tiling->forEachTile([&](int64_t first, int64_t, Scratch &) {
    tiling->transforms[0](source + first * sourceBytes,
                          target + first * targetBytes);
  });
}

/// Converts `samples` integers for each item, then transforms them.
extern "C" void transformI16Tiles(const Tiling *tiling, const int16_t *source,
                                  char *target, int64_t samples,
                                  int64_t targetBytes) {
  tiling->forEachTile([&](int64_t first, int64_t count, Scratch &scratch) {
    for (int64_t i = 0; i < count * samples; ++i)
      scratch.signal()[i] = source[first * samples + i] * 0x1p-15F;
    tiling->transforms[0](scratch.signal(), target + first * targetBytes);
  });
}
