#include "qfft/Support/FftPlan.h"

#include "Support/Fft/Shuffles.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

using namespace mlir::qfft;
using Kind = TransformKind;

static std::string check(llvm::StringRef text, int64_t n, Kind kind) {
  auto plans = FftPlan::parse(text);
  return toString(plans ? plans->front().verify(n, kind) : plans.takeError());
}

TEST(FftPlan, PrintsWhatItParses) {
  for (llvm::StringRef text :
       {"rows8(20*20)", "half(grid8(16, 8*8))", "columns4((2*3)*4)",
        "rader(grid8(24, 6*7)); rows1(bluestein(47, 8*12))",
        "few8(runtime, rows16(runtime)); half(packed16(4*4*4))"})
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
  EXPECT_EQ(
      check("packed16(8*8)", 64, Kind::Complex),
      "\"packed16(8*8)\" has a pass that is empty or does not fill its lanes");
  EXPECT_EQ(check("packed4(4*4)", 16, Kind::RealToHalf),
            "\"packed4(4*4)\" needs a complex transform, and a product of "
            "butterflies");
  EXPECT_EQ(
      check("rader(runtime)", 1, Kind::Complex),
      "\"rader(runtime)\" cannot have a part that is planned at run time");
  EXPECT_EQ(check("few4(runtime, rows8(16))", 16, Kind::Complex),
            "\"few4(runtime, rows8(16))\" must be planned at run time on both "
            "sides, or on neither");
  EXPECT_EQ(check("rows8(16)", 0, Kind::Complex),
            "\"rows8(16)\" cannot take a dynamic length");
  EXPECT_NE(check(std::string(100000, '('), 1, Kind::Complex), "");
}

TEST(FftPlanner, EveryPlanFitsItsProblem) {
  std::vector<int64_t> lengths = {0,       2097169, 16 * 1000003, 134217689,
                                  1009,    2018,    4096,         65537,
                                  1000003, 1 << 24};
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

TEST(FftPlanner, FillsWideVectorsWithShortTransforms) {
  for (const char *cpu : {"znver5", "skylake-avx512"}) {
    Target target = cantFail(Target::get(cpu, "x86_64-linux-gnu"));
    for (int64_t n : {32, 64, 96, 128, 192, 256})
      EXPECT_EQ(planFft({n, Kind::Complex, 4, 1, 1}, target).front().lanes, 16)
          << cpu << " " << n;
  }
}

/// What each target of a network turns out to hold.
static std::vector<Contents> run(const ShuffleNetwork &network,
                                 std::vector<Contents> vectors) {
  for (const ShuffleNetwork::Shuffle &shuffle : network.shuffles) {
    Contents both = vectors[shuffle.lhs];
    both.append(vectors[shuffle.rhs]);
    vectors.push_back(llvm::map_to_vector<16>(
        shuffle.mask, [&](int64_t lane) { return both[lane]; }));
  }
  std::vector<Contents> results(network.results.size());
  llvm::transform(network.results, results.begin(),
                  [&](size_t number) { return vectors[number]; });
  return results;
}

TEST(ShuffleNetwork, TransposesInTheFewestRounds) {
  std::vector<Contents> rows(16), columns(16);
  for (int64_t i = 0; i < 256; ++i) {
    rows[i / 16].push_back(i);
    columns[i % 16].push_back(i);
  }
  ShuffleNetwork network = ShuffleNetwork::find(rows, columns, 4);
  EXPECT_EQ(run(network, rows), columns);
  EXPECT_EQ(network.shuffles.size(), 4U * 16);
}

TEST(ShuffleNetwork, MakesAnyOrder) {
  std::mt19937 random(1);
  for (int64_t count = 1; count <= 12; ++count) {
    std::vector<int64_t> order(8 * count);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    std::vector<Contents> sources(count), targets(count);
    for (auto [i, element] : llvm::enumerate(order)) {
      sources[i / 8].push_back(i);
      targets[i / 8].push_back(element);
    }
    EXPECT_EQ(run(ShuffleNetwork::find(sources, targets, 2), sources), targets);
  }
}
