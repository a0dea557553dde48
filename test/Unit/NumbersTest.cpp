#include "qfft/Support/FixedPoint.h"
#include "qfft/Support/Layout.h"
#include "qfft/Support/Roots.h"

#include <gtest/gtest.h>

using namespace mlir::qfft;
using Numbers = llvm::SmallVector<int64_t>;

TEST(Roots, AreExactOnTheAxes) {
  for (int64_t n : {4, 12, 1000, 1 << 20}) {
    RootTable roots(n);
    EXPECT_EQ(roots(0), Wide(1, 0));
    EXPECT_EQ(roots(n / 4), Wide(0, -1));
    EXPECT_EQ(roots(n / 2), Wide(-1, 0));
    EXPECT_EQ(roots(-n / 4), Wide(0, 1));
  }
}

TEST(Roots, AreMorePreciseThanADouble) {
  RootTable roots(1000003);
  for (int64_t k = 0; k < 1000003; k += 997)
    EXPECT_LT(std::abs(roots(k) - std::polar(1.0L, -2 * M_PIl * k / 1000003)),
              2e-18);
}

TEST(Roots, ReferenceTransformTurnsAShiftIntoRoots) {
  for (int64_t n : {2, 7, 12, 90}) {
    std::vector<Wide> shifted(n);
    shifted[1] = 1;
    std::vector<Wide> bins = referenceTransform(shifted);
    for (int64_t k = 0; k < n; ++k)
      EXPECT_LT(std::abs(bins[k] - unitRoot(k, n)), 1e-18);
  }
}

TEST(NumberTheory, KnownValues) {
  EXPECT_EQ(primeFactors(360), (Numbers{2, 2, 2, 3, 3, 5}));
  EXPECT_EQ(divisors(36), (Numbers{1, 2, 3, 4, 6, 9, 12, 18, 36}));
  EXPECT_FALSE(isPrime(1));
  EXPECT_EQ(modularInverse(3, 7), 5);
  EXPECT_EQ(modularInverse(5, 1), 0);
  EXPECT_EQ(primitiveRoot(1009), 11);
  EXPECT_EQ(primitiveRoot(65537), 3);
}

TEST(FixedPoint, KnownValues) {
  auto fixed = [](double factor) {
    FixedPoint result = toFixedPoint(factor);
    return std::pair(result.multiplier, result.shift);
  };
  EXPECT_EQ(fixed(0.25), std::pair(1 << 30, 32));
  EXPECT_EQ(fixed(0.75), std::pair(3 << 29, 31));
  EXPECT_EQ(fixed(1 - 1e-12), std::pair(1 << 30, 30));
  EXPECT_EQ(fixed(0), std::pair(0, 31));
  EXPECT_EQ(fixed(NAN), std::pair(0, 31));
}

TEST(Layout, LaterBlocksVaryFastest) {
  Layout layout = Layout::get("OIHW4i16o2i");
  Numbers steps;
  for (const Layout::Dim &dim : layout.getDims())
    steps.push_back(dim.step);
  EXPECT_EQ(steps, (Numbers{16, 8, 1, 1, 2, 1, 1}));
  EXPECT_TRUE(layout.hasAxes("IOHW"));
}

TEST(Layout, RefusesMalformedText) {
  for (const char *text : {"NCHN", "NCHWc", "NCHW0c", "NCHW4", "NHW4c", "N C",
                           "C99999c99999c", "C99999999999999999999c"})
    EXPECT_NE(toString(Layout::parse(text).takeError()), "") << text;
}
