//===- Shuffles.cpp - Moving elements between the lanes of vectors --------===//
//
// The targets are halved again and again. Each half needs only some lanes of
// each source, so pairs of sources merge. For a transpose of `k` vectors, that
// gives the usual `log2 k` rounds.
//
//===----------------------------------------------------------------------===//

#include "Shuffles.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <map>

using namespace llvm;
using namespace mlir::qfft;

namespace {

struct Place {
  size_t vector;
  int64_t lane;
};
using Places = DenseMap<int64_t, Place>;
/// For each vector, the lanes that are wanted of it and their elements.
using Demand = std::map<size_t, std::map<int64_t, int64_t>>;

struct Router {
  Demand findDemand(ArrayRef<size_t> group, const Places &places) const {
    Demand demand;
    for (size_t target : group)
      for (int64_t element : targets[target])
        if (element != kAnyElement) {
          Place place = places.at(element);
          demand[place.vector][place.lane] = element;
        }
    return demand;
  }

  /// Makes `contents`, whose elements lie in `lhs` and `rhs`.
  size_t add(size_t lhs, size_t rhs, const Contents &contents,
             const Places &places) {
    SmallVector<int64_t, 16> mask;
    for (auto [lane, element] : enumerate(contents)) {
      Place place = element == kAnyElement
                        ? Place{lhs, static_cast<int64_t>(lane)}
                        : places.at(element);
      mask.push_back(place.lane + (place.vector == lhs ? 0 : width));
    }
    if (equal(mask, seq(width)))
      return lhs;
    network.shuffles.push_back({lhs, rhs, mask});
    return sourceCount + network.shuffles.size() - 1;
  }

  /// Packs the wanted lanes of two vectors into one, `span` lanes at a time.
  std::optional<Contents> pack(const Demand::mapped_type &first,
                               const Demand::mapped_type &second,
                               int64_t span) const {
    Contents contents;
    for (int64_t begin = 0; begin < width; begin += span) {
      for (const auto *lanes : {&first, &second})
        for (auto [lane, element] : make_range(
                 lanes->lower_bound(begin), lanes->lower_bound(begin + span)))
          contents.push_back(element);
      if (static_cast<int64_t>(contents.size()) > begin + span)
        return std::nullopt;
      contents.resize(begin + span, kAnyElement);
    }
    return contents;
  }

  void mergePairs(ArrayRef<size_t> group, Places &places) {
    Demand demand = findDemand(group, places);
    for (auto first = demand.begin(); first != demand.end(); ++first) {
      auto second = std::next(first);
      if (second == demand.end())
        break;
      std::optional<Contents> merged =
          pack(first->second, second->second, block);
      if (!merged)
        merged = pack(first->second, second->second, width);
      if (!merged)
        continue;
      size_t vector = add(first->first, second->first, *merged, places);
      for (auto [lane, element] : enumerate(*merged))
        if (element != kAnyElement)
          places[element] = {vector, static_cast<int64_t>(lane)};
      first = second;
    }
  }

  void route(ArrayRef<size_t> group, const Places &places) {
    std::vector<std::pair<size_t, size_t>> pending;
    for (size_t target : group) {
      Demand demand = findDemand(target, places);
      size_t first = demand.begin()->first;
      if (demand.size() > 2)
        pending.emplace_back(first, target);
      else
        network.results[target] =
            add(first, demand.rbegin()->first, targets[target], places);
    }
    // Targets that share their sources stay together.
    sort(pending);
    SmallVector<size_t> rest(make_second_range(pending));
    size_t middle = rest.size() / 2;
    for (ArrayRef<size_t> half : {ArrayRef(rest).take_front(middle),
                                  ArrayRef(rest).drop_front(middle)}) {
      if (half.empty())
        continue;
      Places own = places;
      mergePairs(half, own);
      route(half, own);
    }
  }

  ArrayRef<Contents> targets;
  size_t sourceCount;
  int64_t width, block;
  ShuffleNetwork network;
};

} // namespace

ShuffleNetwork ShuffleNetwork::find(ArrayRef<Contents> sources,
                                    ArrayRef<Contents> targets, int64_t block) {
  Places places;
  for (auto [vector, contents] : enumerate(sources))
    for (auto [lane, element] : enumerate(contents))
      if (element != kAnyElement)
        places.try_emplace(element, Place{vector, static_cast<int64_t>(lane)});
  auto width = static_cast<int64_t>(sources.front().size());
  Router router{targets, sources.size(), width, std::min(block, width), {}};
  router.network.results.resize(targets.size());
  router.route(to_vector(seq(targets.size())), places);
  return router.network;
}

std::vector<Contents> PackedPass::getContents(bool isInput) const {
  std::vector<Contents> vectors;
  for (int64_t group : seq(countGroups()))
    for (int64_t leg : seq(radix)) {
      Contents &contents = vectors.emplace_back();
      for (int64_t butterfly : seq(getFirst(group), getFirst(group) + lanes))
        // The last pass stores its repeated lanes too.
        contents.push_back(butterfly < group * lanes && !isLast() ? kAnyElement
                           : isInput
                               ? butterfly + leg * (n / radix)
                               : butterfly % done +
                                     done * (butterfly / done * radix + leg));
    }
  return vectors;
}
