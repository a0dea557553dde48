// Passes from qfft to qfft.

#ifndef QFFT_TRANSFORMS_PASSES_TD
#define QFFT_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

defvar tensorDialects = [
  "arith::ArithDialect", "complex::ComplexDialect", "linalg::LinalgDialect",
  "math::MathDialect", "tensor::TensorDialect"];

def SetTargetPass : Pass<"qfft-set-target", "ModuleOp"> {
  let summary = "Record the machine to compile for";
  let description = [{
    Writes the options that are given into the module's `qfft.target`, and
    checks the names in it.
  }];
  let options = [
    Option<"cpu", "cpu", "std::string", "", "An LLVM CPU name, or `host`">,
    Option<"triple", "triple", "std::string", "", "An LLVM target triple">,
    Option<"threads", "threads", "unsigned", "0", "The number of threads">];
  let dependentDialects = ["qfft::QFFTDialect"];
}

def InferShapesPass : Pass<"qfft-infer-shapes", "ModuleOp"> {
  let summary = "Refine the `?` sizes of results";
  let description = [{
    Gives each qfft op the most static type that its operands allow, and carries
    it through casts and elementwise `linalg` ops. The results of a function
    that nothing in the module calls are refined too.
  }];
  let options = [
    Option<"keepSignatures", "keep-signatures", "bool", "false",
           "Leave the types of all functions as they are">];
  let dependentDialects = ["tensor::TensorDialect"];
}

def ResolveSizesPass : Pass<"qfft-resolve-sizes", "ModuleOp"> {
  let summary = "Compute the sizes of results from those of the arguments";
  let description = [{
    Replaces each `tensor.dim` of an op's result, in time linear in the program,
    and erases the ops that nothing then needs.
  }];
  let dependentDialects = ["affine::AffineDialect", "arith::ArithDialect",
                           "tensor::TensorDialect"];
}

def ValidatePass : Pass<"qfft-validate", "ModuleOp"> {
  let summary = "Check limits and the values of constant operands";
  let description = [{
    Refuses tensors beyond the limits on rank, size and element count; a function
    that inlining would take beyond the limit on ops; a constant
    quantization scale that is zero, negative or not finite; crossed bounds or
    ranges; a zero point or bound outside its storage type; and an attribute that
    is neither the op's own nor has a dialect prefix.
  }];
  let options = [
    Option<"inHost", "in-host", "bool", "false",
           "Hold only qfft's ops to the limits">];
  let dependentDialects = ["qfft::QFFTDialect"];
}

def CheckSizesPass : Pass<"qfft-check-sizes", "ModuleOp"> {
  let summary = "Assert the constraints that depend on dynamic sizes";
  let description = [{
    Puts a `cf.assert` before each qfft, `linalg` or `tensor` op whose sizes the
    verifier cannot check, and marks it `qfft.size_check`.
    `--qfft-make-entry-points` later moves them to the start of the call.
    The step of a stream has its own checks, and is left alone.
  }];
  let dependentDialects = ["affine::AffineDialect", "arith::ArithDialect",
                           "cf::ControlFlowDialect", "tensor::TensorDialect"];
}

def SnapshotBuffersPass : Pass<"qfft-snapshot-buffers", "ModuleOp"> {
  let summary = "Copy a tensor whose buffer is written while it is in use";
  let description = [{
    Fusion moves the reads of a tensor to a later op. That is wrong for a
    `bufferization.to_tensor` whose buffer changes in between, as the state of a
    stream does, so such a tensor is copied where it is made.
  }];
}

def DecomposePass : Pass<"qfft-decompose", "ModuleOp"> {
  let summary = "Rewrite composite ops as primitives";
  let description = [{
    The six transform families, `stft` and `istft` become `fft_c2c`, a one-sided
    `fft_r2c` of floats, `fft_c2r`, `frame`, `scale`, `overlap_add` and upstream
    ops. `requantize` with an integer rounding becomes `requantize_fixed`.
  }];
  let dependentDialects = tensorDialects;
}

def RaiseConvolutionsPass : Pass<"qfft-raise-convolutions", "ModuleOp"> {
  let summary = "Turn linalg's convolutions into qfft's";
  let description = [{
    Turns each `linalg.generic` that is a convolution in one to three dimensions
    into qfft's op: strided, dilated, grouped or depthwise, in floats or with zero
    points. A matrix product with a constant matrix becomes a convolution of one
    tap, so its weights are packed at compile time and its quantizers fuse.
  }];
  let dependentDialects = ["qfft::QFFTDialect"] # tensorDialects;
}

def DeriveStreamsPass : Pass<"qfft-derive-streams", "ModuleOp"> {
  let summary = "Turn a function of a whole signal into a step with state";
  let description = [{
    The last stage of `--qfft-stream`, which first checks and prepares the program.
    Each public `@f` becomes `@f_start`, which gives states of the right sizes, and
    `@f_step`. That takes a chunk, the states, the count of steps so far and whether
    the signal ends. It returns the time steps that are now final, the next states,
    and how many steps each result has. An op that needs the whole signal at once
    is an error.
  }];
  let options = [
    Option<"axis", "axis", "int64_t", "kLastDynamicAxis",
           "The first argument's time axis (default: its last dynamic one)">,
    Option<"entry", "entry", "std::string", "",
           "The one function to keep (default: all public ones)">];
  let dependentDialects = ["affine::AffineDialect", "cf::ControlFlowDialect",
                           "scf::SCFDialect"] # tensorDialects;
}
def TileStacksPass : Pass<"qfft-tile-stacks", "ModuleOp"> {
  let summary = "Run a stack of convolutions tile by tile along time";
  let description = [{
    Puts convolutions that feed each other, and the elementwise ops between them,
    in a loop over pieces of the signal. The tensors inside then stay in the
    caches, and their size is bounded. Neighbouring pieces overlap, and the overlap
    is computed twice. So a stack is tiled only if its length is dynamic or long,
    and the overlap adds little work.
  }];
  let options = [
    Option<"tileBytes", "tile-bytes", "int64_t", "0",
           "The size of the largest tensor in a turn, whatever the margins cost">];
  let dependentDialects = ["affine::AffineDialect", "scf::SCFDialect"] # tensorDialects;
}

def MoveViewsPass : Pass<"qfft-move-views", "ModuleOp"> {
  let summary = "Move views out from between ops that could fuse";
  let description = [{
    Moves the reshapes around a 1-D convolution past its elementwise neighbours,
    where those of the next layer cancel them. Moves the views, transposes and
    padding between a `dequantize` and a convolution in front of both, and a slice
    of a transform's rows in front of the transform.
  }];
  let dependentDialects = ["affine::AffineDialect"] # tensorDialects;
}

def FuseQuantizersPass : Pass<"qfft-fuse-quantizers", "ModuleOp"> {
  let summary = "Run convolutions of dequantized tensors in integers";
  let description = [{
    Turns `dequantize`, a convolution, an optional bias and ReLU, and
    `quantize` into the integer convolution with `float` rescaling. Before any
    other op, the integer sums are scaled back to floats. Where that is unsound,
    the ops stay and a remark says why.
  }];
  let dependentDialects = ["affine::AffineDialect"] # tensorDialects;
}

defvar kernelDialects = tensorDialects # [
  "affine::AffineDialect", "qfft::QFFTDialect", "scf::SCFDialect"];

def FormKernelsPass : Pass<"qfft-form-kernels", "ModuleOp"> {
  let summary = "Decide which tensors reach memory";
  let description = [{
    Lowers the elementwise ops to `linalg.generic`, and wraps each group of ops
    that runs as one in a `qfft.kernel`. Elementwise ops, views, padding, framing,
    shifts and layout transforms run in the first loads or the last stores of a
    transform or a convolution. Transforms pass tiles of rows to each other, to an
    `overlap_add`, and to ops that take a row in another order. Matrix products
    become `linalg.contract` and reductions `linalg.reduce`, and other ops fuse
    with those in the same way.

    Remarks name each op that is fused, and give the reason for each tensor that
    is stored and each op that runs as scalar loops. An op marked `qfft.fused` is
    fused wherever that is possible, even if it seems not to pay. Ops marked
    `qfft.host` form no kernel among themselves.
  }];
  let dependentDialects = kernelDialects;
}

def InlineKernelsPass : Pass<"qfft-inline-kernels", "ModuleOp"> {
  let summary = "Replace each kernel by its body";
  let description = [{
    Undoes the grouping of `--qfft-form-kernels`, so that other passes may change
    the ops.
  }];
}

def FusePass : Pass<"qfft-fuse", "ModuleOp"> {
  let summary = "Fuse quantizers into convolutions, and mark what else would fuse";
  let description = [{
    Runs `--qfft-move-views` and `--qfft-fuse-quantizers`. Then marks an op
    `qfft.fused` if `--qfft-form-kernels` would not store its result. The ops stay
    as they are, so the marks can be edited before `--convert-qfft-to-vector`.
  }];
  let dependentDialects = kernelDialects;
}

def PlanPass : Pass<"qfft-plan", "ModuleOp"> {
  let summary = "Choose the algorithm of each transform and convolution";
  let description = [{
    Writes the cost model's choice into `qfft.plan`. A plan that is already there
    is checked and kept. One that its op has no use for gets a warning.
  }];
}

#endif // QFFT_TRANSFORMS_PASSES_TD
