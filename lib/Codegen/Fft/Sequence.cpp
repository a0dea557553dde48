//===- Sequence.cpp - The samples or bins of a transform ------------------===//

#include "Sequence.h"

#include "qfft/IR/Constant.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

void qfft::prefetchRun(Port &port, Shape position, int64_t count,
                       int64_t elementBytes) {
  int64_t line = kCacheLine / elementBytes;
  for (int64_t done = 0; done < count; done += line) {
    port.prefetch(position);
    position.back() = position.back() + line;
  }
}

Sequence Sequence::along(Port &port, Shape origin, int64_t axis,
                         int64_t elementBytes) {
  bool isLast = axis + 1 == static_cast<int64_t>(origin.size());
  auto at = [origin = std::move(origin), axis](const Index &i) {
    Shape position = origin;
    position[axis] = position[axis] + i;
    return position;
  };
  return {[=, &port](const Index &i, const Lanes &lanes) {
            return port.read(Run::along(at(i), axis, lanes));
          },
          [=, &port](const Index &i, const Lanes &lanes, const ComplexExpr &x) {
            port.write(Run::along(at(i), axis, lanes), x);
          },
          false,
          [=, &port](const Index &i, const Lanes &lanes) {
            prefetchRun(port, at(i), isLast ? lanes.size() : 1, elementBytes);
          }};
}

/// A line in memory of its own.
static Sequence ownLine(Kernel &kernel, const Buffer &buffer, Type element,
                        const Index &count) {
  auto memory = std::make_shared<Memory>(kernel, buffer, element, Shape{count});
  Sequence line = Sequence::along(*memory, {0}, 0, byteSize(element));
  line.read = [memory, read = line.read](const Index &i, const Lanes &lanes) {
    return read(i, lanes);
  };
  line.write = [memory, write = line.write](const Index &i, const Lanes &lanes,
                                            const ComplexExpr &x) {
    write(i, lanes, x);
  };
  return line;
}

Sequence Sequence::scratch(Kernel &kernel, const Style &style,
                           const Index &count, bool isComplex) {
  int64_t width = style.transforms, size = isComplex ? 2 * width : width;
  Buffer buffer = kernel.scratch(style.real, count * size);
  if (width == 1)
    return ownLine(kernel, buffer,
                   isComplex ? ComplexType::get(style.real) : style.real,
                   count);
  return inLanes(buffer, width, isComplex);
}

Sequence Sequence::inLanes(const Buffer &buffer, int64_t width,
                           bool isComplex) {
  int64_t size = isComplex ? 2 * width : width;
  return {[=](const Index &i, const Lanes &) {
            return ComplexExpr{buffer.load(i * size, width),
                               isComplex ? buffer.load(i * size + width, width)
                                         : Expr()};
          },
          [=](const Index &i, const Lanes &, const ComplexExpr &x) {
            buffer.store(i * size, x.re);
            if (isComplex)
              buffer.store(i * size + width, x.im);
          },
          false,
          [=](const Index &i, const Lanes &) {
            for (int64_t done = 0; done < size;
                 done += kCacheLine / byteSize(buffer.getScalarType()))
              buffer.prefetch(i * size + done);
          }};
}

Sequence Sequence::split(const Buffer &buffer, const Index &plane) {
  return {[=](const Index &i, const Lanes &lanes) {
            return ComplexExpr{
                lanes.arrange(buffer.load(i, lanes.size())),
                lanes.arrange(buffer.load(i + plane, lanes.size()))};
          },
          [=](const Index &i, const Lanes &lanes, const ComplexExpr &x) {
            buffer.store(i, lanes.restore(x.re));
            buffer.store(i + plane, lanes.restore(x.im));
          },
          false,
          {},
          true};
}

/// An odd number of cache lines, so that the parts fall into different sets.
static int64_t getPlane(Type real, int64_t count) {
  int64_t line = kCacheLine / byteSize(real);
  return (llvm::divideCeilSigned(count, line) | 1) * line;
}

bool qfft::prefersSplit(const Target &target) {
  return target.vectorBytes != 32;
}

Sequence Sequence::splitScratch(Kernel &kernel, const Style &style,
                                int64_t count) {
  if (style.width == 1 || !prefersSplit(kernel.target))
    return scratch(kernel, style, count);
  int64_t plane = getPlane(style.real, count);
  return split(kernel.scratch(style.real, 2 * plane), plane);
}

Sequence Sequence::registers(int64_t count) {
  auto values = std::make_shared<std::vector<ComplexExpr>>(count);
  return {[=](const Index &i, const Lanes &) {
            return (*values)[*i.getConstant()];
          },
          [=](const Index &i, const Lanes &, const ComplexExpr &x) {
            (*values)[*i.getConstant()] = x;
          },
          false,
          {}};
}

static Buffer makeTable(Kernel &kernel, Type real, int64_t rows, int64_t width,
                        function_ref<Wide(int64_t, int64_t)> valueAt) {
  SmallVector<Wide> row(width);
  auto type = RankedTensorType::get(2 * rows * width, real);
  // `makeFloats` asks in order.
  return kernel.table(makeFloats(type, [&](int64_t i) -> double {
    int64_t within = i % (2 * width);
    if (within >= width)
      return row[within - width].imag();
    row[within] = valueAt(i / (2 * width), within);
    return row[within].real();
  }));
}

Sequence Sequence::table(Kernel &kernel, const Style &style, int64_t count,
                         function_ref<Wide(int64_t)> valueAt) {
  auto entry = [&](int64_t i, int64_t) { return valueAt(i); };
  if (style.transforms == 1 && !prefersSplit(kernel.target))
    return ownLine(kernel, makeTable(kernel, style.real, count, 1, entry),
                   ComplexType::get(style.real), count);
  if (style.transforms == 1) {
    int64_t plane = getPlane(style.real, count);
    return split(makeTable(kernel, style.real, 1, plane,
                           [&](int64_t, int64_t i) {
                             return i < count ? valueAt(i) : 0;
                           }),
                 plane);
  }
  Twiddles values(kernel, style.real, count, 1, style.transforms, entry);
  return {[=](const Index &i, const Lanes &) { return values.read(i); },
          {},
          false,
          {}};
}

Sequence Sequence::every(const Index &begin, int64_t step,
                         const Lanes &lanes) const {
  return {
      [=, read = read](const Index &i, const Lanes &) {
        return read(begin + i * step, lanes);
      },
      [=, write = write](const Index &i, const Lanes &, const ComplexExpr &x) {
        write(begin + i * step, lanes, x);
      },
      false,
      [=, prefetch = prefetch](const Index &i, const Lanes &) {
        if (prefetch)
          prefetch(begin + i * step, lanes);
      }};
}

Sequence Sequence::map(
    const std::function<ComplexExpr(const Index &, const Lanes &,
                                    const ComplexExpr &)> &function) const {
  return {[function, read = read](const Index &i, const Lanes &lanes) {
            ComplexExpr x = read(i, lanes);
            return x.re ? function(i, lanes, x) : x;
          },
          [function, write = write](const Index &i, const Lanes &lanes,
                                    const ComplexExpr &x) {
            write(i, lanes, function(i, lanes, x));
          },
          false, prefetch, isSplit};
}

Sequence Sequence::times(const Sequence &factors) const {
  return map([=](const Index &i, const Lanes &lanes, const ComplexExpr &x) {
    return multiply(x, factors.read(i, lanes));
  });
}

Sequence Sequence::swapped() const {
  Sequence result = map([](const Index &, const Lanes &, const ComplexExpr &x) {
    return ComplexExpr{x.im, x.re};
  });
  result.isDisposable = isDisposable;
  return result;
}

Twiddles::Twiddles(Kernel &kernel, Type real, int64_t rows, int64_t width,
                   int64_t spread, function_ref<Wide(int64_t, int64_t)> valueAt)
    : buffer(makeTable(kernel, real, rows, width, valueAt)), width(width),
      spread(spread) {}

ComplexExpr Twiddles::read(const Index &row) const {
  auto part = [&](const Index &i) {
    return width == 1 ? broadcast(buffer.loadScalar(i), spread)
                      : buffer.load(i * width, width);
  };
  return {part(2 * row), part(2 * row + 1)};
}

Sequence qfft::withRealEnds(Kernel &kernel, const Sequence &bins, int64_t n) {
  return bins.map([&kernel, n](const Index &i, const Lanes &lanes,
                               ComplexExpr x) {
    ImplicitLocOpBuilder &b = kernel.b;
    auto [low, high] = kernel.getRange(i).value_or(std::pair(0, n));
    for (int64_t end : {int64_t{0}, n % 2 == 0 ? n / 2 : -1}) {
      if (end < low || end >= high + lanes.size())
        continue;
      Type word =
          b.getIntegerType(x.im.getElementType().getIntOrFloatBitWidth());
      Expr distance = Expr::fromIndex(b, end - i).to(word);
      // A select on a scalar would be a branch in the middle of a butterfly.
      Expr mask =
          lanes.size() == 1
              ? broadcast((distance == 0).to(word), widthOf(x.im))
              : (broadcast(distance, lanes.size()) == lanes.getOffsets(b, word))
                    .to(word);
      x.im = (x.im.bitcast(word) & (mask - 1)).bitcast(x.im.getElementType());
    }
    return x;
  });
}

Sequence qfft::asPairs(const Sequence &samples, const Style &style) {
  if (style.transforms > 1)
    return {[=](const Index &i, const Lanes &) {
              return ComplexExpr{samples.read(2 * i, 1).re,
                                 samples.read(2 * i + 1, 1).re};
            },
            [=](const Index &i, const Lanes &, const ComplexExpr &z) {
              samples.write(2 * i, 1, {z.re, {}});
              samples.write(2 * i + 1, 1, {z.im, {}});
            },
            false,
            {}};
  return {[=](const Index &i, const Lanes &lanes) {
            return deinterleave(samples.read(2 * i, 2 * lanes.size()).re)
                .map([&](const Expr &part) { return lanes.arrange(part); });
          },
          [=](const Index &i, const Lanes &lanes, const ComplexExpr &z) {
            Expr both = interleave(
                z.map([&](const Expr &part) { return lanes.restore(part); }));
            samples.write(2 * i, 2 * lanes.size(), {both, {}});
          },
          false,
          [=](const Index &i, const Lanes &lanes) {
            if (samples.prefetch)
              samples.prefetch(2 * i, 2 * lanes.size());
          }};
}
