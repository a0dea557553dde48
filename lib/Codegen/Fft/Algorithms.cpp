//===- Algorithms.cpp - The algorithms that an FFT plan names -------------===//
//
// Each is written once, for both uses of the lanes that `Style` describes.
//
//===----------------------------------------------------------------------===//

#include "Algorithms.h"

#include "Sweep.h"

#include <map>

using namespace mlir;
using namespace mlir::qfft;
using Kind = TransformKind;

namespace {

struct Emitter {
  Kernel &kernel;
  const FftPlan &plan;
  Kind kind;
  const Style &style;
  const Sequence &in, &out;

  void emitButterfly() const;
  void emitHalf() const;
  void emitRader() const;
  void emitRealRader() const;

  void emitInner(Kind innerKind, const Sequence &from,
                 const Sequence &to) const {
    emitTransform(kernel, plan.children[0], innerKind,
                  plan.node == FftPlan::Node::Half ? style : style.at({}), from,
                  to);
  }
  ComplexExpr convolveByRader(Kind innerKind, const std::vector<Wide> &filter,
                              const ComplexExpr &x0, const Sequence &from,
                              const Sequence &spectrum,
                              const Sequence &to) const;
};

} // namespace

/// A null value is zero.
static Expr compute(const Butterfly::Step &step, ArrayRef<Expr> values) {
  using Op = Butterfly::Step::Op;
  Expr a = values[step.a], b = step.op == Op::Mul ? Expr() : values[step.b];
  if (!a)
    return b && step.op == Op::Sub ? -b : b;
  if (step.op == Op::Add || step.op == Op::Sub)
    return !b ? a : step.op == Op::Add ? a + b : a - b;
  return b ? fma(a, a.like(step.factor), b) : a * step.factor;
}

void Emitter::emitButterfly() const {
  using Op = Butterfly::Step::Op;
  const Butterfly &butterfly = Butterfly::get(plan.n, kind);
  std::multimap<int, int64_t> ready;
  for (auto [k, output] : llvm::enumerate(butterfly.outputs))
    ready.emplace(std::max(output.re, output.im), k);

  DenseMap<int, ComplexExpr> inputs;
  std::vector<Expr> values;
  for (const Butterfly::Step &step : butterfly.steps) {
    style.pace.keep(plan.n, values.size(), butterfly.steps.size());
    if (step.op == Op::Input) {
      if (!inputs.contains(step.a))
        inputs[step.a] = in.read(step.a, 1);
      values.push_back(step.b ? inputs[step.a].im : inputs[step.a].re);
    } else {
      values.push_back(compute(step, values));
    }
    for (auto [last, k] :
         llvm::make_range(ready.equal_range(values.size() - 1))) {
      auto [re, im] = butterfly.outputs[k];
      ComplexExpr result{values[re], im < 0 ? Expr() : values[im]};
      out.write(k, 1, kind == Kind::HalfToReal ? result : result.toComplex());
    }
  }
}

void Halves::joinEnds() const {
  if (isForward) {
    ComplexExpr z = from.read(0, 1);
    to.write(0, 1, ComplexExpr{z.re + z.im, {}}.toComplex());
    to.write(half, 1, ComplexExpr{z.re - z.im, {}}.toComplex());
  } else {
    Expr low = from.read(0, 1).re, high = from.read(half, 1).re;
    to.write(0, 1, {low + high, low - high});
  }
}

void Halves::join(const Index &k, const Lanes &lanes,
                  function_ref<ComplexExpr()> twiddle) const {
  Index mirror = half - k - (lanes.size() - 1);
  ComplexExpr x = from.read(k, lanes);
  ComplexExpr y = from.read(mirror, lanes.reversed());
  ComplexExpr even{x.re + y.re, x.im - y.im};
  ComplexExpr odd{x.re - y.re, x.im + y.im};
  odd = multiply(odd, twiddle());
  Expr weight = x.re.like(isForward ? 0.5 : 1);
  to.write(k, lanes,
           {fma(even.re, weight, odd.re), fma(even.im, weight, odd.im)});
  to.write(mirror, lanes.reversed(),
           {fma(even.re, weight, -odd.re), fma(-even.im, weight, odd.im)});
}

void Emitter::emitHalf() const {
  int64_t half = plan.n / 2;
  bool isForward = kind == Kind::RealToHalf;
  Sequence packed = Sequence::splitScratch(kernel, style, half);
  if (isForward)
    emitInner(Kind::Complex, asPairs(in, style), packed);
  Halves halves{half, isForward, isForward ? packed : in,
                isForward ? out : packed};
  halves.joinEnds();
  Sweep sweep(kernel.target, style, 1, half / 2);
  RootTable roots(plan.n);
  Twiddles twiddles(kernel, style.real, sweep.runs, sweep.lanes.size(),
                    style.transforms, [&](int64_t run, int64_t lane) {
                      Wide turned =
                          roots(sweep.getElement(run, lane)) * Wide(0, -1);
                      return isForward ? turned / 2.0L : std::conj(turned);
                    });
  sweep.emit(kernel, [&](const Index &run, const Index &k) {
    halves.join(k, sweep.lanes, [&] { return twiddles.read(run); });
  });
  if (!isForward) {
    packed.isDisposable = true;
    emitInner(Kind::Complex, packed.swapped(), asPairs(out, style).swapped());
  }
}

/// The powers of a generator modulo the prime `n`, or of its inverse.
static std::vector<int64_t> getPowers(int64_t n, bool inverse) {
  int64_t root = primitiveRoot(n);
  if (inverse)
    root = modularInverse(root, n);
  std::vector<int64_t> powers = {1};
  while (static_cast<int64_t>(powers.size()) < n - 1)
    powers.push_back(powers.back() * root % n);
  return powers;
}

static std::vector<Wide> getRaderFilter(int64_t n) {
  std::vector<Wide> filter(n - 1);
  llvm::transform(getPowers(n, /*inverse=*/true), filter.begin(), RootTable(n));
  return filter;
}

/// Where each number from 1 on stands in `powers`.
static std::vector<int64_t> getLogarithms(ArrayRef<int64_t> powers) {
  std::vector<int64_t> logarithms(powers.size() + 1);
  for (auto [exponent, power] : llvm::enumerate(powers))
    logarithms[power] = exponent;
  return logarithms;
}

/// Writes `x0` plus the cyclic convolution of `from` and `filter` to `to`, and
/// returns `x0` plus the sum of `from`. `spectrum` is working space.
ComplexExpr
Emitter::convolveByRader(Kind innerKind, const std::vector<Wide> &filter,
                         const ComplexExpr &x0, const Sequence &from,
                         const Sequence &spectrum, const Sequence &to) const {
  int64_t length = plan.n - 1;
  bool isComplex = innerKind == Kind::Complex;
  int64_t count = isComplex ? length : length / 2 + 1;

  emitInner(innerKind, from, spectrum);

  // A constant added to every result is that constant in bin 0.
  std::vector<Wide> bins = referenceTransform(filter);
  for (Wide &bin : bins)
    bin /= static_cast<long double>(length);
  ComplexExpr sum = spectrum.read(0, 1);
  Expr factor = sum.re.like(std::exchange(bins[0], 1).real());
  spectrum.write(0, 1, sum * ComplexExpr{factor, {}} + x0);
  Sequence product = spectrum.times(Sequence::table(
      kernel, style, count, [&](int64_t k) { return bins[k]; }));
  if (isComplex)
    emitInner(Kind::Complex, product.swapped(), to.swapped());
  else
    emitInner(Kind::HalfToReal, product, to);
  return sum + x0;
}

/// In the order of a generator's powers, the transform of the samples other
/// than the first is a cyclic convolution.
void Emitter::emitRader() const {
  int64_t n = plan.n;
  std::vector<int64_t> powers = getPowers(n, /*inverse=*/false);
  // Read backward, the powers are those of the inverse.
  powers.push_back(1);
  Lookup power(kernel, powers);
  Sequence permuted{
      [&](const Index &j, const Lanes &) { return in.read(power(j), 1); },
      [&](const Index &k, const Lanes &, const ComplexExpr &x) {
        out.write(power(n - 1 - k), 1, x);
      },
      false,
      {}};
  ComplexExpr x0 = in.read(0, 1);
  Sequence work = Sequence::scratch(kernel, style, n - 1);
  // On a line, the elements move one by one, in passes of their own.
  bool isLine = style.width > 1;
  auto copy = [&](const Sequence &from, const Sequence &to) {
    kernel.loop(0, isLine ? n - 1 : 0,
                [&](const Index &i) { to.write(i, 1, from.read(i, 1)); });
  };
  const Sequence &ends = isLine ? work : permuted;
  copy(permuted, work);
  out.write(
      0, 1,
      convolveByRader(Kind::Complex, getRaderFilter(n), x0, ends, work, ends));
  copy(work, permuted);
}

/// The sums `re + im` of a real signal's bins are its Hartley transform, which
/// is real, is its own inverse, and has the same structure.
void Emitter::emitRealRader() const {
  int64_t n = plan.n;
  bool isForward = kind == Kind::RealToHalf;
  std::vector<Wide> filter = getRaderFilter(n);
  for (Wide &root : filter)
    root = root.real() + root.imag();
  Lookup source(kernel, getLogarithms(getPowers(n, /*inverse=*/false)));
  Lookup target(kernel, getLogarithms(getPowers(n, /*inverse=*/true)));

  Sequence work = Sequence::scratch(kernel, style, n - 1, /*isComplex=*/false);
  ComplexExpr x0{in.read(0, 1).re, {}};
  kernel.loop(1, isForward ? n : n / 2 + 1, [&](const Index &j) {
    ComplexExpr x = in.read(j, 1);
    work.write(source(j), 1, {isForward ? x.re : x.re + x.im, {}});
    if (!isForward)
      work.write(source(n - j), 1, {x.re - x.im, {}});
  });
  ComplexExpr sum{convolveByRader(Kind::RealToHalf, filter, x0, work,
                                  Sequence::scratch(kernel, style, n / 2 + 1),
                                  work)
                      .re,
                  {}};
  out.write(0, 1, isForward ? sum.toComplex() : sum);
  kernel.loop(1, isForward ? n / 2 + 1 : n, [&](const Index &k) {
    ComplexExpr x = work.read(target(k), 1);
    if (isForward) {
      Expr mirror = work.read(target(n - k), 1).re;
      x = {(x.re + mirror) * 0.5, (x.re - mirror) * 0.5};
    }
    out.write(k, 1, x);
  });
}

void qfft::emitTransform(Kernel &kernel, const FftPlan &plan, Kind kind,
                         const Style &style, const Sequence &in,
                         const Sequence &out) {
  Emitter emitter{kernel, plan, kind, style, in, out};
  switch (plan.node) {
  case FftPlan::Node::Butterfly:
    return emitter.emitButterfly();
  case FftPlan::Node::Split:
  case FftPlan::Node::Grid:
    return emitCooleyTukey(kernel, plan, kind, style, in, out);
  case FftPlan::Node::Packed:
    return emitPacked(kernel, plan, style, in, out);
  case FftPlan::Node::Half:
    return emitter.emitHalf();
  case FftPlan::Node::Rader:
    return kind == Kind::Complex ? emitter.emitRader()
                                 : emitter.emitRealRader();
  case FftPlan::Node::Bluestein:
    return emitBluestein(kernel, plan, kind, style.at({}), in, out);
  case FftPlan::Node::Rows:
  case FftPlan::Node::Columns:
  case FftPlan::Node::Few:
  case FftPlan::Node::Runtime:
    llvm_unreachable("the plan was verified");
  }
}
