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

// Ops that only give a size go, even behind a cast that makes another static.
// CHECK-LABEL: @through_a_cast
//   CHECK-NOT:   qfft.view_as_real
//       CHECK:   %[[ROWS:.*]] = tensor.dim %arg0
//   CHECK-NOT:   qfft.view_as_real
//       CHECK:   return %[[ROWS]]
func.func @through_a_cast(%z: tensor<?x?xcomplex<f32>>) -> index {
  %c0 = arith.constant 0 : index
  %parts = qfft.view_as_real %z : (tensor<?x?xcomplex<f32>>) -> tensor<?x?x2xf32>
  %narrow = tensor.cast %parts : tensor<?x?x2xf32> to tensor<?x3x2xf32>
  %rows = tensor.dim %narrow, %c0 : tensor<?x3x2xf32>
  return %rows : index
}
