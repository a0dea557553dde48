//===- Staging.cpp - A block's inputs, ready for the instructions ---------===//

#include "Staging.h"

#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;
using llvm::alignTo;

Staging::Staging(const Layer &layer, Reader &reader)
    : layer(layer), problem(layer.problem), kernel(layer.kernel),
      in(reader, layer.conv.data),
      isChannelsLast(layer.conv.joinsImages || layer.inShape[2].is(1) ||
                     reader.findContiguousAxis(layer.conv.data) ==
                         layer.conv.geometry.data.findOuter('C')),
      wordSize(problem.sumBytes / problem.getScalarBytes()),
      vectorSize(layer.lanes * wordSize),
      staged{layer.panels.countInputs(0, layer.plan.block[0]),
             layer.panels.countInputs<int64_t>(
                 1, alignTo(layer.plan.block[1], layer.getTileWidth()))},
      pitch(problem.groups * problem.getPaddedDepth()) {
  // Transposes move whole squares.
  if (!isChannelsLast) {
    pitch = alignTo(pitch, vectorSize);
    staged[1] = alignTo(staged[1], layer.lanes);
  }
  // The sites of a tile should not all fall into one set of the cache.
  if (pitch * problem.getScalarBytes() % 1024 == 0)
    pitch += kCacheLine / problem.getScalarBytes();
}

int64_t Staging::locate(const ConvolutionPanels::Term &term,
                        int64_t channel) const {
  const Spatial &least = layer.panels.leastOffset;
  return *locatePixel(term.input[0] - least[0], term.input[1] - least[1])
              .getConstant() +
         locateChannel(channel) + (term.isDifference ? getSize() : 0);
}

int64_t Staging::locateChannel(int64_t channel) const {
  return layer.tile.problem.isLanewise
             ? channel
             : channel / problem.width * problem.getPaddedDepth();
}

/// A dynamic size may leave most of a block without sites.
Index Staging::countNeeded(int axis, const SiteBlock &block) const {
  if (!layer.isDynamic(axis))
    return staged[axis];
  int64_t tile = axis == 0 ? 1 : layer.getTileWidth();
  return layer.panels.countInputs(
      axis, ceilDiv(layer.countSites(axis, 0, block), tile) * tile);
}

Buffer Staging::stage(const SiteBlock &block) {
  Buffer inputs = kernel.scratch(layer.scalar, getSize() * layer.getSiteStep());
  Index height = countNeeded(0, block), width = countNeeded(1, block);
  Index left =
      block.first[1] * layer.panels.steps[1] + layer.panels.leastOffset[1];
  Index begin = min(max(0 - left, 0), width);
  Index end = max(min(layer.inShape[2] - left, width), begin);
  kernel.loop(0, height, [&](const Index &down) {
    Index y = block.first[0] * layer.panels.steps[0] +
              layer.panels.leastOffset[0] + down;
    Buffer row = inputs.from(locatePixel(down, 0));
    Index count =
        select(y >= 0 && y < layer.inShape[1], end - begin, 0, kernel.b);
    Shape first = {block.batch, y, left + begin, 0};
    if (isChannelsLast)
      copyPixels(first, count, row.from(begin * pitch));
    else
      kernel.branch(layer.panels.halo[0] < layer.plan.block[0] || count > 0,
                    [&] { transposePixels(first, begin, count, width, row); });
    fillBorder(row, 0, begin);
    fillBorder(row, begin + count, width);
    if (layer.panels.isPaired && layer.isDynamic(1))
      stageDifferences(row, width);
  });
  if (layer.panels.isPaired && !layer.isDynamic(1))
    stageDifferences(inputs, height * width);
  return inputs;
}

Expr Staging::read(ArrayRef<Index> position, char along, int64_t width) {
  Expr raw =
      in.read(makeRun(layer.conv.geometry.data, position, along, width)).re;
  Expr value = fromCarrier(raw, elementType(layer.conv.data)).to(layer.scalar);
  return layer.inputShift ? value + layer.inputShift : value;
}

/// After the inputs comes each of them less its right neighbour.
void Staging::stageDifferences(const Buffer &inputs, const Index &pixels) {
  kernel.forRuns(
      (pixels - 1) * pitch, vectorSize, [&](const Index &i, int64_t width) {
        Expr left = inputs.load(i, width);
        inputs.store(getSize() + i, left - inputs.load(i + pitch, width));
      });
}

void Staging::fillBorder(const Buffer &row, const Index &begin,
                         const Index &end) {
  kernel.loop(begin, end, [&](const Index &x) {
    kernel.forRuns(pitch, vectorSize, [&](const Index &channel, int64_t width) {
      row.store(x * pitch + channel,
                broadcast(layer.zeroPoint.to(layer.scalar), width));
    });
  });
}

void Staging::copyPixels(const Shape &first, const Index &count,
                         const Buffer &row) {
  int64_t padded = problem.getPaddedDepth();
  int64_t parts = padded == problem.depth ? 1 : problem.groups;
  int64_t partSize = problem.groups * problem.depth / parts;
  kernel.loop(0, count, [&](const Index &x) {
    kernel.loop(0, parts, [&](const Index &part) {
      kernel.forRuns(partSize, vectorSize,
                     [&](const Index &channel, int64_t width) {
                       row.store(x * pitch + part * padded + channel,
                                 read({first[0], first[1], first[2] + x,
                                       part * partSize + channel},
                                      'C', width));
                     });
    });
  });
}

/// Copies each channel's row, joins the channels of a word, and transposes.
void Staging::transposePixels(const Shape &first, const Index &begin,
                              const Index &count, const Index &needed,
                              const Buffer &row) {
  int64_t planeCount =
      alignTo(problem.groups * problem.getPaddedDepth(), vectorSize);
  Buffer planes = kernel.scratch(layer.scalar, planeCount * staged[1]);
  kernel.loop(0, problem.groups * problem.depth, [&](const Index &channel) {
    Index plane = problem.getPaddedDepth() == problem.depth
                      ? channel
                      : channel / problem.depth * problem.getPaddedDepth() +
                            channel % problem.depth;
    kernel.forRuns(
        count,
        std::min<int64_t>(
            vectorSize, llvm::bit_floor<uint64_t>(std::min(
                            staged[1], layer.inShape[2].getConstant().value_or(
                                           staged[1])))),
        [&](const Index &x, int64_t width) {
          planes.store(
              plane * staged[1] + begin + x,
              read({first[0], first[1], first[2] + x, channel}, 'W', width));
        },
        /*oftenShort=*/layer.isDynamic(1));
  });
  Type word = layer.tile.problem.sumType;
  kernel.loop(0, ceilDiv(needed, layer.lanes), [&](const Index &across) {
    kernel.loop(0, planeCount / vectorSize, [&](const Index &deep) {
      Index channel = deep * vectorSize, x = across * layer.lanes;
      transposeSquare(
          layer.lanes,
          [&](int64_t i) {
            SmallVector<Expr> parts;
            for (int64_t part : llvm::seq(wordSize))
              parts.push_back(
                  planes.load((channel + i * wordSize + part) * staged[1] + x,
                              layer.lanes));
            return reinterpret(zip(parts), word);
          },
          [&](int64_t i, const Expr &words) {
            row.store((x + i) * pitch + channel,
                      reinterpret(words, layer.scalar));
          });
    });
  });
}
