//===- Roots.h - Roots of unity and the number theory of FFTs -------------===//

#ifndef QFFT_SUPPORT_ROOTS_H
#define QFFT_SUPPORT_ROOTS_H

#include "llvm/ADT/SmallVector.h"

#include <complex>
#include <vector>

namespace mlir::qfft {

using Wide = std::complex<long double>;

/// `exp(-2*pi*i*k/n)` for any `k`. Values on the axes are exact, and mirror
/// images have equal magnitudes.
Wide unitRoot(int64_t k, int64_t n);

/// `unitRoot` for one `n`, as a product of two small tables: fast, and still
/// more precise than a double.
class RootTable {
public:
  explicit RootTable(int64_t n);
  Wide operator()(int64_t k) const;

private:
  int64_t n;
  int shift;
  std::vector<Wide> coarse, fine;
};

/// In rising order, with repeats.
llvm::SmallVector<int64_t> primeFactors(int64_t n);
/// In rising order, from 1 to `n`.
llvm::SmallVector<int64_t> divisors(int64_t n);
/// 1 for 1.
int64_t largestPrimeFactor(int64_t n);
inline bool isPrime(int64_t n) { return n > 1 && largestPrimeFactor(n) == n; }
/// The `x` in `[0, modulus)` with `x * value = 1`; the two must be coprime.
int64_t modularInverse(int64_t value, int64_t modulus);
/// The least generator of the integers modulo a prime.
int64_t primitiveRoot(int64_t prime);

/// The forward transform of `data`, for the tables of Rader's and Bluestein's
/// algorithms. It is fast if the length has only small factors, and beyond
/// 2^18 points only as precise as doubles.
std::vector<Wide> referenceTransform(const std::vector<Wide> &data);

} // namespace mlir::qfft

#endif // QFFT_SUPPORT_ROOTS_H
