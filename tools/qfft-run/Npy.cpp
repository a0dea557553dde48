//===- Npy.cpp - NumPy's file format --------------------------------------===//

#include "Npy.h"

#include "Files.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "qfft/IR/Constant.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Support/Limits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::qfft;
using llvm::createStringError;
using llvm::Expected;
using llvm::formatv;

static constexpr StringLiteral kMagic = "\x93NUMPY";

/// NumPy has no such type.
static bool travelsAsBits(Type element) {
  return element.isBF16() || isFloat8(element) || isHalfComplex(element);
}

/// NumPy's letter for the kind of a type, and its size.
static std::string getTypeCode(Type element) {
  char kind = isComplex(element)                                      ? 'c'
              : travelsAsBits(element) || element.isUnsignedInteger() ? 'u'
              : isa<FloatType>(element)                               ? 'f'
              : element.isInteger(1)                                  ? 'b'
                                                                      : 'i';
  return formatv("{0}{1}", kind, byteSize(element));
}

static Type parseTypeCode(StringRef code, Type expected) {
  // ml_dtypes saves its types as raw bytes, and one float8 as a float.
  bool isRaw = code == ("V" + Twine(byteSize(expected))).str() ||
               (isFloat8(expected) && code == "f1");
  if ((travelsAsBits(expected) || isNibble(expected)) &&
      (isRaw || code == getTypeCode(expected)))
    return expected;
  Builder b(expected.getContext());
  SmallVector<Type> types = {b.getI1Type(), b.getF16Type()};
  for (Type real : {b.getF32Type(), b.getF64Type()})
    types.append({real, ComplexType::get(real)});
  for (unsigned width : {8, 16, 32, 64})
    types.append(
        {b.getIntegerType(width), b.getIntegerType(width, /*isSigned=*/false)});
  auto *found = llvm::find_if(
      types, [&](Type type) { return getTypeCode(type) == code; });
  return found == types.end() ? Type() : *found;
}

/// The part of the value of `key` that the group in `pattern` matches.
static std::optional<StringRef> findEntry(StringRef header, StringRef key,
                                          StringRef pattern) {
  SmallVector<StringRef> groups;
  if (!llvm::Regex(("['\"]" + key + "['\"] *: *" + pattern).str())
           .match(header, &groups))
    return std::nullopt;
  return groups[1];
}

static Expected<StringRef> consumeHeader(StringRef &contents) {
  if (!contents.consume_front(kMagic) || contents.size() < 6)
    return createStringError("this is not a .npy file");
  int version = static_cast<uint8_t>(contents[0]);
  if (version < 1 || version > 3)
    return createStringError(
        formatv("the .npy version must be 1, 2 or 3, but is {0}", version));
  size_t lengthBytes = version == 1 ? 2 : 4;
  uint32_t length = 0;
  std::memcpy(&length, contents.data() + 2, lengthBytes);
  contents = contents.drop_front(2 + lengthBytes);
  if (contents.size() < length)
    return createStringError("the .npy header is cut short");
  StringRef header = contents.take_front(length);
  contents = contents.drop_front(length);
  return header;
}

static std::optional<SmallVector<int64_t>> parseShape(StringRef text) {
  SmallVector<int64_t> shape;
  for (text = text.trim(); !text.empty(); text = text.trim()) {
    int64_t &size = shape.emplace_back();
    if (text.consumeInteger(10, size) || size < 0 || size > kMaxSize ||
        shape.size() > kMaxRank)
      return std::nullopt;
    // Python 2 wrote long integers as "3L".
    text = text.ltrim("L ");
    if (!text.consume_front(",") && !text.empty())
      return std::nullopt;
  }
  return shape;
}

static void copyFromFortranOrder(StringRef data, ArrayRef<int64_t> shape,
                                 int64_t width, char *bytes) {
  SmallVector<int64_t> strides = computeStrides(shape);
  for (int64_t source = 0; source * width < static_cast<int64_t>(data.size());
       ++source) {
    int64_t rest = source, target = 0;
    for (auto [size, stride] : llvm::zip_equal(shape, strides)) {
      target += rest % size * stride;
      rest /= size;
    }
    llvm::copy(data.substr(source * width, width), &bytes[target * width]);
  }
}

/// Takes the header off the front of `contents`.
static Expected<NpyHeader> parseHeader(StringRef &contents, Type expected) {
  Expected<StringRef> header = consumeHeader(contents);
  if (!header)
    return header.takeError();
  auto code = findEntry(*header, "descr", "['\"]([<>|=][[:alnum:]]+)['\"]");
  auto order = findEntry(*header, "fortran_order", "(True|False)");
  auto sizes = findEntry(*header, "shape", "\\(([^)]*)\\)");
  auto shape = sizes ? parseShape(*sizes) : std::nullopt;
  if (!code || !order || !shape)
    return createStringError("the .npy header does not describe a plain array "
                             "within qfft's limits");
  Type element = parseTypeCode(code->drop_front(), expected);
  // Complex halves may also come as pairs of floats.
  if (isHalfComplex(expected) && element == partType(expected) &&
      *order == "False" && !shape->empty() && shape->back() == 2) {
    element = expected;
    shape->pop_back();
  }
  if (!element)
    return createStringError(
        formatv("expected {0}, but the dtype is '{1}'", expected, *code));
  return NpyHeader{element, *shape, code->str(), *order == "True"};
}

Expected<NpyHeader> NpyHeader::consume(StringRef &start, uint64_t fileBytes,
                                       Type expected) {
  uint64_t unseen = fileBytes - start.size();
  Expected<NpyHeader> header = parseHeader(start, expected);
  if (!header)
    return header;
  uint64_t needed = byteSize(header->element), found = unseen + start.size();
  for (int64_t size : header->shape)
    needed = llvm::SaturatingMultiply<uint64_t>(needed, size);
  if (found != needed)
    return createStringError(formatv(
        "{0} takes {1} bytes, but the file has {2} after its header",
        RankedTensorType::get(header->shape, header->element), needed, found));
  return header;
}

Expected<Array> NpyHeader::decode(StringRef contents) const {
  Expected<Array> array = Array::create(element, shape);
  if (!array)
    return array;
  // The file has a byte for each 4-bit element.
  std::vector<char> nibbles(isNibble(element) ? contents.size() : 0);
  MutableArrayRef<char> bytes =
      isNibble(element) ? MutableArrayRef(nibbles) : array->getBytes();
  if (isFortran)
    copyFromFortranOrder(contents, shape, byteSize(element), bytes.data());
  else
    llvm::copy(contents, bytes.begin());
  int64_t width = byteSize(partType(element));
  if (code.front() == '>')
    for (char *word = bytes.begin(); word != bytes.end(); word += width)
      std::reverse(word, word + width);
  for (char byte : code[1] == 'V' ? ArrayRef<char>() : ArrayRef(nibbles))
    if (auto [least, most] = storageLimits(element);
        static_cast<int8_t>(byte) < least || static_cast<int8_t>(byte) > most)
      return createStringError(
          formatv("the array has values outside [{0}, {1}], the range of {2}",
                  least, most, element));
  packNibbles(nibbles, array->getBytes().data());
  return array;
}

Expected<Array> qfft::parseNpy(StringRef contents, Type expected) {
  Expected<NpyHeader> header =
      NpyHeader::consume(contents, contents.size(), expected);
  return header ? header->decode(contents) : header.takeError();
}

std::string qfft::printNpyHeader(Type element, ArrayRef<int64_t> shape) {
  constexpr size_t kPreambleBytes = 10, kAlignment = 64;
  std::string header = formatv(
      "{{'descr': '{0}{1}', 'fortran_order': False, 'shape': ({2:$[, ]}{3}), }",
      byteSize(element) == 1 ? '|' : '<', getTypeCode(element),
      llvm::iterator_range(shape), shape.size() == 1 ? "," : "");
  header.resize(llvm::alignTo(kPreambleBytes + header.size() + 1, kAlignment) -
                    kPreambleBytes,
                ' ');
  header.back() = '\n';
  std::string contents = kMagic.str();
  contents += {1, 0, static_cast<char>(header.size()),
               static_cast<char>(header.size() >> 8)};
  return contents + header;
}

std::string qfft::printNpy(const Array &array) {
  std::string contents =
      printNpyHeader(array.getElementType(), array.getShape());
  appendNpyElements(array, contents);
  return contents;
}

void qfft::appendNpyElements(const Array &array, std::string &contents) {
  Type element = array.getElementType();
  ArrayRef<char> bytes = array.getBytes();
  if (!isNibble(element)) {
    contents.append(bytes.begin(), bytes.end());
    return;
  }
  for (int64_t i : llvm::seq(llvm::product_of(array.getShape()))) {
    int bits = (bytes[i / 2] >> (i % 2 * 4)) & 0xf;
    contents += static_cast<char>(
        element.isUnsignedInteger() ? bits : llvm::SignExtend32<4>(bits));
  }
}
