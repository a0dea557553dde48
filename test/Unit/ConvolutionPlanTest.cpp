#include "qfft/Support/ConvolutionPlan.h"

#include <gtest/gtest.h>
#include <set>

using namespace mlir::qfft;

static Target haswell() {
  return cantFail(Target::get("haswell", "x86_64-linux-gnu"));
}

/// A square int8 layer with a channels-last result.
static ConvolutionProblem layer(int64_t kernel, int64_t stride, int64_t padding,
                                int64_t depth, int64_t width) {
  ConvolutionAxis axis{stride, 1, padding, padding, 0};
  return {{axis, axis},
          {kernel, kernel},
          {64, 64},
          1,
          depth,
          width,
          false,
          4,
          Target::Dot::Pairs,
          true};
}

TEST(ConvolutionPlan, PrintsWhatItParses) {
  for (const char *text :
       {"tile 6x2, block 4x48", "tile 13x1, block 1x65, merged",
        "tile 6x2, block 1x24, paired", "tile 6x2, block 1x50, fft 16"})
    EXPECT_EQ(cantFail(ConvolutionPlan::parse(text)).str(), text);
  EXPECT_NE(toString(ConvolutionPlan::parse("tile 6").takeError()), "");
}

TEST(ConvolutionPlan, TuningSeesTapsAndTransforms) {
  ConvolutionProblem problem = layer(7, 1, 3, 64, 64);
  problem.isFloat = true;
  problem.dot = Target::Dot::Plain;
  std::set<int64_t> lengths;
  for (const ConvolutionPlan &plan : planConvolution(problem, haswell(), 16))
    lengths.insert(plan.transformLength);
  EXPECT_EQ(lengths, (std::set<int64_t>{0, 8, 12, 16, 24, 32, 64}));
}

TEST(ConvolutionPanels, APhaseMultipliesOnlyItsOwnTaps) {
  ConvolutionProblem problem = layer(3, 2, 1, 16, 16);
  ConvolutionPanels panels(problem, {6, 2, {1, 6}, false}, haswell());
  std::multiset<size_t> taps;
  for (const auto &panel : panels.panels)
    taps.insert(panel.offsets.size());
  EXPECT_EQ(taps, (std::multiset<size_t>{1, 2, 2, 4}));
  EXPECT_TRUE(panels.isDirect);
}

TEST(ConvolutionPanels, MergedPhasesShareTheirInputs) {
  ConvolutionProblem problem = layer(4, 2, 1, 16, 2);
  ConvolutionPanels panels(problem, {6, 1, {1, 6}, true}, haswell());
  ASSERT_EQ(panels.panels.size(), 1U);
  EXPECT_EQ(panels.panels[0].offsets.size(), 4U);
}

TEST(ConvolutionPanels, PairsNeedThreeProductsForFour) {
  ConvolutionPlan plan{6, 2, {1, 12}, false, true};
  ConvolutionProblem even = layer(4, 2, 1, 16, 16),
                     odd = layer(3, 2, 1, 16, 16);
  EXPECT_FALSE(ConvolutionPanels(even, plan, haswell()).isPaired);
  even.holdsDifferences = odd.holdsDifferences = true;
  EXPECT_FALSE(ConvolutionPanels(odd, plan, haswell()).isPaired);
  for (const auto &panel : ConvolutionPanels(even, plan, haswell()).panels)
    EXPECT_EQ(panel.terms.size(), 6U);
}

TEST(ConvolutionPlanner, MergesThinLayersOnly) {
  EXPECT_TRUE(
      planConvolution(layer(9, 3, 4, 56, 1), haswell()).front().isMerged);
  EXPECT_FALSE(
      planConvolution(layer(3, 2, 1, 128, 128), haswell()).front().isMerged);
}

TEST(ConvolutionPlanner, ASmallHaloKeepsTheBlockInTheCache) {
  Target target = haswell();
  ConvolutionProblem problem = layer(4, 2, 1, 1024, 256);
  for (const ConvolutionPlan &plan : planConvolution(problem, target, 5)) {
    ConvolutionPanels panels(problem, plan, target);
    int64_t staged = (plan.block[0] + panels.halo[0]) *
                     (plan.block[1] + panels.halo[1]) * problem.depth *
                     problem.getScalarBytes();
    EXPECT_LE(staged, target.l2Bytes / 2) << plan.str();
  }
}

TEST(ConvolutionPlanner, EveryPlanFitsItsProblem) {
  for (int64_t stride : {1, 2, 5})
    for (int64_t width : {1, 3, 8, 20, 64}) {
      ConvolutionProblem problem = layer(4, stride, 1, 7, width);
      for (const ConvolutionPlan &plan :
           planConvolution(problem, haswell(), 50))
        EXPECT_EQ(toString(plan.verify(problem, haswell())), "");
    }
}
