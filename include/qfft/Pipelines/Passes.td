// The stages from tensors down to the LLVM dialect.

#ifndef QFFT_PIPELINES_PASSES_TD
#define QFFT_PIPELINES_PASSES_TD

include "mlir/Pass/PassBase.td"

def CheckSupportPass : Pass<"qfft-check-support", "ModuleOp"> {
  let summary = "Refuse the ops and types that qfft cannot compile";
  let description = [{
    Runs before anything folds, since another dialect's folds need not keep its
    results: `quant` drops a pair of casts that should round. Names each op of a
    dialect that the pipeline does not lower, each type that it lacks, a
    conversion that would lose its rounding mode, a global with no value, and
    a `qfft.plan` that is malformed.
  }];
  let options = [
    Option<"inHost", "in-host", "bool", "false",
           "Accept any dialect, type and global, since a host compiles those">];
}

def MarkHostOpsPass : Pass<"qfft-mark-host-ops", "ModuleOp"> {
  let summary = "Mark the ops that are a host's to compile";
  let description = [{
    Marks each op that is not qfft's `qfft.host`. The passes of `--qfft-to-vector`
    then leave it alone, unless it joins the kernel of a qfft op. So that it can,
    an elementwise op in a chain to or from a qfft op becomes a `linalg.generic`
    of real arithmetic.
  }];
  let dependentDialects = ["arith::ArithDialect", "linalg::LinalgDialect",
                           "math::MathDialect", "qfft::QFFTDialect", "tensor::TensorDialect"];
}

def HandOverPass : Pass<"qfft-hand-over", "ModuleOp"> {
  let summary = "Fit emitted kernels to upstream's bufferization and lowerings";
  let description = [{
    The last stage of `--qfft-to-vector`. A loop copies each tensor that it
    carries into the one that it replaces, so One-Shot Bufferize needs no option.
    A kernel's results are allocated in front of it, where a host can free them
    early. 4-bit elements take a byte each, as in upstream's buffers. A function
    that LLVM has no intrinsic for calls the C library. qfft's attributes go.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "bufferization::BufferizationDialect",
    "cf::ControlFlowDialect", "func::FuncDialect", "scf::SCFDialect",
    "tensor::TensorDialect", "ub::UBDialect", "vector::VectorDialect"];
}

def PackNibblesPass : Pass<"qfft-pack-nibbles", "ModuleOp"> {
  let summary = "Hold two 4-bit elements in each byte of a buffer";
  let description = [{
    Rewrites the loads and stores of `i4` and `ui4` as those of bytes, with the
    first element in the low half. In a parallel loop, half a byte is written
    atomically.
  }];
  let dependentDialects = ["arith::ArithDialect", "memref::MemRefDialect",
                           "scf::SCFDialect", "vector::VectorDialect"];
}

def BufferizePass : Pass<"qfft-bufferize", "ModuleOp"> {
  let summary = "Turn tensors into buffers, and never write an argument";
  let description = [{
    One-shot bufferization with dense function arguments that are read-only.
    Copies are `linalg.generic`, which needs no run-time library. A loop keeps
    each tensor that it carries in one buffer, and one that is written with `cf`
    branches becomes an `scf.while` first.
  }];
  let dependentDialects = [
    "bufferization::BufferizationDialect", "linalg::LinalgDialect",
    "memref::MemRefDialect"];
}

def MakeEntryPointsPass : Pass<"qfft-make-entry-points", "ModuleOp"> {
  let summary = "Give each public function the C ABI and a planned workspace";
  let description = [{
    A bufferized `@f` becomes `@f`, `@f_workspace_size` and `@f_result_shapes`.
    Results are written through pointers. Every other allocation moves into the
    caller's workspace, where buffers that are never live together share space.
    Each `cf.assert` that sizes and integer arguments decide moves to the start
    and returns an error code. Refuses a function that writes to an argument or
    a global. A function without a body is a C function of scalars.

    A buffer that a store marked `qfft.forget` writes holds tables. It shares its
    space with no other, and the function gains `@f_again`, which skips that store.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "cf::ControlFlowDialect", "linalg::LinalgDialect",
    "LLVM::LLVMDialect", "scf::SCFDialect"];
}

def PackConstantsPass : Pass<"qfft-pack-constants", "ModuleOp"> {
  let summary = "Store constant buffers as bytes";
  let description = [{
    LLVM takes seconds to build a shaped constant of some megabytes, and no time
    for a string.
  }];
  let dependentDialects = ["arith::ArithDialect", "LLVM::LLVMDialect"];
}

def ExpandComplexPass : Pass<"qfft-expand-complex", "ModuleOp"> {
  let summary = "Expand the complex ops whose upstream lowering loses digits";
  let description = [{
    Each function of complex numbers becomes a formula in `arith` and `math` ops
    that holds for tiny and huge parts and on the axes. `complex.div` stays, on
    rescaled operands. Run this before anything folds, since upstream takes
    `log(exp(z))` for `z`, and `(a + b) - b` for `a`.
  }];
  let dependentDialects = ["arith::ArithDialect", "math::MathDialect"];
}

def LegalizeFloatsPass : Pass<"qfft-legalize-floats", "ModuleOp"> {
  let summary = "Rewrite float ops that LLVM would turn into slow calls";
  let description = [{
    `f16`, `bf16` and float8 arithmetic goes through `f32`, and conversions that the
    target lacks are expanded in integers, so the code needs no compiler
    run-time library. Rounding and converting to `i32` become one instruction.

    In `f32`, `tanh`, `sin`, `cos`, `atan`, `atan2`, `erf` and `powf` become vector
    code, and so do `exp`, `expm1`, `log`, `log2` and `log10` if they have the `afn`
    flag. Any other `expm1`, `log1p` or `powf` calls the C library directly, because
    LLVM's rewrites of them lose digits. `clampf`, `fpowi`, `isinf`, `isnormal` and
    `sincos` become ops that lower to LLVM.
  }];
  let dependentDialects = ["arith::ArithDialect", "func::FuncDialect",
                           "LLVM::LLVMDialect", "math::MathDialect",
                           "vector::VectorDialect"];
}

def LowerChecksPass : Pass<"qfft-lower-checks", "ModuleOp"> {
  let summary = "Return an error code where an assert fails";
  let description = [{
    Takes the `cf.assert` ops that `--qfft-make-entry-points` left in place, once
    `scf` is lowered. Each becomes a branch that returns `QFFT_CHECK_FAILED`.
  }];
  let dependentDialects = ["arith::ArithDialect", "cf::ControlFlowDialect"];
}

def FinishLLVMPass : Pass<"qfft-finish-llvm", "ModuleOp"> {
  let summary = "Name the target on each function, and refuse what is left";
  let description = [{
    Reports any op that did not reach the LLVM dialect, and replaces
    `qfft.target` by LLVM's own attributes, so that `mlir-translate` reads the
    result.
  }];
  let dependentDialects = ["LLVM::LLVMDialect"];
}

#endif // QFFT_PIPELINES_PASSES_TD
