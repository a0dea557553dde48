//===- Stablehlo.cpp - StableHLO ops as qfft ops --------------------------===//
//
// The ops are read by name, so this needs no StableHLO to build, and works
// whether or not the host has registered that dialect.
//
//===----------------------------------------------------------------------===//

#include "Import.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::qfft;
using llvm::createStringError;

/// Reads an array, or a tensor of any rank. Empty if there is neither.
static SmallVector<int64_t> readIntegers(Operation *op, StringRef name) {
  Attribute written = op->getAttr(name);
  if (auto array = dyn_cast_or_null<DenseI64ArrayAttr>(written))
    return llvm::to_vector(array.asArrayRef());
  if (auto flags = dyn_cast_or_null<DenseBoolArrayAttr>(written))
    return llvm::to_vector_of<int64_t>(flags.asArrayRef());
  if (auto tensor = dyn_cast_or_null<DenseIntElementsAttr>(written))
    return llvm::map_to_vector(
        tensor, [](const APInt &entry) { return entry.getSExtValue(); });
  return {};
}

static Imported importFft(ImplicitLocOpBuilder &b, Operation *op) {
  Attribute kind = op->getAttr("fft_type");
  auto lengths = b.getDenseI64ArrayAttr(readIntegers(op, "fft_length"));
  if (lengths.empty() || !kind || op->getNumOperands() != 1 ||
      op->getNumResults() != 1)
    return createStringError(
        "it needs one operand, one result, fft_type and fft_length");

  // The attribute prints as `#stablehlo<fft_type RFFT>`.
  std::string text = llvm::formatv("{0}", kind);
  StringRef name =
      llvm::StringSwitch<StringRef>(StringRef(text).rsplit(' ').second)
          .Case("FFT>", FftOp::getOperationName())
          .Case("IFFT>", IfftOp::getOperationName())
          .Case("RFFT>", RfftOp::getOperationName())
          .Case("IRFFT>", IrfftOp::getOperationName())
          .Default("");
  if (name.empty())
    return createStringError("its fft_type is " + text);
  return SmallVector<Value>{b.create(b.getLoc(), b.getStringAttr(name),
                                     op->getOperands(), op->getResultTypes(),
                                     {{"lengths", lengths}})
                                ->getResult(0)};
}

static bool isQuantized(Value tensor) {
  return isa<quant::QuantizedType>(elementType(tensor));
}

static llvm::Expected<Value> toFloats(ImplicitLocOpBuilder &b, Value tensor) {
  return isQuantized(tensor) ? dequantizeFrom(b, tensor) : tensor;
}

/// `floats` in the type of `result`, which may be quantized.
static llvm::Expected<Value> fromFloats(ImplicitLocOpBuilder &b, Value floats,
                                        Value result) {
  return isQuantized(result)
             ? quantizeTo(b, floats, tensorType(result), /*offsetFirst=*/true)
             : floats;
}

/// Either direction, or from one quantized type to another.
static Imported importQuantizer(ImplicitLocOpBuilder &b, Operation *op) {
  if (op->getNumOperands() != 1 || op->getNumResults() != 1 ||
      !(isQuantized(op->getOperand(0)) || isQuantized(op->getResult(0))))
    return createStringError(
        "it needs one operand, one result and a quantized type");
  llvm::Expected<Value> floats = toFloats(b, op->getOperand(0));
  return floats ? single(fromFloats(b, *floats, op->getResult(0)))
                : floats.takeError();
}

namespace {

/// The attributes of a `stablehlo.convolution`.
struct Convolution {
  static llvm::Expected<Convolution> read(Operation *op);

  /// The data, the weight and the result, with a letter for each axis.
  std::array<std::string, 3> layouts;
  /// For each spatial axis. `padding` has two entries for each.
  SmallVector<int64_t> strides, dilation, padding, isReversed;
  int64_t groups = 1;
};

} // namespace

llvm::Expected<Convolution> Convolution::read(Operation *op) {
  if (op->getNumOperands() != 2 || op->getNumResults() != 1 ||
      !op->getAttr("dimension_numbers"))
    return createStringError(
        "it needs two operands, one result and dimension_numbers");
  int64_t count = rankOf(op->getOperand(0)) - 2;
  if (count != 1 && count != 2)
    return createStringError("it is neither 1-D nor 2-D");
  auto readOr = [&](StringRef name, int64_t entries, int64_t otherwise) {
    SmallVector<int64_t> values = readIntegers(op, name);
    values.resize(entries, otherwise);
    return values;
  };
  auto readCount = [&](StringRef name) {
    auto attr = op->getAttrOfType<IntegerAttr>(name);
    return attr ? attr.getInt() : 1;
  };
  Convolution conv{{},
                   readOr("lhs_dilation", count, 1),
                   readOr("rhs_dilation", count, 1),
                   readOr("padding", 2 * count, 0),
                   readOr("window_reversal", count, 0),
                   readCount("feature_group_count")};
  if (llvm::count(conv.strides, 1) == count)
    return createStringError("it does not dilate its input");
  if (llvm::count(readOr("window_strides", count, 1), 1) != count ||
      readCount("batch_group_count") != 1)
    return createStringError("it has window strides or batch groups");

  // It prints as `#stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>`.
  std::string text = llvm::formatv("{0}", op->getAttr("dimension_numbers"));
  SmallVector<StringRef> lists;
  llvm::Regex(R"(\[(.*)\] *x *\[(.*)\] *-> *\[(.*)\])").match(text, &lists);
  StringRef names = "bfio01", letters = count == 1 ? "NCIOW?" : "NCIOHW";
  for (auto [i, tensor] : llvm::enumerate(SmallVector<Value>{
           op->getOperand(0), op->getOperand(1), op->getResult(0)})) {
    std::string &layout = conv.layouts[i];
    for (char name : lists.empty() ? "" : lists[i + 1])
      if (names.contains(name))
        layout += letters[names.find(name)];
    StringRef axes = StringRef(i == 1 ? "IOWH" : "NCWH").take_front(count + 2);
    if (rankOf(tensor) != count + 2 ||
        !std::is_permutation(layout.begin(), layout.end(), axes.begin(),
                             axes.end()))
      return createStringError("its dimension_numbers are " + text);
  }
  RankedTensorType weight = tensorType(op->getOperand(1));
  if (!weight.hasStaticShape() || weight.getNumElements() == 0 ||
      conv.groups < 1 ||
      weight.getDimSize(conv.layouts[1].find('O')) % conv.groups != 0)
    return createStringError(
        "its weight has a dynamic size, or does not divide into its groups");
  return conv;
}

/// StableHLO slides its weight the other way, and groups its other axis.
static Value rearrangeWeight(ImplicitLocOpBuilder &b, Value weight,
                             std::optional<Constant> constant,
                             const Convolution &conv) {
  StringRef layout = conv.layouts[1],
            spatial = StringRef("HW").take_back(conv.strides.size());
  size_t in = layout.find('I'), out = layout.find('O');
  ArrayRef<int64_t> old = tensorType(weight).getShape();
  SmallVector<int64_t> shape(old);
  shape[in] *= conv.groups;
  shape[out] /= conv.groups;
  auto findSource = [&](auto position) {
    position[out] = position[in] / old[in] * shape[out] + position[out];
    position[in] = position[in] % old[in];
    for (auto [name, isReversed] : llvm::zip_equal(spatial, conv.isReversed))
      if (size_t axis = layout.find(name); !isReversed)
        position[axis] = shape[axis] - 1 - position[axis];
    return position;
  };
  if (!constant)
    return generate(b, elementType(weight), Shape(shape.begin(), shape.end()),
                    [&](const Shape &position) {
                      return extract(b, weight, findSource(position));
                    });
  SmallVector<int64_t> strides = computeStrides(shape),
                       oldStrides = computeStrides(old);
  return makeConstant(
      b, constant->gather(constant->getType().clone(shape), [&](int64_t flat) {
        return linearize(findSource(mlir::delinearize(flat, strides)),
                         oldStrides);
      }));
}

static llvm::Expected<Value> importWeight(ImplicitLocOpBuilder &b, Value weight,
                                          const Convolution &conv) {
  Operation *source = weight.getDefiningOp();
  std::optional<Constant> constant =
      source && source->getName().getStringRef() == "stablehlo.constant"
          ? Constant::get(source->getAttr("value"))
          : Constant::get(weight);
  if (!isQuantized(weight))
    return rearrangeWeight(b, weight, constant, conv);
  // Moving the integers keeps their dequantize beside the convolution.
  Type quantized = elementType(weight);
  auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(quantized);
  if (isa<quant::UniformQuantizedType>(quantized) ||
      (perAxis && conv.groups == 1 &&
       conv.layouts[1][perAxis.getQuantizedDimension()] == 'O')) {
    Type storage = cast<quant::QuantizedType>(quantized).getStorageType();
    Value bits = quant::StorageCastOp::create(
        b, tensorType(weight).clone(storage), weight);
    bits =
        convertIntegers(b, rearrangeWeight(b, bits, constant, conv), storage);
    return dequantizeFrom(b, quant::StorageCastOp::create(
                                 b, tensorType(bits).clone(quantized), bits));
  }
  llvm::Expected<Value> floats = dequantizeFrom(b, weight);
  return floats ? rearrangeWeight(b, *floats, std::nullopt, conv)
                : std::move(floats);
}

/// What joins a unit axis at `axis` to the one after it.
static SmallVector<ReassociationIndices> joinWithNext(int64_t axis) {
  SmallVector<ReassociationIndices> groups;
  for (int64_t dim : llvm::seq(4))
    if (dim == axis + 1)
      groups.back().push_back(dim);
    else
      groups.push_back({dim});
  return groups;
}

static Value addUnitHeight(ImplicitLocOpBuilder &b, Value tensor,
                           int64_t axis) {
  Shape shape = getShape(b, tensor);
  shape.insert(shape.begin() + axis, 1);
  return b.createOrFold<tensor::ExpandShapeOp>(
      tensorType(tensor).clone(getStaticShape(shape)), tensor,
      joinWithNext(axis), foldAll(b, shape));
}

static Imported importConvolution(ImplicitLocOpBuilder &b, Operation *op) {
  llvm::Expected<Convolution> conv = Convolution::read(op);
  if (!conv)
    return conv.takeError();
  Value data, weight, result = op->getResult(0);
  if (llvm::Error error = toFloats(b, op->getOperand(0)).moveInto(data))
    return error;
  if (llvm::Error error =
          importWeight(b, op->getOperand(1), *conv).moveInto(weight))
    return error;
  auto &[dataLayout, kernelLayout, outLayout] = conv->layouts;
  bool isLine = conv->strides.size() == 1;
  if (isLine) {
    data = addUnitHeight(b, data, dataLayout.find('W'));
    weight = addUnitHeight(b, weight, kernelLayout.find('W'));
    for (std::string &layout : conv->layouts)
      layout.insert(layout.find('W'), "H");
    conv->strides.insert(conv->strides.begin(), 1);
    conv->dilation.insert(conv->dilation.begin(), 1);
    conv->padding.insert(conv->padding.begin(), 2, 0);
  }
  // StableHLO pads the input, and qfft crops the full result.
  SmallVector<int64_t> crops;
  for (int64_t side : {0, 1})
    for (auto [i, name] : llvm::enumerate(StringRef("HW")))
      crops.push_back(
          (tensorType(weight).getDimSize(kernelLayout.find(name)) - 1) *
              conv->dilation[i] -
          conv->padding[2 * i + side]);
  SmallVector<NamedAttribute> attributes = {
      {"strides", b.getDenseI64ArrayAttr(conv->strides)},
      {"padding", b.getDenseI64ArrayAttr(crops)},
      {"dilation", b.getDenseI64ArrayAttr(conv->dilation)},
      {"groups", b.getI64IntegerAttr(conv->groups)},
      {"data_layout", b.getAttr<LayoutAttr>(dataLayout)},
      {"kernel_layout", b.getAttr<LayoutAttr>(kernelLayout)},
      {"out_layout", b.getAttr<LayoutAttr>(outLayout)}};

  SmallVector<int64_t> shape(tensorType(result).getShape());
  if (isLine)
    shape.insert(shape.begin() + outLayout.find('H'), 1);
  Type type = RankedTensorType::get(
      shape, elementType(isQuantized(result) ? data : result));
  Value sums;
  if (isFloat(elementType(data))) {
    sums = Conv2DTransposeOp::create(b, TypeRange(type),
                                     ValueRange{data, weight}, attributes);
  } else {
    Value zero = makeScalarTensor(b, 0);
    Value one =
        makeConstant(b, makeFloats(RankedTensorType::get({}, b.getF32Type()),
                                   [](int64_t) { return 1; }));
    sums = QnnConv2DTransposeOp::create(
        b, TypeRange(type), ValueRange{data, weight, zero, zero, one, one},
        attributes);
  }
  if (isLine)
    sums = tensor::CollapseShapeOp::create(b, sums,
                                           joinWithNext(outLayout.find('H')));
  return single(fromFloats(b, sums, result));
}

void qfft::populateStablehloToQFFTPatterns(RewritePatternSet &patterns) {
  addImporter(patterns, "stablehlo.fft", importFft);
  addImporter(patterns, "stablehlo.uniform_quantize", importQuantizer);
  addImporter(patterns, "stablehlo.uniform_dequantize", importQuantizer);
  addImporter(patterns, "stablehlo.convolution", importConvolution);
}
