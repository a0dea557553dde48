// Passes into and out of the qfft dialect.

#ifndef QFFT_CONVERSION_PASSES_TD
#define QFFT_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

class ImportPass<string name> : Pass<name, "ModuleOp"> {
  let dependentDialects = [
    "arith::ArithDialect", "complex::ComplexDialect", "linalg::LinalgDialect",
    "qfft::QFFTDialect", "tensor::TensorDialect"];
}

def ConvertTosaToQFFTPass : ImportPass<"convert-tosa-to-qfft"> {
  let summary = "Take TOSA's transforms, transposed convolution and rescale";
  let description = [{
    Converts `tosa.fft2d`, `tosa.rfft2d`, `tosa.transpose_conv2d` and
    `tosa.rescale`. Other ops stay. So does one with `i48`, float8 or quantized
    element types, with a remark. `INEXACT_ROUND` rounds once.
  }];
}

def ConvertQuantToQFFTPass : ImportPass<"convert-quant-to-qfft"> {
  let summary = "Take the casts of the quant dialect";
  let description = [{
    Converts `quant.qcast` and `quant.dcast` on ranked tensors, for per-tensor,
    per-axis and sub-channel types; `qcast` rounds ties to even and clamps. Pairs
    of `quant.scast` cancel. One remains where a quantized type meets another op
    or a function's signature; `--strip-func-quant-types` removes the latter. A
    cast whose storage is under 8 bits stays, with a remark.
  }];
}

def ConvertStablehloToQFFTPass : ImportPass<"convert-stablehlo-to-qfft"> {
  let summary = "Take stablehlo.fft";
  let description = [{
    Converts all four kinds of `stablehlo.fft`. Without that dialect, write the op
    in its generic form and pass `--allow-unregistered-dialect`. Other ops stay,
    and so does an invalid one, with a remark.
  }];
}

def ConvertQFFTToLinalgPass : Pass<"convert-qfft-to-linalg", "ModuleOp"> {
  let summary = "Lower qfft ops to linalg on tensors";
  let description = [{
    The portable lowering. Its output holds only upstream ops, and other ops stay
    as they are. Transforms take O(n log n) for every length, and convolutions
    insert no zeros. Bodies take `ui8` and `ui16` to signless integers through
    `builtin.unrealized_conversion_cast`, as TOSA's lowering does.
  }];
  let options = [
    Option<"keepTarget", "keep-target", "bool", "false",
           "Keep the module's `qfft.target`, which stock tools cannot parse">];
  let dependentDialects = [
    "arith::ArithDialect", "complex::ComplexDialect", "linalg::LinalgDialect",
    "math::MathDialect", "scf::SCFDialect", "tensor::TensorDialect"];
}

def ConvertQFFTToVectorPass : Pass<"convert-qfft-to-vector", "ModuleOp"> {
  let summary = "Lower qfft ops to tuned kernels in the vector dialect";
  let description = [{
    Emits each `qfft.kernel` as its body and the `qfft.plan` of its ops say. It
    first forms kernels of the ops that are in none, and there fuses only those
    marked `qfft.fused`. An op that has no tuned kernel takes the portable
    lowering, with a remark. Kernels that differ only in their operands and
    constants call one private function.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect",
    "bufferization::BufferizationDialect", "complex::ComplexDialect",
    "func::FuncDialect", "linalg::LinalgDialect", "LLVM::LLVMDialect",
    "math::MathDialect",
    "memref::MemRefDialect", "qfft::QFFTDialect", "scf::SCFDialect",
    "tensor::TensorDialect", "vector::VectorDialect"];
}

#endif // QFFT_CONVERSION_PASSES_TD
