//===- Dot.h - The multiply-accumulate instructions of a target -----------===//

#ifndef QFFT_CODEGEN_PANELS_DOT_H
#define QFFT_CODEGEN_PANELS_DOT_H

#include "Codegen/Emit/Kernel.h"
#include "qfft/Support/ConvolutionPlan.h"

namespace mlir::qfft {

/// A tile of sums: some sites by some vectors of columns.
class DotTile {
public:
  DotTile(Kernel &kernel, const ConvolutionProblem &problem, int64_t sites,
          int64_t vectors);

  /// The type of staged inputs and of packed weights.
  Type getScalarType() const;
  Type getSumType() const;
  /// What staging adds to inputs of `type`, to suit the instructions.
  int64_t getInputShift(Type type) const;

  /// The registers of a tile that holds `sums`, ordered as `finish` gives them.
  Kernel::Values start(const Kernel::Values &sums) const;
  /// Adds the products of one group of channels. Each site's inputs lie `pitch`
  /// after the last's. The weights of a column lie together.
  void accumulate(Kernel::Values &registers, const Buffer &inputs,
                  int64_t pitch, const Buffer &weights) const;
  /// The sums of each site, and within it of each vector.
  Kernel::Values finish(const Kernel::Values &registers) const;

private:
  Expr multiplyAdd(const Expr &sum, const Expr &inputs,
                   const Expr &weights) const;
  Expr emulate(const Expr &sum, const Expr &inputs, const Expr &weights) const;
  Expr spread(const Buffer &inputs, const Index &position, int64_t count) const;

  Kernel &kernel;
  const ConvolutionProblem &problem;
  int64_t sites, vectors, lanes, packing;
};

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_PANELS_DOT_H
