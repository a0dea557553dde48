//===- Tosa.cpp - TOSA ops as qfft ops ------------------------------------===//

#include "Import.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

using namespace mlir;
using namespace mlir::qfft;
using llvm::createStringError;

static SmallVector<Value> takeApart(ImplicitLocOpBuilder &b, Value spectrum) {
  SmallVector<Value> parts;
  for (Expr ComplexExpr::*part : {&ComplexExpr::re, &ComplexExpr::im})
    parts.push_back(
        mapElements(b, partType(elementType(spectrum)), spectrum,
                    [&](ComplexExpr z) { return ComplexExpr{z.*part, {}}; }));
  return parts;
}

static Imported importFft(ImplicitLocOpBuilder &b, tosa::FFT2dOp op) {
  Value real = op.getInputReal(), imag = op.getInputImag();
  if (!isF32OrF64(elementType(real)))
    return createStringError("its elements are neither f32 nor f64");
  Type complex = ComplexType::get(elementType(real));
  Value input = mapElements(b, complex, getShape(b, real), {real, imag},
                            [](ArrayRef<Expr> parts) {
                              return ComplexExpr::fromParts(parts).join();
                            });
  return takeApart(b, createInferred<FftC2COp>(
                          b, complex, input, b.getDenseI64ArrayAttr({1, 2}),
                          Normalization::None, !op.getInverse()));
}

static Imported importRealFft(ImplicitLocOpBuilder &b, tosa::RFFT2dOp op) {
  Value input = op.getInputReal();
  if (!isF32OrF64(elementType(input)))
    return createStringError("its elements are neither f32 nor f64");
  return takeApart(
      b, createInferred<FftR2COp>(b, ComplexType::get(elementType(input)),
                                  input, b.getDenseI64ArrayAttr({1, 2}),
                                  Normalization::None, /*onesided=*/true));
}

/// `i48` sums of 16-bit data run in `i64`.
static bool isWideSum(Type type) { return type.isSignlessInteger(48); }

static bool fitsWords(Value tensor) {
  std::optional<Constant> constant = Constant::get(tensor);
  return constant &&
         llvm::all_of(llvm::seq(constant->storedSize()), [&](int64_t i) {
           return llvm::isInt<32>(constant->integer(i));
         });
}

/// The sums of the convolution that gave `tensor`, or else its elements as
/// `i64`.
static Value widenSums(ImplicitLocOpBuilder &b, Value tensor) {
  auto narrowing = tensor.getDefiningOp<linalg::GenericOp>();
  if (narrowing && narrowing.getNumDpsInputs() == 1 &&
      narrowing.getIndexingMapsArray().back().isIdentity() &&
      llvm::hasSingleElement(narrowing.getBody()->without_terminator()) &&
      isa<arith::TruncIOp>(narrowing.getBody()->front()) &&
      narrowing.getIndexingMapsArray().front().isIdentity() &&
      narrowing->getOperand(0).getDefiningOp<ConvolutionOpInterface>())
    return narrowing->getOperand(0);
  return convertIntegers(b, tensor, b.getI64Type());
}

/// `name` is that of the float op. `channels` counts its outputs.
template <typename OpTy>
static Imported importLayer(ImplicitLocOpBuilder &b, OpTy op, StringRef name,
                            Value weight, const Index &channels,
                            ArrayRef<NamedAttribute> attributes) {
  if (!llvm::all_of(op->getOperands(), [](Value v) {
        return isReal(elementType(v)) || isWideSum(elementType(v));
      }))
    return createStringError("it has 4-bit, float8 or quantized element types");
  auto create = [&](StringRef prefix, ValueRange operands, Type result) {
    return b
        .create(b.getLoc(), b.getStringAttr(prefix + name), operands, result,
                attributes)
        ->getResult(0);
  };
  Value bias = op.getBias();
  bool isWide = isWideSum(elementType(op.getResult()));
  if (isWide) {
    bias = convertIntegers(b, bias, b.getI64Type());
    if (fitsWords(bias))
      bias = convertIntegers(b, bias, b.getI32Type());
  }
  if (std::optional<Constant> constant = Constant::get(bias);
      constant && constant->size() == 1 && channels.getConstant())
    bias = makeConstant(
        b, constant->gather(constant->getType().clone(*channels.getConstant()),
                            [](int64_t) { return 0; }));
  else if (!(getShape(b, bias).front() - channels).is(0))
    bias =
        mapElements(b, elementType(bias), channels, Operand::broadcast(bias, 1),
                    [](ArrayRef<Expr> values) -> Value { return values[0]; });

  Type type = op.getResult().getType();
  if (isFloat(elementType(op.getInput())))
    return SmallVector<Value>{
        create("qfft.", {op.getInput(), weight, bias}, type)};
  Value one =
      makeConstant(b, makeFloats(RankedTensorType::get({}, b.getF32Type()),
                                 [](int64_t) { return 1; }));
  SmallVector<Value> operands = {
      op.getInput(),
      weight,
      convertIntegers(b, op.getInputZp(), b.getI32Type()),
      convertIntegers(b, op.getWeightZp(), b.getI32Type()),
      one,
      one};
  bool takesBias = !isWide || isI32(elementType(bias));
  if (takesBias)
    operands.push_back(bias);
  Value sums = create("qfft.qnn_", operands,
                      isWide ? tensorType(op).clone(b.getI64Type()) : type);
  if (!takesBias)
    sums = mapElements(
        b, b.getI64Type(), getShape(b, sums),
        {sums, Operand::broadcast(bias, rankOf(sums))},
        [](ArrayRef<Expr> terms) -> Value { return terms[0] + terms[1]; });
  return SmallVector<Value>{
      convertIntegers(b, sums, elementType(op.getResult()))};
}

/// TOSA has both ends of each axis side by side.
static SmallVector<NamedAttribute>
describeLayer(Builder &b, DenseI64ArrayAttr strides, ArrayRef<int64_t> ends,
              int64_t sign, StringRef kernelLayout) {
  SmallVector<int64_t> padding(ends.size());
  for (auto [i, end] : llvm::enumerate(ends))
    padding[i / 2 + i % 2 * ends.size() / 2] = sign * end;
  return {{"strides", strides},
          {"padding", b.getDenseI64ArrayAttr(padding)},
          {"data_layout",
           b.getAttr<LayoutAttr>(strides.size() == 3 ? "NDHWC" : "NHWC")},
          {"kernel_layout", b.getAttr<LayoutAttr>(kernelLayout)}};
}

static Imported importTransposed(ImplicitLocOpBuilder &b,
                                 tosa::TransposeConv2DOp op) {
  return importLayer(
      b, op, "conv2d_transpose", op.getWeight(),
      getShape(b, op.getWeight()).front(),
      describeLayer(b, op.getStrideAttr(), op.getOutPad(), -1, "OHWI"));
}

template <typename OpTy>
static Imported importForward(ImplicitLocOpBuilder &b, OpTy op) {
  constexpr bool kIs3D = std::is_same_v<OpTy, tosa::Conv3DOp>;
  SmallVector<NamedAttribute> attributes = describeLayer(
      b, op.getStrideAttr(), op.getPad(), 1, kIs3D ? "ODHWI" : "OHWI");
  attributes.emplace_back("dilation", op.getDilationAttr());
  return importLayer(b, op, kIs3D ? "conv3d" : "conv2d", op.getWeight(),
                     getShape(b, op.getWeight()).front(), attributes);
}

static Imported importDepthwise(ImplicitLocOpBuilder &b,
                                tosa::DepthwiseConv2DOp op) {
  if (!tensorType(op.getWeight()).hasStaticShape())
    return createStringError("its weight has a dynamic size");
  // The weight is [height, width, channel, multiple].
  Shape sizes = getShape(b, op.getWeight());
  Index channels = sizes[2] * sizes[3];
  Value weight =
      rearrange(b, op.getWeight(), {sizes[0], sizes[1], 1, channels},
                [&](const Shape &p) {
                  return Shape{p[0], p[1], p[3] / sizes[3], p[3] % sizes[3]};
                });
  SmallVector<NamedAttribute> attributes =
      describeLayer(b, op.getStrideAttr(), op.getPad(), 1, "HWIO");
  attributes.emplace_back("dilation", op.getDilationAttr());
  attributes.emplace_back("groups",
                          b.getI64IntegerAttr(*sizes[2].getConstant()));
  return importLayer(b, op, "conv2d", weight, channels, attributes);
}

static Imported importRescale(ImplicitLocOpBuilder &b, tosa::RescaleOp op) {
  Type written = elementType(op.getResult());
  bool isWide = isWideSum(elementType(op.getInput()));
  if (!(isWide || isStorage(elementType(op.getInput()))) || !isStorage(written))
    return createStringError("it has quantized element types");
  // The attributes give the sign, whatever the types say.
  auto withSign = [&](Value tensor, bool isUnsigned) {
    return getIntegerType(b, elementType(tensor).getIntOrFloatBitWidth(),
                          isUnsigned);
  };
  auto read = [&](Value tensor, bool isUnsigned) {
    return convertIntegers(b, tensor, withSign(tensor, isUnsigned));
  };
  bool fromUnsigned =
      op.getInputUnsigned() || elementType(op.getInput()).isUnsignedInteger();
  bool toUnsigned = op.getOutputUnsigned() || written.isUnsignedInteger();
  Value input =
      isWide ? widenSums(b, op.getInput()) : read(op.getInput(), fromUnsigned);
  Value inputZero =
      convertIntegers(b, read(op.getInputZp(), fromUnsigned), b.getI32Type());
  Value outputZero =
      convertIntegers(b, read(op.getOutputZp(), toUnsigned), b.getI32Type());
  Value result = RequantizeFixedOp::create(
      b, tensorType(op).clone(withSign(op, toUnsigned)), input,
      op.getMultiplier(), op.getShift(), inputZero, outputZero, ValueRange(),
      op.getPerChannel() ? b.getI64IntegerAttr(-1) : nullptr,
      op.getRoundingMode() == tosa::RoundingMode::DOUBLE_ROUND
          ? Rescale::DoubleRound
          : Rescale::Upward);
  return SmallVector<Value>{convertIntegers(b, result, written)};
}

void qfft::populateTosaToQFFTPatterns(RewritePatternSet &patterns) {
  addImporter(patterns, importFft);
  addImporter(patterns, importRealFft);
  addImporter(patterns, importTransposed);
  addImporter(patterns, importForward<tosa::Conv2DOp>);
  addImporter(patterns, importForward<tosa::Conv3DOp>);
  addImporter(patterns, importDepthwise);
  addImporter(patterns, importRescale);
}
