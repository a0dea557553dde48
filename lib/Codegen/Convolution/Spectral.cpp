//===- Spectral.cpp - A block of a convolution, through short transforms --===//
//
// The lanes run over channels, so a transform along the width is one butterfly
// with no shuffle. Each product of bins is a matrix product, whose rows are the
// block's transforms; taps along the height stay taps.
//
//===----------------------------------------------------------------------===//

#include "Spectral.h"

#include "Codegen/Fft/Algorithms.h"
#include "Codegen/Matrix/Product.h"

using namespace mlir;
using namespace mlir::qfft;

namespace {

/// A matrix for each product, with a row for each transform. The rows of all
/// matrices take turns.
struct Planes {
  Planes(const Layer &layer, int64_t rows, int64_t columns)
      : columns(columns), distance(spread(layer, columns, 4)),
        pitch(spread(layer, distance * layer.panels.spectrum->countProducts(),
                     2)),
        // The last tile reaches past the rows.
        buffer(layer.kernel.scratch(layer.sumType,
                                    (rows + layer.plan.sites) * pitch)) {}
  Buffer at(const Index &product, const Index &row) const {
    return buffer.from(product * distance + row * pitch);
  }

  /// A step of a multiple of `lines` would meet few sets of the cache.
  static int64_t spread(const Layer &layer, int64_t size, int64_t lines) {
    int64_t line = kCacheLine / layer.problem.sumBytes;
    return size % (lines * line) == 0 ? size + line : size;
  }

  int64_t columns, distance, pitch;
  Buffer buffer;
};

class SpectralBlock {
public:
  SpectralBlock(const Layer &layer, const Staging &staging,
                const PackedWeights &packed, const SiteBlock &block)
      : layer(layer), kernel(layer.kernel), panels(layer.panels),
        spectrum(*panels.spectrum), staging(staging), packed(packed),
        block(block), panelSize(layer.plan.vectors * layer.lanes),
        columns(panels.panels.size() * panelSize),
        mostAcross(spectrum.countTransforms(layer.plan.block[1])),
        height(layer.countSites(0, 0, block)),
        width(layer.countSites(1, 0, block)),
        across(ceilDiv(width, spectrum.getSpan()) * spectrum.spacing),
        in(layer, (layer.plan.block[0] + panels.halo[0]) * mostAcross,
           layer.problem.groups * layer.problem.depth),
        out(layer, layer.plan.block[0] * mostAcross, columns) {}

  void transformInputs(const Buffer &inputs) {
    forTransforms(
        height + panels.halo[0],
        [&](const Index &down, const Index &first, const Index &row) {
          kernel.call(nameFunction("forward", in),
                      {inputs.from(staging.locate(down, first)), in.at(0, row)},
                      {staging.locate(0, spectrum.spacing)},
                      [&](ArrayRef<Buffer> buffers, ArrayRef<Index> step) {
                        emitForward(buffers[0], step[0], buffers[1]);
                      });
        });
  }

  void multiply() {
    std::vector<int64_t> tapOffsets, firstTaps, tapCounts;
    std::vector<int64_t> numbers = numberTapRows(panels);
    const int64_t *number = numbers.data();
    for (const ConvolutionPanels::Panel &panel : panels.panels) {
      firstTaps.push_back(tapOffsets.size());
      for (const Spatial &offset : panel.offsets)
        if (*number++ == static_cast<int64_t>(tapOffsets.size()))
          tapOffsets.push_back(
              (offset[0] - panels.leastOffset[0]) * mostAcross * in.pitch +
              staging.locateChannel(panel.columns.front().channel));
      tapCounts.push_back(tapOffsets.size() - firstTaps.back());
    }
    const DotTile &tile = layer.tile;
    int64_t productSize = tapOffsets.size() * panelSize * layer.problem.depth;
    Lookup tapsFrom(kernel, firstTaps), tapsOf(kernel, tapCounts);
    Index tiles = ceilDiv((height - 1) * mostAcross + across, tile.rows);
    Kernel::Values zeros(
        tile.rows * tile.vectors,
        Expr(kernel.b, VectorType::get(tile.lanes, layer.sumType), 0));
    kernel.loop(0, spectrum.countProducts(), [&](const Index &product) {
      kernel.loop(0, panels.panels.size(), [&](const Index &panel) {
        Index firstTap = tapsFrom(panel), taps = tapsOf(panel);
        kernel.loop(0, tiles, [&](const Index &step) {
          Index row = step * tile.rows;
          MatrixOperands operands{in.at(product, row),
                                  in.pitch,
                                  tapOffsets,
                                  packed.weights.from(product * productSize),
                                  {}};
          for (auto [i, sum] : llvm::enumerate(
                   multiplyTile(tile, operands, zeros, firstTap, taps)))
            out.at(product, row + i / tile.vectors)
                .store(panel * panelSize + i % tile.vectors * tile.lanes, sum);
        });
      });
    });
  }

  void transformBack(Results &results) {
    int64_t pitch = out.distance;
    Buffer sums = kernel.scratch(layer.sumType, spectrum.kept * pitch);
    forTransforms(height, [&](const Index &down, const Index &first,
                              const Index &row) {
      kernel.call(nameFunction("inverse" + Twine(spectrum.kept), out),
                  {out.at(0, row), packed.initialSums, sums}, {},
                  [&](ArrayRef<Buffer> buffers, ArrayRef<Index>) {
                    emitInverse(buffers[0], buffers[1], buffers[2]);
                  });
      Index count =
          min(ceilDiv(max(width - first, 0), spectrum.spacing), spectrum.kept);
      kernel.loop(0, count, [&](const Index &i) {
        handOn(results, sums.from(i * pitch), down,
               first + i * spectrum.spacing);
      });
    });
  }

private:
  /// The butterflies are most of a layer's code, so like layers share them.
  std::string nameFunction(const Twine &kind, const Planes &planes) const {
    return (kind + "_" + Twine(spectrum.length) + "x" + Twine(planes.columns) +
            "xf" + Twine(8 * layer.problem.sumBytes))
        .str();
  }

  /// One transform of each channel, whose samples lie `step` apart.
  void emitForward(const Buffer &pixels, const Index &step, const Buffer &row) {
    kernel.forRuns(
        in.columns, layer.lanes, [&](const Index &channel, int64_t lanes) {
          Sequence samples, bins;
          samples.read = [&](const Index &i, const Lanes &) {
            return ComplexExpr{pixels.load(i * step + channel, lanes), {}};
          };
          bins.write = [&](const Index &bin, const Lanes &,
                           const ComplexExpr &z) {
            Buffer first = row.from(findProduct(bin) * in.distance + channel);
            if (isReal(bin))
              return first.store(0, z.re);
            first.store(0, z.re + z.im);
            first.store(in.distance, z.im);
            first.store(2 * in.distance, z.re);
          };
          transform(TransformKind::RealToHalf, lanes, samples, bins);
        });
  }

  void emitInverse(const Buffer &row, const Buffer &bias, const Buffer &sums) {
    int64_t lanes = layer.lanes;
    kernel.loop(0, columns / lanes, [&](const Index &vector) {
      Sequence bins, samples;
      bins.read = [&](const Index &bin, const Lanes &) {
        auto load = [&](int64_t i) {
          return row.load(
              (findProduct(bin) + i) * out.distance + vector * lanes, lanes);
        };
        Expr shared = load(0);
        // Bin 0 adds to each sample alike.
        if (bin.is(0))
          shared = shared + bias.load(vector * lanes, lanes);
        if (isReal(bin))
          return ComplexExpr{shared, {}};
        Expr re = shared + load(1);
        return ComplexExpr{re, shared + load(2)};
      };
      samples.write = [&](const Index &i, const Lanes &, const ComplexExpr &y) {
        if (i.getConstant() < spectrum.kept)
          sums.store(i * out.distance + vector * lanes, y.re);
      };
      transform(TransformKind::HalfToReal, lanes, bins, samples);
    });
  }

  bool isReal(const Index &bin) const {
    return bin.is(0) || bin.is(spectrum.length / 2);
  }
  /// The first of the products of `bin`.
  Index findProduct(const Index &bin) const {
    return isReal(bin) ? Index(!bin.is(0)) : 3 * bin - 1;
  }

  /// Gives `body` each transform's first site, and its row in the planes.
  void forTransforms(const Index &rows,
                     function_ref<void(const Index &down, const Index &first,
                                       const Index &row)>
                         body) {
    kernel.loop(0, rows, [&](const Index &down) {
      kernel.loop(0, ceilDiv(width, spectrum.getSpan()),
                  [&](const Index &span) {
                    kernel.loop(0, spectrum.spacing, [&](const Index &phase) {
                      body(down, span * spectrum.getSpan() + phase,
                           down * mostAcross + span * spectrum.spacing + phase);
                    });
                  });
    });
  }

  void transform(TransformKind kind, int64_t lanes, const Sequence &from,
                 const Sequence &to) {
    emitTransform(kernel, FftPlan::butterfly(spectrum.length), kind,
                  Style::inLanes(layer.sumType, lanes), from, to);
  }

  /// `sums` has those of all panels for one site.
  void handOn(Results &results, const Buffer &sums, const Index &y,
              const Index &x) {
    kernel.loop(0, panels.panels.size(), [&](const Index &panel) {
      Shape description = results.describe(panel);
      // A later phase may end one site before the first.
      Condition isInside = true;
      for (int axis : {0, 1})
        if (panels.isDirect && panels.phases[axis] > 1)
          isInside = isInside &&
                     (axis == 0 ? y : x) <
                         layer.countSites(
                             axis, results.getPhase(description, axis), block);
      kernel.branch(isInside, [&] {
        Kernel::Values vectors;
        for (int64_t i : llvm::seq(layer.plan.vectors))
          vectors.push_back(
              sums.load(panel * panelSize + i * layer.lanes, layer.lanes));
        results.take(vectors, description, block, y, x);
      });
    });
  }

  const Layer &layer;
  Kernel &kernel;
  const ConvolutionPanels &panels;
  const ConvolutionSpectrum &spectrum;
  const Staging &staging;
  const PackedWeights &packed;
  const SiteBlock &block;
  int64_t panelSize, columns;
  /// The transforms in a row of a whole block.
  int64_t mostAcross;
  /// The sites that this block has, and the transforms in each of its rows.
  Index height, width, across;
  Planes in, out;
};

} // namespace

void qfft::convolveThroughTransforms(const Layer &layer, const Staging &staging,
                                     const PackedWeights &packed,
                                     Results &results, const SiteBlock &block,
                                     const Buffer &inputs) {
  SpectralBlock spectral(layer, staging, packed, block);
  spectral.transformInputs(inputs);
  spectral.multiply();
  spectral.transformBack(results);
}
