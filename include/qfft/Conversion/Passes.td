// Passes into and out of the qfft dialect.

#ifndef QFFT_CONVERSION_PASSES_TD
#define QFFT_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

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
    Transforms and convolutions follow their `qfft.plan`. Other qfft ops go
    through `linalg.generic`, and every elementwise generic, upstream's too, is
    tiled and vectorized. Ops marked `qfft.fused` run inside their user's kernel.
    An op that has no tuned kernel takes the portable lowering, with a remark.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect",
    "bufferization::BufferizationDialect", "complex::ComplexDialect",
    "linalg::LinalgDialect", "LLVM::LLVMDialect", "math::MathDialect",
    "memref::MemRefDialect", "scf::SCFDialect", "tensor::TensorDialect",
    "vector::VectorDialect"];
}

#endif // QFFT_CONVERSION_PASSES_TD
