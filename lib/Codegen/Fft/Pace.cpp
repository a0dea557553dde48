//===- Pace.cpp - Prefetches that are spread over a transform -------------===//

#include "Pace.h"

using namespace mlir;
using namespace mlir::qfft;
using llvm::divideCeilSigned;

int64_t Pace::countWork(const FftPlan &plan, TransformKind kind) {
  using Node = FftPlan::Node;
  if (plan.node == Node::Butterfly)
    return plan.n;
  if (plan.node == Node::Half)
    return countWork(plan.children[0], TransformKind::Complex);
  if (plan.node == Node::Packed) {
    int64_t work = 0;
    for (int64_t radix : plan.getRadices())
      work += divideCeilSigned(plan.n / radix, plan.lanes) * radix;
    return work;
  }
  // Convolutions are slow enough for memory.
  if (plan.node != Node::Split && plan.node != Node::Grid)
    return 0;
  const FftPlan &first = plan.children[0], &second = plan.children[1];
  int64_t rows = kind == TransformKind::Complex ? first.n : first.n / 2 + 1;
  return divideCeilSigned(second.n, plan.lanes) * countWork(first, kind) +
         divideCeilSigned(rows, plan.lanes) *
             countWork(second, TransformKind::Complex);
}

void Pace::add(int64_t work, int64_t count,
               std::function<void(const Index &)> prefetch) {
  if (work > 0)
    streams.push_back({0, work, count, std::move(prefetch)});
}

Pace Pace::after(const Index &work) const {
  Pace later = *this;
  for (Stream &stream : later.streams)
    stream.done = stream.done + work;
  return later;
}

void Pace::keep(int64_t work, int64_t part, int64_t parts) const {
  // A fixed-point rate saves a division.
  constexpr int64_t kOne = 1 << 20;
  for (const Stream &stream : streams) {
    int64_t count = divideCeilSigned(work * stream.count, stream.work);
    int64_t rate = divideCeilSigned(stream.count * kOne, stream.work);
    for (int64_t i :
         llvm::seq(count * part / parts, count * (part + 1) / parts))
      stream.prefetch(stream.done * rate / kOne + i);
  }
}
