//===- Layout.cpp - Layout strings such as NCHW16c ------------------------===//

#include "qfft/Support/Layout.h"

#include "qfft/Support/Limits.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace mlir::qfft;

Expected<Layout> Layout::parse(StringRef text) {
  auto fail = [&](const Twine &reason) {
    return createStringError("layout \"" + text + "\" " + reason);
  };
  Layout layout;
  layout.text = text.str();
  for (StringRef rest = text; !rest.empty(); rest = rest.drop_front()) {
    if (isUpper(rest.front())) {
      if (layout.findOuter(rest.front()) != layout.getRank())
        return fail("repeats the axis " + rest.take_front());
      layout.dims.push_back({rest.front(), 0, 1});
      continue;
    }
    StringRef start = rest;
    int64_t block = 0;
    if (!isDigit(rest.front()) || rest.front() == '0' ||
        rest.consumeInteger(10, block) || rest.empty() ||
        !isLower(rest.front()))
      return fail("needs a capital letter, or a positive number and a small "
                  "letter, at \"" +
                  start + "\"");
    layout.dims.push_back({toUpper(rest.front()), block, 1});
  }

  for (auto [position, dim] : enumerate(layout.dims)) {
    if (layout.findOuter(dim.axis) == layout.getRank())
      return fail("blocks the axis " + Twine(dim.axis) + ", which it lacks");
    for (auto [otherPosition, other] : enumerate(layout.dims)) {
      if (other.axis != dim.axis || !other.block ||
          (dim.block && otherPosition <= position))
        continue;
      if (other.block > kMaxSize / dim.step)
        return fail("has blocks of more than " + Twine(kMaxSize) + " elements");
      dim.step *= other.block;
    }
  }
  return layout;
}

std::string Layout::getAxes() const {
  std::string axes;
  for (const Dim &dim : dims)
    if (!dim.block)
      axes += dim.axis;
  return axes;
}

bool Layout::hasAxes(StringRef axes) const {
  std::string own = getAxes();
  return std::is_permutation(own.begin(), own.end(), axes.begin(), axes.end());
}

int64_t Layout::findOuter(char axis) const {
  auto isOuter = [&](const Dim &dim) { return dim.axis == axis && !dim.block; };
  return find_if(dims, isOuter) - dims.begin();
}
