//===- Layout.h - Layout strings such as NCHW16c --------------------------===//

#ifndef QFFT_SUPPORT_LAYOUT_H
#define QFFT_SUPPORT_LAYOUT_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace mlir::qfft {

class Layout {
public:
  struct Dim {
    /// Always the capital letter.
    char axis;
    /// The size of an inner block, or 0 for the outer part of the axis.
    int64_t block;
    /// How far one step on this dim moves along the axis.
    int64_t step;
  };

  static llvm::Expected<Layout> parse(llvm::StringRef text);
  /// For text that is known to be valid.
  static Layout get(llvm::StringRef text) {
    return llvm::cantFail(parse(text));
  }

  llvm::StringRef str() const { return text; }
  llvm::ArrayRef<Dim> getDims() const { return dims; }
  int64_t getRank() const { return dims.size(); }
  /// The capital letters, in order.
  std::string getAxes() const;
  /// Whether the capital letters are `axes`, in any order.
  bool hasAxes(llvm::StringRef axes) const;
  bool isBlocked() const { return getAxes().size() != dims.size(); }
  /// The dim that holds the outer part of `axis`.
  int64_t findOuter(char axis) const;
  /// The product of the blocks of `axis`.
  int64_t getBlocking(char axis) const { return dims[findOuter(axis)].step; }

  bool operator==(const Layout &other) const { return text == other.text; }
  bool operator!=(const Layout &other) const { return text != other.text; }

private:
  std::string text;
  llvm::SmallVector<Dim, 6> dims;
};

} // namespace mlir::qfft

#endif // QFFT_SUPPORT_LAYOUT_H
