//===- LayoutShapes.cpp - Logical and physical sizes and positions --------===//

#include "qfft/IR/Ops.h"

using namespace mlir;
using namespace mlir::qfft;

Shape qfft::getLogicalShape(const Layout &layout, ArrayRef<Index> shape,
                            StringRef axes) {
  Shape sizes;
  for (char axis : axes)
    sizes.push_back(shape[layout.findOuter(axis)] * layout.getBlocking(axis));
  return sizes;
}

Shape qfft::getPhysicalShape(const Layout &layout, ArrayRef<Index> sizes,
                             StringRef axes) {
  Shape shape;
  for (const Layout::Dim &dim : layout.getDims())
    shape.push_back(dim.block ? dim.block
                              : sizes[axes.find(dim.axis)] / dim.step);
  return shape;
}

Shape qfft::getPhysicalPosition(const Layout &layout, ArrayRef<Index> position,
                                StringRef axes) {
  Shape physical;
  for (const Layout::Dim &dim : layout.getDims()) {
    Index steps = position[axes.find(dim.axis)] / dim.step;
    physical.push_back(dim.block ? steps % dim.block : steps);
  }
  return physical;
}

Shape qfft::getLogicalPosition(const Layout &layout, ArrayRef<Index> position,
                               StringRef axes) {
  Shape logical(axes.size());
  for (auto [dim, steps] : llvm::zip_equal(layout.getDims(), position)) {
    Index &along = logical[axes.find(dim.axis)];
    along = along + steps * dim.step;
  }
  return logical;
}
