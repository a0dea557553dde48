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
      narrowing->getOperand(0).getDefiningOp<QnnConv2DTransposeOp>())
    return narrowing->getOperand(0);
  return convertIntegers(b, tensor, b.getI64Type());
}

static Imported importConvolution(ImplicitLocOpBuilder &b,
                                  tosa::TransposeConv2DOp op) {
  if (!llvm::all_of(op->getOperands(), [](Value v) {
        return isReal(elementType(v)) || isWideSum(elementType(v));
      }))
    return createStringError("it has 4-bit, float8 or quantized element types");
  // TOSA adds to the top, bottom, left and right.
  ArrayRef<int64_t> added = op.getOutPad();
  SmallVector<NamedAttribute> attributes = {
      {"strides", op.getStrideAttr()},
      {"padding",
       b.getDenseI64ArrayAttr({-added[0], -added[2], -added[1], -added[3]})},
      {"data_layout", b.getAttr<LayoutAttr>("NHWC")},
      {"kernel_layout", b.getAttr<LayoutAttr>("OHWI")}};
  Value bias = op.getBias();
  bool isWide = isWideSum(elementType(op.getResult()));
  if (isWide) {
    bias = convertIntegers(b, bias, b.getI64Type());
    if (fitsWords(bias))
      bias = convertIntegers(b, bias, b.getI32Type());
  }
  Index channels = getShape(b, op.getWeight()).front();
  if (std::optional<Constant> constant = Constant::get(bias);
      constant && constant->size() == 1 && channels.getConstant())
    bias = makeConstant(
        b, constant->gather(constant->getType().clone(*channels.getConstant()),
                            [](int64_t) { return 0; }));
  else if (!(getShape(b, bias).front() - channels).is(0))
    bias =
        mapElements(b, elementType(bias), channels, Operand::broadcast(bias, 1),
                    [](ArrayRef<Expr> values) -> Value { return values[0]; });

  TypeRange types = op->getResultTypes();
  if (isFloat(elementType(op.getInput())))
    return SmallVector<Value>{Conv2DTransposeOp::create(
        b, types, ValueRange{op.getInput(), op.getWeight(), bias}, attributes)};
  Value one =
      makeConstant(b, makeFloats(RankedTensorType::get({}, b.getF32Type()),
                                 [](int64_t) { return 1; }));
  SmallVector<Value> operands = {
      op.getInput(),
      op.getWeight(),
      convertIntegers(b, op.getInputZp(), b.getI32Type()),
      convertIntegers(b, op.getWeightZp(), b.getI32Type()),
      one,
      one};
  bool takesBias = !isWide || isI32(elementType(bias));
  if (takesBias)
    operands.push_back(bias);
  Type sumType = isWide ? tensorType(op).clone(b.getI64Type()) : types.front();
  Value sums =
      QnnConv2DTransposeOp::create(b, TypeRange(sumType), operands, attributes);
  if (!takesBias)
    sums = mapElements(
        b, b.getI64Type(), getShape(b, sums),
        {sums, Operand::broadcast(bias, rankOf(sums))},
        [](ArrayRef<Expr> terms) -> Value { return terms[0] + terms[1]; });
  return SmallVector<Value>{
      convertIntegers(b, sums, elementType(op.getResult()))};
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
  addImporter(patterns, importConvolution);
  addImporter(patterns, importRescale);
}
