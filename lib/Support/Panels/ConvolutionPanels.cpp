//===- ConvolutionPanels.cpp - A convolution's columns, sorted into panels ===//

#include "qfft/Support/ConvolutionPlan.h"

#include "qfft/Support/FftPlan.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>
#include <map>
#include <numeric>
#include <set>

using namespace llvm;
using namespace mlir::qfft;
namespace qfft = mlir::qfft;

int64_t ConvolutionPanels::findTap(int i, int64_t phase, int64_t offset) const {
  const ConvolutionAxis &axis = problem.axes[i];
  int64_t reach = axis.padBegin +
                  (axis.isForward ? offset - phase * axis.stride
                                  : phase - shift[i] - offset * axis.stride);
  int64_t tap = reach / axis.dilation;
  return reach >= 0 && reach % axis.dilation == 0 && tap < problem.kernel[i]
             ? tap
             : -1;
}

int64_t ConvolutionSpectrum::countTransforms(int64_t sites) const {
  return divideCeil(sites, getSpan()) * spacing;
}

double ConvolutionSpectrum::getFactor(int64_t product, int64_t tap) const {
  int64_t bin = product < 2 ? product * length / 2 : (product + 1) / 3;
  double angle = 2 * numbers::pi * (bin * tap % length) / length;
  double c = std::cos(angle), s = std::sin(angle);
  return (product < 2 ? c : std::array{c, -c - s, s - c}[(product + 1) % 3]) /
         length;
}

std::optional<ConvolutionSpectrum>
ConvolutionPanels::findSpectrum(int64_t length) const {
  int64_t kept = length - halo[1] / spacing;
  if (!problem.isFloat || steps != Spatial{1, 1} || kept < 2)
    return std::nullopt;
  return ConvolutionSpectrum{length, spacing, kept};
}

namespace {

using Column = ConvolutionPanels::Column;
using Columns = std::vector<Column>;
using Offsets = std::vector<int64_t>;

} // namespace

/// Cuts each strip into runs of `size`; the last run moves back to fit.
static std::vector<Columns> cutStrips(ArrayRef<Columns> strips, int64_t size) {
  std::vector<Columns> runs;
  for (const Columns &strip : strips)
    for (int64_t begin = 0, end = strip.size(); begin < end; begin += size) {
      auto first = strip.begin() + std::min(begin, end - size);
      runs.emplace_back(first, first + size);
    }
  return runs;
}

/// Joins each `count` runs, repeating the very last if need be, and then
/// repeats the last column up to `size`.
static std::vector<Columns> joinRuns(ArrayRef<Columns> runs, size_t count,
                                     size_t size) {
  std::vector<Columns> joined;
  for (size_t first = 0; first < runs.size(); first += count) {
    Columns &columns = joined.emplace_back();
    for (size_t run : seq(first, first + count))
      append_range(columns, runs[std::min(run, runs.size() - 1)]);
    columns.resize(size, Column(columns.back()));
  }
  return joined;
}

static bool comesInPairs(const ConvolutionPanels::Panel &panel) {
  const std::vector<Spatial> &offsets = panel.offsets;
  for (size_t i = 0; i < offsets.size(); i += 2)
    if (i + 1 == offsets.size() ||
        offsets[i + 1] != Spatial{offsets[i][0], offsets[i][1] + 1})
      return false;
  return true;
}

/// Winograd's F(2, 2) gives two sites from three products instead of four:
///   u*x0 + v*x1 = (u + v)*x1 + u*(x0 - x1)
///   u*x1 + v*x2 = (u + v)*x1 - v*(x1 - x2)
static std::vector<ConvolutionPanels::Term> listTerms(ArrayRef<Spatial> offsets,
                                                      bool isPaired) {
  std::vector<ConvolutionPanels::Term> terms;
  if (!isPaired) {
    for (const Spatial &offset : offsets)
      terms.push_back({offset, false, {{offset, 1}}});
    return terms;
  }
  size_t pairs = offsets.size() / 2;
  terms.resize(3 * pairs);
  for (size_t i : seq(pairs)) {
    Spatial u = offsets[2 * i], v = offsets[2 * i + 1];
    terms[i] = {v, false, {{u, 1}, {v, 1}}};
    terms[pairs + i] = {u, true, {{u, 1}}};
    terms[2 * pairs + i] = {v, true, {{v, -1}}};
  }
  return terms;
}

ConvolutionPanels::ConvolutionPanels(const ConvolutionProblem &problem,
                                     const ConvolutionPlan &plan,
                                     const qfft::Target &target)
    : problem(problem) {
  bool isDepthwise = problem.isDepthwise(target);
  int64_t groups = isDepthwise ? 1 : problem.groups;
  int64_t width = isDepthwise ? problem.groups : problem.width;
  int64_t lanes = problem.getLanes(target), panelSize = plan.vectors * lanes;

  // For each axis and phase, the inputs that reach it.
  std::array<std::vector<Offsets>, 2> offsets;
  for (auto [i, axis] : enumerate(problem.axes)) {
    phases[i] = !axis.isForward ? axis.stride
                : i == 1 && plan.isMerged && groups == 1
                    ? std::max<int64_t>(panelSize / width, 1)
                    : 1;
    steps[i] = axis.isForward ? phases[i] * axis.stride : 1;
    // With this shift, all phases take their first tap from the same input.
    if (plan.isMerged && !axis.isForward)
      shift[i] = mod(axis.padBegin, axis.stride);
    offsets[i].resize(phases[i]);
    for (int64_t tap : seq(problem.kernel[i])) {
      int64_t reach = tap * axis.dilation - axis.padBegin + shift[i];
      if (axis.isForward)
        for (int64_t phase : seq(phases[i]))
          offsets[i][phase].push_back(phase * axis.stride + reach);
      else
        offsets[i][mod(reach, axis.stride)].push_back(
            -divideFloorSigned(reach, axis.stride));
    }
    std::set<int64_t> all;
    for (const Offsets &ofPhase : offsets[i])
      all.insert(ofPhase.begin(), ofPhase.end());
    leastOffset[i] = *all.begin();
    halo[i] = *all.rbegin() - *all.begin();
    spacing = 0;
    for (int64_t offset : all)
      spacing = std::gcd(spacing, offset - leastOffset[i]);
  }
  spacing = std::max<int64_t>(spacing, 1);
  spectrum = findSpectrum(plan.transformLength);

  bool joinsPhases = plan.isMerged && groups == 1;
  int64_t stripSize = width * (joinsPhases ? phases[1] : 1);
  bool fillsPanel = !plan.isMerged && width >= panelSize;
  segment = std::min(stripSize, lanes);
  isDirect = fillsPanel && problem.isChannelsLast;

  for (int64_t group : seq(groups)) {
    // Strips that may share a panel.
    std::map<std::array<Offsets, 2>, std::vector<Columns>> kinds;
    for (int64_t row : seq(phases[0]))
      for (int64_t phase : seq(phases[1])) {
        std::vector<Columns> &strips =
            kinds[plan.isMerged
                      ? std::array<Offsets, 2>()
                      : std::array{offsets[0][row], offsets[1][phase]}];
        if (phase == 0 || !joinsPhases)
          strips.emplace_back();
        for (int64_t channel : seq(group * width, (group + 1) * width))
          strips.back().push_back({{row, phase}, channel});
      }
    for (const auto &[taps, strips] : kinds)
      for (Columns &columns :
           fillsPanel ? cutStrips(strips, panelSize)
                      : joinRuns(joinRuns(cutStrips(strips, segment),
                                          lanes / segment, lanes),
                                 plan.vectors, panelSize))
        panels.push_back({std::move(columns), {}, {}});
  }

  for (Panel &panel : panels) {
    std::set<Spatial> present, needed;
    for (const Column &column : panel.columns)
      present.insert(column.phase);
    for (const Spatial &phase : present)
      for (int64_t down : offsets[0][phase[0]])
        for (int64_t across : offsets[1][phase[1]])
          needed.insert({down, across});
    panel.offsets.assign(needed.begin(), needed.end());
  }
  isPaired = plan.isPaired && problem.holdsDifferences && steps[1] == 1 &&
             all_of(panels, comesInPairs);
  for (Panel &panel : panels)
    panel.terms = listTerms(panel.offsets, isPaired);
}
