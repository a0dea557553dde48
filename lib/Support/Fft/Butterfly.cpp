//===- Butterfly.cpp - Small transforms as graphs of real arithmetic ------===//
//
// A value is a constant times a step, so multiplying by a constant costs
// nothing until the value meets one with another constant. There the ratio of
// the two becomes an FMA, and the sum inherits the other constant.
//
//===----------------------------------------------------------------------===//

#include "qfft/Support/Butterfly.h"

#include "qfft/Support/Roots.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <map>
#include <mutex>
#include <numeric>
#include <set>

using namespace mlir::qfft;
using Step = Butterfly::Step;
using Code = Step::Op;

namespace {

struct Real {
  int step = -1;
  long double factor = 0;

  Real operator*(long double other) const { return {step, factor * other}; }
  bool isZero() const { return factor == 0; }
};

struct Complex {
  Real re, im;

  Complex conjugate() const { return {re, im * -1}; }
  Complex operator*(long double factor) const {
    return {re * factor, im * factor};
  }
  Complex timesMinusI() const { return {im, re * -1}; }
};

using Signal = std::vector<Complex>;

class Graph {
public:
  Real input(int index, int part) {
    return {intern({Code::Input, index, part, 0}), 1};
  }

  /// The forward transform. `kind` says what symmetry `x` has.
  Signal transform(const Signal &x, TransformKind kind) {
    auto n = static_cast<int64_t>(x.size());
    if (n == 1)
      return x;
    if (n == 2)
      return {add(x[0], x[1]), add(x[0], x[1] * -1)};
    return isPrime(n) ? transformPrime(x) : transformComposite(x, kind);
  }

  /// The step that holds `x` itself, with no factor pending.
  int materialize(const Real &x) {
    if (x.isZero())
      return -1;
    if (isSame(x.factor, 1))
      return x.step;
    if (Step step = steps[x.step]; isSame(x.factor, -1) && step.op == Code::Sub)
      return intern({Code::Sub, step.b, step.a, 0}, x.step);
    return intern({Code::Mul, x.step, -1, static_cast<double>(x.factor)},
                  x.step);
  }

  /// Drops what `outputs` do not need, and loads each input at its first use.
  Butterfly finish(const std::vector<Butterfly::Output> &outputs) const {
    std::vector<bool> isNeeded(steps.size());
    auto need = [&](int step) {
      if (step >= 0)
        isNeeded[step] = true;
    };
    for (auto [re, im] : outputs) {
      need(re);
      need(im);
    }
    for (int i : llvm::reverse(llvm::seq<int>(steps.size())))
      if (isNeeded[i] && steps[i].op != Code::Input) {
        need(steps[i].a);
        need(steps[i].b);
      }

    Butterfly butterfly;
    std::vector<int> placed(steps.size(), -1);
    std::function<int(int)> place = [&](int i) {
      if (i < 0 || placed[i] >= 0)
        return i < 0 ? i : placed[i];
      Step step = steps[i];
      if (step.op != Code::Input) {
        step.a = place(step.a);
        step.b = place(step.b);
      }
      butterfly.steps.push_back(step);
      return placed[i] = static_cast<int>(butterfly.steps.size()) - 1;
    };
    auto order = llvm::to_vector(llvm::seq<int>(steps.size()));
    llvm::stable_sort(order, [&](int a, int b) { return times[a] < times[b]; });
    for (int i : order)
      if (isNeeded[i] && steps[i].op != Code::Input)
        place(i);
    for (auto [re, im] : outputs)
      butterfly.outputs.push_back({place(re), place(im)});
    return butterfly;
  }

private:
  static bool isSame(long double a, long double b) {
    return std::abs(a - b) <= 1e-17L * std::abs(a);
  }

  /// A step runs in the order of creation, or right `after` another.
  int intern(const Step &step, int after = -1) {
    auto [entry, isNew] = known.try_emplace(
        {step.op, step.a, step.b, step.factor}, static_cast<int>(steps.size()));
    if (isNew) {
      times.push_back(after < 0 ? entry->second : times[after]);
      steps.push_back(step);
    }
    return entry->second;
  }

  Real add(Real x, Real y) {
    if (x.isZero() || y.isZero())
      return x.isZero() ? y : x;
    if (x.step == y.step)
      return {x.step, isSame(x.factor, -y.factor) ? 0 : x.factor + y.factor};
    // The sum keeps the factor of `x`. The best is 1, which needs no more work,
    // and then the larger, which keeps the ratio small.
    auto rank = [](const Real &value) {
      return std::tuple(isSame(std::abs(value.factor), 1),
                        static_cast<float>(std::abs(value.factor)),
                        value.factor > 0, -value.step);
    };
    if (rank(x) < rank(y))
      std::swap(x, y);
    long double ratio = y.factor / x.factor;
    if (isSame(ratio, 1))
      return {intern({Code::Add, x.step, y.step, 0}), x.factor};
    if (!isSame(ratio, -1))
      return {intern({Code::Fma, y.step, x.step, static_cast<double>(ratio)}),
              x.factor};
    if (auto opposite = known.find({Code::Sub, y.step, x.step, 0});
        opposite != known.end())
      return {opposite->second, y.factor};
    return {intern({Code::Sub, x.step, y.step, 0}), x.factor};
  }

  Complex add(const Complex &x, const Complex &y) {
    Real re = add(x.re, y.re);
    return {re, add(x.im, y.im)};
  }

  Complex rotate(const Complex &x, const Wide &root) {
    return add(x * root.real(), x.timesMinusI() * -root.imag());
  }

  /// Bins `k` and `n - k` share their sums over pairs of mirrored inputs.
  Signal transformPrime(const Signal &x) {
    auto n = static_cast<int64_t>(x.size());
    Signal sums, differences, result(n);
    Complex total;
    for (int64_t j = 1; j <= n / 2; ++j) {
      sums.push_back(add(x[j], x[n - j]));
      differences.push_back(add(x[j], x[n - j] * -1));
      total = add(total, sums.back());
    }
    result[0] = add(x[0], total);
    // Two bins at a time use each term twice while it is in a register.
    for (int64_t firstBin = 1; firstBin <= n / 2; firstBin += 2) {
      struct Bin {
        int64_t k, largest;
        Complex even, odd;
      };
      auto oddTerm = [&](int64_t j, int64_t k) {
        return differences[j - 1].timesMinusI() * -unitRoot(j * k, n).imag();
      };
      std::vector<Bin> bins;
      for (int64_t k = firstBin; k <= std::min(firstBin + 1, n / 2); ++k) {
        // The term nearest a quarter turn starts, so the others are ratios to
        // it.
        int64_t j = (n + 2) / 4 * modularInverse(k, n) % n;
        j = std::min(j, n - j);
        bins.push_back({k, j, x[0], oddTerm(j, k)});
      }
      for (int64_t j = 1; j <= n / 2; ++j)
        for (Bin &bin : bins) {
          bin.even = add(bin.even, sums[j - 1] * unitRoot(j * bin.k, n).real());
          if (j != bin.largest)
            bin.odd = add(bin.odd, oddTerm(j, bin.k));
        }
      for (const Bin &bin : bins) {
        result[bin.k] = add(bin.even, bin.odd);
        result[n - bin.k] = add(bin.even, bin.odd * -1);
      }
    }
    return result;
  }

  /// Coprime factors need no twiddles; otherwise, two of about equal size.
  static int64_t chooseFirstFactor(int64_t n) {
    int64_t best = 1;
    auto rank = [&](int64_t d) {
      return std::tuple(std::gcd(d, n / d) == 1, std::min(d, n / d), d);
    };
    for (int64_t d : divisors(n))
      if (d != 1 && d != n && (best == 1 || rank(d) > rank(best)))
        best = d;
    return best;
  }

  /// `n2` transforms of length `n1`, and then `n1` of length `n2`. With a real
  /// side, half of the work mirrors the other half.
  Signal transformComposite(const Signal &x, TransformKind kind) {
    auto n = static_cast<int64_t>(x.size());
    int64_t n1 = chooseFirstFactor(n), n2 = n / n1;
    bool isCoprime = std::gcd(n1, n2) == 1;
    bool fromHalf = kind == TransformKind::HalfToReal;
    bool toHalf = kind == TransformKind::RealToHalf;

    std::vector<Signal> columns;
    for (int64_t j2 = 0; j2 <= (fromHalf ? n2 / 2 : n2 - 1); ++j2) {
      Signal column;
      for (int64_t j1 = 0; j1 < n1; ++j1)
        column.push_back(x[(j1 * n2 + j2 * (isCoprime ? n1 : 1)) % n]);
      bool keepsSymmetry = toHalf || j2 == 0 || (isCoprime && 2 * j2 == n2);
      columns.push_back(
          transform(column, keepsSymmetry ? kind : TransformKind::Complex));
    }

    Signal result(n);
    for (int64_t k1 = 0; k1 <= (toHalf ? n1 / 2 : n1 - 1); ++k1) {
      Signal row(n2);
      for (auto [j2, column] : llvm::enumerate(columns)) {
        row[j2] =
            isCoprime ? column[k1] : rotate(column[k1], unitRoot(j2 * k1, n));
        if (fromHalf && 2 * j2 % n2 == 0)
          row[j2].im = {};
        else if (fromHalf)
          row[n2 - j2] = row[j2].conjugate();
      }
      bool isOwnMirror = 2 * k1 % n1 == 0;
      bool keepsSymmetry = fromHalf || k1 == 0 || (isCoprime && isOwnMirror);
      Signal bins =
          transform(row, keepsSymmetry ? kind : TransformKind::Complex);
      for (int64_t k2 = 0; k2 < n2; ++k2) {
        int64_t k = k1 + n1 * k2;
        if (isCoprime)
          k = (k1 * n2 * modularInverse(n2, n1) +
               k2 * n1 * modularInverse(n1, n2)) %
              n;
        if (toHalf && isOwnMirror && 2 * k > n)
          continue;
        if (toHalf)
          result[(n - k) % n] = bins[k2].conjugate();
        result[k] = bins[k2];
      }
    }
    return result;
  }

  std::vector<Step> steps;
  std::vector<int> times;
  std::map<std::tuple<Code, int, int, double>, int> known;
};

} // namespace

static Butterfly derive(int n, TransformKind kind) {
  Graph graph;
  Signal x(n);
  bool fromHalf = kind == TransformKind::HalfToReal;
  for (int j = 0; j <= (fromHalf ? n / 2 : n - 1); ++j) {
    x[j].re = graph.input(j, 0);
    if (kind == TransformKind::RealToHalf || (fromHalf && 2 * j % n == 0))
      continue;
    x[j].im = graph.input(j, 1);
    // Backward is forward with the spectrum reversed.
    if (fromHalf)
      x[n - j] = std::exchange(x[j], x[j].conjugate());
  }
  Signal y = graph.transform(x, kind);
  bool toHalf = kind == TransformKind::RealToHalf;
  std::vector<Butterfly::Output> outputs;
  for (int k = 0; k <= (toHalf ? n / 2 : n - 1); ++k) {
    bool isReal = fromHalf || (toHalf && 2 * k % n == 0);
    int re = graph.materialize(y[k].re);
    outputs.push_back({re, isReal ? -1 : graph.materialize(y[k].im)});
  }
  return graph.finish(outputs);
}

const Butterfly &Butterfly::get(int64_t n, TransformKind kind) {
  static std::mutex mutex;
  static std::map<std::pair<int64_t, TransformKind>, Butterfly> cache;
  std::scoped_lock lock(mutex);
  auto [entry, isNew] = cache.try_emplace({n, kind});
  if (isNew)
    entry->second = derive(static_cast<int>(n), kind);
  return entry->second;
}

int64_t Butterfly::countArithmetic() const {
  return llvm::count_if(steps,
                        [](const Step &s) { return s.op != Code::Input; });
}

int64_t Butterfly::countMultiplications() const {
  return llvm::count_if(steps, [](const Step &s) {
    return s.op == Code::Mul || s.op == Code::Fma;
  });
}

int64_t Butterfly::countSpills(int64_t registers) const {
  std::vector<std::vector<int>> uses(steps.size());
  auto operands = [&](const Step &step) {
    return step.op == Code::Input ? std::vector<int>()
           : step.op == Code::Mul ? std::vector{step.a}
                                  : std::vector{step.a, step.b};
  };
  for (int i : llvm::reverse(llvm::seq<int>(steps.size())))
    for (int operand : operands(steps[i]))
      uses[operand].push_back(i);

  // Belady's rule: evict the value that is needed last.
  std::set<int> live, spilled;
  for (int i : llvm::seq<int>(steps.size())) {
    for (int operand : operands(steps[i])) {
      uses[operand].pop_back();
      live.insert(operand);
      if (uses[operand].empty())
        live.erase(operand);
    }
    if (!uses[i].empty())
      live.insert(i);
    while (static_cast<int64_t>(live.size()) > registers) {
      int victim = *llvm::max_element(
          live, [&](int a, int b) { return uses[a].back() < uses[b].back(); });
      live.erase(victim);
      spilled.insert(victim);
    }
  }
  return static_cast<int64_t>(spilled.size());
}
