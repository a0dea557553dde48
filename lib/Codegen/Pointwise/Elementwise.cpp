//===- Elementwise.cpp - One tensor, tiled into vectors -------------------===//

#include "Codegen/Access/IndexUses.h"
#include "Codegen/Emitters.h"
#include "qfft/IR/ElementTypes.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::qfft;

int64_t qfft::chooseElementwiseWidth(const Reader &reader, Value tensor) {
  int64_t bytes = byteSize(partType(elementType(tensor)));
  for (Value source : reader.findSources(tensor))
    if (!hasOneElement(source))
      bytes = std::min(bytes, byteSize(partType(elementType(source))));
  return reader.kernel.target.getLanes(bytes);
}

/// The size of the blocks that share a parameter, or 1, on the axis in front of
/// the last `inner`.
static int64_t findBlockSize(const Reader &reader, Value tensor,
                             int64_t inner) {
  for (Value source : reader.findSources(tensor))
    if (auto generic = source.getDefiningOp<linalg::GenericOp>();
        generic && reader.isComputed(source))
      if (auto uses = IndexUses::get(generic, rankOf(source) - 1 - inner);
          uses && uses->blockSize > 1)
        return uses->blockSize;
  return 1;
}

namespace {

class Loops {
public:
  Loops(Reader &reader, Destination &result, const Shape &origin,
        const Shape &shape)
      : reader(reader), kernel(reader.kernel), tensor(result.tensor),
        whole(reader, tensor), in(whole, origin), out(result.memory, origin),
        shape(shape), last(rankOf(result.tensor) - 1),
        width(chooseElementwiseWidth(reader, result.tensor)),
        isView(result.memory.isView()),
        isWhole(!isView && llvm::all_of(origin, [](const Index &at) {
          return at.is(0);
        })) {}

  void emitInRows() {
    int64_t flat = countFlatAxes(/*inWholeRows=*/false);
    // Axes of size 1 add nothing to a row.
    if (flat > 1 && flat <= last &&
        product(ArrayRef(shape).take_back(flat).drop_back()).is(1))
      flat = 1;
    if (flat != 1 || last == 0)
      return emitMaybeShort(flat);
    std::optional<int64_t> length = shape.back().getConstant();
    // Short rows with a parameter for each column go several to a vector.
    int64_t rows = countFlatAxes(/*inWholeRows=*/true);
    if (rows > 1 && !length) {
      // Spreading the parameters over the lanes takes as long as a few runs.
      constexpr int64_t kLeastRuns = 8;
      return kernel.branch(
          2 * shape.back() <= width &&
              product(ArrayRef(shape).take_back(rows)) >= kLeastRuns * width,
          [&] { emitDynamicRows(rows); }, [&] { emitAlongLast(1); });
    }
    if (rows > 1 && length > 0 && 2 * *length <= width)
      return emitStaticRows(rows, *length);
    int64_t axis = last - 1;
    while (axis > 0 && shape[axis].is(1))
      --axis;
    if (length > 0 && length <= kLongestShortStep &&
        !(shape[axis] <= *length).isTrue())
      return emitColumns(axis, *length);
    emitMaybeShort(1);
  }

  /// Reads squares along `axis`, where the inputs are contiguous, and writes
  /// them along the last.
  void emitTransposing(int64_t axis, int64_t side) {
    Shape outer = shape;
    outer[axis] = ceilDiv(shape[axis], side);
    outer[last] = 1;
    kernel.parallelLoops(
        outer, shape[last] * side / kElementsPerCycle, [&](Shape corner) {
          corner[axis] = kernel.getRunStart(corner[axis], side, shape[axis]);
          kernel.loop(0, ceilDiv(shape[last], side), [&](const Index &step) {
            corner[last] = kernel.getRunStart(step, side, shape[last]);
            auto runAt = [&](int64_t along, int64_t across, int64_t i) {
              Run run = Run::along(corner, along, side);
              run.first[across] = run.first[across] + i;
              return run;
            };
            SmallVector<ComplexExpr> square;
            for (int64_t i : llvm::seq(side))
              square.push_back(in.read(runAt(axis, last, i)));
            transpose(square);
            for (int64_t i : llvm::seq(side))
              out.write(runAt(last, axis, i), square[i]);
          });
        });
  }

private:
  int64_t countFlatAxes(bool inWholeRows) {
    int64_t count = last + 1;
    while (count > 1 && (!in.isFlat(count, inWholeRows) ||
                         (isView && !out.isFlat(count, inWholeRows))))
      --count;
    return count;
  }

  /// Visits the positions on all axes but the last `inner`.
  /// On the axis in front of those, a position counts blocks of `rows`.
  void forOuter(int64_t inner, function_ref<void(Shape)> body,
                int64_t rows = 1) {
    Shape outer = shape;
    std::fill(outer.end() - inner, outer.end(), 1);
    if (rows > 1)
      outer[last - inner] = ceilDiv(shape[last - inner], rows);
    Index elements = product(ArrayRef(shape).take_back(inner)) * rows;
    kernel.parallelLoops(outer, elements / kElementsPerCycle, body);
  }

  void copy(const Shape &position, int64_t count, const Index &rowLength = 0) {
    Run run = Run::along(position, last, count);
    run.rowLength = rowLength;
    out.write(run, in.read(run));
  }

  /// The last `flat` axes may turn out to hold too little for any vector.
  void emitMaybeShort(int64_t flat, int64_t length = 1) {
    Index extent = product(ArrayRef(shape).take_back(flat));
    int64_t axis = last - flat, lanes = kernel.target.getLanes(4);
    if (!isWhole || axis < 0 || extent.getConstant() ||
        length > kLongestShortStep)
      return emitAlongLast(flat);
    kernel.branch(
        extent == length && shape[axis] >= lanes,
        [&] {
          llvm::SaveAndRestore step(kernel.likelyStep, length);
          forOuter(flat + 1, [&](Shape position) {
            kernel.loop(0, ceilDiv(shape[axis], lanes), [&](const Index &run) {
              position[axis] = kernel.getRunStart(run, lanes, shape[axis]);
              copyColumns(Run::along(position, axis, lanes), length);
            });
          });
        },
        [&] { emitMaybeShort(flat, length + 1); });
  }

  void emitAlongLast(int64_t flat) {
    Index extent = product(ArrayRef(shape).take_back(flat));
    // LLVM splits a longer vector of odd width badly.
    constexpr int64_t kLongestRow = 16;
    if (int64_t rows = findBlockSize(reader, tensor, flat);
        rows > 1 && flat <= last && extent.getConstant() > kLongestShortStep &&
        extent.getConstant() <= std::min(width, kLongestRow))
      return emitBlocksOfRows(flat, *extent.getConstant(), rows);
    int64_t blockSize = findBlockSize(reader, tensor, 0);
    int64_t unit = blockSize < width ? blockSize : 1;
    forOuter(flat, [&](Shape position) {
      auto cover = [&](const Index &first, const Index &units, int64_t size,
                       int64_t most) {
        kernel.forRuns(
            units, llvm::bit_floor<uint64_t>(most / size),
            [&](const Index &start, int64_t count) {
              if (flat > 0)
                position.back() = first + start * size;
              copy(position, count * size);
            },
            /*oftenShort=*/true);
      };
      if (llvm::isPowerOf2_64(unit))
        return cover(0, extent, 1, width);
      // Runs of whole blocks need no branch, at which LLVM would break a vector
      // of odd width into scalars.
      cover(0, extent / unit, unit, width);
      cover(extent / unit * unit, extent % unit, 1, unit);
    });
  }

  /// A loop over the short rows of one block reads their parameters once.
  void emitBlocksOfRows(int64_t flat, int64_t length, int64_t rows) {
    int64_t axis = last - flat;
    auto emitBlock = [&](Shape position) {
      Index first = position[axis] * rows;
      Index count = countInTile(shape[axis], first, rows);
      kernel.loop(0, count, [&](const Index &row) {
        position[axis] = first + row;
        copy(position, length);
      });
    };
    forOuter(flat, emitBlock, rows);
  }

  Index countRows(int64_t flat) const {
    return product(ArrayRef(shape).take_back(flat).drop_back());
  }

  void emitStaticRows(int64_t flat, int64_t length) {
    Index rows = countRows(flat);
    forOuter(flat, [&](Shape position) {
      kernel.forRuns(rows, llvm::bit_floor<uint64_t>(width / length),
                     [&](const Index &row, int64_t count) {
                       position[last - 1] = row;
                       copy(position, count * length, length);
                     });
    });
  }

  /// Each run starts a row, and the next one repeats what it took of its last.
  void emitDynamicRows(int64_t flat) {
    Index rows = countRows(flat), length = shape.back(), step = width / length;
    Index runs = (rows * length - width) / (step * length) + 1;
    forOuter(flat, [&](Shape position) {
      kernel.parallelLoop(runs, width / kElementsPerCycle,
                          [&](const Index &run) {
                            position[last - 1] = run * step;
                            copy(position, width, length);
                          });
      kernel.loop(runs * step, rows, [&](const Index &row) {
        kernel.loop(0, length, [&](const Index &column) {
          position[last - 1] = row;
          position[last] = column;
          copy(position, 1);
        });
      });
    });
  }

  /// Runs go down the columns of a short last axis, and are joined to be
  /// stored.
  void emitColumns(int64_t axis, int64_t length) {
    forOuter(last + 1 - axis, [&](Shape position) {
      kernel.forRuns(shape[axis], width, [&](const Index &row, int64_t count) {
        position[axis] = row;
        copyColumns(Run::along(position, axis, count), length);
      });
    });
  }

  void copyColumns(const Run &run, int64_t length) {
    SmallVector<ComplexExpr> columns;
    for (int64_t column : llvm::seq(length))
      columns.push_back(in.read(run.beside(column)));
    out.writeColumns(run, columns);
  }

  const Reader &reader;
  Kernel &kernel;
  Value tensor;
  Input whole;
  PortPart in, out;
  const Shape &shape;
  int64_t last, width;
  bool isView;
  /// Whether a row of `shape` is a row of the result.
  bool isWhole;
};

} // namespace

void qfft::emitElementwise(Reader &reader, Destination &result,
                           const Shape &origin, const Shape &shape) {
  Kernel &kernel = reader.kernel;
  Loops loops(reader, result, origin, shape);
  int64_t axis = reader.findContiguousAxis(result.tensor);
  if (axis + 1 == rankOf(result.tensor))
    return loops.emitInRows();
  int64_t side = kernel.target.getLanes(
      std::max<int64_t>(byteSize(partType(elementType(result.tensor))), 4));
  // A smaller square still beats a load for each element.
  int64_t shortest = std::min(shape[axis].getConstant().value_or(side),
                              shape.back().getConstant().value_or(side));
  if (shortest > kLongestShortStep)
    side = std::min<int64_t>(side, llvm::bit_floor<uint64_t>(shortest));
  kernel.branch(
      shape[axis] >= side && shape.back() >= side,
      [&] { loops.emitTransposing(axis, side); }, [&] { loops.emitInRows(); });
}
