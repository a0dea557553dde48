//===- ElementTypes.h - The kinds of element that ops take ----------------===//

#ifndef QFFT_IR_ELEMENTTYPES_H
#define QFFT_IR_ELEMENTTYPES_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Value.h"

namespace mlir::qfft {

inline RankedTensorType tensorType(Value tensor) {
  return cast<RankedTensorType>(tensor.getType());
}
inline Type elementType(Value value) { return getElementTypeOrSelf(value); }
inline int64_t rankOf(Value tensor) { return tensorType(tensor).getRank(); }

inline bool isHalf(Type type) { return type.isF16() || type.isBF16(); }
inline bool isF32OrF64(Type type) { return type.isF32() || type.isF64(); }
inline bool isFloat(Type type) { return isHalf(type) || isF32OrF64(type); }
inline bool isI32(Type type) { return type.isSignlessInteger(32); }
inline bool isByte(Type type) {
  return type.isSignlessInteger(8) || type.isUnsignedInteger(8);
}
inline bool isStorage(Type type) {
  return isByte(type) || type.isSignlessInteger(16) ||
         type.isUnsignedInteger(16) || isI32(type);
}

inline bool isNibble(Type type) {
  return type.isSignlessInteger(4) || type.isUnsignedInteger(4);
}
inline bool isFloat8(Type type) {
  return isa<Float8E4M3FNType, Float8E4M3FNUZType, Float8E5M2Type,
             Float8E5M2FNUZType, Float8E4M3Type, Float8E4M3B11FNUZType,
             Float8E3M4Type>(type);
}
/// The further storage types of `quantize` and `dequantize`.
inline bool isNarrowStorage(Type type) {
  return isNibble(type) || isFloat8(type);
}

/// The type of a complex number's parts, or `type` itself.
inline Type partType(Type type) {
  auto complex = dyn_cast<ComplexType>(type);
  return complex ? complex.getElementType() : type;
}
inline bool isComplex(Type type) {
  return isa<ComplexType>(type) && isF32OrF64(partType(type));
}
inline bool isReal(Type type) {
  return isFloat(type) || (isa<IntegerType>(type) && !type.isSignedInteger() &&
                           llvm::is_contained({1U, 8U, 16U, 32U, 64U},
                                              type.getIntOrFloatBitWidth()));
}
inline bool isNumber(Type type) { return isReal(type) || isComplex(type); }
inline bool isHalfComplex(Type type) {
  return isa<ComplexType>(type) && isHalf(partType(type));
}
inline bool isAnyComplex(Type type) {
  return isComplex(type) || isHalfComplex(type);
}
/// Whether a transform takes `type`.
inline bool isSample(Type type) { return isReal(type) || isAnyComplex(type); }
/// Whether kernels and the C ABI take tensors of `type`.
inline bool isBufferElement(Type type) {
  return isSample(type) || isNarrowStorage(type);
}

/// The float type in which values of `type` are computed.
inline FloatType precisionOf(Type type) {
  if (partType(type).isF64())
    return Float64Type::get(type.getContext());
  return Float32Type::get(type.getContext());
}

/// `type` without its sign, as `arith` wants it.
inline Type signless(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return IntegerType::get(type.getContext(), integer.getWidth());
  return type;
}

/// The bytes that an element takes in memory, rounded up.
inline int64_t byteSize(Type type) {
  Type part = partType(type);
  int64_t bits = part.isIndex() ? 64 : part.getIntOrFloatBitWidth();
  return llvm::PowerOf2Ceil((bits + 7) / 8) * (part == type ? 1 : 2);
}

/// The least and greatest value of an integer type of at most 32 bits.
inline std::pair<int64_t, int64_t> storageLimits(Type type) {
  unsigned width = type.getIntOrFloatBitWidth();
  if (type.isUnsignedInteger())
    return {0, llvm::maxUIntN(width)};
  return {llvm::minIntN(width), llvm::maxIntN(width)};
}

/// Whether `tensor` is known to have exactly one element.
inline bool hasOneElement(Value tensor) {
  return llvm::all_of(tensorType(tensor).getShape(),
                      [](int64_t size) { return size == 1; });
}

} // namespace mlir::qfft

#endif // QFFT_IR_ELEMENTTYPES_H
