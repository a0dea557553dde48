//===- Tables.cpp - Planning a length at run time -------------------------===//
//
// Sizes are straight-line arithmetic on the length, so that the C ABI can tell
// the size of the workspace. What takes a search is only bounded that way.
//
//===----------------------------------------------------------------------===//

#include "RuntimeFft.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

/// How many bits `n` takes.
static Expr countBits(ImplicitLocOpBuilder &b, const Index &n) {
  return 64 - Expr::fromIndex(b, n).apply<math::CountLeadingZerosOp>();
}

static Index toIndex(const Expr &integer) {
  ImplicitLocOpBuilder &b = integer.getBuilder();
  return {b, b.createOrFold<arith::IndexCastOp>(b.getIndexType(), integer)};
}

/// The least of 4, 5, 6 and 7 times a power of two that reaches `least`.
static Index findSmoothLength(ImplicitLocOpBuilder &b, const Index &least) {
  Expr shift = max(countBits(b, least) - 3, 0);
  return toIndex(((Expr::fromIndex(b, least - 1) >> shift) + 1) << shift);
}

RuntimeFft::RuntimeFft(Kernel &kernel, Type real, const Index &n,
                       TransformKind kind, int64_t longestInLanes)
    : kernel(kernel), real(real), width(kernel.target.getLanes(byteSize(real))),
      n(n), kind(kind) {
  OpBuilder::InsertionGuard guard = kernel.moveToStart();
  ImplicitLocOpBuilder &b = kernel.b;
  if (kind != TransformKind::Complex)
    isHalved = n % 2 == 0;
  if (longestInLanes > 0)
    fitsLanes = n <= longestInLanes;
  complexLength = select(isHalved, n / 2, n, b);
  isChirped = !hasPasses(b, complexLength);
  length = select(isChirped, findSmoothLength(b, 2 * complexLength - 1),
                  complexLength, b);
  // The most even split has sides within a factor `kLargestPass` of each other.
  static_assert(kLargestPass <= 8 * 8);
  mostSide = min(length, toIndex(8 << ((countBits(b, length) + 1) >> 1)));
  mostCells =
      ceilDiv(length + (2 * width + 1) * (mostSide + width), width) * width;
  layOut();
  kernel.fillOnce(tables, n, [&] { prepare(); });
}

void RuntimeFft::layOut() {
  auto planeIf = [&](const Condition &isUsed, const Index &count) {
    return select(isUsed, getPlane(count), 0, kernel.b);
  };
  Index forSide = Passes::countFloats(mostSide, width);
  Index forLanes =
      select(fitsLanes, Passes::countFloats(length, width), 0, kernel.b);
  std::array<std::pair<Strided *, Index>, 3> planes = {
      {{&halfRoots, planeIf(isHalved, n / 4 + 1)},
       {&chirp, planeIf(isChirped, complexLength)},
       {&filter, planeIf(isChirped, length)}}};
  SmallVector<std::pair<Buffer *, Index>, 7> parts = {
      {&passes[0].memory, forSide},
      {&passes[1].memory, forSide},
      {&passes[2].memory, forLanes},
      {&gridRoots, 2 * mostCells}};
  for (auto &[table, plane] : planes) {
    *table = {{}, 1, plane};
    parts.emplace_back(&table->first, 2 * plane);
  }

  Index offset = kCacheLine / byteSize(real), total = offset;
  for (const Index &floats : llvm::make_second_range(parts))
    total = total + floats;
  tables = kernel.scratch(real, total);
  for (auto &[part, floats] : parts)
    *part = tables.from(std::exchange(offset, offset + floats));
}

/// The rows and the columns that leave the fewest lanes empty, and then those
/// that differ least.
std::pair<Index, Index> RuntimeFft::chooseSides() const {
  ImplicitLocOpBuilder &b = kernel.b;
  Shape best = kernel.repeat({1, 1, 2 * mostCells}, [&](Shape &state) {
    auto [columns, chosen, least] = std::tuple(state[0], state[1], state[2]);
    Index rows = length / columns;
    Index runs =
        ceilDiv(columns, width) * rows + ceilDiv(rows, width) * columns;
    Condition isBetter =
        rows * columns == length && rows <= mostSide && runs <= least;
    state = {columns + 1, select(isBetter, columns, chosen, b),
             select(isBetter, runs, least, b)};
    return state[0] * state[0] <= length;
  });
  return {length / best[1], best[1]};
}

void RuntimeFft::prepare() const {
  ImplicitLocOpBuilder &b = kernel.b;
  auto [rows, columns] = chooseSides();
  tables.storeWord(kGridRows, rows);
  tables.storeWord(kGridColumns, columns);
  Index spacing = passes[1].memory.offset - passes[0].memory.offset;
  kernel.loop(0, select(fitsLanes, 3, 2, b),
              [&, rows = rows, columns = columns](const Index &which) {
                Passes{passes[0].memory.from(which * spacing)}.prepare(
                    kernel, select(which == 0, rows,
                                   select(which == 1, columns, length, b), b));
              });
  RootGrid{gridRoots, max(rows, width), width}.fill(kernel, columns, length);
  kernel.branch(isHalved, [&] {
    kernel.loop(0, n / 4 / width + 1, [&](const Index &run) {
      Expr k = countFrom(kernel, run * width, width);
      halfRoots.store(run * width, computeRoots(real, k.like(1), k, n));
    });
  });
  kernel.branch(isChirped, [&] {
    Chirp{chirp, complexLength}.fill(kernel, filter, length, complexLength,
                                     complexLength,
                                     1 / Expr::fromIndex(b, length).to(real));
    transformLine(filter);
  });
}
