#include "qfft/Support/Target.h"

#include <gtest/gtest.h>

using mlir::qfft::Target;
using Dot = Target::Dot;

static auto describe(const char *cpu, const char *triple,
                     const char *emulate = "") {
  Target target = cantFail(Target::get(cpu, triple, emulate));
  return std::tuple<int, int, bool, Dot>(target.vectorBytes, target.registers,
                                         target.hasFma, target.dot);
}

TEST(Target, FollowsFromTheFeatures) {
  const char *x86 = "x86_64-linux-gnu", *arm = "aarch64-linux-gnu";
  EXPECT_EQ(describe("x86-64", x86), std::tuple(16, 16, false, Dot::Pairs));
  EXPECT_EQ(describe("haswell", x86), std::tuple(32, 16, true, Dot::Pairs));
  EXPECT_EQ(describe("alderlake", x86), std::tuple(32, 16, true, Dot::Vnni));
  EXPECT_EQ(describe("skylake-avx512", x86),
            std::tuple(64, 32, true, Dot::Pairs));
  EXPECT_EQ(describe("znver5", x86), std::tuple(64, 32, true, Dot::Vnni));
  EXPECT_EQ(describe("generic", arm), std::tuple(16, 32, true, Dot::Plain));
  EXPECT_EQ(describe("neoverse-n1", arm), std::tuple(16, 32, true, Dot::Sdot));
  EXPECT_EQ(describe("neoverse-v2", arm), std::tuple(16, 32, true, Dot::Smmla));
  EXPECT_EQ(describe("", "wasm32"), std::tuple(16, 16, false, Dot::Pairs));
  EXPECT_EQ(describe("relaxed-simd", "wasm32"),
            std::tuple(16, 16, true, Dot::Pairs));
}

TEST(Target, EmulationKeepsTheInstructions) {
  Target target =
      cantFail(Target::get("haswell", "x86_64-linux-gnu", "znver4"));
  EXPECT_EQ(target.vectorBytes, 64);
  EXPECT_TRUE(target.has("avx2"));
  EXPECT_FALSE(target.has("avx512f"));
}

TEST(Target, RefusesUnknownNames) {
  EXPECT_EQ(toString(Target::get("z80", "x86_64-linux-gnu").takeError()),
            "unknown CPU 'z80' for x86_64-unknown-linux-gnu");
  EXPECT_NE(toString(Target::get("", "riscv64-linux-gnu").takeError()), "");
  EXPECT_NE(toString(Target::get("i486", "x86_64-linux-gnu").takeError()), "");
}
