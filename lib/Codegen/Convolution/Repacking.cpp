//===- Repacking.cpp - Pack weights that arrive at run time ---------------===//
//
// A word holds the weights of one step in depth, for one output and one tap.
// For a few steps at a time, and so within the cache:
//  1. words are joined in the order in which the weights lie in memory;
//  2. they are transposed into a sheet, with a row of all outputs for each tap;
//  3. the panels take their pieces from the sheet.
//
//===----------------------------------------------------------------------===//

#include "Weights.h"
#include "qfft/IR/ElementTypes.h"

#include <numeric>

using namespace mlir;
using namespace mlir::qfft;

namespace {

class Repacker {
public:
  Repacker(const Layer &layer, const WeightMap &map)
      : layer(layer), problem(layer.problem), map(map), kernel(layer.kernel),
        lanes(layer.lanes), packing(problem.getPacking()),
        steps(problem.getPaddedDepth() / packing),
        word(kernel.b.getIntegerType(8 * packing * problem.getScalarBytes())),
        outputs(problem.width == 1 ? problem.groups : problem.width),
        outputStride(problem.width == 1 ? map.groupStride : map.outputStride),
        rowSize(layer.channels + lanes) {
    for (int64_t down : llvm::seq(problem.kernel[0]))
      for (int64_t across : llvm::seq(problem.kernel[1]))
        taps.push_back(down * map.tapStrides[0] + across * map.tapStrides[1]);
    llvm::sort(taps);
    if (map.inputStride == 1 && problem.depth % packing == 0)
      chunk = std::gcd(steps, lanes);
    while (nearTaps < static_cast<int64_t>(taps.size()) &&
           taps[nearTaps] == nearTaps && !isDeep())
      ++nearTaps;
  }

  PackedWeights emit() {
    PackedWeights packed{
        kernel.scratch(layer.scalar,
                       map.firstTerms.back() * map.columns * steps * packing),
        {}};
    if (!problem.isFloat) {
      packed.initialSums = kernel.scratch(layer.sumType, map.channels.size());
      clear(packed.initialSums, map.channels.size());
      spreadZeroPoints();
    }
    joined = kernel.scratch(
        layer.scalar, ((outputs + lanes) * getRunLength() + lanes) * packing);
    sheet = kernel.scratch(layer.scalar,
                           (getZeroRow() + chunk * rowSize) * packing);
    clear(sheet.from(getZeroRow() * packing), chunk * rowSize * packing);
    Lookup offsetOf(kernel, taps);
    kernel.loop(0, steps / chunk, [&](const Index &count) {
      Index step = count * chunk;
      kernel.loop(0, layer.channels / outputs, [&](const Index &group) {
        kernel.loop(0, taps.size() / nearTaps, [&](const Index &run) {
          join(group * map.groupStride + offsetOf(run * nearTaps), step);
          transposeToSheet(run * getRunLength(), group * outputs, step);
        });
      });
      distribute(step, packed);
    });
    return packed;
  }

private:
  /// Whether the words that lie together are steps, and not taps.
  bool isDeep() const { return chunk > 1; }
  /// How many words of one output lie together.
  int64_t getRunLength() const { return chunk * nearTaps; }
  /// Where the sheet has zeros, for the taps that a column lacks.
  int64_t getZeroRow() const { return taps.size() * chunk * rowSize; }

  void clear(const Buffer &buffer, int64_t count) {
    kernel.forRuns(count, lanes, [&](const Index &i, int64_t width) {
      buffer.store(
          i, {kernel.b, VectorType::get(width, buffer.getScalarType()), 0});
    });
  }

  void spreadZeroPoints() {
    zeroPoints = kernel.scratch(layer.scalar, layer.channels * packing);
    kernel.loop(0, layer.channels, [&](const Index &channel) {
      Expr zero = readParameter(kernel, layer.conv.kernelZeroPoint, channel,
                                layer.sumType);
      zeroPoints.store(channel * packing,
                       broadcast(zero.to(layer.scalar), packing));
    });
  }

  /// Fills `joined`, as [output][word of the run].
  void join(const Index &first, const Index &step) {
    Buffer weights = kernel.read(layer.conv.weight).from(first);
    auto load = [&](const Index &channel, const Index &offset, int64_t width) {
      return fromCarrier(
                 weights.load(channel * map.inputStride + offset, width),
                 elementType(layer.conv.weight))
          .to(layer.scalar);
    };
    bool isDense = !isDeep() && outputStride == nearTaps;
    kernel.loop(0, isDense ? 1 : outputs, [&](const Index &output) {
      Buffer run = joined.from(output * getRunLength() * packing);
      Index offset = output * outputStride;
      if (isDeep())
        return run.store(0, load(step * packing, offset, chunk * packing));
      Shape channels;
      for (int64_t i : llvm::seq(packing))
        channels.push_back(steps * packing == problem.depth
                               ? step * packing + i
                               : min(step * packing + i, problem.depth - 1));
      kernel.forRuns(nearTaps * (isDense ? outputs : 1), lanes * packing,
                     [&](const Index &i, int64_t width) {
                       SmallVector<Expr> parts;
                       for (const Index &channel : channels)
                         parts.push_back(load(channel, offset + i, width));
                       run.store(i * packing, zip(parts));
                     });
    });
  }

  /// Subtracts the zero points, and clears the channels that only pad a step.
  Expr center(Expr weights, const Index &output, const Index &step) {
    if (problem.isFloat)
      return weights;
    int64_t width = widthOf(weights);
    weights = weights - zeroPoints.load(output * packing, width);
    if (steps * packing == problem.depth)
      return weights;
    Expr real =
        Expr::fromIndex(kernel.b, min(problem.depth - step * packing, packing))
            .to(layer.scalar);
    Expr channels =
        repeat(Lanes(packing).getOffsets(kernel.b, layer.scalar), width);
    return select(channels < broadcast(real, width), weights, weights.like(0));
  }

  void transposeToSheet(const Index &firstRow, const Index &firstOutput,
                        const Index &step) {
    int64_t length = getRunLength(), count = std::min(outputs, lanes);
    auto load = [&](const Index &position, int64_t words) {
      return reinterpret(joined.load(position * packing, words * packing),
                         word);
    };
    kernel.loop(0, llvm::divideCeil(outputs, count), [&](const Index &run) {
      Index output = kernel.getRunStart(run, count, outputs);
      auto store = [&](const Index &row, const Expr &words) {
        Expr weights = reinterpret(pick(words, 0, count), layer.scalar);
        sheet.store(((firstRow + row) * rowSize + firstOutput + output) *
                        packing,
                    center(weights, firstOutput + output, step));
      };
      if (length <= kLongestShortStep) {
        Expr all = load(output * length, lanes * length);
        for (int64_t row : llvm::seq(length))
          store(row, pick(all, row, lanes, length));
        return;
      }
      int64_t rows = std::min(length, lanes);
      kernel.loop(0, llvm::divideCeil(length, rows), [&](const Index &square) {
        Index row = kernel.getRunStart(square, rows, length);
        transposeSquare(
            lanes,
            [&](int64_t i) { return load((output + i) * length + row, lanes); },
            [&](int64_t i, const Expr &words) {
              if (i < rows)
                store(row + i, words);
            });
      });
    });
  }

  /// Where each packed word is in the sheet, as [term][addend][column].
  std::vector<int64_t> locateWords() const {
    std::vector<int64_t> places;
    for (size_t panel : llvm::seq(map.firstTerms.size() - 1))
      for (int64_t term :
           llvm::seq(map.firstTerms[panel], map.firstTerms[panel + 1]))
        for (int64_t addend : llvm::seq(map.addends))
          for (int64_t column : llvm::seq(map.columns)) {
            int64_t tap =
                map.taps[(term * map.columns + column) * map.addends + addend];
            int64_t row = (llvm::lower_bound(taps, tap) - taps.begin()) * chunk;
            places.push_back(
                tap < 0 ? getZeroRow() + column % lanes
                        : row * rowSize +
                              map.channels[panel * map.columns + column]);
          }
    return places;
  }

  void distribute(const Index &firstStep, const PackedWeights &packed) {
    // The longest pieces that are all runs of the sheet.
    std::vector<int64_t> places = locateWords(), starts;
    int64_t piece = lanes;
    for (size_t i = 1; i < places.size(); ++i)
      if (places[i] != places[i - 1] + 1)
        piece = std::gcd(piece, static_cast<int64_t>(i));
    for (size_t i = 0; i < places.size(); i += piece)
      starts.push_back(places[i]);
    Lookup startOf(kernel, starts), termsFrom(kernel, map.firstTerms),
        signOf(kernel, map.signs), zeroPointsIn(kernel, map.zeroPointCounts);
    auto spread = [&](const Index &number, const Expr &model) {
      return broadcastIndex(kernel.b, number, model.getElementType(),
                            widthOf(model));
    };
    auto gather = [&](const Index &term, int64_t vector, const Index &step) {
      Expr sum;
      for (int64_t addend : llvm::seq(map.addends)) {
        Index first =
            ((term * map.addends + addend) * map.columns + vector * lanes) /
            piece;
        SmallVector<Expr> pieces;
        for (int64_t i : llvm::seq(lanes / piece))
          pieces.push_back(
              sheet.load((startOf(first + i) + step * rowSize) * packing,
                         piece * packing));
        sum = sum ? sum + concatenate(pieces) : concatenate(pieces);
      }
      return layer.panels.isPaired ? sum * spread(signOf(term), sum) : sum;
    };

    Expr none(kernel.b, VectorType::get(lanes, layer.tile.problem.sumType), 0);
    kernel.loop(0, map.firstTerms.size() - 1, [&](const Index &panel) {
      Index firstTerm = termsFrom(panel);
      auto packStep = [&](const Index &count, Kernel::Values sums) {
        Index term = firstTerm + count / chunk, step = count % chunk;
        for (int64_t vector : llvm::seq(layer.plan.vectors)) {
          Expr weights = gather(term, vector, step);
          packed.weights.store(
              ((term * steps + firstStep + step) * map.columns +
               vector * lanes) *
                  packing,
              weights);
          if (!problem.isFloat)
            sums[vector] = layer.tile.addColumns(
                sums[vector],
                layer.panels.isPaired
                    ? weights * spread(zeroPointsIn(term), weights)
                    : weights);
        }
        return sums;
      };
      Kernel::Values sums = kernel.reduce(
          (termsFrom(panel + 1) - firstTerm) * chunk,
          Kernel::Values(problem.isFloat ? 0 : layer.plan.vectors, none),
          packStep);
      for (auto [vector, sum] : llvm::enumerate(sums)) {
        Buffer total =
            packed.initialSums.from(panel * map.columns + vector * lanes);
        total.store(0, total.load(0, lanes) + sum.to(layer.sumType));
      }
    });
  }

  const Layer &layer;
  const ConvolutionProblem &problem;
  const WeightMap &map;
  Kernel &kernel;
  int64_t lanes, packing, steps;
  Type word;
  /// The outputs that lie at even distances: those of a group, or all.
  int64_t outputs, outputStride;
  /// The words of a row of the sheet, whose rows are [tap][step of the chunk].
  int64_t rowSize;
  /// The offsets of the taps, in order, and how many of them lie together.
  std::vector<int64_t> taps;
  int64_t nearTaps = 1;
  /// How many steps are packed at a time.
  int64_t chunk = 1;
  Buffer zeroPoints, joined, sheet;
};

} // namespace

PackedWeights qfft::emitRepacking(const Layer &layer, const WeightMap &map) {
  return Repacker(layer, map).emit();
}
