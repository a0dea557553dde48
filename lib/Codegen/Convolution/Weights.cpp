//===- Weights.cpp - A convolution's weights, packed by panel -------------===//

#include "Weights.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "qfft/IR/Constant.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

WeightMap::WeightMap(const Layer &layer)
    : columns(layer.plan.vectors * layer.lanes), addends(layer.getSiteStep()),
      firstTerms{0} {
  const ConvolutionPanels &panels = layer.panels;
  SmallVector<int64_t> strides =
      computeStrides(tensorType(layer.conv.weight).getShape());
  auto stride = [&](char axis) {
    return strides[layer.conv.geometry.kernel.findOuter(axis)];
  };
  inputStride = stride('I');
  outputStride = stride('O');
  groupStride = layer.problem.isForward() ? layer.problem.width * outputStride
                                          : layer.problem.depth * inputStride;
  tapStrides = {stride('H'), stride('W')};
  auto findTap = [&](const Spatial &phase, const Spatial &offset) {
    int64_t down = panels.findTap(0, phase[0], offset[0]);
    int64_t across = panels.findTap(1, phase[1], offset[1]);
    return down < 0 || across < 0
               ? -1
               : down * tapStrides[0] + across * tapStrides[1];
  };
  for (const ConvolutionPanels::Panel &panel : panels.panels) {
    firstTerms.push_back(firstTerms.back() + panel.terms.size());
    for (const ConvolutionPanels::Column &column : panel.columns)
      channels.push_back(column.channel);
    for (const ConvolutionPanels::Term &term : panel.terms) {
      signs.push_back(term.weights.front().second);
      zeroPointCounts.push_back(!term.isDifference);
      for (const ConvolutionPanels::Column &column : panel.columns)
        for (size_t addend : llvm::seq<size_t>(addends))
          taps.push_back(addend < term.weights.size()
                             ? findTap(column.phase, term.weights[addend].first)
                             : -1);
    }
  }
}

template <typename Number>
static Buffer makeTable(Kernel &kernel, Type type,
                        const std::vector<Number> &values) {
  auto tensor = RankedTensorType::get(values.size(), type);
  auto valueAt = [&](int64_t i) { return values[i]; };
  return kernel.table(isFloat(type) ? makeFloats(tensor, valueAt)
                                    : makeIntegers(tensor, valueAt));
}

static Buffer emitInitialSums(const Layer &layer, const WeightMap &map,
                              const Buffer &weightSums) {
  Kernel &kernel = layer.kernel;
  Buffer initial = kernel.scratch(layer.sumType, map.channels.size());
  Lookup outputs(kernel, map.channels);
  kernel.loop(0, map.channels.size(), [&](const Index &entry) {
    Expr start = layer.conv.bias ? readParameter(kernel, layer.conv.bias,
                                                 outputs(entry), layer.sumType)
                                 : layer.zeroPoint.like(0);
    if (!layer.problem.isFloat)
      start = start - layer.zeroPoint * weightSums.loadScalar(entry);
    initial.store(entry, broadcast(start, 1));
  });
  return initial;
}

static Buffer makeInitialSums(const Layer &layer, const WeightMap &map,
                              const std::vector<int64_t> &weightSums) {
  std::optional<Constant> bias =
      layer.conv.bias ? Constant::get(layer.conv.bias) : std::nullopt;
  bool isFloat = layer.problem.isFloat;
  APInt zero(64, 0);
  if ((layer.conv.bias && !bias) ||
      !(isFloat || matchPattern(Value(layer.zeroPoint), m_ConstantInt(&zero))))
    return emitInitialSums(layer, map,
                           makeTable(layer.kernel, layer.sumType, weightSums));
  std::vector<double> initial;
  for (auto [channel, sum] : llvm::zip_equal(map.channels, weightSums))
    initial.push_back((!bias     ? 0
                       : isFloat ? bias->real(channel)
                                 : bias->integer(channel)) -
                      zero.getSExtValue() * sum);
  return makeTable(layer.kernel, layer.sumType, initial);
}

std::vector<int64_t> qfft::numberTapRows(const ConvolutionPanels &panels) {
  std::vector<int64_t> rows;
  int64_t row = -1;
  for (const ConvolutionPanels::Panel &panel : panels.panels)
    for (auto [i, offset] : llvm::enumerate(panel.offsets))
      rows.push_back(row += i == 0 || offset[0] != panel.offsets[i - 1][0]);
  return rows;
}

namespace {

/// How the weights of the products of a spectrum follow from those of the taps.
struct SpectralWeights {
  explicit SpectralWeights(const Layer &layer)
      : layer(layer), rows(numberTapRows(layer.panels)),
        products(layer.panels.spectrum->countProducts()),
        termSize(layer.plan.vectors * layer.lanes * layer.problem.depth),
        productSize((rows.back() + 1) * termSize) {
    const ConvolutionPanels &panels = layer.panels;
    for (const ConvolutionPanels::Panel &panel : panels.panels)
      for (const Spatial &offset : panel.offsets)
        for (int64_t product : llvm::seq(products))
          factors.push_back(panels.spectrum->getFactor(
              product, (offset[1] - panels.leastOffset[1]) / panels.spacing));
  }

  std::vector<double> compute(ArrayRef<double> taps) const {
    std::vector<double> sums(products * productSize);
    for (auto [term, row] : llvm::enumerate(rows))
      for (int64_t product : llvm::seq(products)) {
        double *sum = &sums[product * productSize + row * termSize];
        double factor = factors[term * products + product];
        for (double weight : taps.slice(term * termSize, termSize))
          *sum++ += factor * weight;
      }
    return sums;
  }

  Buffer emit(const Buffer &taps) const {
    Kernel &kernel = layer.kernel;
    int64_t lanes = layer.lanes, rowCount = rows.back() + 1;
    Buffer sums = kernel.scratch(layer.scalar, products * productSize);
    Buffer factorOf = makeTable(kernel, layer.scalar, factors);
    std::vector<int64_t> starts;
    for (int64_t row : llvm::seq(rowCount + 1))
      starts.push_back(llvm::lower_bound(rows, row) - rows.begin());
    Lookup termsFrom(kernel, starts);
    Expr zero(kernel.b, VectorType::get(lanes, layer.scalar), 0);
    kernel.parallelLoops({rowCount, products}, termSize, [&](const Shape &at) {
      Index first = termsFrom(at[0]), count = termsFrom(at[0] + 1) - first;
      kernel.loop(0, termSize / lanes, [&](const Index &vector) {
        auto addTap = [&](const Index &i, const Kernel::Values &sum) {
          Expr factor = factorOf.loadScalar((first + i) * products + at[1]);
          return Kernel::Values{
              fma(taps.load((first + i) * termSize + vector * lanes, lanes),
                  broadcast(factor, lanes), sum[0])};
        };
        sums.store(at[1] * productSize + at[0] * termSize + vector * lanes,
                   kernel.reduce(count, {zero}, addTap)[0]);
      });
    });
    return sums;
  }

  const Layer &layer;
  std::vector<int64_t> rows;
  int64_t products, termSize, productSize;
  /// As [term][product].
  std::vector<double> factors;
};

} // namespace

static PackedWeights packConstant(const Layer &layer, const WeightMap &map) {
  const ConvolutionProblem &problem = layer.problem;
  Constant weights = *Constant::get(layer.conv.weight);
  std::optional<Constant> zeroPoints;
  if (!problem.isFloat)
    zeroPoints = Constant::get(layer.conv.kernelZeroPoint);
  int64_t packing = problem.getPacking(),
          termSize = map.columns * problem.getPaddedDepth();
  std::vector<double> packed(map.firstTerms.back() * termSize);
  std::vector<int64_t> sums(map.channels.size());
  for (auto [entry, output] : llvm::enumerate(map.channels)) {
    int64_t panel = entry / map.columns, column = entry % map.columns;
    int64_t zero = zeroPoints ? zeroPoints->integer(output) : 0;
    int64_t first = output / problem.width * map.groupStride +
                    output % problem.width * map.outputStride;
    for (int64_t term :
         llvm::seq(map.firstTerms[panel], map.firstTerms[panel + 1]))
      for (int64_t tap : ArrayRef(map.taps).slice(
               (term * map.columns + column) * map.addends, map.addends))
        for (int64_t channel : llvm::seq(tap < 0 ? 0 : problem.depth)) {
          int64_t position = first + tap + channel * map.inputStride;
          double value = zeroPoints ? weights.integer(position) - zero
                                    : weights.real(position);
          packed[term * termSize +
                 (channel / packing * map.columns + column) * packing +
                 channel % packing] += map.signs[term] * value;
          if (zeroPoints)
            sums[entry] +=
                map.zeroPointCounts[term] * static_cast<int64_t>(value);
        }
  }
  if (layer.panels.spectrum)
    packed = SpectralWeights(layer).compute(packed);
  return {makeTable(layer.kernel, layer.scalar, packed),
          makeInitialSums(layer, map, sums)};
}

PackedWeights qfft::packWeights(const Layer &layer) {
  WeightMap map(layer);
  if (!layer.problem.packsWeights)
    return packConstant(layer, map);
  auto [weights, sums] = emitRepacking(layer, map);
  if (layer.panels.spectrum)
    weights = SpectralWeights(layer).emit(weights);
  return {weights, emitInitialSums(layer, map, sums)};
}
