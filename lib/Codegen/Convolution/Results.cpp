//===- Results.cpp - From the sums of a tile to the epilogue --------------===//

#include "Results.h"

using namespace mlir;
using namespace mlir::qfft;
using llvm::alignTo;

/// A direct panel has its phases and its channel. Any other has, for each
/// segment, a place in the buffer.
SmallVector<int64_t>
Results::listPlaces(const ConvolutionPanels::Panel &panel) const {
  if (const auto &[phase, channel] = panel.columns.front();
      layer.panels.isDirect)
    return {phase[0], phase[1], channel};
  SmallVector<int64_t> places;
  for (int64_t vector : llvm::seq(layer.plan.vectors))
    for (int64_t segment : llvm::seq(layer.lanes / layer.panels.segment)) {
      const auto &[phase, channel] =
          panel.columns[vector * layer.lanes + segment * layer.panels.segment];
      places.push_back(phase[0] * getRowSize() + phase[1] * channels + channel);
    }
  return places;
}

Shape Results::describe(const Index &panel) const {
  std::vector<std::vector<int64_t>> fields;
  for (const ConvolutionPanels::Panel &each : layer.panels.panels) {
    SmallVector<int64_t> places = listPlaces(each);
    fields.resize(places.size());
    for (auto [field, place] : llvm::zip_equal(fields, places))
      field.push_back(place);
  }
  Shape description;
  for (std::vector<int64_t> &field : fields)
    description.push_back(Lookup(kernel, std::move(field))(panel));
  return description;
}

void Results::beginBlock() {
  // Transposes read past the end.
  if (!layer.panels.isDirect)
    gathered = kernel.scratch(layer.sumType, layer.plan.block[0] *
                                                     layer.panels.phases[0] *
                                                     getRowSize() +
                                                 layer.lanes * (channels + 1));
}

void Results::write(ArrayRef<Index> position, char along, const Expr &sums,
                    int64_t rowLength) {
  Run run = makeRun(layer.conv.geometry.out, position, along, widthOf(sums));
  run.rowLength = rowLength;
  out.write(run, {toCarrier(sums.to(layer.result)), {}});
}

void Results::take(ArrayRef<Expr> sums, ArrayRef<Index> description,
                   const SiteBlock &block, const Index &down,
                   const Index &across) {
  if (layer.panels.isDirect) {
    Shape position = {block.batch, block.first[0] + down,
                      block.first[1] + across, description[2]};
    if (layer.conv.joinsImages)
      std::swap(position[0], position[2]);
    for (int i : {0, 1})
      position[1 + i] =
          position[1 + i] * layer.panels.phases[i] + description[i];
    return write(position, 'C', concatenate(sums));
  }
  Index site = down * layer.panels.phases[0] * getRowSize() +
               across * layer.panels.phases[1] * channels;
  int64_t size = layer.panels.segment, perVector = layer.lanes / size;
  for (auto [segment, place] : llvm::enumerate(description))
    gathered.store(site + place, pick(sums[segment / perVector],
                                      segment % perVector * size, size));
}

void Results::endBlock(const SiteBlock &block) {
  if (layer.panels.isDirect)
    return;
  std::array<Index, 2> origin, begin, end;
  for (auto [i, phases] : llvm::enumerate(layer.panels.phases)) {
    origin[i] = block.first[i] * phases - layer.panels.shift[i];
    begin[i] = max(origin[i], 0);
    end[i] =
        min(origin[i] + layer.plan.block[i] * phases, layer.outShape[1 + i]);
  }
  auto flush = [&](const Shape &first, const Index &count, const Buffer &row) {
    problem.isChannelsLast ? flushPixels(first, count, row)
                           : flushPlanes(first, count, row);
  };
  auto forRows =
      [&](function_ref<void(const Index &y, const Buffer &row)> body) {
        kernel.loop(begin[0], end[0], [&](const Index &y) {
          body(y, gathered.from((y - origin[0]) * getRowSize()));
        });
      };
  if (!layer.conv.joinsImages)
    return forRows([&](const Index &y, const Buffer &row) {
      flush({block.batch, y, begin[1], 0}, end[1] - begin[1],
            row.from((begin[1] - origin[1]) * channels));
    });
  int64_t width = layer.panels.phases[1];
  kernel.loop(0, layer.countSites(1, 0, block), [&](const Index &image) {
    forRows([&](const Index &y, const Buffer &row) {
      flush({block.first[1] + image, y, 0, 0}, width,
            row.from(image * width * channels));
    });
  });
}

void Results::flushPixels(const Shape &first, const Index &count,
                          const Buffer &row) {
  auto at = [&](const Index &x, const Index &channel) {
    return Shape{first[0], first[1], first[2] + x, channel};
  };
  StringRef layout = layer.conv.geometry.out.str();
  int64_t flat = layout.ends_with("WC")                               ? 2
                 : layout.ends_with("WHC") && layer.outShape[1].is(1) ? 3
                                                                      : 0;
  if (flat > 0 && 2 * channels <= getEpilogueWidth() &&
      out.isFlat(flat, /*inWholeRows=*/true))
    return kernel.forRuns(
        count, llvm::bit_floor<uint64_t>(getEpilogueWidth() / channels),
        [&](const Index &x, int64_t pixels) {
          write(at(x, 0), 'C', row.load(x * channels, pixels * channels),
                channels);
        });
  kernel.loop(0, count, [&](const Index &x) {
    kernel.forRuns(
        channels, getEpilogueWidth(), [&](const Index &channel, int64_t width) {
          write(at(x, channel), 'C', row.load(x * channels + channel, width));
        });
  });
}

void Results::flushPlanes(const Shape &first, const Index &count,
                          const Buffer &row) {
  int64_t lanes = layer.lanes;
  int64_t length = alignTo(count.getConstant().value_or(layer.plan.block[1] *
                                                        layer.panels.phases[1]),
                           lanes);
  Buffer planes = row;
  if (channels > 1) {
    planes = kernel.scratch(layer.sumType, alignTo(channels, lanes) * length);
    kernel.loop(0, ceilDiv(count, lanes), [&](const Index &across) {
      kernel.loop(0, llvm::divideCeil(channels, lanes), [&](const Index &deep) {
        Index x = across * lanes, channel = deep * lanes;
        transposeSquare(
            lanes,
            [&](int64_t i) {
              return row.load((x + i) * channels + channel, lanes);
            },
            [&](int64_t i, const Expr &words) {
              planes.store((channel + i) * length + x, words);
            });
      });
    });
  }
  int64_t widest =
      std::min(length, layer.outShape[2].getConstant().value_or(length));
  kernel.loop(0, channels, [&](const Index &channel) {
    kernel.forRuns(
        count,
        std::min<int64_t>(getEpilogueWidth(),
                          llvm::bit_floor<uint64_t>(widest)),
        [&](const Index &x, int64_t width) {
          write({first[0], first[1], first[2] + x, channel}, 'W',
                planes.load(channel * length + x, width));
        },
        /*oftenShort=*/layer.isDynamic(1));
  });
}
