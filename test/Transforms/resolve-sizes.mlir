// RUN: qfft-opt %s --qfft-resolve-sizes | FileCheck %s

// CHECK-LABEL: func @chain(
// CHECK:       %[[BATCH:.*]] = tensor.dim %arg0
// CHECK-NEXT:  return %[[BATCH]]
func.func @chain(%x: tensor<?x8xf32>) -> index {
  %c0 = arith.constant 0 : index
  %0 = qfft.rfft %x : (tensor<?x8xf32>) -> tensor<?x5xcomplex<f32>>
  %1 = qfft.irfft %0 : (tensor<?x5xcomplex<f32>>) -> tensor<?x8xf32>
  %batch = tensor.dim %1, %c0 : tensor<?x8xf32>
  return %batch : index
}
