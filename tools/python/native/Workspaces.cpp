//===- Workspaces.cpp - Memory that a thread keeps between calls ----------===//

#include "Workspaces.h"

#include <algorithm>
#include <utility>

using namespace qfft::python;

static constexpr size_t kMostBytes = 128 << 20, kMostBlocks = 32;

std::list<Workspace::Block> &Workspace::getKept() {
  thread_local std::list<Block> kept;
  return kept;
}

Workspace::Workspace(size_t bytes, const Key &key) {
  std::list<Block> &kept = getKept();
  auto find = [&](const Key &wanted) {
    return std::find_if(kept.begin(), kept.end(), [&](const Block &block) {
      return block.key == wanted;
    });
  };
  auto found = find(key);
  // New pages cost more than tables do, so a new key is only noted, and its
  // call takes the memory of those that have none.
  if (found == kept.end() && !key.empty()) {
    kept.emplace_front().key = key;
    found = find({});
  }
  if (found == kept.end())
    own.emplace_back();
  else
    own.splice(own.end(), kept, found);
  Block &block = own.front();
  hadTables = std::exchange(block.hasTables, false);
  if (block.memory && bytes <= block.bytes)
    return;
  // With room to grow, ever longer transforms seldom need new pages.
  size_t room =
      block.key.empty() && 2 * bytes <= kMostBytes / 2 ? 2 * bytes : bytes;
  block.memory.reset(new char[room + kAlignment]);
  block.bytes = room;
}

Workspace::~Workspace() {
  if (own.front().bytes > kMostBytes)
    return;
  std::list<Block> &kept = getKept();
  kept.splice(kept.begin(), own);
  size_t count = 0, bytes = 0;
  kept.erase(std::find_if(kept.begin(), kept.end(),
                          [&](const Block &block) {
                            bytes += block.bytes;
                            return ++count > kMostBlocks || bytes > kMostBytes;
                          }),
             kept.end());
}
