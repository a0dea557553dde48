//===- Dot.h - The multiply-accumulate instructions of a target -----------===//

#ifndef QFFT_CODEGEN_MATRIX_DOT_H
#define QFFT_CODEGEN_MATRIX_DOT_H

#include "Codegen/Emit/Kernel.h"
#include "Support/Target/Machines.h"

namespace mlir::qfft {

/// The arithmetic of a matrix product.
struct MatrixProblem {
  /// What the registers sum in: f32, f64 or i32.
  Type sumType;
  Target::Dot dot;
  /// How many products each tap adds; a multiple of the format's packing.
  int64_t depth;
  /// Whether each column has an input of its own, as in a depthwise layer.
  bool isLanewise;
};

/// A tile of sums: some rows by some vectors of columns.
class DotTile {
public:
  DotTile(Kernel &kernel, const MatrixProblem &problem, int64_t rows,
          int64_t vectors);

  /// The type of inputs and of packed weights.
  Type getScalarType() const;
  /// What must be added to inputs of `type`, to suit the instructions.
  int64_t getInputShift(Type type) const;

  /// The registers of a tile that holds `sums`, ordered as `finish` gives them.
  Kernel::Values start(const Kernel::Values &sums) const;
  /// Adds the products of one step in depth. Each row's inputs lie `pitch`
  /// after the last's. The weights of a column lie together.
  void accumulate(Kernel::Values &registers, const Buffer &inputs,
                  const Index &pitch, const Buffer &weights) const;
  /// The sums of each row, and within it of each vector.
  Kernel::Values finish(const Kernel::Values &registers) const;

  /// Adds to each lane of `sum` its column of one step of integer weights.
  Expr addColumns(const Expr &sum, const Expr &weights) const;

  Kernel &kernel;
  MatrixProblem problem;
  const DotFormat &format;
  int64_t rows, vectors, lanes;

private:
  Expr multiplyAdd(const Expr &sum, const Expr &inputs,
                   const Expr &weights) const;
  Expr emulate(const Expr &sum, const Expr &inputs, const Expr &weights) const;
  Expr addGroups(Expr sum, const Expr &products) const;
  Expr spread(const Buffer &inputs, const Index &position) const;
};

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_MATRIX_DOT_H
