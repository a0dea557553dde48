//===- Passes.cpp - Butterflies that are chosen at run time ---------------===//
//
// Stockham's algorithm, which keeps the natural order. Before a pass there are
// `done` interleaved transforms of the length `radix * rest`; after it, `radix`
// times as many of the length `rest`. All kernels of a module share its code.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"

#include "Codegen/Fft/Algorithms.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Support/Limits.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::qfft;

namespace {

/// The words at the start of the memory. Each pass has `kFields` more.
enum Header : uint8_t { kLength, kCount, kZero, kHeaderWords };
enum Field : uint8_t { kRadix, kRest, kTwiddles, kFields };

} // namespace

static constexpr int64_t kWords = 96;
static_assert(kHeaderWords +
                  kFields * llvm::ConstantLog2<kMaxTransformLength>() <=
              kWords);
/// Larger primes are loops.
static constexpr int64_t kLargestUnrolledPrime = 13;

/// The best first. A length takes each as often as it can.
static std::vector<int64_t> getRadices(const Target &target) {
  std::vector<int64_t> radices = {1, 16, 12, 8, 10, 9, 6, 5, 4, 3, 7, 2};
  llvm::erase_if(radices, [&](int64_t radix) {
    return radix > 10 && 2 * radix > target.registers;
  });
  llvm::copy_if(llvm::seq_inclusive<int64_t>(11, kLargestPass),
                std::back_inserter(radices), isPrime);
  return radices;
}

Condition qfft::hasPasses(ImplicitLocOpBuilder &b, const Index &n) {
  if (std::optional<int64_t> known = n.getConstant())
    return largestPrimeFactor(*known) <= kLargestPass;
  // Exactly then `n` divides a high power of the product of the small primes.
  constexpr int64_t kMostFactor = INT64_MAX / kMaxTransformLength;
  Index power(b, b.getIndexAttr(1));
  int64_t factor = 1;
  for (int64_t prime = 2; prime <= kLargestPass; ++prime) {
    if (!isPrime(prime))
      continue;
    if (factor > kMostFactor / prime)
      power = power * std::exchange(factor, 1) % n;
    factor *= prime;
  }
  power = power * factor % n;
  for (int64_t exponent = 1; exponent < llvm::Log2_64(kMaxTransformLength);
       exponent *= 2)
    power = power * power % n;
  return power == 0;
}

Index Passes::countFloats(const Index &longest, int64_t vectorWidth) {
  // The radices of the longest transform add up to less.
  constexpr int64_t kMostRadixSum = 5 * kLargestPass;
  Index radixSum = min(longest + 1, kMostRadixSum);
  Index roots = 2 * longest + radixSum * (vectorWidth + kLargestPass / 2);
  return kWords + ceilDiv(2 * roots, vectorWidth) * vectorWidth;
}

Index Passes::countScratch(const Index &longest, int64_t lanes) {
  return (2 * longest + kLargestPass) * 2 * lanes;
}

namespace {

struct PassTables {
  PassTables(Kernel &kernel, const Buffer &memory, const Index &radix,
             const Index &rest, const Index &offset)
      : kernel(kernel), radix(radix), rest(rest),
        twiddles{memory.from(offset), radix,
                 kernel.target.getLanes(byteSize(memory.getScalarType()))},
        turns{twiddles.buffer.from(twiddles.countFloats(rest)), radix / 2 + 1,
              twiddles.width} {}

  /// Gives the offset at which its tables end.
  Index prepare(const Buffer &memory) const {
    Index columns = select(radix > kLargestUnrolledPrime && radix % 2 == 1,
                           turns.rows, 0, kernel.b);
    // The last pass has no twiddles.
    twiddles.fill(kernel, select(rest > 1, rest, 0, kernel.b), radix * rest);
    turns.fill(kernel, columns, radix);
    return turns.buffer.offset + turns.countFloats(columns) - memory.offset;
  }

  Kernel &kernel;
  Index radix, rest;
  RootGrid twiddles;
  /// The roots within a butterfly that is a loop.
  RootGrid turns;
};

/// The code of one pass, for any radix.
struct PassEmitter {
  void emit(ArrayRef<int64_t> radices) const {
    if (radices.empty())
      return emitLoops();
    kernel.branch(
        pass.radix == radices.front(), [&] { emitUnrolled(radices.front()); },
        [&] { emit(radices.drop_front()); });
  }

  using Body = function_ref<void(const Strided &in, const Strided &out)>;
  void forButterflies(const Index &radix, const Index &column,
                      Body body) const {
    Strided in = from.every(column * done),
            out = to.every(column * done * radix);
    Index legs = done * pass.rest;
    kernel.loop(0, done, [&](const Index &i) {
      // If LLVM saw that the legs keep their distance, it would hold a pointer
      // for each, and spill them all.
      Index zero = memory.loadWord(kZero);
      auto hide = [&](Strided side) {
        side.first.offset = max(side.first.offset, zero);
        side.step = max(side.step, zero);
        return side;
      };
      body(hide(in.every(i, legs)), hide(out.every(i, done)));
    });
  }

  void emitUnrolled(int64_t radix) const {
    auto emitColumn = [&](const Index &column) {
      RootGrid twiddles{pass.twiddles.buffer, radix, pass.twiddles.width};
      Strided factors = twiddles.getColumn(column);
      forButterflies(radix, column, [&](const Strided &in, const Strided &out) {
        Sequence legs{
            [&](const Index &j, const Lanes &) { return in.load(j, lanes); },
            [&](const Index &k, const Lanes &, const ComplexExpr &x) {
              out.store(k, k.is(0) || column.is(0)
                               ? x
                               : multiply(x, factors.loadOne(k, lanes)));
            },
            false,
            {}};
        emitTransform(kernel, FftPlan::butterfly(radix), TransformKind::Complex,
                      Style::inLanes(from.first.getScalarType(), lanes), legs,
                      legs);
      });
    };
    emitColumn(0);
    if (radix > 1)
      kernel.loop(1, pass.rest, emitColumn);
  }

  void emitLoops() const {
    kernel.loop(0, pass.rest, [&](const Index &column) {
      Strided factors = pass.twiddles.getColumn(column);
      forButterflies(
          pass.radix, column, [&](const Strided &in, const Strided &out) {
            emitPrime(in, [&](const Index &k, const ComplexExpr &x) {
              out.store(k, kernel.chooseParts(
                               column == 0, [&] { return x; },
                               [&] {
                                 return multiply(x, factors.loadOne(k, lanes));
                               }));
            });
          });
    });
  }

  /// Bins `k` and `radix - k` share their sums over pairs of mirrored inputs.
  void emitPrime(
      const Strided &in,
      function_ref<void(const Index &, const ComplexExpr &)> write) const {
    Index half = pass.radix / 2;
    ComplexExpr x0 = in.load(0, lanes);
    write(0, ComplexExpr::fromParts(kernel.reduce(
                 half, x0.getParts(),
                 [&](const Index &j, const Kernel::Values &total) {
                   ComplexExpr x = in.load(j + 1, lanes),
                               y = in.load(pass.radix - 1 - j, lanes);
                   ComplexExpr sum = x + y;
                   pairs.store(2 * j, sum);
                   pairs.store(2 * j + 1, x - y);
                   return (ComplexExpr::fromParts(total) + sum).getParts();
                 })));

    // Two bins at a time keep eight sums going.
    constexpr int64_t kBins = 2;
    Expr zero = x0.re.like(0);
    kernel.loop(0, ceilDiv(half, kBins), [&](const Index &run) {
      Index firstBin = 1 + kernel.getRunStart(run, kBins, half);
      SmallVector<Strided, kBins> turns;
      Kernel::Values sums;
      for (int64_t bin : llvm::seq(kBins)) {
        turns.push_back(pass.turns.getColumn(firstBin + bin));
        sums.append({x0.re, x0.im, zero, zero});
      }
      sums =
          kernel.reduce(half, sums, [&](const Index &j, Kernel::Values next) {
            ComplexExpr sum = pairs.load(2 * j, lanes),
                        difference = pairs.load(2 * j + 1, lanes);
            for (int64_t bin : llvm::seq(kBins)) {
              ComplexExpr turn = turns[bin].loadOne(j + 1, lanes);
              Expr *own = &next[4 * bin];
              own[0] = fma(sum.re, turn.re, own[0]);
              own[1] = fma(sum.im, turn.re, own[1]);
              own[2] = fma(-difference.im, turn.im, own[2]);
              own[3] = fma(difference.re, turn.im, own[3]);
            }
            return next;
          });
      for (int64_t bin : llvm::seq(kBins)) {
        const Expr *own = &sums[4 * bin];
        ComplexExpr even{own[0], own[1]}, odd{own[2], own[3]};
        write(firstBin + bin, even + odd);
        write(pass.radix - firstBin - bin, even - odd);
      }
    });
  }

  Kernel &kernel;
  const Buffer &memory;
  const PassTables &pass;
  int64_t lanes;
  Index done;
  Strided from, to, pairs;
};

} // namespace

static Index locate(const Index &pass, Field field) {
  return kHeaderWords + pass * kFields + field;
}

void Passes::prepare(Kernel &kernel, const Index &n) const {
  std::vector<int64_t> radices = getRadices(kernel.target);
  Lookup radixAt(kernel, radices);
  // Better 4 * 4 than 8 * 2.
  std::vector<int64_t> unwanted(radices.size());
  llvm::transform(radices, unwanted.begin(), [](int64_t radix) {
    return radix > 4 && !isPrime(radix) ? 2 : 0;
  });
  Lookup unwantedRestAt(kernel, unwanted);
  Index firstChoice = select(n == 1, 0, 1, kernel.b);
  Shape end = kernel.repeat({n, firstChoice, 0}, [&](Shape &state) {
    auto [rest, choice, count] = std::tuple(state[0], state[1], state[2]);
    Index radix = radixAt(choice), quotient = rest / radix;
    Condition fits =
        quotient * radix == rest && !(quotient == unwantedRestAt(choice));
    memory.storeWord(locate(count, kRadix), radix);
    memory.storeWord(locate(count, kRest), quotient);
    Index taken = select(fits, 1, 0, kernel.b);
    state = {select(fits, quotient, rest, kernel.b), choice + 1 - taken,
             count + taken};
    return state[0] > 1;
  });
  memory.storeWord(kLength, n);
  memory.storeWord(kZero, 0);
  memory.storeWord(kCount, end[2]);
  kernel.repeat({0, kWords}, [&](Shape &state) {
    auto [pass, offset] = std::pair(state[0], state[1]);
    memory.storeWord(locate(pass, kTwiddles), offset);
    state = {pass + 1,
             PassTables(kernel, memory, memory.loadWord(locate(pass, kRadix)),
                        memory.loadWord(locate(pass, kRest)), offset)
                 .prepare(memory)};
    return state[0] < end[2];
  });
}

static Strided select(const Condition &condition, const Strided &ifTrue,
                      const Strided &ifFalse, ImplicitLocOpBuilder &b) {
  Value memref = arith::SelectOp::create(
      b, condition.materialize(b), ifTrue.first.memref, ifFalse.first.memref);
  return {{&b, memref,
           select(condition, ifTrue.first.offset, ifFalse.first.offset, b)},
          select(condition, ifTrue.step, ifFalse.step, b),
          select(condition, ifTrue.toImaginary, ifFalse.toImaginary, b)};
}

static void emitPasses(Kernel &kernel, int64_t lanes, const Buffer &memory,
                       const Strided &from, const Strided &to,
                       const Strided &scratch) {
  std::vector<int64_t> unrolled = getRadices(kernel.target);
  llvm::erase_if(unrolled, [](int64_t radix) {
    return radix > kLargestUnrolledPrime && isPrime(radix);
  });
  Index n = memory.loadWord(kLength), count = memory.loadWord(kCount);
  kernel.repeat({0, 1}, [&](Shape &state) {
    auto [number, done] = std::pair(state[0], state[1]);
    auto field = [&, number = number](Field field) {
      return memory.loadWord(locate(number, field));
    };
    Index radix = field(kRadix), rest = field(kRest);
    PassTables pass(kernel, memory, radix, rest, field(kTwiddles));
    Index written = number % 2 * n;
    Strided source =
        select(number == 0, from, scratch.every(n - written), kernel.b);
    Strided target = select(rest == 1, to, scratch.every(written), kernel.b);
    PassEmitter{kernel, memory, pass,   lanes,
                done,   source, target, scratch.every(2 * n)}
        .emit(unrolled);
    state = {number + 1, done * radix};
    return state[0] < count;
  });
}

void Passes::run(Kernel &kernel, int64_t lanes, const Strided &from,
                 const Strided &to, const Buffer &scratch) const {
  const Target &target = kernel.target;
  // The name has all that the code depends on.
  std::string name =
      llvm::formatv("passes_{0}x{1}_{2}x{3}", lanes, memory.getScalarType(),
                    target.registers, target.vectorBytes);
  kernel.call(name, {memory, from.first, to.first, scratch},
              {from.step, from.toImaginary, to.step, to.toImaginary},
              [&](ArrayRef<Buffer> buffers, ArrayRef<Index> distances) {
                emitPasses(kernel, lanes, buffers[0],
                           {buffers[1], distances[0], distances[1]},
                           {buffers[2], distances[2], distances[3]},
                           Strided::vectors(buffers[3], lanes));
              });
}
