// REQUIRES: plugin
// RUN: %preload mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin \
// RUN:   --pass-pipeline='builtin.module(convert-tosa-to-qfft,qfft-to-llvm)' | FileCheck %s
// RUN: %preload mlir-opt %s --load-dialect-plugin=%plugin \
// RUN:   --pass-pipeline='builtin.module(convert-tosa-to-qfft)' | FileCheck %s --check-prefix=QFFT
// RUN: %preload mlir-opt %s --load-dialect-plugin=%plugin \
// RUN:   --pass-pipeline='builtin.module(qfft-to-vector)' | FileCheck %s --check-prefix=VECTOR

// VECTOR: vector.fma
// CHECK: llvm.func @spectrum_workspace_size
// QFFT: qfft.fft_r2c
func.func @spectrum(%x: tensor<2x8x16xf32>) -> tensor<2x8x9xf32> {
  %re, %im = tosa.rfft2d %x : (tensor<2x8x16xf32>) -> (tensor<2x8x9xf32>, tensor<2x8x9xf32>)
  return %re : tensor<2x8x9xf32>
}
