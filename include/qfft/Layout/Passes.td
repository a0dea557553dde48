// Layout inference.

#ifndef QFFT_LAYOUT_PASSES_TD
#define QFFT_LAYOUT_PASSES_TD

include "mlir/Pass/PassBase.td"

def InferLayoutPass : Pass<"qfft-infer-layout", "ModuleOp"> {
  let summary = "Choose layouts, carry them along, and cancel transforms";
  let description = [{
    By default, a tensor between two convolutions becomes `NHWC`, which every
    target's kernels read and write fastest. The ends of a chain keep their
    layouts, because the kernels transpose those as they go. With `data-layout`
    or `kernel-layout`, every convolution takes that layout, unless a block does
    not divide its axis.

    Layouts are carried through quantization and scale ops, Fourier transforms,
    `tensor.concat`, elementwise `linalg` ops and whatever else implements
    `LayoutOpInterface`. Inverse transforms cancel, those of constants fold, and
    function signatures stay.
  }];
  let options = [
    Option<"dataLayout", "data-layout", "std::string", "",
           "The layout of every convolution's data and result">,
    Option<"kernelLayout", "kernel-layout", "std::string", "",
           "The layout of every convolution's weight">];
}

#endif // QFFT_LAYOUT_PASSES_TD
