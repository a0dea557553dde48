//===- Memory.cpp - Where kernels get and put their elements --------------===//

#include "Memory.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

Run Run::along(Shape first, int64_t axis, Lanes lanes) {
  Shape step(first.size());
  if (!step.empty())
    step[axis] = 1;
  return {std::move(first), std::move(step), std::move(lanes)};
}

Run Run::at(const Index &i) const {
  Run single{first, Shape(first.size()), 1};
  for (auto [position, distance] : llvm::zip_equal(single.first, step))
    position = position + distance * i;
  return single;
}

Run Run::beside(const Index &distance) const {
  Run moved = *this;
  moved.first.back() = first.back() + distance;
  return moved;
}

bool Run::operator==(const Run &other) const {
  auto same = [](const Index &a, const Index &b) { return (a - b).is(0); };
  return lanes == other.lanes && same(rowLength, other.rowLength) &&
         llvm::equal(first, other.first, same) &&
         (lanes.size() == 1 || llvm::equal(step, other.step, same));
}

Run PortPart::move(Run run) const {
  for (auto [position, start] : llvm::zip(run.first, origin))
    position = position + start;
  return run;
}

void Port::writeColumns(const Run &run, ArrayRef<ComplexExpr> columns) {
  for (auto [i, column] : llvm::enumerate(columns))
    write(run.beside(i), column);
}

void Port::write(const Run &, const ComplexExpr &) {
  llvm_unreachable("this port only reads");
}

Shape qfft::getDenseStrides(ArrayRef<Index> shape) {
  Shape strides(shape.size(), 1);
  for (size_t dim = shape.size(); dim-- > 1;)
    strides[dim - 1] = strides[dim] * shape[dim];
  return strides;
}

Memory::Memory(Kernel &kernel, Buffer buffer, Type element, Shape shape,
               Shape strides)
    : kernel(&kernel), buffer(std::move(buffer)), element(element),
      parts(isAnyComplex(element) ? 2 : 1), shape(std::move(shape)),
      strides(std::move(strides)) {}

Memory::Memory(Kernel &kernel, Buffer buffer, Type element, const Shape &shape)
    : Memory(kernel, std::move(buffer), element, shape,
             getDenseStrides(shape)) {}

Index Memory::getOffset(ArrayRef<Index> position) const {
  Index offset;
  for (auto [along, stride] : llvm::zip_equal(position, strides))
    offset = offset + along * stride;
  return offset;
}

Buffer Memory::at(ArrayRef<Index> position) const {
  return buffer.from(getOffset(position) * parts);
}

Memory Memory::view(ArrayRef<Index> origin, Shape sizes, Shape steps) const {
  Memory part(*kernel, at(origin), element, std::move(sizes), std::move(steps));
  part.hasFreeStrides = true;
  return part;
}

Memory Memory::viewAsReal() const {
  Memory view(*kernel, buffer, partType(element), shape, strides);
  for (Index &stride : view.strides)
    stride = stride * 2;
  view.shape.push_back(2);
  view.strides.push_back(1);
  return view;
}

Memory Memory::viewAsComplex() const {
  Memory view(*kernel, buffer, ComplexType::get(element),
              Shape(ArrayRef(shape).drop_back()));
  // A tile ignores the axes in front of it.
  for (auto [stride, real] : llvm::zip(view.strides, strides))
    if (real.is(0))
      stride = 0;
  return view;
}

bool Memory::isFlat(int64_t count, bool) {
  if (hasFreeStrides) {
    Index dense = 1;
    for (size_t dim = shape.size(); count-- > 0; dense = dense * shape[dim])
      if (--dim; !(strides[dim] - dense).is(0) &&
                 (!shape[dim].is(1) || dim + 1 == shape.size()))
        return false;
    return true;
  }
  // Only padding makes a stride differ, and then it is static.
  for (size_t dim = shape.size() - count; dim + 1 < shape.size(); ++dim) {
    std::optional<int64_t> size = shape[dim + 1].getConstant();
    std::optional<int64_t> stride = strides[dim].getConstant();
    if (size && stride && !(strides[dim + 1] * *size).is(*stride))
      return false;
  }
  return true;
}

void Memory::prefetch(ArrayRef<Index> position) { at(position).prefetch(0); }

ComplexExpr Memory::toElements(const Expr &scalars, const Lanes &lanes) const {
  ComplexExpr values =
      parts == 2 ? deinterleave(scalars) : ComplexExpr{scalars, {}};
  return values.map([&](Expr part) {
    return lanes.arrange(element.isInteger(1) ? part.to(element) : part);
  });
}

ComplexExpr Memory::lookUp(ArrayRef<Expr> positions) const {
  Expr offsets = positions.front().like(0);
  for (auto [along, stride] : llvm::zip_equal(positions, strides)) {
    Expr step = broadcastIndex(kernel->b, stride * parts, elementType(along),
                               widthOf(along));
    offsets = offsets + along * step;
  }
  Expr first = buffer.gather(offsets).to(getCarrier(element));
  return {first, parts == 2 ? buffer.from(1).gather(offsets) : Expr()};
}

ComplexExpr Memory::readSparse(const Index &offset, int64_t step,
                               const Lanes &lanes) {
  // A column of short rows loads them whole, as the other columns will.
  int64_t column = offset.getOffset() % step, width = lanes.size();
  bool isColumn = shape.back().is(step) && column >= 0 &&
                  (offset - column).isKnownMultipleOf(step);
  int64_t first = isColumn ? column : 0;
  Expr all =
      buffer.load((offset - first) * parts,
                  (isColumn ? width * step : (width - 1) * step + 1) * parts);
  SmallVector<int64_t> mask;
  for (int64_t i : llvm::seq(width * parts))
    mask.push_back((first + i / parts * step) * parts + i % parts);
  return toElements(pickLanes(all, all, mask), lanes);
}

ComplexExpr Memory::readWithStep(const Index &offset, const Index &step,
                                 const Lanes &lanes) {
  int64_t width = lanes.size();
  if (width == 1 || step.is(1))
    return toElements(buffer.load(offset * parts, width * parts), lanes);
  if (step.is(-1))
    return readWithStep(offset - (width - 1), 1, lanes.reversed());
  if (step.is(0))
    return readWithStep(offset, 1, 1).map([&](const Expr &part) {
      return widen(part, width);
    });
  if (std::optional<int64_t> known = step.getConstant();
      known > 1 && known <= kLongestShortStep)
    return readSparse(offset, *known, lanes);
  SmallVector<Value> scalars;
  for (int64_t i : llvm::seq(width * parts))
    scalars.push_back(
        buffer.loadScalar((offset + step * (i / parts)) * parts + i % parts));
  ImplicitLocOpBuilder &b = kernel->b;
  auto type = VectorType::get(width * parts, buffer.getScalarType());
  return toElements({b, vector::FromElementsOp::create(b, type, scalars)},
                    lanes);
}

ComplexExpr Memory::read(const Run &run) {
  Index offset = getOffset(run.first), step = getOffset(run.step);
  if (step.getConstant() || run.lanes.size() == 1)
    return readWithStep(offset, step, run.lanes);
  if (int64_t likely = kernel->likelyStep)
    return kernel->chooseParts(
        step == likely, [&] { return readWithStep(offset, likely, run.lanes); },
        [&] {
          return gatherElements(
              *kernel, element, run.lanes,
              [&](const Index &i) { return read(run.at(i)); });
        });
  std::function<ComplexExpr(int64_t)> tryFrom = [&](int64_t guess) {
    if (guess < -1)
      return readWithStep(offset, step, run.lanes);
    return kernel->chooseParts(
        step == guess, [&] { return readWithStep(offset, guess, run.lanes); },
        [&] { return tryFrom(guess - 1); });
  };
  return tryFrom(1);
}

void Memory::write(const Run &run, const ComplexExpr &values) {
  ComplexExpr natural = values.map([&](const Expr &part) {
    return run.lanes.restore(part.to(buffer.getScalarType()));
  });
  Expr scalars = parts == 2 ? interleave(natural) : natural.re;
  Index offset = getOffset(run.first), step = getOffset(run.step);
  if (run.lanes.size() == 1 || step.is(1))
    return buffer.store(offset * parts, scalars);
  for (int64_t i : llvm::seq(run.lanes.size()))
    buffer.store((offset + step * i) * parts, pick(scalars, i * parts, parts));
}

void Memory::writeColumns(const Run &run, ArrayRef<ComplexExpr> columns) {
  Index step = getOffset(run.step);
  int64_t count = columns.size();
  if (run.lanes.size() > 1 && !step.is(count) &&
      (step.getConstant() || kernel->likelyStep != count))
    return Port::writeColumns(run, columns);
  SmallVector<Expr> vectors;
  for (const ComplexExpr &column : columns)
    for (const Expr &part : column.getParts())
      vectors.push_back(run.lanes.restore(part.to(buffer.getScalarType())));
  buffer.store(getOffset(run.first) * parts,
               vectors.size() == 2 ? interleave({vectors[0], vectors[1]})
                                   : zip(vectors));
}

ComplexExpr
qfft::gatherElements(Kernel &kernel, Type type, const Lanes &lanes,
                     function_ref<ComplexExpr(const Index &)> element) {
  ImplicitLocOpBuilder &b = kernel.b;
  Expr zero(b, VectorType::get(lanes.size(), getCarrier(type)), 0);
  Expr offsets = lanes.getOffsets(b, b.getI32Type());
  // A blend is quicker than an insertion at a variable lane.
  return ComplexExpr::fromParts(kernel.reduce(
      lanes.size(), Kernel::Values(isAnyComplex(type) ? 2 : 1, zero),
      [&](const Index &i, const Kernel::Values &parts) {
        ComplexExpr next = element(i).map(
            [&](const Expr &part) { return widen(part, lanes.size()); });
        Expr lane = broadcastIndex(b, i, b.getI32Type(), lanes.size());
        return select(offsets == lane, next, ComplexExpr::fromParts(parts))
            .getParts();
      }));
}
