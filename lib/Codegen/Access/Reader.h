//===- Reader.h - Compute fused tensors where they are read ---------------===//
//
// The one mechanism of fusion. A kernel asks for a run of a tensor's elements.
// If the tensor's op is marked `qfft.fused`, or is a view, the reader emits
// that op for just this run, and asks for its operands in turn. Otherwise it
// loads from memory. An epilogue is the same, with the kernel's own values
// standing in for its result.
//
//===----------------------------------------------------------------------===//

#ifndef QFFT_CODEGEN_ACCESS_READER_H
#define QFFT_CODEGEN_ACCESS_READER_H

#include "Memory.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::qfft {

/// Whether a reader can compute the results of `op` run by run.
bool isReadable(Operation *op);
/// Whether readers compute `tensor` instead of loading it.
bool isComputed(Value tensor);

/// The axis along which reading `tensor` walks its main input in memory order.
int64_t findContiguousAxis(Value tensor, bool isRoot = false);

class Reader {
public:
  explicit Reader(Kernel &kernel) : kernel(kernel) {}

  ComplexExpr read(Value tensor, const Run &run);
  /// Computes `tensor` even if its op is not fused.
  ComplexExpr compute(Value tensor, const Run &run);
  /// `whole()` if `isRegular`, and otherwise the elements one by one.
  ComplexExpr computeIfRegular(Value tensor, const Run &run,
                               const Condition &isRegular,
                               function_ref<ComplexExpr()> whole);
  /// See `Port`.
  bool isFlat(Value tensor, int64_t count, bool inWholeRows,
              bool isRoot = false);
  Memory *getMemory(Value tensor);
  void prefetch(Value tensor, ArrayRef<Index> position);

  /// Reads `tensor` from `port` from now on, or as usual if that is null.
  void redirect(Value tensor, Port *port) { redirected[tensor] = port; }

  Kernel &kernel;

private:
  DenseMap<Value, Port *> redirected;
  DenseMap<Value, std::unique_ptr<Memory>> memories;
};

/// Whether `op` is elementwise, with a body that works on vectors.
bool canVectorize(linalg::GenericOp op);
ComplexExpr computeGeneric(Reader &reader, OpResult result, const Run &run);

/// A tensor as a kernel's input.
class Input final : public Port {
public:
  Input(Reader &reader, Value tensor) : reader(reader), tensor(tensor) {}
  ComplexExpr read(const Run &run) override { return reader.read(tensor, run); }
  bool isFlat(int64_t count, bool inWholeRows) override {
    return reader.isFlat(tensor, count, inWholeRows);
  }
  Memory *getMemory() override { return reader.getMemory(tensor); }
  void prefetch(ArrayRef<Index> position, bool) override {
    reader.prefetch(tensor, position);
  }

private:
  Reader &reader;
  Value tensor;
};

/// Takes the elements of `produced`, and writes those of `result`, which
/// follows from it element by element, to `destination`.
class Epilogue final : public Port {
public:
  Epilogue(Reader &reader, Value produced, Value result, Port &destination)
      : reader(reader), produced(produced), result(result),
        destination(destination) {}
  ComplexExpr read(const Run &run) override;
  void write(const Run &run, const ComplexExpr &values) override;
  bool isFlat(int64_t count, bool inWholeRows) override;
  Memory *getMemory() override {
    return produced == result ? destination.getMemory() : nullptr;
  }
  void prefetch(ArrayRef<Index> position, bool isWrite) override {
    destination.prefetch(position, isWrite);
  }

private:
  Reader &reader;
  Value produced, result;
  Port &destination;
  ComplexExpr pending;
  Run pendingRun;
};

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_ACCESS_READER_H
