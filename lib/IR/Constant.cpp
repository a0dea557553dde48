//===- Constant.cpp - The numbers in a constant tensor --------------------===//

#include "qfft/IR/Constant.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Matchers.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

template <typename T>
static T read(const char *bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

Constant::Constant(ShapedType type, ArrayRef<char> data)
    : type(type), data(data), width(byteSize(type.getElementType())),
      splat(static_cast<int64_t>(data.size()) == width && size() > 0) {}

std::optional<Constant> Constant::get(Attribute attribute) {
  auto elements = dyn_cast_or_null<ElementsAttr>(attribute);
  if (!elements)
    return std::nullopt;
  ShapedType type = elements.getShapedType();
  Type element = type.getElementType();
  // Booleans are packed into bits.
  if (!isBufferElement(element) || element.isInteger(1))
    return std::nullopt;
  if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(attribute))
    return Constant(type, dense.getRawData());
  auto resource = dyn_cast<DenseResourceElementsAttr>(attribute);
  if (!resource || static_cast<int64_t>(resource.getData().size()) !=
                       type.getNumElements() * byteSize(element))
    return std::nullopt;
  return Constant(type, resource.getData());
}

std::optional<Constant> Constant::get(Value value) {
  Attribute attribute;
  if (!matchPattern(value, m_Constant(&attribute)))
    return std::nullopt;
  return get(attribute);
}

std::vector<char> Constant::expand() const {
  if (!splat)
    return data.take_front(size() * width).vec();
  std::vector<char> all(size() * width);
  for (int64_t position = 0; position < size(); ++position)
    llvm::copy(data, &all[position * width]);
  return all;
}

int64_t Constant::integer(int64_t position) const {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes(position).data(), width);
  unsigned used = type.getElementTypeBitWidth();
  return type.getElementType().isUnsignedInteger()
             ? static_cast<int64_t>(bits & llvm::maxUIntN(used))
             : llvm::SignExtend64(bits, used);
}

double Constant::real(int64_t position, int part) const {
  auto element = cast<FloatType>(partType(type.getElementType()));
  const char *start = bytes(position).data() + part * width / 2;
  if (element.isF64())
    return read<double>(start);
  if (element.isF32())
    return read<float>(start);
  APInt bits(element.getWidth(),
             isHalf(element) ? read<uint16_t>(start) : read<uint8_t>(start));
  return APFloat(element.getFloatSemantics(), bits).convertToDouble();
}

DenseElementsAttr
Constant::gather(ShapedType resultType,
                 function_ref<int64_t(int64_t)> source) const {
  int64_t count = resultType.getNumElements();
  if (splat && count > 0)
    return DenseElementsAttr::getFromRawBuffer(resultType, data);
  std::vector<char> result(count * width);
  for (int64_t position = 0; position < count; ++position)
    llvm::copy(bytes(source(position)), &result[position * width]);
  return DenseElementsAttr::getFromRawBuffer(resultType, result);
}

std::optional<int64_t> qfft::getSplatInteger(Value tensor) {
  std::optional<Constant> constant = Constant::get(tensor);
  if (!constant || !constant->isSplat())
    return std::nullopt;
  return constant->integer();
}

size_t qfft::packNibbles(ArrayRef<char> elements, char *packed) {
  size_t count = elements.size();
  for (size_t i = 0; i < count; i += 2)
    packed[i / 2] =
        static_cast<char>((elements[i] & 0xf) |
                          (i + 1 < count ? (elements[i + 1] & 0xf) << 4 : 0));
  return (count + 1) / 2;
}

DenseElementsAttr qfft::makeIntegers(ShapedType type,
                                     function_ref<int64_t(int64_t)> valueAt) {
  int64_t width = byteSize(type.getElementType());
  std::vector<char> data(type.getNumElements() * width);
  int64_t mask = isNibble(type.getElementType()) ? 0xf : -1;
  for (int64_t position = 0, end = type.getNumElements(); position < end;
       ++position) {
    int64_t value = valueAt(position) & mask;
    std::memcpy(&data[position * width], &value, width);
  }
  return DenseElementsAttr::getFromRawBuffer(type, data);
}

DenseElementsAttr qfft::makeFloats(ShapedType type,
                                   function_ref<double(int64_t)> valueAt) {
  auto element = cast<FloatType>(type.getElementType());
  bool isF64 = element.isF64(), isF32 = element.isF32();
  auto bitsAt = [&](int64_t position) -> int64_t {
    double value = valueAt(position);
    if (isF64)
      return llvm::bit_cast<int64_t>(value);
    if (isF32)
      return llvm::bit_cast<int32_t>(static_cast<float>(value));
    APFloat narrow(value);
    bool inexact = false;
    narrow.convert(element.getFloatSemantics(), APFloat::rmNearestTiesToEven,
                   &inexact);
    return narrow.bitcastToAPInt().getSExtValue();
  };
  return makeIntegers(type, bitsAt);
}
