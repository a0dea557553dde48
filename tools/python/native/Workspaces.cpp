//===- Workspaces.cpp - Memory that a thread keeps between calls ----------===//

#include "Workspaces.h"

#include <algorithm>
#include <utility>

using namespace qfft::python;

static constexpr size_t kMostBytes = 128 << 20, kMostBlocks = 16;

std::list<Workspace::Block> &Workspace::getKept() {
  thread_local std::list<Block> kept;
  return kept;
}

Workspace::Workspace(size_t bytes, const Key &key) {
  std::list<Block> &kept = getKept();
  auto found = std::find_if(kept.begin(), kept.end(), [&](const Block &block) {
    return block.key == key;
  });
  if (found == kept.end())
    own.emplace_back().key = key;
  else
    own.splice(own.end(), kept, found);
  Block &block = own.front();
  hadTables = std::exchange(block.hasTables, false);
  if (block.memory && bytes <= block.bytes)
    return;
  block.memory.reset(new char[bytes + kAlignment]);
  block.bytes = bytes;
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
