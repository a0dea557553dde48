// How ops take part in layout inference.

#ifndef QFFT_LAYOUT_INTERFACES_TD
#define QFFT_LAYOUT_INTERFACES_TD

include "mlir/IR/OpBase.td"

def LayoutOpInterface : OpInterface<"LayoutOpInterface"> {
  let cppNamespace = "::mlir::qfft";
  let description = [{
    An op with one result either *needs* a layout, as a convolution does, or
    *carries* whichever one its operands have, as an elementwise op does.
  }];
  let methods = [
    InterfaceMethod<"Whether the op wants the layouts of the policy.",
      "bool", "needsLayout", (ins), "", "return false;">,
    InterfaceMethod<[{
        Computes the op's result with the layouts of `policy` inside, and with
        `qfft.layout_transform` around them.
      }],
      "::mlir::Value", "applyLayoutPolicy",
      (ins "::mlir::ImplicitLocOpBuilder &":$builder,
           "const ::mlir::qfft::LayoutPolicy &":$policy), "", "return {};">,
    InterfaceMethod<"The operands that have the axes and layout of the result.",
      "::llvm::SmallVector<unsigned>", "getLayoutOperands", (ins), "",
      "return {0};">,
    InterfaceMethod<"Whether an op that is in layout `from` can work in `to`.",
      "bool", "canCarryLayout",
      (ins "const ::mlir::qfft::Layout &":$from,
           "const ::mlir::qfft::Layout &":$to), "", "return false;">,
    InterfaceMethod<[{
        Computes the op's result in layout `to`. `operands` are all of the op's,
        with those of `getLayoutOperands` already in `to`.
      }],
      "::mlir::Value", "carryLayout",
      (ins "::mlir::ImplicitLocOpBuilder &":$builder,
           "const ::mlir::qfft::Layout &":$from,
           "const ::mlir::qfft::Layout &":$to,
           "::mlir::ValueRange":$operands), "", "return {};">,
  ];
}

#endif // QFFT_LAYOUT_INTERFACES_TD
