//===- Weights.cpp - A convolution's weights, packed by panel -------------===//

#include "Weights.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "qfft/IR/Constant.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

Expr qfft::readParameter(Kernel &kernel, Value tensor, const Index &channel,
                         Type type) {
  ImplicitLocOpBuilder &b = kernel.b;
  if (std::optional<int64_t> splat =
          isFloat(type) ? std::nullopt : getSplatInteger(tensor))
    return {b, type, static_cast<double>(*splat)};
  Index position = select(product(kernel.shapeOf(tensor)) == 1, 0, channel, b);
  return fromCarrier(kernel.read(tensor).loadScalar(position),
                     elementType(tensor))
      .to(type);
}

namespace {

class Packer {
public:
  Packer(Kernel &kernel, const ConvolutionDescription &conv,
         const ConvolutionPanels &panels, Type scalar,
         const Expr &inputZeroPoint)
      : kernel(kernel), conv(conv), problem(conv.problem), scalar(scalar),
        zeroPoint(inputZeroPoint), sumType(zeroPoint.getType()),
        columns(panels.panels.front().columns.size()),
        tapSize(columns * problem.getPaddedDepth()),
        addends(panels.isPaired ? 2 : 1) {
    SmallVector<int64_t> strides =
        computeStrides(tensorType(conv.weight).getShape());
    auto stride = [&](char axis) {
      return strides[conv.geometry.kernel.findOuter(axis)];
    };
    channelStride = stride('I');
    firstTaps.push_back(0);
    for (const auto &panel : panels.panels) {
      firstTaps.push_back(firstTaps.back() + panel.terms.size());
      for (const auto &column : panel.columns)
        channels.push_back(column.channel);
      for (const ConvolutionPanels::Term &term : panel.terms) {
        signs.push_back(term.weights.front().second);
        zeroPointCounts.push_back(!term.isDifference);
        for (const auto &[phase, channel] : panel.columns)
          for (size_t addend : llvm::seq<size_t>(addends)) {
            int64_t down = -1, across = -1;
            if (addend < term.weights.size()) {
              down = panels.findTap(0, phase[0], term.weights[addend].first[0]);
              across =
                  panels.findTap(1, phase[1], term.weights[addend].first[1]);
            }
            sources.push_back(
                down < 0 || across < 0
                    ? -1
                    : channel / problem.width * problem.depth * channelStride +
                          channel % problem.width * stride('O') +
                          down * stride('H') + across * stride('W'));
          }
      }
    }
  }

  PackedWeights pack() {
    std::optional<Constant> weights = Constant::get(conv.weight);
    if (weights && (problem.isFloat || Constant::get(conv.kernelZeroPoint)))
      return packConstant(*weights);
    return emitPacking();
  }

private:
  template <typename Position>
  Position locate(const Position &tap, const Position &column,
                  const Position &channel) const {
    int64_t packing = problem.getPacking();
    return tap * tapSize + (channel / packing * columns + column) * packing +
           channel % packing;
  }

  template <typename Number>
  Buffer makeTable(Type type, ArrayRef<Number> values) {
    auto tensor = RankedTensorType::get(values.size(), type);
    auto valueAt = [&](int64_t i) { return values[i]; };
    return kernel.table(isFloat(type) ? makeFloats(tensor, valueAt)
                                      : makeIntegers(tensor, valueAt));
  }

  PackedWeights packConstant(const Constant &weights) {
    std::optional<Constant> zeroPoints;
    if (!problem.isFloat)
      zeroPoints = Constant::get(conv.kernelZeroPoint);
    std::vector<double> packed(firstTaps.back() * tapSize);
    std::vector<int64_t> sums(channels.size());
    for (auto [entry, output] : llvm::enumerate(channels)) {
      int64_t panel = entry / columns, column = entry % columns;
      int64_t zero = zeroPoints ? zeroPoints->integer(output) : 0;
      for (int64_t tap : llvm::seq(firstTaps[panel], firstTaps[panel + 1]))
        for (int64_t source : ArrayRef(sources).slice(
                 (tap * columns + column) * addends, addends))
          for (int64_t channel : llvm::seq(source < 0 ? 0 : problem.depth)) {
            int64_t position = source + channel * channelStride;
            double value = zeroPoints ? weights.integer(position) - zero
                                      : weights.real(position);
            packed[locate(tap, column, channel)] += signs[tap] * value;
            if (zeroPoints)
              sums[entry] += zeroPointCounts[tap] * static_cast<int64_t>(value);
          }
    }
    return {makeTable<double>(scalar, packed), makeInitialSums(sums)};
  }

  Buffer makeInitialSums(ArrayRef<int64_t> weightSums) {
    std::optional<Constant> bias =
        conv.bias ? Constant::get(conv.bias) : std::nullopt;
    APInt zero(64, 0);
    if ((conv.bias && !bias) ||
        !(problem.isFloat ||
          matchPattern(Value(zeroPoint), m_ConstantInt(&zero)))) {
      Buffer sums = makeTable(sumType, weightSums);
      return emitInitialSums([&](const Index &entry, const Index &) {
        return sums.loadScalar(entry);
      });
    }
    std::vector<double> initial;
    for (auto [channel, sum] : llvm::zip_equal(channels, weightSums))
      initial.push_back((!bias             ? 0
                         : problem.isFloat ? bias->real(channel)
                                           : bias->integer(channel)) -
                        zero.getSExtValue() * sum);
    return makeTable<double>(sumType, initial);
  }

  Buffer emitInitialSums(
      function_ref<Expr(const Index &entry, const Index &output)> weightSum) {
    Buffer initial = kernel.scratch(sumType, channels.size());
    Lookup outputs(kernel, channels);
    kernel.loop(0, channels.size(), [&](const Index &entry) {
      Index output = outputs(entry);
      Expr sum = weightSum(entry, output);
      Expr start = conv.bias ? readParameter(kernel, conv.bias, output, sumType)
                             : sum.like(0);
      initial.store(
          entry,
          broadcast(problem.isFloat ? start : start - zeroPoint * sum, 1));
    });
    return initial;
  }

  PackedWeights emitPacking() {
    ImplicitLocOpBuilder &b = kernel.b;
    Buffer packed = kernel.scratch(scalar, firstTaps.back() * tapSize);
    Buffer weights = kernel.read(conv.weight);
    Lookup tapsFrom(kernel, firstTaps), sourceOf(kernel, sources),
        signOf(kernel, signs), zeroPointsIn(kernel, zeroPointCounts);
    auto packColumn = [&](const Index &entry, const Index &output) {
      Index panel = entry / columns, column = entry % columns;
      Index firstTap = tapsFrom(panel);
      Expr none(b, sumType, 0);
      Expr zero = problem.isFloat ? none
                                  : readParameter(kernel, conv.kernelZeroPoint,
                                                  output, sumType);
      auto packTap = [&](const Index &count, const Kernel::Values &sumSoFar) {
        Index tap = firstTap + count;
        Shape starts;
        for (int64_t addend : llvm::seq(addends))
          starts.push_back(
              sourceOf((tap * columns + column) * addends + addend));
        Expr sign = Expr::fromIndex(b, signOf(tap)).to(sumType);
        Expr counts = Expr::fromIndex(b, zeroPointsIn(tap)).to(sumType);
        return kernel.reduce(
            problem.getPaddedDepth(), sumSoFar,
            [&](const Index &channel,
                const Kernel::Values &sum) -> Kernel::Values {
              Expr total;
              for (const Index &source : starts) {
                Condition exists = source >= 0 && channel < problem.depth;
                Expr raw = weights.loadScalar(
                    select(exists, source + channel * channelStride, 0, b));
                Expr value =
                    fromCarrier(raw, elementType(conv.weight)).to(sumType) -
                    zero;
                value = select(Expr(b, exists.materialize(b)), value, none);
                total = total ? total + value : value;
              }
              packed.store(locate(tap, column, channel),
                           broadcast((total * sign).to(scalar), 1));
              return {sum[0] + total * counts};
            });
      };
      return kernel.reduce(tapsFrom(panel + 1) - firstTap, {none}, packTap)
          .front();
    };
    return {packed, emitInitialSums(packColumn)};
  }

  Kernel &kernel;
  const ConvolutionDescription &conv;
  const ConvolutionProblem &problem;
  Type scalar;
  Expr zeroPoint;
  Type sumType;
  int64_t columns, tapSize, channelStride;
  /// How many weights a packed one may be the sum of.
  int64_t addends;
  /// Where each panel's taps begin among all, and where the last one's end.
  std::vector<int64_t> firstTaps;
  /// The output channel of each [panel][column].
  std::vector<int64_t> channels;
  /// For each [tap][column][addend], the weight of its first input channel, or
  /// -1.
  std::vector<int64_t> sources;
  /// For each tap, 1 or -1; and 1 if its input holds the zero point, or else 0.
  std::vector<int64_t> signs, zeroPointCounts;
};

} // namespace

PackedWeights qfft::packWeights(Kernel &kernel,
                                const ConvolutionDescription &conv,
                                const ConvolutionPanels &panels, Type scalar,
                                const Expr &inputZeroPoint) {
  return Packer(kernel, conv, panels, scalar, inputZeroPoint).pack();
}
