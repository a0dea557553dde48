// What passes ask of ops, in place of their classes.

#ifndef QFFT_IR_INTERFACES_TD
#define QFFT_IR_INTERFACES_TD

include "mlir/IR/OpBase.td"

class QFFT_Interface<string name> : OpInterface<name> {
  let cppNamespace = "::mlir::qfft";
}

def QFFT_ElementwiseOpInterface : QFFT_Interface<"ElementwiseOpInterface"> {
  let description = [{
    The op lowers to one `linalg.generic` that keeps each position of its first
    operand. If it declares an `axis`, the other operands are quantization
    parameters; otherwise they broadcast.
  }];
}

def QFFT_WindowOpInterface : QFFT_Interface<"WindowOpInterface"> {
  let description = [{
    The op can be part of a kernel, since each run of its result follows from a
    window of each tensor that it reads.
  }];
  let methods = [
    InterfaceMethod<"Why no kernel can compute this op, or an empty string.",
      "std::string", "findObstacle", (ins), "", "return {};">,
    InterfaceMethod<"One for each place at which the op reads a tensor.",
      "::llvm::SmallVector<::mlir::qfft::Window>", "getWindows">,
    InterfaceMethod<"Whether the result is all or part of the first operand.",
      "bool", "isView", (ins), "", "return false;">,
  ];
}

def QFFT_ReachOpInterface : QFFT_Interface<"ReachOpInterface"> {
  let description = [{
    The op's windows along one axis, which stands for time: a few rows of the
    result follow from a few rows of what it reads. Streams and stacks ask this.
  }];
  let methods = [
    InterfaceMethod<[{
        One for each place at which the op reads along `axis` of `result`. The
        error says why the rows cannot be computed apart.
      }],
      "::llvm::Expected<::llvm::SmallVector<::mlir::qfft::Reach>>", "getReaches",
      (ins "::mlir::OpResult":$result, "int64_t":$axis)>,
    InterfaceMethod<"Builds some of those rows, of each result that has them.",
      "::llvm::SmallVector<::mlir::Value>", "buildRows",
      (ins "::mlir::qfft::Rows &":$rows)>,
  ];
}

def QFFT_LeaderOpInterface : QFFT_Interface<"LeaderOpInterface"> {
  let description = [{
    The op has loops of its own, and other ops ride on its loads and stores. It
    loads through its first window and those that say so; the tensors of the
    others must be stored.
  }];
  let methods = [
    InterfaceMethod<"How the op's work can be cut into tiles.",
      "::mlir::qfft::Cut", "getCut">,
  ];
}

def QFFT_ConvolutionOpInterface : QFFT_Interface<"ConvolutionOpInterface"> {
  let description = "The taps, strides, groups and zero points of a convolution.";
  let methods = [
    InterfaceMethod<"", "::mlir::Value", "getData">,
    InterfaceMethod<"", "::mlir::Value", "getWeight">,
    InterfaceMethod<"Null if there is none.", "::mlir::Value", "getBias">,
    InterfaceMethod<"Of the data and of the weight; null for floats.",
      "std::array<::mlir::Value, 2>", "getZeroPoints">,
    InterfaceMethod<"", "::mlir::qfft::ConvolutionGeometry", "getGeometry">,
  ];
}

#endif // QFFT_IR_INTERFACES_TD
