//===- Shuffles.h - Moving elements between the lanes of vectors ----------===//

#ifndef QFFT_SUPPORT_FFT_SHUFFLES_H
#define QFFT_SUPPORT_FFT_SHUFFLES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <vector>

namespace mlir::qfft {

/// The element that each lane of a vector holds, or `kAnyElement`.
using Contents = llvm::SmallVector<int64_t, 16>;
inline constexpr int64_t kAnyElement = -1;

/// Shuffles of two vectors that make some vectors out of others. The sources
/// have the first numbers, and the result of each shuffle takes the next.
struct ShuffleNetwork {
  struct Shuffle {
    size_t lhs, rhs;
    llvm::SmallVector<int64_t, 16> mask;
  };
  /// Shuffles that stay within `block` lanes are the quickest.
  static ShuffleNetwork find(llvm::ArrayRef<Contents> sources,
                             llvm::ArrayRef<Contents> targets, int64_t block);

  std::vector<Shuffle> shuffles;
  /// The number of each target.
  std::vector<size_t> results;
};

/// One pass of Stockham's algorithm on a transform that lies in vectors. Each
/// group of vectors has a butterfly in each lane.
struct PackedPass {
  int64_t countGroups() const { return (n / radix + lanes - 1) / lanes; }
  /// The last group moves back, so as to end with the last butterfly.
  int64_t getFirst(int64_t group) const {
    return std::min(group * lanes, n / radix - lanes);
  }
  /// For each group and each leg of its butterflies.
  std::vector<Contents> getContents(bool isInput) const;
  bool isLast() const { return done * radix == n; }

  /// `done` is the product of the radices before.
  int64_t n, lanes, radix, done;
};

} // namespace mlir::qfft

#endif // QFFT_SUPPORT_FFT_SHUFFLES_H
