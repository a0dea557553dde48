//===- Packed.cpp - A short transform that stays in registers -------------===//
//
// Stockham's algorithm, with the lanes over the butterflies of each pass.
// Unlike a grid's, all lanes are busy however few elements there are.
//
//===----------------------------------------------------------------------===//

#include "Algorithms.h"
#include "Support/Fft/Shuffles.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

namespace {

/// Emits each shuffle when it is first needed.
class Shuffled {
public:
  Shuffled(std::vector<ComplexExpr> sources, ShuffleNetwork network)
      : sourceCount(sources.size()), vectors(std::move(sources)),
        network(std::move(network)) {
    vectors.resize(sourceCount + this->network.shuffles.size());
  }
  ComplexExpr operator[](size_t target) { return get(network.results[target]); }

private:
  ComplexExpr get(size_t number) {
    if (vectors[number].re)
      return vectors[number];
    const auto &wanted = network.shuffles[number - sourceCount];
    ComplexExpr lhs = get(wanted.lhs), rhs = get(wanted.rhs);
    // All that takes these two goes now, which frees their registers.
    for (Expr ComplexExpr::*part : {&ComplexExpr::re, &ComplexExpr::im})
      for (auto [i, shuffle] : llvm::enumerate(network.shuffles))
        if (shuffle.lhs == wanted.lhs && shuffle.rhs == wanted.rhs)
          vectors[sourceCount + i].*part =
              pickLanes(lhs.*part, rhs.*part, shuffle.mask);
    return vectors[number];
  }

  size_t sourceCount;
  std::vector<ComplexExpr> vectors;
  ShuffleNetwork network;
};

} // namespace

void qfft::emitPacked(Kernel &kernel, const FftPlan &plan, const Style &style,
                      const Sequence &in, const Sequence &out) {
  int64_t n = plan.n, lanes = plan.lanes, done = 1;
  RootTable roots(n);
  Style inner = Style::inLanes(style.real, lanes).at(style.pace);
  std::vector<ComplexExpr> results;
  std::vector<Contents> contents;
  for (int64_t radix : plan.getRadices()) {
    PackedPass pass{n, lanes, radix, done};
    std::optional<Shuffled> inputs;
    if (!contents.empty())
      inputs.emplace(results, ShuffleNetwork::find(
                                  contents, pass.getContents(/*isInput=*/true),
                                  kBlockBytes / byteSize(style.real)));
    contents = pass.getContents(/*isInput=*/false);
    results.assign(contents.size(), {});
    std::optional<Twiddles> twiddles;
    if (!pass.isLast())
      twiddles.emplace(
          kernel, style.real, pass.countGroups() * (radix - 1), lanes, lanes,
          [&](int64_t row, int64_t lane) {
            int64_t butterfly = pass.getFirst(row / (radix - 1)) + lane;
            return roots(butterfly / done * done * (row % (radix - 1) + 1));
          });
    for (int64_t group : llvm::seq(pass.countGroups())) {
      int64_t first = pass.getFirst(group);
      Sequence legs{
          [&](const Index &j, const Lanes &) {
            return inputs ? (*inputs)[group * radix + *j.getConstant()]
                          : in.read(first + j * (n / radix), lanes);
          },
          [&](const Index &k, const Lanes &, const ComplexExpr &x) {
            if (pass.isLast())
              return out.write(first + k * (n / radix), lanes, x);
            bool isPlain = k.is(0) || first + lanes <= done;
            results[group * radix + *k.getConstant()] =
                isPlain
                    ? x
                    : multiply(x, twiddles->read(group * (radix - 1) + k - 1));
          },
          false,
          {}};
      emitTransform(kernel, FftPlan::butterfly(radix), TransformKind::Complex,
                    inner, legs, legs);
      inner.pace = inner.pace.after(radix);
    }
    done *= radix;
  }
}
