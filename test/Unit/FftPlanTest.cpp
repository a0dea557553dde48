#include "qfft/Support/FftPlan.h"

#include <gtest/gtest.h>

using namespace mlir::qfft;
using Kind = TransformKind;

static std::string check(llvm::StringRef text, int64_t n, Kind kind) {
  auto plans = FftPlan::parse(text);
  return toString(plans ? plans->front().verify(n, kind) : plans.takeError());
}

TEST(FftPlan, PrintsWhatItParses) {
  for (llvm::StringRef text :
       {"rows8(20*20)", "half(grid8(16, 8*8))", "columns4((2*3)*4)",
        "rader(grid8(24, 6*7)); rows1(bluestein(47, 8*12))"})
    EXPECT_EQ(FftPlan::print(cantFail(FftPlan::parse(text))), text);
}

TEST(FftPlan, NamesWhatIsWrong) {
  EXPECT_EQ(check("rows8(4*4)", 16, Kind::Complex), "");
  EXPECT_EQ(check("rows8(4*4", 16, Kind::Complex), "expected ')' at \"\"");
  EXPECT_EQ(check("rows8(4*5)", 16, Kind::Complex),
            "\"rows8(4*5)\" has the length 20, but the transform has 16");
  EXPECT_EQ(check("4*4", 16, Kind::Complex),
            "\"4*4\" must be inside rows, columns or a grid");
  EXPECT_EQ(check("rows3(16)", 16, Kind::Complex),
            "\"rows3(16)\" must have 1, 2, 4, 8 or 16 lanes");
  EXPECT_EQ(check("grid8(8, 8)", 64, Kind::RealToHalf),
            "\"grid8(8, 8)\" has a side that does not fill its lanes");
  EXPECT_EQ(check("rows8(half(8))", 16, Kind::Complex),
            "\"half(8)\" is only for real transforms");
  EXPECT_EQ(check("rows8(rader(8))", 9, Kind::Complex),
            "\"rader(8)\" needs an odd prime length, but has 9");
  EXPECT_EQ(check("rows8(bluestein(17, 32))", 17, Kind::Complex),
            "\"bluestein(17, 32)\" needs an inner length from 33 to 132");
  EXPECT_NE(check(std::string(100000, '('), 1, Kind::Complex), "");
}

TEST(FftPlanner, EveryPlanFitsItsProblem) {
  std::vector<int64_t> lengths = {1009, 2018, 4096, 65537, 1000003, 1 << 24};
  for (int64_t n = 1; n <= 130; ++n)
    lengths.push_back(n);
  for (auto [cpu, triple] : {std::pair{"haswell", "x86_64-linux-gnu"},
                             {"znver4", "x86_64-linux-gnu"},
                             {"neoverse-n1", "aarch64-linux-gnu"}}) {
    Target target = cantFail(Target::get(cpu, triple));
    for (int64_t n : lengths)
      for (Kind kind : {Kind::Complex, Kind::RealToHalf, Kind::HalfToReal}) {
        FftProblem problem{n, kind, n % 2 ? 4 : 8, n % 3 * 20, n % 5};
        std::vector<FftPlan> plans = planFft(problem, target, 3);
        ASSERT_FALSE(plans.empty()) << cpu << " " << n;
        for (const FftPlan &plan : plans)
          EXPECT_EQ(check(plan.str(), n, kind), "") << cpu;
      }
  }
}

TEST(FftPlanner, PutsTheLanesWhereTheWorkIs) {
  Target target = cantFail(Target::get("haswell", "x86_64-linux-gnu"));
  auto root = [&](int64_t n, int64_t batch, int64_t inner) {
    FftPlan plan = planFft({n, Kind::Complex, 4, batch, inner}, target).front();
    return std::pair(plan.node, plan.lanes);
  };
  EXPECT_EQ(root(1024, 1, 1), std::pair(FftPlan::Node::Grid, int64_t{8}));
  EXPECT_EQ(root(20, 1000, 1), std::pair(FftPlan::Node::Rows, int64_t{8}));
  EXPECT_EQ(root(128, 512, 512), std::pair(FftPlan::Node::Columns, int64_t{8}));
  EXPECT_EQ(root(1009, 1, 1).first, FftPlan::Node::Rader);
  EXPECT_EQ(root(1019, 1, 1).first, FftPlan::Node::Bluestein);
}
