// RUN: qfft-opt %s --qfft-inline-kernels | FileCheck %s

// CHECK-LABEL: func @one(
// CHECK-NEXT:  %[[BINS:.*]] = qfft.fft_r2c %arg0 {qfft.plan = "rows4(8)"}
// CHECK-NEXT:  return %[[BINS]]
func.func @one(%x: tensor<4x8xf32>) -> tensor<4x5xcomplex<f32>> {
  %y = qfft.kernel %x because ["it is returned"] : (tensor<4x8xf32>) -> tensor<4x5xcomplex<f32>> {
  ^bb0(%signal: tensor<4x8xf32>):
    %bins = qfft.fft_r2c %signal {qfft.plan = "rows4(8)"}
        : (tensor<4x8xf32>) -> tensor<4x5xcomplex<f32>>
    qfft.yield %bins : tensor<4x5xcomplex<f32>>
  }
  return %y : tensor<4x5xcomplex<f32>>
}
