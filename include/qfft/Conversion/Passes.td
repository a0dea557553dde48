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
  let summary = "Take TOSA's transforms, convolutions and rescale";
  let description = [{
    Converts `tosa.fft2d`, `tosa.rfft2d`, `tosa.conv2d`, `tosa.conv3d`,
    `tosa.depthwise_conv2d`, `tosa.transpose_conv2d` and
    `tosa.rescale`. Sums in `i48` run in `i64`. Other ops stay. So does one with
    4-bit, float8 or quantized element types, with a remark. `INEXACT_ROUND` rounds once.
  }];
}

def ConvertQuantToQFFTPass : ImportPass<"convert-quant-to-qfft"> {
  let summary = "Take the casts of the quant dialect";
  let description = [{
    Converts `quant.qcast` and `quant.dcast` of scalars and tensors, for per-tensor,
    per-axis and sub-channel types; `qcast` rounds ties to even and clamps. Pairs
    of `quant.scast` cancel. One remains where a quantized type meets another op
    or a function's signature; `--qfft-strip-quant-types` removes those. A cast
    whose storage has neither 4, 8, 16 nor 32 bits stays, with a remark.
  }];
}

def ConvertStablehloToQFFTPass : ImportPass<"convert-stablehlo-to-qfft"> {
  let summary = "Take StableHLO's transforms, quantizers and dilated convolution";
  let description = [{
    Converts `stablehlo.fft`, `uniform_quantize`, `uniform_dequantize`, and a 1-D
    or 2-D `convolution` that dilates its input and has no window stride. Without
    that dialect, write the ops in their generic form and pass
    `--allow-unregistered-dialect`. Other ops stay, and so does one of these that
    qfft has no op for, with a remark.
  }];
}

def StripQuantTypesPass : ImportPass<"qfft-strip-quant-types"> {
  let summary = "Replace each quantized type by its storage";
  let description = [{
    Runs after `--convert-quant-to-qfft`, and refuses a cast that it left. Storage
    is signless, but a public function takes and gives unsigned tensors where the
    quantized type is unsigned.
  }];
}

def LowerTosaPass : Pass<"qfft-lower-tosa", "ModuleOp"> {
  let summary = "Lower all of TOSA, to qfft's ops where it has them";
  let description = [{
    Runs `--convert-tosa-to-qfft`, and then upstream's lowerings to `linalg`,
    `tensor`, `arith` and `scf`. Quantized types become their storage, behind
    `quant.scast`. An op whose lowering would take unsigned elements for signed
    ones is refused. It leaves a module without TOSA as it is.
  }];
}

def ExpandCompositesPass : ImportPass<"qfft-expand-composites"> {
  let summary = "Rewrite upstream's composite ops as generics, padding and views";
  let description = [{
    Takes `linalg.softmax`, `linalg.pack` and `linalg.unpack` on tensors,
    `tensor.bitcast`, and an unrealized cast that changes only a tensor's sign. A
    `pack` whose tiles have a dynamic size stays.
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
