// RUN: qfft-opt %s --qfft-expand-composites | FileCheck %s

// CHECK-LABEL: func @composites
// CHECK:       arith.maxnumf
// CHECK:       math.exp
// CHECK:       arith.divf
// CHECK:       tensor.expand_shape
// CHECK:       linalg.transpose
// CHECK:       linalg.generic
// CHECK:       arith.bitcast
func.func @composites(%x: tensor<4x8xf32>, %tiles: tensor<2x4x4xf32>) -> tensor<2x4x4xi32> {
  %0 = linalg.softmax dimension(1) ins(%x : tensor<4x8xf32>) outs(%x : tensor<4x8xf32>) -> tensor<4x8xf32>
  %1 = linalg.pack %0 outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [4] into %tiles
      : tensor<4x8xf32> -> tensor<2x4x4xf32>
  %2 = tensor.bitcast %1 : tensor<2x4x4xf32> to tensor<2x4x4xi32>
  return %2 : tensor<2x4x4xi32>
}
