#include "qfft/Support/Butterfly.h"
#include "qfft/Support/FftPlan.h"

#include <complex>
#include <gtest/gtest.h>
#include <random>

using namespace mlir::qfft;
using Signal = std::vector<std::complex<double>>;
using Kind = TransformKind;

static Signal interpret(const Butterfly &butterfly, const Signal &input) {
  using Op = Butterfly::Step::Op;
  std::vector<double> v;
  v.reserve(butterfly.steps.size());
  for (const auto &[op, a, b, factor] : butterfly.steps)
    v.push_back(op == Op::Input ? (b ? input.at(a).imag() : input.at(a).real())
                : op == Op::Add ? v.at(a) + v.at(b)
                : op == Op::Sub ? v.at(a) - v.at(b)
                : op == Op::Mul ? factor * v.at(a)
                                : factor * v.at(a) + v.at(b));
  Signal output;
  for (auto [re, im] : butterfly.outputs)
    output.emplace_back(v.at(re), im < 0 ? 0 : v.at(im));
  return output;
}

static Signal directTransform(const Signal &x) {
  Signal y(x.size());
  for (size_t k = 0; k < x.size(); ++k)
    for (size_t j = 0; j < x.size(); ++j)
      y[k] += x[j] * std::polar(1.0, -2 * M_PI * (j * k % x.size()) / x.size());
  return y;
}

static void expectNear(const Signal &actual, const Signal &expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t i = 0; i < actual.size(); ++i)
    EXPECT_LT(std::abs(actual[i] - expected[i]), 1e-11) << "at " << i;
}

TEST(Butterfly, EverySizeAndKindMatchesTheDefinition) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  for (int64_t n = 1; n <= kLargestButterfly; ++n) {
    SCOPED_TRACE(n);
    Signal complex(n), real(n), scaled(n);
    for (int64_t j = 0; j < n; ++j) {
      complex[j] = {normal(random), normal(random)};
      real[j] = complex[j].real();
      scaled[j] = real[j] * static_cast<double>(n);
    }
    expectNear(interpret(Butterfly::get(n, Kind::Complex), complex),
               directTransform(complex));
    Signal half = directTransform(real);
    half.resize(n / 2 + 1);
    expectNear(interpret(Butterfly::get(n, Kind::RealToHalf), real), half);
    expectNear(interpret(Butterfly::get(n, Kind::HalfToReal), half), scaled);
  }
}

TEST(Butterfly, TakesNoMoreInstructionsThanTheBestKnownAdditions) {
  for (auto [n, additions] : {std::pair{2, 4},
                              {3, 12},
                              {4, 16},
                              {5, 32},
                              {6, 36},
                              {8, 52},
                              {10, 84},
                              {12, 96},
                              {16, 144},
                              {20, 208}})
    EXPECT_LE(Butterfly::get(n, Kind::Complex).countArithmetic(), additions)
        << n;
}

TEST(Butterfly, ARealOneCostsAboutHalf) {
  for (int64_t n = 2; n <= kLargestButterfly; ++n)
    for (Kind kind : {Kind::RealToHalf, Kind::HalfToReal})
      EXPECT_LE(Butterfly::get(n, kind).countArithmetic(),
                0.6 * Butterfly::get(n, Kind::Complex).countArithmetic())
          << n;
}

TEST(Butterfly, SpillsOnlyWhenRegistersRunOut) {
  EXPECT_EQ(Butterfly::get(4, Kind::Complex).countSpills(16), 0);
  EXPECT_EQ(Butterfly::get(8, Kind::Complex).countSpills(32), 0);
  EXPECT_GT(Butterfly::get(16, Kind::Complex).countSpills(16), 0);
}
