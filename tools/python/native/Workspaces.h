//===- Workspaces.h - Memory that a thread keeps between calls ------------===//

#ifndef QFFT_PYTHON_WORKSPACES_H
#define QFFT_PYTHON_WORKSPACES_H

#include "llvm/ADT/SmallVector.h"

#include <list>
#include <memory>

namespace qfft::python {

inline constexpr size_t kAlignment = 64;

inline char *align(void *address) {
  auto *bytes = static_cast<char *>(address);
  return bytes + (-reinterpret_cast<uintptr_t>(bytes) & (kAlignment - 1));
}

/// The workspace of one call. From the second call with a key on, they get the
/// same memory while the thread has room to keep it, and so find the tables
/// that they left there.
class Workspace {
public:
  using Key = llvm::SmallVector<int64_t, 6>;

  Workspace(size_t bytes, const Key &key);
  Workspace(const Workspace &) = delete;
  ~Workspace();

  void *getMemory() const { return align(own.front().memory.get()); }
  bool hasTables() const { return hadTables; }
  /// Call it once the call has succeeded.
  void keepTables() { own.front().hasTables = !own.front().key.empty(); }

private:
  struct Block {
    Key key;
    std::unique_ptr<char[]> memory;
    size_t bytes = 0;
    bool hasTables = false;
  };
  /// The last used first.
  static std::list<Block> &getKept();

  /// One block, which is out of the thread's list during the call.
  std::list<Block> own;
  bool hadTables;
};

} // namespace qfft::python

#endif // QFFT_PYTHON_WORKSPACES_H
