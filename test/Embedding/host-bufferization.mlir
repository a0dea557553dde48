// Tuned kernels keep tensors as values under a host's own One-Shot Bufferize.
// RUN: qfft-opt %s --convert-qfft-to-vector --mlir-print-op-generic \
// RUN:   | mlir-opt --allow-unregistered-dialect --loop-invariant-code-motion --cse --canonicalize \
// RUN:     --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops" \
// RUN:     --convert-linalg-to-loops --expand-strided-metadata --lower-affine --convert-scf-to-cf \
// RUN:     --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts \
// RUN:   | mlir-runner --entry-point-result=f32 | FileCheck %s

// It also takes kernels that are not yet emitted.
// RUN: qfft-opt %s --qfft-form-kernels \
// RUN:     --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops" -o %t.mlir
// RUN: grep vector.store %t.mlir && not grep tensor %t.mlir
// RUN: mlir-opt %t.mlir --convert-linalg-to-loops --expand-strided-metadata --lower-affine --convert-scf-to-cf \
// RUN:     --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts \
// RUN:   | mlir-runner --entry-point-result=f32 | FileCheck %s

!row = tensor<16xf32>

// With s = 3, the loop gives 12. The update must not reach the last kernel, which gives 6.
// CHECK: 1.21{{0*}}e+02
func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1.0 : f32
  %hundred = arith.constant 100.0 : f32
  %two = arith.constant dense<2.0> : tensor<f32>
  %three = arith.constant dense<3.0> : tensor<f32>
  %empty = tensor.empty() : !row
  %x = linalg.fill ins(%one : f32) outs(%empty : !row) -> !row
  %s = qfft.scale %x, %three : (!row, tensor<f32>) -> !row
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%a = %s) -> !row {
    %b = qfft.scale %a, %two : (!row, tensor<f32>) -> !row
    scf.yield %b : !row
  }
  %u = tensor.insert %hundred into %s[%c0] : !row
  %d = qfft.scale %s, %two : (!row, tensor<f32>) -> !row
  %position = func.call @zero() : () -> index
  %r0 = tensor.extract %r[%position] : !row
  %s0 = tensor.extract %s[%position] : !row
  %u0 = tensor.extract %u[%position] : !row
  %d0 = tensor.extract %d[%position] : !row
  %0 = arith.addf %r0, %s0 : f32
  %1 = arith.addf %0, %u0 : f32
  %2 = arith.addf %1, %d0 : f32
  return %2 : f32
}

func.func private @zero() -> index {
  %c0 = arith.constant 0 : index
  return %c0 : index
}
