//===- RowChain.h - Transforms that take the same rows --------------------===//

#ifndef QFFT_CODEGEN_TILES_ROWCHAIN_H
#define QFFT_CODEGEN_TILES_ROWCHAIN_H

#include "Codegen/Emitters.h"

namespace mlir::qfft {

/// About what a transform takes for each element.
inline constexpr int64_t kCyclesPerElement = 2;

/// Memory of `shape` that is addressed as the part of a tensor from `origin`.
std::unique_ptr<Memory> allocateTile(Kernel &kernel, Type element,
                                     const Shape &shape, const Shape &origin);

/// The shape of `count` rows of `tensor` on `axis`, at one place of those
/// before.
Shape getTileShape(Kernel &kernel, Value tensor, int64_t axis,
                   const Index &count);

class RowChain {
public:
  explicit RowChain(Reader &reader) : reader(reader) {}

  /// Transforms run in the order in which they are added. Without a port, one
  /// leaves its rows in a tile, where the reader finds them.
  LogicalResult add(Operation *transform, Port *out = nullptr);
  size_t size() const { return stages.size(); }

  /// How many positions on `axis` a tile should take, and at least `wanted`.
  int64_t chooseRows(int64_t axis, int64_t wanted) const;

  /// Emits `body` for the rows that `tensor` has in the tile.
  using ForRows =
      function_ref<void(Value tensor, function_ref<void(const Index &)> body)>;
  /// Runs on up to `capacity` rows from `origin`, which ends on the tiled axis.
  void emit(const Shape &origin, int64_t capacity, ForRows forRows);

private:
  struct Stage {
    Value result;
    FftDescription fft;
    std::vector<FftPlan> plans;
    Port *out;
    std::unique_ptr<Memory> tile;
  };

  Reader &reader;
  std::vector<Stage> stages;
};

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_TILES_ROWCHAIN_H
