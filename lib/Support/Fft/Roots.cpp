//===- Roots.cpp - Roots of unity and the number theory of FFTs -----------===//

#include "qfft/Support/Roots.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::qfft {

// The operator of std::complex calls the C library to sort out NaNs.
template <typename Complex>
static Complex multiply(const Complex &a, const Complex &b) {
  return {a.real() * b.real() - a.imag() * b.imag(),
          a.real() * b.imag() + a.imag() * b.real()};
}

Wide unitRoot(int64_t k, int64_t n) {
  constexpr long double quarterTurn = 1.57079632679489661923132169163975144L;
  k = llvm::mod(k, n);
  // Sine and cosine see at most an eighth of a turn.
  int64_t quadrant = (4 * k + n / 2) / n;
  int64_t rest = 4 * k - quadrant * n;
  long double angle = quarterTurn * std::abs(rest) / n;
  long double cosine = std::cos(angle);
  long double sine = 2 * std::abs(rest) == n ? cosine : std::sin(angle);
  Wide root(cosine, rest > 0 ? -sine : sine);
  for (; quadrant > 0; --quadrant)
    root = {root.imag(), 0 - root.real()};
  return root;
}

RootTable::RootTable(int64_t n)
    : n(n), shift(n <= 64 ? 0 : llvm::Log2_64_Ceil(n) / 2) {
  for (int64_t k = 0; k < int64_t{1} << shift; ++k)
    fine.push_back(unitRoot(k, n));
  for (int64_t k = 0; k < n; k += int64_t{1} << shift)
    coarse.push_back(unitRoot(k, n));
}

Wide RootTable::operator()(int64_t k) const {
  if (k < 0 || k >= n)
    k = llvm::mod(k, n);
  if (k != 0 && (4 * k == n || 2 * k == n || 4 * k == 3 * n))
    return unitRoot(k, n);
  return multiply(coarse[k >> shift], fine[k & (fine.size() - 1)]);
}

llvm::SmallVector<int64_t> primeFactors(int64_t n) {
  llvm::SmallVector<int64_t> factors;
  for (int64_t p = 2; p * p <= n; ++p)
    for (; n % p == 0; n /= p)
      factors.push_back(p);
  if (n > 1)
    factors.push_back(n);
  return factors;
}

llvm::SmallVector<int64_t> divisors(int64_t n) {
  llvm::SmallVector<int64_t> all;
  for (int64_t d = 1; d * d <= n; ++d) {
    if (n % d != 0)
      continue;
    all.push_back(d);
    if (d * d != n)
      all.push_back(n / d);
  }
  llvm::sort(all);
  return all;
}

int64_t largestPrimeFactor(int64_t n) {
  return n <= 1 ? 1 : primeFactors(n).back();
}

int64_t modularInverse(int64_t value, int64_t modulus) {
  int64_t remainder = modulus, next = value % modulus, x = 0, nextX = 1;
  while (next != 0) {
    int64_t quotient = remainder / next;
    remainder = std::exchange(next, remainder - quotient * next);
    x = std::exchange(nextX, x - quotient * nextX);
  }
  return llvm::mod(x, modulus);
}

static int64_t modularPower(int64_t base, int64_t exponent, int64_t modulus) {
  int64_t result = 1;
  for (; exponent > 0; exponent /= 2, base = base * base % modulus)
    if (exponent % 2)
      result = result * base % modulus;
  return result;
}

int64_t primitiveRoot(int64_t prime) {
  llvm::SmallVector<int64_t> factors = primeFactors(prime - 1);
  int64_t root = 1;
  while (llvm::any_of(factors, [&](int64_t factor) {
    return modularPower(root, (prime - 1) / factor, prime) == 1;
  }))
    ++root;
  return root;
}

/// Transforms every `stride`-th element of `in` to `out`, by decimation in
/// time. `factors` multiply to the length `n`.
template <typename Complex, typename Roots>
static void transform(const Wide *in, Complex *out, int64_t n, int64_t stride,
                      llvm::ArrayRef<int64_t> factors, const Roots &roots) {
  int64_t radix = factors.front(), rest = n / radix;
  for (int64_t q = 0; q < radix; ++q) {
    if (rest == 1)
      out[q] = Complex(in[q * stride]);
    else
      transform(in + q * stride, out + q * rest, rest, stride * radix,
                factors.drop_front(), roots);
  }
  if (radix == 2) {
    for (int64_t k = 0; k < rest; ++k) {
      Complex odd = multiply(out[rest + k], roots(k * stride));
      out[rest + k] = out[k] - odd;
      out[k] += odd;
    }
    return;
  }
  llvm::SmallVector<Complex, 8> terms(radix), turns;
  for (int64_t q = 0; q < radix; ++q)
    turns.push_back(roots(q * rest * stride));
  for (int64_t k = 0; k < rest; ++k) {
    for (int64_t q = 0; q < radix; ++q)
      terms[q] = q == 0 || k == 0
                     ? out[q * rest + k]
                     : multiply(out[q * rest + k], roots(q * k * stride));
    for (int64_t j = 0; j < radix; ++j) {
      Complex sum = terms[0];
      for (int64_t q = 1, turn = j; q < radix; ++q) {
        sum += multiply(terms[q], turns[turn]);
        turn += j - (turn + j >= radix ? radix : 0);
      }
      out[j * rest + k] = sum;
    }
  }
}

static std::vector<Wide> transformInDoubles(const std::vector<Wide> &data) {
  using Complex = std::complex<double>;
  constexpr int64_t kFine = 1024;
  auto n = static_cast<int64_t>(data.size());
  std::vector<Complex> fine, coarse, result(n);
  for (int64_t k = 0; k < kFine; ++k)
    fine.emplace_back(unitRoot(k, n) - 1.0L);
  for (int64_t k = 0; k < n; k += kFine)
    coarse.emplace_back(unitRoot(k, n));
  // A small correction to the coarse root adds hardly any error.
  transform(data.data(), result.data(), n, 1, primeFactors(n), [&](size_t k) {
    return coarse[k / kFine] + multiply(coarse[k / kFine], fine[k % kFine]);
  });
  return {result.begin(), result.end()};
}

std::vector<Wide> referenceTransform(const std::vector<Wide> &data) {
  constexpr int64_t kLongestWide = 1 << 18;
  auto n = static_cast<int64_t>(data.size());
  if (n > kLongestWide)
    return transformInDoubles(data);
  std::vector<Wide> result = data;
  if (n > 1)
    transform(data.data(), result.data(), n, 1, primeFactors(n), RootTable(n));
  return result;
}

} // namespace mlir::qfft
