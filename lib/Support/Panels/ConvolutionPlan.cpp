//===- ConvolutionPlan.cpp - A convolution as matrix products -------------===//

#include "qfft/Support/ConvolutionPlan.h"

#include "Support/Target/Machines.h"
#include "qfft/Support/FftPlan.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace mlir::qfft;
using Dot = mlir::qfft::Target::Dot;
namespace qfft = mlir::qfft;

bool ConvolutionProblem::isTractable() const {
  constexpr double kMostColumns = 1 << 18, kMostStaged = 1 << 26,
                   kMostTaps = 1 << 16;
  double columns = groups * width, staged = groups * depth;
  for (auto [axis, size] : zip_equal(axes, kernel)) {
    int64_t reach = (size - 1) * axis.dilation;
    columns *= isForward() ? 1 : axis.stride;
    staged *= isForward() ? reach + axis.stride : reach / axis.stride + 2;
  }
  return depth > 0 && width > 0 && kernel[0] * kernel[1] <= kMostTaps &&
         columns <= kMostColumns && staged <= kMostStaged;
}

bool ConvolutionProblem::isDepthwise(const qfft::Target &target) const {
  return depth == 1 && width == 1 && groups >= getLanes(target);
}

int64_t ConvolutionProblem::getPacking() const {
  return getFormat(dot).packing;
}

int64_t ConvolutionProblem::getScalarBytes() const {
  return dot == Dot::Plain ? sumBytes : getFormat(dot).scalarBytes;
}

int64_t ConvolutionProblem::getPaddedDepth() const {
  return alignTo(depth, getPacking());
}

Expected<ConvolutionPlan> ConvolutionPlan::parse(StringRef text) {
  SmallVector<StringRef> parts;
  Regex form(
      "^ *tile ([0-9]{1,9})x([0-9]{1,9}), *block ([0-9]{1,9})x([0-9]{1,9})"
      "(, *merged)?((, *paired)|, *fft ([1-9][0-9]{0,8}))? *$");
  if (!form.match(text, &parts))
    return createStringError("expected a form like \"tile 6x2, block 4x48\", "
                             "\"tile 6x2, block 4x48, merged, paired\" or "
                             "\"tile 6x2, block 1x120, fft 16\", but found \"" +
                             text + "\"");
  auto number = [&](int part) { return std::stoll(parts[part].str()); };
  return ConvolutionPlan{
      number(1),         number(2),         {number(3), number(4)},
      !parts[5].empty(), !parts[7].empty(), parts[8].empty() ? 0 : number(8)};
}

std::string ConvolutionPlan::str() const {
  return formatv(
      "tile {0}x{1}, block {2}x{3}{4}{5}{6}", sites, vectors, block[0],
      block[1], isMerged ? ", merged" : "", isPaired ? ", paired" : "",
      transformLength ? ", fft " + std::to_string(transformLength) : "");
}

Error ConvolutionPlan::verify(const ConvolutionProblem &problem,
                              const qfft::Target &target) const {
  constexpr int64_t kMostAccumulators = 64, kMostBlockSites = 1 << 20;
  auto fail = [&](const Twine &rule) {
    return createStringError("\"" + str() + "\" " + rule);
  };
  if (sites * vectors < 1 || sites * vectors > kMostAccumulators)
    return fail(formatv("must have 1 to {0} accumulators", kMostAccumulators));
  if (block[0] * block[1] < 1 || block[0] * block[1] > kMostBlockSites)
    return fail(
        formatv("must have 1 to {0} sites in a block", kMostBlockSites));
  if (!transformLength && block[1] % (isPaired ? 2 * sites : sites) != 0)
    return fail("must have whole tiles across a block");
  if (problem.isDepthwise(target) &&
      (isMerged || vectors * problem.getLanes(target) > problem.groups))
    return fail("must keep a tile within the channels of a depthwise layer");
  if (!transformLength)
    return Error::success();
  if (!problem.isFloat ||
      (problem.isForward() &&
       (isMerged || problem.axes[0].stride * problem.axes[1].stride != 1)))
    return fail("can take floats through transforms, and in a forward "
                "convolution only with no stride and nothing merged");
  if (transformLength % 2 != 0 || transformLength > kLargestButterfly ||
      !ConvolutionPanels(problem, *this, target).spectrum)
    return fail(formatv("must have transforms of an even length up to {0}, and "
                        "longer than the taps",
                        kLargestButterfly));
  return Error::success();
}

Expected<ConvolutionPlan>
ConvolutionPlan::adapt(const ConvolutionProblem &problem,
                       const qfft::Target &target) const {
  auto suits = [&](int64_t vectorBytes) {
    qfft::Target other = target;
    other.vectorBytes = vectorBytes;
    return !errorToBool(verify(problem, other));
  };
  ConvolutionPlan plan = *this;
  if (problem.isDepthwise(target) && any_of(std::array{16, 32, 64}, suits)) {
    plan.isMerged = false;
    // Phases that are not merged may reach one input further.
    if (isMerged)
      plan.transformLength = 0;
    plan.block[1] = alignTo(block[1], plan.transformLength ? 1 : sites);
    plan.vectors = std::min(vectors, problem.groups / problem.getLanes(target));
  }
  if (Error error = plan.verify(problem, target))
    return error;
  return plan;
}
