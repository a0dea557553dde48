//===- Constant.h - The numbers in a constant tensor ----------------------===//

#ifndef QFFT_IR_CONSTANT_H
#define QFFT_IR_CONSTANT_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Value.h"

namespace mlir::qfft {

/// Reads `dense` and `dense_resource` attributes alike, by flat position. A
/// tensor of one repeated value answers at any position.
class Constant {
public:
  static std::optional<Constant> get(Attribute attribute);
  static std::optional<Constant> get(Value value);

  ShapedType getType() const { return type; }
  int64_t size() const { return type.getNumElements(); }
  bool isSplat() const { return splat; }
  /// How many positions it takes to see every value.
  int64_t storedSize() const { return splat ? 1 : size(); }

  ArrayRef<char> bytes(int64_t position) const {
    return data.slice(splat ? 0 : position * width, width);
  }
  /// All elements, repeated if need be.
  std::vector<char> expand() const;
  int64_t integer(int64_t position = 0) const;
  /// For a complex tensor, `part` 1 is the imaginary one.
  double real(int64_t position = 0, int part = 0) const;

  /// The constant of `resultType` whose element at each position is this one's
  /// at `source(position)`, both flat.
  DenseElementsAttr gather(ShapedType resultType,
                           function_ref<int64_t(int64_t)> source) const;

private:
  Constant(ShapedType type, ArrayRef<char> data);

  ShapedType type;
  ArrayRef<char> data;
  int64_t width;
  bool splat;
};

/// The value of an integer tensor whose elements are all one constant.
std::optional<int64_t> getSplatInteger(Value tensor);

/// Writes 4-bit `elements`, which have a byte each, two to a byte. Returns the
/// number of bytes. `packed` may be where the elements are.
size_t packNibbles(ArrayRef<char> elements, char *packed);

/// A constant of integers, or of floats rounded from doubles.
DenseElementsAttr makeIntegers(ShapedType type,
                               function_ref<int64_t(int64_t)> valueAt);
DenseElementsAttr makeFloats(ShapedType type,
                             function_ref<double(int64_t)> valueAt);

} // namespace mlir::qfft

#endif // QFFT_IR_CONSTANT_H
