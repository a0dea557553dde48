//===- Contraction.cpp - A product of two matrices that arrive at run time ===//
//
// A block of the right matrix's columns is packed into panels. Blocks of the
// left one's rows are then staged in the second cache, and each panel sweeps
// them. Any size may be dynamic.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Emitters.h"
#include "Dot.h"
#include "IR/Kernels/Reductions.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

static DotTile chooseTile(Kernel &kernel, linalg::ContractOp op,
                          const Index &rows, const Index &columns) {
  const Target &target = kernel.target;
  Type sum = elementType(op.getResult(0));
  bool isPaired = elementType(op->getOperand(0)) != sum &&
                  findInstruction(Target::Dot::Pairs, target);
  int64_t lanes = target.getLanes(byteSize(sum)),
          sums = target.registers * 3 / 4;
  int64_t vectors = std::clamp<int64_t>(
      llvm::divideCeil(columns.getConstant().value_or(kMaxSize), lanes), 1,
      sums / 6);
  int64_t most = target.isWasm() ? countWasmTileRows(vectors, target)
                                 : std::min<int64_t>(sums / vectors, 12);
  int64_t count = std::max<int64_t>(rows.getConstant().value_or(most), 1);
  return {kernel,
          {sum, isPaired ? Target::Dot::Pairs : Target::Dot::Plain, 0, false},
          llvm::divideCeilSigned(count, llvm::divideCeilSigned(count, most)),
          vectors};
}

namespace {

class Product {
public:
  Product(Reader &reader, linalg::ContractOp op, Port &out)
      : reader(reader), kernel(reader.kernel), op(op), out(out),
        maps(op.getIndexingMapsArray()),
        loops(*Contraction::get(maps, tensorType(op.getResult(0)))),
        sizes(findSizes()),
        tile(chooseTile(kernel, op, sizes[loops.row], sizes[loops.column])),
        scalar(tile.getScalarType()), packing(tile.format.packing),
        panelSize(tile.vectors * tile.lanes), vectorSize(tile.lanes * packing),
        depth(sizes[loops.depth]), steps(ceilDiv(depth, packing)),
        // Transposes move whole squares, and an odd number of lines spreads the
        // rows over the sets of the cache.
        pitch((ceilDiv(depth, 2 * getLineSize()) * 2 + 1) * getLineSize()) {}

  void emit() {
    // Packed columns may lie in the last cache, since many rows use them.
    constexpr int64_t kPackedBytes = 4 << 20, kMostTiles = 16;
    const Index &rows = sizes[loops.row], &columns = sizes[loops.column];
    Index rowBytes = pitch * byteSize(scalar);
    Index rowBlock =
        min(max(kernel.target.l2Bytes / 2 / (rowBytes * tile.rows), 4),
            kMostTiles) *
        tile.rows;
    Index budget = select(rows <= rowBlock, kernel.target.l2Bytes / 2,
                          kPackedBytes, kernel.b);
    Index mostPanels = max(
        min(budget / (rowBytes * panelSize), ceilDiv(columns, panelSize)), 1);
    Index columnBlock = mostPanels * panelSize;

    Shape blocks = sizes;
    blocks[loops.row] = blocks[loops.depth] = 1;
    blocks[loops.column] = ceilDiv(columns, columnBlock);
    Index rowCycles = mostPanels * tile.vectors * steps / 2;
    kernel.parallelLoops(blocks, rows * rowCycles, [&](Shape at) {
      at[loops.column] = at[loops.column] * columnBlock;
      Index width = min(columns - at[loops.column], columnBlock);
      Buffer packed = kernel.scratch(scalar, columnBlock * pitch);
      if (isDeep())
        packDeep(at, width, packed);
      else
        packWide(at, width, columnBlock, packed);
      kernel.parallelLoop(
          ceilDiv(rows, rowBlock), rowBlock * rowCycles,
          [&](const Index &block) {
            at[loops.row] = block * rowBlock;
            Index height = min(rows - at[loops.row], rowBlock);
            Buffer staged = kernel.scratch(scalar, rowBlock * pitch);
            copyRows(1 - loops.right, at, loops.row, height, loops.depth, depth,
                     staged, pitch);
            if (!depth.isKnownMultipleOf(packing))
              kernel.loop(0, height, [&](const Index &row) {
                staged.store(row * pitch + depth,
                             {kernel.b, VectorType::get(1, scalar), 0});
              });
            sweep(at, height, width, staged, packed);
          });
    });
  }

private:
  Shape findSizes() const {
    Shape found(maps[0].getNumDims());
    for (auto [map, operand] : llvm::zip_equal(maps, op->getOperands()))
      for (auto [axis, size] : llvm::enumerate(kernel.shapeOf(operand)))
        if (Index &known = found[map.getDimPosition(axis)];
            known.is(0) || size.getConstant())
          known = size;
    return found;
  }

  int64_t getLineSize() const { return kCacheLine / byteSize(scalar); }

  /// A run along `loop` in an operand, from the position `at` of all loops.
  Run makeRun(unsigned operand, const Shape &at, unsigned loop,
              int64_t width) const {
    Run run{{}, {}, width};
    for (unsigned axis : llvm::seq(maps[operand].getNumResults())) {
      run.first.push_back(at[maps[operand].getDimPosition(axis)]);
      run.step.push_back(maps[operand].getDimPosition(axis) == loop);
    }
    return run;
  }

  /// Whether the right matrix is contiguous along the depth.
  bool isDeep() const {
    return maps[loops.right].getDimPosition(reader.findContiguousAxis(
               op->getOperand(loops.right))) == loops.depth;
  }

  void copyRows(unsigned operand, Shape at, unsigned down, const Index &height,
                unsigned across, const Index &width, const Buffer &to,
                const Index &distance) {
    Index top = at[down], left = at[across];
    kernel.loop(0, height, [&](const Index &row) {
      at[down] = top + row;
      kernel.forRuns(width, vectorSize, [&](const Index &start, int64_t count) {
        at[across] = left + start;
        Expr values = reader
                          .read(op->getOperand(operand),
                                makeRun(operand, at, across, count))
                          .re;
        to.store(row * distance + start, values.to(scalar));
      });
    });
  }

  /// Both leave `packed` as [panel][step][column][element of the step].
  void packDeep(Shape at, const Index &width, const Buffer &packed) {
    Index left = at[loops.column];
    kernel.parallelLoop(
        ceilDiv(width, tile.lanes), depth, [&](const Index &vector) {
          Buffer rows = kernel.scratch(scalar, tile.lanes * pitch);
          at[loops.column] = left + vector * tile.lanes;
          copyRows(loops.right, at, loops.column,
                   min(width - vector * tile.lanes, tile.lanes), loops.depth,
                   depth, rows, pitch);
          Buffer to = packed.from(vector / tile.vectors * panelSize * pitch +
                                  vector % tile.vectors * vectorSize);
          kernel.loop(0, ceilDiv(depth, vectorSize), [&](const Index &square) {
            transposeSquare(
                tile.lanes,
                [&](int64_t i) {
                  return reinterpret(
                      rows.load(i * pitch + square * vectorSize, vectorSize),
                      tile.problem.sumType);
                },
                [&](int64_t i, const Expr &words) {
                  to.store((square * tile.lanes + i) * panelSize * packing,
                           reinterpret(words, scalar));
                });
          });
        });
  }

  void packWide(Shape at, const Index &width, const Index &mostWidth,
                const Buffer &packed) {
    // A few steps at once fill longer pieces of each panel.
    constexpr int64_t kSteps = 4;
    int64_t count = kSteps * packing;
    Index distance = mostWidth + getLineSize();
    kernel.parallelLoop(ceilDiv(depth, count), width, [&](const Index &chunk) {
      Buffer rows = kernel.scratch(scalar, count * distance);
      at[loops.depth] = chunk * count;
      copyRows(loops.right, at, loops.depth, min(depth - chunk * count, count),
               loops.column, width, rows, distance);
      kernel.loop(0, ceilDiv(width, panelSize), [&](const Index &panel) {
        for (int64_t step : llvm::seq(kSteps)) {
          SmallVector<Expr> parts;
          for (int64_t part : llvm::seq(packing))
            parts.push_back(rows.load((step * packing + part) * distance +
                                          panel * panelSize,
                                      panelSize));
          packed.store((panel * pitch + chunk * count + step * packing) *
                           panelSize,
                       zip(parts));
        }
      });
    });
  }

  void sweep(Shape at, const Index &height, const Index &width,
             const Buffer &staged, const Buffer &packed) {
    Index top = at[loops.row], left = at[loops.column];
    Type sumType = tile.problem.sumType;
    Buffer sums = kernel.scratch(sumType, tile.rows * panelSize);
    Kernel::Values zeros(
        tile.rows * tile.vectors,
        Expr(kernel.b, VectorType::get(tile.lanes, sumType), 0));
    kernel.loop(0, ceilDiv(width, panelSize), [&](const Index &panel) {
      Index columns = sizes[loops.column].isKnownMultipleOf(panelSize)
                          ? panelSize
                          : min(width - panel * panelSize, panelSize);
      kernel.loop(0, ceilDiv(height, tile.rows), [&](const Index &count) {
        Index first = count * tile.rows;
        Kernel::Values all = kernel.reduce(
            steps, zeros, [&](const Index &step, Kernel::Values values) {
              tile.accumulate(
                  values, staged.from(first * pitch + step * packing), pitch,
                  packed.from((panel * pitch + step * packing) * panelSize));
              return values;
            });
        for (auto [i, sum] : llvm::enumerate(all))
          sums.store(i * tile.lanes, sum);
        kernel.loop(0, min(height - first, tile.rows), [&](const Index &row) {
          at[loops.row] = top + first + row;
          kernel.forRuns(
              columns, panelSize,
              [&](const Index &start, int64_t lanes) {
                at[loops.column] = left + panel * panelSize + start;
                Run run = makeRun(2, at, loops.column, lanes);
                Expr initial = reader.read(op->getOperand(2), run).re;
                out.write(
                    run,
                    {initial + sums.load(row * panelSize + start, lanes), {}});
              },
              /*oftenShort=*/true);
        });
      });
    });
  }

  Reader &reader;
  Kernel &kernel;
  linalg::ContractOp op;
  Port &out;
  SmallVector<AffineMap> maps;
  Contraction loops;
  /// Of each loop.
  Shape sizes;
  DotTile tile;
  Type scalar;
  int64_t packing, panelSize, vectorSize;
  Index depth, steps;
  /// The scalars of a staged row, and of a packed column.
  Index pitch;
};

} // namespace

void qfft::emitContraction(Reader &reader, linalg::ContractOp op, Port &out) {
  Product(reader, op, out).emit();
}
