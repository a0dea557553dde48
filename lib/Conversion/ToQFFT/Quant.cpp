//===- Quant.cpp - The casts of the quant dialect as qfft ops -------------===//

#include "mlir/Dialect/Quant/IR/Quant.h"
#include "Import.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::qfft;
using llvm::createStringError;

namespace {

/// What a quantized type says, as operands and attributes.
struct Parameters {
  Type storage;
  Value scale, zeroPoint;
  IntegerAttr axis, blockSize;
};

/// Scales and zero points for blocks of a tensor.
struct Table {
  SmallVector<double> scales;
  SmallVector<int64_t> zeroPoints;
  /// The shape of the qfft parameters, and where each finds its entry.
  SmallVector<int64_t> shape;
  std::function<int64_t(int64_t)> source = [](int64_t i) { return i; };
};

} // namespace

/// qfft blocks one axis, so the values repeat along the other blocked ones.
static llvm::Error readBlocks(Builder &b,
                              quant::UniformQuantizedSubChannelType type,
                              RankedTensorType tensor, Table &table,
                              Parameters &parameters) {
  if (!tensor.hasStaticShape())
    return createStringError("a sub-channel type needs a static shape");
  for (const APFloat &scale : type.getScales().getValues<APFloat>())
    table.scales.push_back(scale.convertToDouble());
  for (const APInt &zero : type.getZeroPoints().getValues<APInt>())
    table.zeroPoints.push_back(type.isSigned() ? zero.getSExtValue()
                                               : zero.getZExtValue());
  SmallVector<int64_t> blocks(tensor.getShape());
  for (auto [dim, size] : type.getBlockSizeInfo())
    blocks[dim] = size;
  int64_t axis = llvm::max_element(blocks) - blocks.begin();
  parameters.axis = b.getI64IntegerAttr(axis);
  parameters.blockSize = b.getI64IntegerAttr(blocks[axis]);
  table.shape.assign(tensor.getShape().begin(), tensor.getShape().end());
  table.shape[axis] =
      llvm::divideCeil(table.shape[axis], std::max<int64_t>(blocks[axis], 1));
  blocks[axis] = 1;
  table.source = [blocks, strides = computeStrides(table.shape),
                  entries = computeStrides(
                      type.getScales().getType().getShape())](int64_t i) {
    SmallVector<int64_t> position = mlir::delinearize(i, strides);
    for (auto [along, block] : llvm::zip_equal(position, blocks))
      along /= block;
    return linearize(position, entries);
  };
  return llvm::Error::success();
}

static llvm::Expected<Parameters> getParameters(ImplicitLocOpBuilder &b,
                                                RankedTensorType tensor) {
  auto type = cast<quant::QuantizedType>(tensor.getElementType());
  Parameters parameters;
  parameters.storage =
      getIntegerType(b, type.getStorageTypeIntegralWidth(), !type.isSigned());
  if (!isStorage(parameters.storage) && !isNibble(parameters.storage))
    return createStringError(
        "its storage is not i4, u4, i8, u8, i16, u16 or i32");
  Table table;
  if (auto whole = dyn_cast<quant::UniformQuantizedType>(type)) {
    table.scales = {whole.getScale()};
    table.zeroPoints = {whole.getZeroPoint()};
  } else if (auto each = dyn_cast<quant::UniformQuantizedPerAxisType>(type)) {
    table.scales.assign(each.getScales().begin(), each.getScales().end());
    table.zeroPoints.assign(each.getZeroPoints().begin(),
                            each.getZeroPoints().end());
    table.shape = {static_cast<int64_t>(table.scales.size())};
    parameters.axis = b.getI64IntegerAttr(each.getQuantizedDimension());
  } else if (auto blocked =
                 dyn_cast<quant::UniformQuantizedSubChannelType>(type)) {
    if (llvm::Error error = readBlocks(b, blocked, tensor, table, parameters))
      return error;
  } else {
    return createStringError("its type is not uniform");
  }
  auto shaped =
      RankedTensorType::get(table.shape, precisionOf(type.getExpressedType()));
  parameters.scale = makeConstant(b, makeFloats(shaped, [&](int64_t i) {
                                    return table.scales[table.source(i)];
                                  }));
  parameters.zeroPoint = makeConstant(
      b, makeIntegers(shaped.clone(b.getI32Type()), [&](int64_t i) {
        return table.zeroPoints[table.source(i)];
      }));
  return parameters;
}

llvm::Expected<Value> qfft::quantizeTo(ImplicitLocOpBuilder &b, Value floats,
                                       RankedTensorType tensor,
                                       bool offsetFirst) {
  llvm::Expected<Parameters> parameters = getParameters(b, tensor);
  if (!parameters)
    return parameters.takeError();
  auto type = cast<quant::QuantizedType>(tensor.getElementType());
  SmallVector<Value> bounds;
  if (type.hasStorageTypeBounds())
    for (int64_t bound : {type.getStorageTypeMin(), type.getStorageTypeMax()})
      bounds.push_back(makeScalarTensor(b, bound));
  Value integers = QuantizeOp::create(
      b, tensor.clone(parameters->storage), floats, parameters->scale,
      parameters->zeroPoint, bounds, parameters->axis, parameters->blockSize,
      Rounding::HalfEven, /*reciprocal=*/false, offsetFirst);
  return quant::StorageCastOp::create(
      b, tensor, convertIntegers(b, integers, signless(parameters->storage)));
}

llvm::Expected<Value> qfft::dequantizeFrom(ImplicitLocOpBuilder &b,
                                           Value quantized) {
  RankedTensorType tensor = tensorType(quantized);
  llvm::Expected<Parameters> parameters = getParameters(b, tensor);
  if (!parameters)
    return parameters.takeError();
  Value bits = quant::StorageCastOp::create(
      b, tensor.clone(signless(parameters->storage)), quantized);
  Type expressed =
      cast<quant::QuantizedType>(tensor.getElementType()).getExpressedType();
  return DequantizeOp::create(b, tensor.clone(expressed),
                              convertIntegers(b, bits, parameters->storage),
                              parameters->scale, parameters->zeroPoint,
                              parameters->axis, parameters->blockSize);
}

static Imported importQuantize(ImplicitLocOpBuilder &b,
                               quant::QuantizeCastOp op) {
  return single(
      quantizeTo(b, op.getInput(), tensorType(op), /*offsetFirst=*/false));
}

static Imported importDequantize(ImplicitLocOpBuilder &b,
                                 quant::DequantizeCastOp op) {
  return single(dequantizeFrom(b, op.getInput()));
}

void qfft::populateQuantToQFFTPatterns(RewritePatternSet &patterns) {
  addImporter(patterns, importQuantize);
  addImporter(patterns, importDequantize);
}
