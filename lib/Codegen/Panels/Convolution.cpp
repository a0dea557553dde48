//===- Convolution.cpp - The kernel of both transposed convolutions -------===//
//
// For each block of sites, the inputs are staged once: channels last, in the
// type that the instructions take, with a border of zero points. Each panel of
// weights then sweeps the block, a tile of sums at a time. A panel that is one
// run of the result goes straight to the epilogue. The others gather in a
// buffer of the block's size, so that the epilogue has full vectors too.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Emitters.h"
#include "Weights.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;
using llvm::alignTo;

static void transposeSquare(int64_t side, function_ref<Expr(int64_t)> load,
                            function_ref<void(int64_t, const Expr &)> store) {
  SmallVector<Expr> square = llvm::map_to_vector(llvm::seq(side), load);
  transpose(square);
  for (auto [row, words] : llvm::enumerate(square))
    store(row, words);
}

namespace {

/// A port, addressed as NHWC whatever its layout.
struct Image {
  Run run(ArrayRef<Index> position, char along, int64_t width) const {
    return Run::along(getPhysicalPosition(layout, position, "NHWC"),
                      layout.findOuter(along), width);
  }

  Port &port;
  const Layout &layout;
  /// Whether runs should follow the channels, or else the width.
  bool isChannelsLast;
  Shape shape;
};

/// The sites that are staged together.
struct SiteBlock {
  Index batch;
  std::array<Index, 2> first;
};

class ConvolutionEmitter {
public:
  ConvolutionEmitter(Kernel &kernel, const ConvolutionDescription &conv,
                     const ConvolutionPlan &plan, Type result, Port &inPort,
                     Port &outPort)
      : kernel(kernel), b(kernel.b), conv(conv), problem(conv.problem),
        plan(plan), panels(problem, plan, kernel.target),
        tile(kernel, problem, plan.sites, plan.vectors),
        in{inPort,
           conv.geometry.data,
           findContiguousAxis(conv.data) == conv.geometry.data.findOuter('C'),
           {}},
        out{outPort, conv.geometry.out, problem.isChannelsLast, {}},
        result(result), scalar(tile.getScalarType()),
        sumType(result.isInteger(64) ? result : tile.getSumType()),
        lanes(problem.getLanes(kernel.target)),
        channels(problem.groups * problem.width),
        wordSize(problem.sumBytes / problem.getScalarBytes()) {
    in.shape = getLogicalShape(in.layout, kernel.shapeOf(conv.data), "NHWC");
    out.shape = {in.shape[0], 0, 0, channels};
    for (int i : {0, 1}) {
      out.shape[1 + i] = problem.axes[i].getOutputSize(
          in.shape[1 + i], Index(problem.kernel[i]));
      staged[i] = plan.block[i] + panels.halo[i];
    }
    pitch = problem.groups * problem.getPaddedDepth();
    // Transposes move whole squares.
    if (!in.isChannelsLast) {
      pitch = alignTo(pitch, lanes * wordSize);
      staged[1] = alignTo(staged[1], lanes);
    }
    // The sites of a tile should not all fall into one set of the cache.
    if (pitch * problem.getScalarBytes() % 1024 == 0)
      pitch += 64 / problem.getScalarBytes();
  }

  void emit() {
    inputShift = tile.getInputShift(elementType(conv.data));
    zeroPoint = problem.isFloat
                    ? Expr(b, sumType, 0)
                    : readParameter(kernel, conv.inputZeroPoint, 0, sumType) +
                          inputShift;
    packed = packWeights(kernel, conv, panels, scalar, zeroPoint);
    describePanels();

    Shape blocks = {in.shape[0]};
    for (int i : {0, 1})
      blocks.push_back(ceilDiv(countSites(i, 0), plan.block[i]));
    int64_t cycles = plan.block[0] * plan.block[1] * tapOffsets.size() *
                     plan.vectors * problem.getPaddedDepth() /
                     problem.getPacking() / 2;
    kernel.parallelLoops(blocks, cycles, [&](const Shape &position) {
      SiteBlock block{
          position[0],
          {position[1] * plan.block[0], position[2] * plan.block[1]}};
      inputs =
          kernel.scratch(scalar, getStagedSize() * (panels.isPaired ? 2 : 1));
      stage(block);
      if (panels.isPaired)
        stageDifferences();
      // Transposes read past the end.
      if (!panels.isDirect)
        sums = kernel.scratch(sumType, plan.block[0] * problem.axes[0].stride *
                                               getSumRowSize() +
                                           lanes * (channels + 1));
      kernel.parallelLoop(panels.panels.size(), cycles / panels.panels.size(),
                          [&](const Index &panel) { sweep(block, panel); });
      if (!panels.isDirect)
        flush(block);
    });
  }

private:
  /// The sites of an axis at which `phase`, or a later one, has an output.
  Index countSites(int i, const Index &phase) const {
    return ceilDiv(out.shape[1 + i] + panels.shift[i] - phase,
                   problem.axes[i].stride);
  }
  int64_t getStagedSize() const { return staged[0] * staged[1] * pitch; }
  int64_t getSumRowSize() const {
    return plan.block[1] * problem.axes[1].stride * channels;
  }

  //===--------------------------------------------------------------------===//
  // Staging
  //===--------------------------------------------------------------------===//

  Expr readInputs(ArrayRef<Index> position, char along, int64_t width) {
    Expr raw = in.port.read(in.run(position, along, width)).re;
    Expr value = fromCarrier(raw, elementType(conv.data)).to(scalar);
    return inputShift ? value + inputShift : value;
  }

  void stage(const SiteBlock &block) {
    Index left = block.first[1] + panels.leastOffset[1];
    Index begin = min(max(0 - left, 0), staged[1]);
    Index end = max(min(in.shape[2] - left, staged[1]), begin);
    kernel.loop(0, staged[0], [&](const Index &down) {
      Index y = block.first[0] + panels.leastOffset[0] + down;
      Buffer row = inputs.from(down * staged[1] * pitch);
      Index count = select(y >= 0 && y < in.shape[1], end - begin, 0, b);
      Shape first = {block.batch, y, left + begin, 0};
      if (in.isChannelsLast)
        copyPixels(first, count, row.from(begin * pitch));
      else
        transposePixels(first, begin, count, row);
      fillBorder(row, 0, begin);
      fillBorder(row, begin + count, staged[1]);
    });
  }

  /// After the inputs comes each of them less its right neighbour.
  void stageDifferences() {
    kernel.forRuns(getStagedSize() - pitch, lanes * wordSize,
                   [&](const Index &i, int64_t width) {
                     Expr left = inputs.load(i, width);
                     inputs.store(getStagedSize() + i,
                                  left - inputs.load(i + pitch, width));
                   });
  }

  void fillBorder(const Buffer &row, const Index &begin, const Index &end) {
    kernel.loop(begin, end, [&](const Index &x) {
      kernel.forRuns(pitch, lanes * wordSize,
                     [&](const Index &channel, int64_t width) {
                       row.store(x * pitch + channel,
                                 broadcast(zeroPoint.to(scalar), width));
                     });
    });
  }

  void copyPixels(const Shape &first, const Index &count, const Buffer &row) {
    int64_t padded = problem.getPaddedDepth();
    int64_t parts = padded == problem.depth ? 1 : problem.groups;
    int64_t partSize = problem.groups * problem.depth / parts;
    kernel.loop(0, count, [&](const Index &x) {
      kernel.loop(0, parts, [&](const Index &part) {
        kernel.forRuns(partSize, lanes * wordSize,
                       [&](const Index &channel, int64_t width) {
                         row.store(x * pitch + part * padded + channel,
                                   readInputs({first[0], first[1], first[2] + x,
                                               part * partSize + channel},
                                              'C', width));
                       });
      });
    });
  }

  /// Copies each channel's row, joins the channels of a word, and transposes.
  void transposePixels(const Shape &first, const Index &begin,
                       const Index &count, const Buffer &row) {
    int64_t planeCount =
        alignTo(problem.groups * problem.getPaddedDepth(), lanes * wordSize);
    Buffer planes = kernel.scratch(scalar, planeCount * staged[1]);
    kernel.loop(0, problem.groups * problem.depth, [&](const Index &channel) {
      Index plane = problem.getPaddedDepth() == problem.depth
                        ? channel
                        : channel / problem.depth * problem.getPaddedDepth() +
                              channel % problem.depth;
      kernel.forRuns(
          count,
          std::min<int64_t>(
              lanes * wordSize,
              llvm::bit_floor<uint64_t>(std::min(
                  staged[1], in.shape[2].getConstant().value_or(staged[1])))),
          [&](const Index &x, int64_t width) {
            planes.store(plane * staged[1] + begin + x,
                         readInputs({first[0], first[1], first[2] + x, channel},
                                    'W', width));
          });
    });
    Type word = tile.getSumType();
    kernel.loop(0, staged[1] / lanes, [&](const Index &across) {
      kernel.loop(0, planeCount / (lanes * wordSize), [&](const Index &deep) {
        Index channel = deep * lanes * wordSize, x = across * lanes;
        transposeSquare(
            lanes,
            [&](int64_t i) {
              SmallVector<Expr> parts;
              for (int64_t part : llvm::seq(wordSize))
                parts.push_back(planes.load(
                    (channel + i * wordSize + part) * staged[1] + x, lanes));
              return reinterpret(zip(parts), word);
            },
            [&](int64_t i, const Expr &words) {
              row.store((x + i) * pitch + channel, reinterpret(words, scalar));
            });
      });
    });
  }

  //===--------------------------------------------------------------------===//
  // Products
  //===--------------------------------------------------------------------===//

  /// The fields of a panel's record. Where its segments go comes last.
  enum Field : uint8_t {
    FirstTap,
    TapCount,
    RowPhase,
    ColumnPhase,
    Channel,
    FirstSegment
  };

  int64_t countSegments() const {
    return panels.isDirect ? 0 : plan.vectors * (lanes / panels.segment);
  }

  void describePanels() {
    for (const auto &[columns, offsets, terms] : panels.panels) {
      const auto &[phase, channel] = columns.front();
      llvm::append_values(records, tapOffsets.size(),
                          terms.size() / (panels.isPaired ? 3 : 1), phase[0],
                          phase[1], channel);
      int64_t perVector = lanes / panels.segment;
      for (int64_t segment : llvm::seq(countSegments())) {
        const auto &first = columns[segment / perVector * lanes +
                                    segment % perVector * panels.segment];
        records.push_back(first.phase[0] * getSumRowSize() +
                          first.phase[1] * channels + first.channel);
      }
      int64_t firstInput =
          problem.isDepthwise(kernel.target)
              ? channel
              : channel / problem.width * problem.getPaddedDepth();
      for (const ConvolutionPanels::Term &term : terms) {
        int64_t pixel = (term.input[0] - panels.leastOffset[0]) * staged[1] +
                        term.input[1] - panels.leastOffset[1];
        tapOffsets.push_back(pixel * pitch + firstInput +
                             (term.isDifference ? getStagedSize() : 0));
      }
    }
  }

  void sweep(const SiteBlock &block, const Index &panel) {
    Lookup lookUp(kernel, records);
    Shape record;
    for (int64_t field : llvm::seq(FirstSegment + countSegments()))
      record.push_back(
          lookUp(panel * (FirstSegment + countSegments()) + field));
    std::array<Index, 2> counts;
    for (int i : {0, 1})
      counts[i] =
          min(countSites(i, panels.isDirect ? record[RowPhase + i] : 0) -
                  block.first[i],
              plan.block[i]);

    kernel.loop(0, counts[0], [&](const Index &down) {
      int64_t tileWidth = plan.sites * getSiteStep();
      kernel.loop(
          0, ceilDiv(max(counts[1], 0), tileWidth), [&](const Index &step) {
            Index across = step * tileWidth;
            Buffer corner = inputs.from((down * staged[1] + across) * pitch);
            auto finish = [&](ArrayRef<Expr> all, const Index &first) {
              for (int64_t site : llvm::seq(plan.sites)) {
                ArrayRef<Expr> row =
                    all.slice(site * plan.vectors, plan.vectors);
                Index x = first + site * getSiteStep();
                if (panels.isDirect)
                  kernel.branch(
                      (site == 0 && !panels.isPaired) || x < counts[1],
                      [&] { writeSite(row, record, block, down, x); });
                else
                  keep(row, record, down, x);
              }
            };
            Kernel::Values all =
                multiplyTile(loadInitialSums(panel), record[FirstTap],
                             record[TapCount], corner);
            if (!panels.isPaired)
              return finish(all, across);
            // No register is free to hold what both sites start from.
            Buffer shared = kernel.scratch(sumType, all.size() * lanes);
            for (auto [i, sum] : llvm::enumerate(all))
              shared.store(i * lanes, sum);
            kernel.loop(0, 2, [&](const Index &side) {
              for (auto [i, sum] : llvm::enumerate(all))
                sum = shared.load(i * lanes, lanes);
              Index firstTap = record[FirstTap] + (side + 1) * record[TapCount];
              finish(multiplyTile(all, firstTap, record[TapCount], corner),
                     across + side);
            });
          });
    });
  }

  /// From one row of accumulators to the next.
  int64_t getSiteStep() const { return panels.isPaired ? 2 : 1; }

  Kernel::Values loadInitialSums(const Index &panel) {
    Kernel::Values row, all;
    for (int64_t vector : llvm::seq(plan.vectors))
      row.push_back(packed.initialSums.load(
          (panel * plan.vectors + vector) * lanes, lanes));
    for (int64_t site = 0; site < plan.sites; ++site)
      llvm::append_range(all, row);
    return all;
  }

  /// Adds `count` steps of channels, from step `first` on.
  Kernel::Values multiplySteps(Kernel::Values registers, const Buffer &data,
                               const Buffer &weights, const Index &first,
                               int64_t count) {
    int64_t packing = problem.getPacking();
    auto add = [&](Kernel::Values &values, const Index &step) {
      tile.accumulate(values, data.from(step * packing), pitch * getSiteStep(),
                      weights.from(step * packing * plan.vectors * lanes));
    };
    // A large tile hides the cost of the loop, and has no register to spare.
    int64_t unrolled = registers.size() >= 10 ? 1 : 2;
    registers = kernel.reduce(count / unrolled, registers,
                              [&](const Index &i, Kernel::Values values) {
                                for (int64_t step : llvm::seq(unrolled))
                                  add(values, first + i * unrolled + step);
                                return values;
                              });
    for (int64_t step : llvm::seq(count - count % unrolled, count))
      add(registers, first + step);
    return registers;
  }

  Kernel::Values multiplyTile(const Kernel::Values &start,
                              const Index &firstTap, const Index &taps,
                              const Buffer &corner) {
    int64_t columns = plan.vectors * lanes;
    int64_t steps = problem.getPaddedDepth() / problem.getPacking();
    bool isWide = sumType != tile.getSumType();
    Lookup offsetOf(kernel, tapOffsets);
    Kernel::Values total = kernel.reduce(
        taps, isWide ? start : tile.start(start),
        [&](const Index &count, Kernel::Values values) {
          Index tap = firstTap + count;
          Buffer data = corner.from(offsetOf(tap));
          Buffer weights =
              packed.weights.from(tap * columns * problem.getPaddedDepth());
          if (!isWide)
            return multiplySteps(values, data, weights, 0, steps);
          // This many products of an i16 and a 9-bit weight fit in an i32.
          constexpr int64_t kSafeProducts = 256;
          int64_t chunk = kSafeProducts / problem.getPacking();
          auto addChunk = [&](Kernel::Values wide, const Index &first,
                              int64_t size) {
            Expr zero(b, VectorType::get(lanes, tile.getSumType()), 0);
            Kernel::Values part = tile.finish(
                multiplySteps(tile.start(Kernel::Values(wide.size(), zero)),
                              data, weights, first, size));
            for (auto [sum, more] : llvm::zip_equal(wide, part))
              sum = sum + more.to(sumType);
            return wide;
          };
          values =
              kernel.reduce(steps / chunk, values,
                            [&](const Index &i, const Kernel::Values &wide) {
                              return addChunk(wide, i * chunk, chunk);
                            });
          return addChunk(values, steps - steps % chunk, steps % chunk);
        });
    return isWide ? total : tile.finish(total);
  }

  //===--------------------------------------------------------------------===//
  // Results
  //===--------------------------------------------------------------------===//

  void write(const Run &run, const Expr &values) {
    out.port.write(run, {toCarrier(values.to(result)), {}});
  }

  void writeSite(ArrayRef<Expr> row, const Shape &record,
                 const SiteBlock &block, const Index &down,
                 const Index &across) {
    Shape position = {block.batch, down, across, record[Channel]};
    for (int i : {0, 1})
      position[1 + i] =
          (block.first[i] + position[1 + i]) * problem.axes[i].stride +
          record[RowPhase + i];
    write(out.run(position, 'C', plan.vectors * lanes), concatenate(row));
  }

  /// Puts the sums of one site into the block's buffer.
  void keep(ArrayRef<Expr> row, const Shape &record, const Index &down,
            const Index &across) {
    Index site = down * problem.axes[0].stride * getSumRowSize() +
                 across * problem.axes[1].stride * channels;
    int64_t perVector = lanes / panels.segment;
    for (int64_t segment : llvm::seq(countSegments()))
      sums.store(site + record[FirstSegment + segment],
                 pick(row[segment / perVector],
                      segment % perVector * panels.segment, panels.segment));
  }

  void flush(const SiteBlock &block) {
    std::array<Index, 2> origin, begin, end;
    for (auto [i, axis] : llvm::enumerate(problem.axes)) {
      origin[i] = block.first[i] * axis.stride - panels.shift[i];
      begin[i] = max(origin[i], 0);
      end[i] = min(origin[i] + plan.block[i] * axis.stride, out.shape[1 + i]);
    }
    kernel.loop(begin[0], end[0], [&](const Index &y) {
      Buffer row = sums.from((y - origin[0]) * getSumRowSize() +
                             (begin[1] - origin[1]) * channels);
      Shape first = {block.batch, y, begin[1], 0};
      if (out.isChannelsLast)
        flushPixels(first, end[1] - begin[1], row);
      else
        flushPlanes(first, end[1] - begin[1], row);
    });
  }

  /// Enough sums to fill a register once they are bytes.
  int64_t getEpilogueWidth() const { return 4 * lanes; }

  void flushPixels(const Shape &first, const Index &count, const Buffer &row) {
    auto at = [&](const Index &x, const Index &channel) {
      return Shape{first[0], first[1], first[2] + x, channel};
    };
    if (2 * channels <= getEpilogueWidth() && out.layout.findOuter('W') == 2 &&
        out.port.isFlat(2, /*inWholeRows=*/true))
      return kernel.forRuns(
          count, llvm::bit_floor<uint64_t>(getEpilogueWidth() / channels),
          [&](const Index &x, int64_t pixels) {
            Run run = out.run(at(x, 0), 'C', pixels * channels);
            run.rowLength = channels;
            write(run, row.load(x * channels, pixels * channels));
          });
    kernel.loop(0, count, [&](const Index &x) {
      kernel.forRuns(channels, getEpilogueWidth(),
                     [&](const Index &channel, int64_t width) {
                       write(out.run(at(x, channel), 'C', width),
                             row.load(x * channels + channel, width));
                     });
    });
  }

  void flushPlanes(const Shape &first, const Index &count, const Buffer &row) {
    int64_t length = alignTo(plan.block[1] * problem.axes[1].stride, lanes);
    Buffer planes = row;
    if (channels > 1) {
      planes = kernel.scratch(sumType, alignTo(channels, lanes) * length);
      kernel.loop(0, ceilDiv(count, lanes), [&](const Index &across) {
        kernel.loop(
            0, llvm::divideCeil(channels, lanes), [&](const Index &deep) {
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
        std::min(length, out.shape[2].getConstant().value_or(length));
    kernel.loop(0, channels, [&](const Index &channel) {
      kernel.forRuns(count,
                     std::min<int64_t>(getEpilogueWidth(),
                                       llvm::bit_floor<uint64_t>(widest)),
                     [&](const Index &x, int64_t width) {
                       write(
                           out.run({first[0], first[1], first[2] + x, channel},
                                   'W', width),
                           planes.load(channel * length + x, width));
                     });
    });
  }

  Kernel &kernel;
  ImplicitLocOpBuilder &b;
  const ConvolutionDescription &conv;
  const ConvolutionProblem &problem;
  const ConvolutionPlan &plan;
  ConvolutionPanels panels;
  DotTile tile;
  Image in, out;
  Type result, scalar, sumType;
  int64_t lanes, channels;
  /// How many staged scalars are as wide as a lane.
  int64_t wordSize;
  /// The staged pixels, and the scalars from one to the next.
  Spatial staged;
  int64_t pitch;
  int64_t inputShift = 0;
  Expr zeroPoint;
  PackedWeights packed;
  Buffer inputs, sums;
  std::vector<int64_t> records;
  /// For each tap of each panel, where its inputs lie from a site's corner.
  std::vector<int64_t> tapOffsets;
};

} // namespace

void qfft::emitConvolution(Kernel &kernel, const ConvolutionDescription &conv,
                           const ConvolutionPlan &plan, Type result, Port &in,
                           Port &out) {
  ConvolutionEmitter(kernel, conv, plan, result, in, out).emit();
}
