// RUN: qfft-opt %s --qfft-check-sizes | FileCheck %s

// CHECK-LABEL: @static
// CHECK-NOT: cf.assert
func.func @static(%x: tensor<8xf32>) -> tensor<3x4xf32> {
  %y = qfft.frame %x frame_length 4 hop 2 : (tensor<8xf32>) -> tensor<3x4xf32>
  return %y : tensor<3x4xf32>
}

// CHECK-LABEL: @numbered_constraint
// CHECK: cf.assert {{.*}}C4
// CHECK: = qfft.frame
func.func @numbered_constraint(%x: tensor<?xf32>) -> tensor<?x4xf32> {
  %y = qfft.frame %x frame_length 4 hop 2 : (tensor<?xf32>) -> tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}

// CHECK-LABEL: @written_result
// CHECK: cf.assert {{.*}}the result's sizes are invalid
// CHECK: = qfft.fftshift
func.func @written_result(%x: tensor<?xf32>) -> tensor<4xf32> {
  %y = qfft.fftshift %x : (tensor<?xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @linalg_operands
// CHECK: cf.assert
// CHECK: = linalg.abs
func.func @linalg_operands(%x: tensor<?xf32>, %init: tensor<?xf32>) -> tensor<?xf32> {
  %y = linalg.abs ins(%x : tensor<?xf32>) outs(%init : tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: @slice
// CHECK: cf.assert
// CHECK: = tensor.extract_slice
func.func @slice(%x: tensor<?xf32>) -> tensor<4xf32> {
  %y = tensor.extract_slice %x[2] [4] [1] : tensor<?xf32> to tensor<4xf32>
  return %y : tensor<4xf32>
}
