//===- Memory.h - Where kernels get and put their elements ----------------===//

#ifndef QFFT_CODEGEN_ACCESS_MEMORY_H
#define QFFT_CODEGEN_ACCESS_MEMORY_H

#include "Codegen/Emit/Kernel.h"

namespace mlir::qfft {

/// A run of elements in a tensor: the `i`-th is at `first + i * step`.
struct Run {
  /// Neighbours along `axis`.
  static Run along(Shape first, int64_t axis, Lanes lanes);
  /// The `i`-th element alone.
  Run at(const Index &i) const;
  /// The same run, `distance` further along the last axis.
  Run beside(const Index &distance) const;
  bool operator==(const Run &other) const;

  Shape first, step;
  Lanes lanes;
  /// If not 0, the run starts a row of this length and goes on into the next.
  /// A dynamic length needs a loop over such runs around the read.
  Index rowLength = 0;
};

class Memory;

/// A tensor that a kernel reads or writes in vectors. Elements appear as their
/// carriers, and complex ones as a vector for each part.
class Port {
public:
  virtual ~Port() = default;
  virtual ComplexExpr read(const Run &run) = 0;
  virtual void write(const Run &run, const ComplexExpr &values);
  /// Writes `run` and the runs beside it, which fill a short last axis.
  virtual void writeColumns(const Run &run, ArrayRef<ComplexExpr> columns);
  /// Whether a run along the last axis may go on into the next rows, as if the
  /// last `count` axes were one. More ports allow that for runs of whole rows.
  virtual bool isFlat(int64_t count, bool inWholeRows = false) = 0;
  /// The memory that holds the elements as they are, if any does.
  virtual Memory *getMemory() { return nullptr; }
  /// Asks the caches for the line of the element at `position`.
  virtual void prefetch(ArrayRef<Index> position) {}
};

class Memory final : public Port {
public:
  /// Strides count elements.
  Memory(Kernel &kernel, Buffer buffer, Type element, Shape shape,
         Shape strides);
  /// Dense and row-major.
  Memory(Kernel &kernel, Buffer buffer, Type element, const Shape &shape);

  ComplexExpr read(const Run &run) override;
  void write(const Run &run, const ComplexExpr &values) override;
  void writeColumns(const Run &run, ArrayRef<ComplexExpr> columns) override;
  bool isFlat(int64_t count, bool inWholeRows) override;
  Memory *getMemory() override { return this; }
  void prefetch(ArrayRef<Index> position) override;

  /// The elements at a vector of integer positions for each axis.
  ComplexExpr lookUp(ArrayRef<Expr> positions) const;
  /// The same bytes, with the parts of complex numbers along a last axis of 2.
  Memory viewAsReal() const;
  Memory viewAsComplex() const;
  /// Some of the same elements, from `origin` on, in another shape.
  Memory view(ArrayRef<Index> origin, Shape sizes, Shape steps) const;
  ArrayRef<Index> getStrides() const { return strides; }
  /// Whether it came from `view`, so that its rows may lie anywhere.
  bool isView() const { return hasFreeStrides; }
  /// The buffer from the element at `position` on.
  Buffer at(ArrayRef<Index> position) const;

private:
  Index getOffset(ArrayRef<Index> position) const;
  ComplexExpr readSparse(const Index &offset, int64_t step, const Lanes &lanes);
  ComplexExpr readWithStep(const Index &offset, const Index &step,
                           const Lanes &lanes);
  ComplexExpr toElements(const Expr &scalars, const Lanes &lanes) const;

  Kernel *kernel;
  Buffer buffer;
  Type element;
  int64_t parts;
  Shape shape, strides;
  bool hasFreeStrides = false;
};

/// A part of a port, whose first element is at `origin`.
class PortPart final : public Port {
public:
  PortPart(Port &whole, Shape origin)
      : whole(whole), origin(std::move(origin)) {}
  ComplexExpr read(const Run &run) override { return whole.read(move(run)); }
  void write(const Run &run, const ComplexExpr &values) override {
    whole.write(move(run), values);
  }
  void writeColumns(const Run &run, ArrayRef<ComplexExpr> columns) override {
    whole.writeColumns(move(run), columns);
  }
  bool isFlat(int64_t count, bool inWholeRows) override {
    return whole.isFlat(count, inWholeRows);
  }
  Memory *getMemory() override { return whole.getMemory(); }
  void prefetch(ArrayRef<Index> position) override {
    whole.prefetch(move({Shape(position), {}, 1}).first);
  }

private:
  Run move(Run run) const;

  Port &whole;
  Shape origin;
};

/// Up to this distance between elements, wide loads and shuffles beat a load of
/// each.
inline constexpr int64_t kLongestShortStep = 4;

Shape getDenseStrides(ArrayRef<Index> shape);

/// Builds a vector from `element(i)`, one element at a time.
ComplexExpr gatherElements(Kernel &kernel, Type type, const Lanes &lanes,
                           function_ref<ComplexExpr(const Index &)> element);

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_ACCESS_MEMORY_H
