//===- Epilogue.h - The ops that ride on a leader's stores ----------------===//

#ifndef QFFT_CODEGEN_ACCESS_EPILOGUE_H
#define QFFT_CODEGEN_ACCESS_EPILOGUE_H

#include "Reader.h"

namespace mlir::qfft {

/// A result of the kernel, and where it goes.
struct Destination {
  Value tensor;
  Memory memory;
};

/// Takes the elements of `produced`, and writes the results that follow from it
/// element by element.
class Epilogue final : public Port {
public:
  Epilogue(Reader &reader, Value produced, SmallVector<Destination *> results)
      : reader(reader), produced(produced), results(std::move(results)) {}
  ComplexExpr read(const Run &run) override;
  void write(const Run &run, const ComplexExpr &values) override;
  void writeColumns(const Run &run, ArrayRef<ComplexExpr> columns) override;
  bool isFlat(int64_t count, bool inWholeRows) override;
  Memory *getMemory() override;
  void prefetch(ArrayRef<Index> position) override;

private:
  /// Whether the last axis of `result` runs over the two parts of `produced`.
  bool hasParts(const Destination &result) const;
  /// A run of `tensor`, given that the run `given` of `produced` has `values`.
  ComplexExpr follow(Value tensor, const Run &run, const Run &given,
                     const ComplexExpr &values);

  Reader &reader;
  Value produced;
  SmallVector<Destination *> results;
  ComplexExpr pending;
  Run pendingRun;
};

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_ACCESS_EPILOGUE_H
