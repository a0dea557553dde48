// RUN: qfft-opt %s --qfft-snapshot-buffers | FileCheck %s

// The sum would be fused into the transform, and then read the new state.
// CHECK-LABEL: func @state
// CHECK:       %[[OLD:.*]] = bufferization.alloc_tensor() copy
// CHECK:       arith.addf %[[OLD]]
func.func @state(%state: memref<8xf32>, %x: tensor<8xf32>) -> tensor<5xcomplex<f32>> {
  %old = bufferization.to_tensor %state restrict writable : memref<8xf32> to tensor<8xf32>
  %sum = arith.addf %old, %x : tensor<8xf32>
  bufferization.materialize_in_destination %x in writable %state : (tensor<8xf32>, memref<8xf32>) -> ()
  %y = qfft.rfft %sum : (tensor<8xf32>) -> tensor<5xcomplex<f32>>
  return %y : tensor<5xcomplex<f32>>
}

// CHECK-LABEL: func @written_last
// CHECK-NOT:   alloc_tensor
func.func @written_last(%in: memref<8xf32>, %out: memref<8xf32>) {
  %x = bufferization.to_tensor %in restrict : memref<8xf32> to tensor<8xf32>
  %y = qfft.fftshift %x : (tensor<8xf32>) -> tensor<8xf32>
  bufferization.materialize_in_destination %y in writable %out : (tensor<8xf32>, memref<8xf32>) -> ()
  return
}
