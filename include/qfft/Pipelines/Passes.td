// The stages from tensors down to the LLVM dialect.

#ifndef QFFT_PIPELINES_PASSES_TD
#define QFFT_PIPELINES_PASSES_TD

include "mlir/Pass/PassBase.td"

def BufferizePass : Pass<"qfft-bufferize", "ModuleOp"> {
  let summary = "Turn tensors into buffers, and never write an argument";
  let description = [{
    One-shot bufferization with dense function arguments that are read-only.
    Copies are `linalg.copy`, which needs no run-time library, and a loop keeps
    what it carries in one buffer.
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
    Each `cf.assert` on sizes moves to the start and returns an error code.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "cf::ControlFlowDialect", "linalg::LinalgDialect",
    "LLVM::LLVMDialect"];
}

def PackConstantsPass : Pass<"qfft-pack-constants", "ModuleOp"> {
  let summary = "Store constant buffers as bytes";
  let description = [{
    LLVM takes seconds to build a shaped constant of some megabytes, and no time
    for a string.
  }];
  let dependentDialects = ["arith::ArithDialect", "LLVM::LLVMDialect"];
}

def LegalizeFloatsPass : Pass<"qfft-legalize-floats", "ModuleOp"> {
  let summary = "Rewrite float ops that LLVM would turn into slow calls";
  let description = [{
    `f16` and `bf16` arithmetic goes through `f32`, and conversions that the
    target lacks are expanded in integers, so the code needs no compiler
    run-time library. Rounding and converting to `i32` become one instruction,
    and `math.tanh` of `f32` becomes a rational function, good to a few ulps.
    `math.exp` and `math.log` of `f32` become polynomials if they have the `afn`
    flag.
  }];
  let dependentDialects = ["arith::ArithDialect", "LLVM::LLVMDialect",
                           "math::MathDialect", "vector::VectorDialect"];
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
