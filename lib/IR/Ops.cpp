//===- Ops.cpp - The generated ops and their custom syntax ----------------===//

#include "qfft/IR/Ops.h"

#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace mlir::qfft;

using Operands = SmallVectorImpl<OpAsmParser::UnresolvedOperand>;

/// An attribute without its prefix, which `oilist` cannot parse by itself.
template <typename AttrTy>
static ParseResult parseBare(OpAsmParser &parser, AttrTy &attr) {
  return parser.parseCustomAttributeWithFallback(attr);
}

template <typename AttrTy>
static void printBare(OpAsmPrinter &printer, Operation *, AttrTy attr) {
  printer.printStrippedAttrOrType(attr);
}

/// A size is a number or an `index` value.
static ParseResult parseMixedSize(OpAsmParser &parser, Operands &dynamic,
                                  IntegerAttr &size) {
  OpAsmParser::UnresolvedOperand operand;
  int64_t value = ShapedType::kDynamic;
  OptionalParseResult isOperand = parser.parseOptionalOperand(operand);
  if (isOperand.has_value() ? failed(*isOperand)
                            : failed(parser.parseInteger(value)))
    return failure();
  if (isOperand.has_value())
    dynamic.push_back(operand);
  size = parser.getBuilder().getI64IntegerAttr(value);
  return success();
}

static void printMixedSize(OpAsmPrinter &printer, Operation *,
                           OperandRange dynamic, IntegerAttr size) {
  if (ShapedType::isDynamic(size.getInt()))
    printer << dynamic.back();
  else
    printer << size.getInt();
}

static ParseResult parseWindowAndLength(OpAsmParser &parser, Operands &operands,
                                        IntegerAttr &length) {
  if (succeeded(parser.parseOptionalKeyword("window")) &&
      parser.parseOperand(operands.emplace_back()))
    return failure();
  if (succeeded(parser.parseOptionalKeyword("length")))
    return parseMixedSize(parser, operands, length);
  return success();
}

static void printWindowAndLength(OpAsmPrinter &printer, Operation *op,
                                 OperandRange operands, IntegerAttr length) {
  if (Value window = qfft::detail::findTensor(operands))
    printer << " window " << window;
  if (length) {
    printer << " length ";
    printMixedSize(printer, op, operands, length);
  }
}

#define GET_OP_CLASSES
#include "qfft/IR/Ops.cpp.inc"
