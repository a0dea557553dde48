//===- Reader.h - Compute fused tensors where they are read ---------------===//
//
// The one mechanism of fusion. An emitter asks for a run of a tensor's
// elements. If the tensor is inside the kernel, the reader emits its op for
// just this run, and asks for the operands in turn. Otherwise it loads them.
//
//===----------------------------------------------------------------------===//

#ifndef QFFT_CODEGEN_ACCESS_READER_H
#define QFFT_CODEGEN_ACCESS_READER_H

#include "IR/Kernels/Schedule.h"
#include "Memory.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

#include <deque>

namespace mlir::qfft {

class Reader {
public:
  Reader(Kernel &kernel, const Schedule &schedule)
      : kernel(kernel), schedule(schedule) {}

  ComplexExpr read(Value tensor, const Run &run);
  /// See `Port`.
  bool isFlat(Value tensor, int64_t count, bool inWholeRows = false);
  Memory *getMemory(Value tensor);
  void prefetch(Value tensor, ArrayRef<Index> position);

  /// Where the result of a leader is to be found from now on.
  void redirect(Value tensor, Port *port) { redirected[tensor] = port; }

  /// Whether reading `tensor` emits its op.
  bool isComputed(Value tensor) const;
  /// `tensor`, and all that reading it reads.
  SetVector<Value> findSources(Value tensor) const;
  /// The axis along which reading `tensor` walks its main input in order.
  int64_t findContiguousAxis(Value tensor) const;

  Kernel &kernel;

private:
  struct Computed {
    Value tensor;
    Run run;
    Block *block;
    ComplexExpr values;
  };

  const Schedule &schedule;
  DenseMap<Value, Port *> redirected;
  DenseMap<Value, Memory *> loaded;
  std::deque<Memory> memories;
  DenseMap<std::tuple<Value, int64_t, char>, bool> flatness;
  /// What the outermost `read` has computed so far.
  SmallVector<Computed, 0> computed;
  int64_t depth = 0;
};

/// How the reader emits each kind of op, and whether that is flat.
ComplexExpr computeGeneric(Reader &reader, OpResult result, const Run &run);
bool isGenericFlat(Reader &reader, linalg::GenericOp op, int64_t count,
                   bool inWholeRows);
ComplexExpr computeView(Reader &reader, Operation *view, const Run &run);
bool isViewFlat(Reader &reader, Operation *view, int64_t count,
                bool inWholeRows);

/// A tensor as an emitter's input.
class Input final : public Port {
public:
  Input(Reader &reader, Value tensor) : reader(reader), tensor(tensor) {}
  ComplexExpr read(const Run &run) override { return reader.read(tensor, run); }
  bool isFlat(int64_t count, bool inWholeRows) override {
    return reader.isFlat(tensor, count, inWholeRows);
  }
  Memory *getMemory() override { return reader.getMemory(tensor); }
  void prefetch(ArrayRef<Index> position) override {
    reader.prefetch(tensor, position);
  }

private:
  Reader &reader;
  Value tensor;
};

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_ACCESS_READER_H
