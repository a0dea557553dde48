//===- Kernel.h - Loops, scratch and tables of a tuned kernel -------------===//

#ifndef QFFT_CODEGEN_EMIT_KERNEL_H
#define QFFT_CODEGEN_EMIT_KERNEL_H

#include "Buffer.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "qfft/Support/Target.h"

namespace mlir::qfft {

/// About how fast elementwise code runs.
inline constexpr int64_t kElementsPerCycle = 4;

struct EmittedKernel {
  scf::ExecuteRegionOp region;
  /// Between these two ops lie the loops, which know only flat buffers.
  Operation *beforeLoops, *afterLoops;
};

/// Emits the code that replaces one op.
class Kernel {
public:
  Kernel(Operation *op, const Target &target);
  Kernel(const Kernel &) = delete;

  using Body = function_ref<void(const Index &)>;
  /// A loop that is known to run once, or never, emits no loop.
  void loop(const Index &begin, const Index &end, Body body);
  void unroll(int64_t count, Body body);
  /// Gives each thread a range of `count` items, if they are worth it: each
  /// takes about `cycles`. Within that, all loops are serial.
  void share(const Index &count, const Index &cycles,
             function_ref<void(const Index &begin, const Index &end)> body);
  void parallelLoop(const Index &count, const Index &cycles, Body body);
  /// Visits each position in `shape`, in row-major order.
  void parallelLoops(ArrayRef<Index> shape, const Index &cycles,
                     function_ref<void(Shape)> body);

  using Values = SmallVector<Expr>;
  Values reduce(const Index &count, const Values &initial,
                function_ref<Values(const Index &, Values)> body);
  /// Runs `body`, which updates `state`, again and again until it gives false.
  Shape repeat(const Shape &state, function_ref<Condition(Shape &state)> body);
  Values choose(const Condition &condition, function_ref<Values()> ifTrue,
                function_ref<Values()> ifFalse);
  ComplexExpr chooseParts(const Condition &condition,
                          function_ref<ComplexExpr()> ifTrue,
                          function_ref<ComplexExpr()> ifFalse);
  void branch(const Condition &condition, function_ref<void()> ifTrue,
              function_ref<void()> ifFalse = {});

  /// Calls the module's function for `name`, which `body` emits if it is new.
  /// That may use its arguments alone, and neither scratch nor tables.
  void call(StringRef name, ArrayRef<Buffer> buffers, ArrayRef<Index> indices,
            function_ref<void(ArrayRef<Buffer>, ArrayRef<Index>)> body);

  /// Whether `body` would emit a branch or a loop. It leaves nothing behind.
  bool wouldBranch(function_ref<void()> body);

  /// Where run number `run` of `width` starts in `extent`. The last run moves
  /// back to end with the extent, and so repeats some work but needs no mask.
  Index getRunStart(const Index &run, int64_t width, const Index &extent);
  /// Covers `extent` with runs of `width`, or of less if the extent is shorter.
  /// A dynamic one then goes element by element, unless it is `oftenShort`.
  void forRuns(const Index &extent, int64_t width,
               function_ref<void(const Index &start, int64_t width)> body,
               bool oftenShort = false);
  void assumeRange(const Index &index, int64_t least, int64_t most);
  /// The least and greatest values of `index`, if its loops are static.
  std::optional<std::pair<int64_t, int64_t>> getRange(const Index &index) const;

  /// Memory for the current thread, until the current block ends.
  Buffer scratch(Type scalar, const Index &count);
  /// Has `fill` write scratch that depends on `key` alone, which is not 0 and
  /// goes into the first word. The C ABI can keep that for the next call.
  void fillOnce(const Buffer &tables, const Index &key,
                function_ref<void()> fill);
  /// The same at the start of the kernel, and once for each `name`.
  Buffer computeTable(StringRef name, Type scalar, int64_t count,
                      function_ref<void(const Buffer &)> fill);
  Buffer table(DenseElementsAttr values);
  /// A tensor's own memory, which must not be written.
  Buffer read(Value tensor);
  /// A new tensor of `type`, for `finish` to return.
  Buffer allocateResult(RankedTensorType type, ArrayRef<Index> shape);
  /// Wraps all that was emitted in one op on tensors.
  EmittedKernel finish();
  /// Like `getShape`, but valid throughout the kernel.
  Shape shapeOf(Value tensor);
  /// Moves the builder before all loops, until the result is destroyed.
  OpBuilder::InsertionGuard moveToStart();
  /// The same for the innermost loop.
  OpBuilder::InsertionGuard moveBeforeLoop();

  ImplicitLocOpBuilder b;
  const Target &target;
  /// If not 0, the length that the result's dynamic rows have in this branch.
  /// A run down their columns probably has that step in other tensors too.
  int64_t likelyStep = 0;

private:
  Buffer flatten(Value memref, const Index &elements);

  /// The op before the kernel, if any.
  Operation *previous;
  /// Marks the end of the code that runs first.
  Operation *start;
  SmallVector<Value> results;
  bool isShared = false;
  DenseMap<Value, std::pair<int64_t, int64_t>> ranges;
  DenseMap<Value, Shape> shapes;
  DenseMap<Value, Buffer> buffers;
  DenseMap<Attribute, Buffer> tables;
};

/// A table of positions, which becomes arithmetic where it can.
class Lookup {
public:
  Lookup(Kernel &kernel, std::vector<int64_t> values)
      : kernel(kernel), values(std::move(values)) {}
  Index operator()(const Index &i);

private:
  Kernel &kernel;
  std::vector<int64_t> values;
  std::optional<Buffer> buffer;
};

/// A private function that is never inlined, and is in no module yet.
func::FuncOp makeKernelFunction(Location loc, StringRef name,
                                TypeRange arguments);

Shape delinearize(const Index &flat, ArrayRef<Index> shape);

/// How much of `extent` lies in the tile of `size` that starts at `first`,
/// which is a multiple of `size`.
Index countInTile(const Index &extent, const Index &first, int64_t size);

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_EMIT_KERNEL_H
