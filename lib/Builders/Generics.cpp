//===- Generics.cpp - Tensors built from upstream ops ---------------------===//

#include "qfft/Transforms/Tensors.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "qfft/IR/Constant.h"
#include "qfft/IR/ElementTypes.h"

namespace mlir::qfft {

Operand::Operand(Value tensor) : tensor(tensor) {
  for (int64_t axis : llvm::seq(rankOf(tensor)))
    dims.push_back({axis});
}

Operand Operand::broadcast(Value tensor, int64_t resultRank) {
  Operand operand(tensor);
  for (auto [dim, size] :
       llvm::zip(operand.dims, tensorType(tensor).getShape())) {
    *dim.axis += resultRank - rankOf(tensor);
    dim.mayBroadcast = ShapedType::isDynamic(size);
    if (size == 1)
      dim.axis.reset();
  }
  return operand;
}

Operand Operand::parameter(Value tensor, int64_t resultRank,
                           std::optional<int64_t> axis,
                           std::optional<int64_t> blockSize) {
  Operand operand = broadcast(tensor, rankOf(tensor));
  bool isBlocked = blockSize && rankOf(tensor) == resultRank;
  if (!axis || (!isBlocked && rankOf(tensor) != 1))
    llvm::fill(operand.dims, Dim());
  else if (isBlocked)
    operand.dims[wrapAxis(*axis, resultRank)].blockSize = *blockSize;
  else if (operand.dims.front().axis)
    operand.dims.front().axis = wrapAxis(*axis, resultRank);
  return operand;
}

Value makeEmpty(ImplicitLocOpBuilder &b, Type element, ArrayRef<Index> shape) {
  return tensor::EmptyOp::create(b, foldAll(b, shape), element);
}

Value makeZero(ImplicitLocOpBuilder &b, Type element) {
  Expr zero(b, signless(partType(element)), 0);
  if (isa<ComplexType>(element))
    return ComplexExpr{zero, zero}.join();
  return zero.to(element);
}

Value makeConstant(ImplicitLocOpBuilder &b, DenseElementsAttr value) {
  return arith::ConstantOp::create(b, value);
}

Value makeScalarTensor(ImplicitLocOpBuilder &b, int64_t value) {
  return makeConstant(b, makeIntegers(RankedTensorType::get({}, b.getI32Type()),
                                      [&](int64_t) { return value; }));
}

/// The position of the element that the enclosing `linalg.generic` computes.
static Shape getPosition(ImplicitLocOpBuilder &b, int64_t rank) {
  Shape position;
  for (int64_t axis : llvm::seq(rank))
    position.emplace_back(b, linalg::IndexOp::create(b, axis).getResult());
  return position;
}

static Value makeGeneric(ImplicitLocOpBuilder &b, Value destination,
                         ValueRange inputs, SmallVector<AffineMap> maps,
                         function_ref<Value(ValueRange)> body) {
  int64_t rank = rankOf(destination);
  maps.push_back(b.getMultiDimIdentityMap(rank));
  auto generic = linalg::GenericOp::create(
      b, destination.getType(), inputs, destination, maps,
      SmallVector<utils::IteratorType>(rank, utils::IteratorType::parallel));
  SmallVector<Type> types =
      llvm::map_to_vector(generic->getOperands(), elementType);
  OpBuilder::InsertionGuard guard(b);
  Block *block = b.createBlock(&generic.getRegion(), {}, types,
                               SmallVector<Location>(types.size(), b.getLoc()));
  linalg::YieldOp::create(b, body(block->getArguments()));
  return generic.getResult(0);
}

/// The one value of a constant tensor, if `arith` can hold it.
static TypedAttr getSplat(Value tensor) {
  SplatElementsAttr splat;
  if (!matchPattern(tensor, m_Constant(&splat)) ||
      !splat.getElementType().isSignlessIntOrFloat())
    return {};
  return splat.getSplatValue<TypedAttr>();
}

static bool hasIndexingMap(const Operand &operand) {
  return !getSplat(operand.tensor) &&
         llvm::none_of(operand.dims, [](const Operand::Dim &dim) {
           return dim.axis && (dim.mayBroadcast || dim.blockSize != 1);
         });
}

/// Reads an operand that no indexing map describes.
static Value readInBody(ImplicitLocOpBuilder &b, const Operand &operand) {
  if (TypedAttr splat = getSplat(operand.tensor))
    return arith::ConstantOp::create(b, splat);
  Shape position;
  for (auto [i, dim] : llvm::enumerate(operand.dims)) {
    Index &along = position.emplace_back();
    if (!dim.axis)
      continue;
    along = Index(b, linalg::IndexOp::create(b, *dim.axis).getResult()) /
            dim.blockSize;
    if (dim.mayBroadcast)
      along = select(
          Index(b, b.createOrFold<tensor::DimOp>(operand.tensor, i)) == 1, 0,
          along, b);
  }
  return extract(b, operand.tensor, position);
}

Value mapElements(ImplicitLocOpBuilder &b, Type element, ArrayRef<Index> shape,
                  ArrayRef<Operand> operands,
                  function_ref<Value(ArrayRef<Expr>)> body) {
  SmallVector<Value> inputs;
  SmallVector<AffineMap> maps;
  for (const Operand &operand :
       llvm::make_filter_range(operands, hasIndexingMap)) {
    SmallVector<AffineExpr> results;
    for (const Operand::Dim &dim : operand.dims)
      results.push_back(dim.axis ? b.getAffineDimExpr(*dim.axis)
                                 : b.getAffineConstantExpr(0));
    inputs.push_back(operand.tensor);
    maps.push_back(AffineMap::get(shape.size(), 0, results, b.getContext()));
  }
  return makeGeneric(b, makeEmpty(b, element, shape), inputs, maps,
                     [&](ValueRange arguments) {
                       SmallVector<Expr> values;
                       ValueRange::iterator argument = arguments.begin();
                       for (const Operand &operand : operands)
                         values.emplace_back(b, hasIndexingMap(operand)
                                                    ? *argument++
                                                    : readInBody(b, operand));
                       return body(values);
                     });
}

Value mapElements(ImplicitLocOpBuilder &b, Type element, Value input,
                  function_ref<ComplexExpr(ComplexExpr)> body) {
  return mapElements(b, element, getShape(b, input), {input},
                     [&](ArrayRef<Expr> values) {
                       return body(ComplexExpr::split(b, values[0])).join();
                     });
}

Value generate(ImplicitLocOpBuilder &b, Value destination,
               function_ref<Value(Shape)> body) {
  return makeGeneric(b, destination, {}, {}, [&](ValueRange) {
    return body(getPosition(b, rankOf(destination)));
  });
}

Value generate(ImplicitLocOpBuilder &b, Type element, ArrayRef<Index> shape,
               function_ref<Value(Shape)> body) {
  return generate(b, makeEmpty(b, element, shape), body);
}

Value extract(ImplicitLocOpBuilder &b, Value tensor, ArrayRef<Index> position) {
  return tensor::ExtractOp::create(b, tensor, materializeAll(b, position));
}

Value rearrange(ImplicitLocOpBuilder &b, Value input, ArrayRef<Index> shape,
                function_ref<Shape(const Shape &)> source) {
  std::optional<Constant> constant = Constant::get(input);
  SmallVector<int64_t> sizes = getStaticShape(shape);
  if (!constant || !ShapedType::isStaticShape(sizes))
    return generate(b, elementType(input), shape, [&](const Shape &position) {
      return extract(b, input, source(position));
    });
  Shape position(sizes.size());
  return makeConstant(
      b, constant->gather(tensorType(input).clone(sizes), [&](int64_t flat) {
        for (auto [along, size] :
             llvm::reverse(llvm::zip_equal(position, sizes)))
          along = std::exchange(flat, flat / size) % size;
        for (auto [along, size] :
             llvm::zip_equal(source(position), constant->getType().getShape()))
          flat = flat * size + *along.getConstant();
        return flat;
      }));
}

Value convertElements(ImplicitLocOpBuilder &b, Value tensor, Type element) {
  if (elementType(tensor) == element)
    return tensor;
  return mapElements(b, element, tensor, [&](ComplexExpr x) {
    x = x.map([&](Expr part) { return part.to(partType(element)); });
    return isa<ComplexType>(element) ? x.toComplex() : x;
  });
}

Value slice(ImplicitLocOpBuilder &b, Value tensor, int64_t axis,
            const Index &begin, const Index &size) {
  Shape sizes = getShape(b, tensor);
  if (begin.is(0) && (sizes[axis] - size).is(0))
    return tensor;
  Shape offsets(sizes.size());
  offsets[axis] = begin;
  sizes[axis] = size;
  SmallVector<OpFoldResult> begins = foldAll(b, offsets);
  return tensor::ExtractSliceOp::create(b, tensor, begins, foldAll(b, sizes),
                                        foldAll(b, Shape(sizes.size(), 1)));
}

Value padWithZeros(ImplicitLocOpBuilder &b, Value tensor, int64_t axis,
                   const Index &before, const Index &size) {
  Shape sizes = getShape(b, tensor);
  Shape low(sizes.size()), high(sizes.size());
  low[axis] = before;
  high[axis] = size - before - sizes[axis];
  if (before.is(0) && high[axis].is(0))
    return tensor;
  SmallVector<int64_t> shape(tensorType(tensor).getShape());
  shape[axis] = size.getStaticSize();
  Value zero = makeZero(b, elementType(tensor));
  SmallVector<OpFoldResult> lows = foldAll(b, low), highs = foldAll(b, high);
  RankedTensorType type = tensor::PadOp::inferResultType(
      tensorType(tensor), getStaticShape(low), getStaticShape(high), shape);
  return tensor::PadOp::create(b, type, tensor, lows, highs, zero);
}

Value resize(ImplicitLocOpBuilder &b, Value tensor, int64_t axis,
             const Index &size) {
  Index kept = min(getShape(b, tensor)[axis], size);
  return padWithZeros(b, slice(b, tensor, axis, 0, kept), axis, 0, size);
}

Value castIfNeeded(ImplicitLocOpBuilder &b, Value tensor, Type type) {
  return tensor.getType() == type ? tensor
                                  : tensor::CastOp::create(b, type, tensor);
}

} // namespace mlir::qfft
