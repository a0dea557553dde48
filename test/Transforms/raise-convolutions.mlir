// RUN: qfft-opt %s --linalg-generalize-named-ops --canonicalize --qfft-raise-convolutions | FileCheck %s

// The padding becomes the op's own.
// CHECK-LABEL: func @strided(
// CHECK-NOT:   tensor.pad
// CHECK:       qfft.conv2d %arg0, %arg1 strides [2, 2] padding [1, 1, 0, 0] {{.*}}data_layout<"NHWC"> kernel_layout<"HWIO">
// CHECK-NOT:   linalg.generic
func.func @strided(%x: tensor<1x8x8x4xf32>, %w: tensor<3x3x4x6xf32>) -> tensor<1x4x4x6xf32> {
  %zero = arith.constant 0.0 : f32
  %zeros = arith.constant dense<0.0> : tensor<1x4x4x6xf32>
  %padded = tensor.pad %x low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%a: index, %b: index, %c: index, %d: index):
    tensor.yield %zero : f32
  } : tensor<1x8x8x4xf32> to tensor<1x10x10x4xf32>
  %y = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>}
      ins(%padded, %w : tensor<1x10x10x4xf32>, tensor<3x3x4x6xf32>)
      outs(%zeros : tensor<1x4x4x6xf32>) -> tensor<1x4x4x6xf32>
  return %y : tensor<1x4x4x6xf32>
}

// CHECK-LABEL: func @depthwise_in_integers(
// CHECK:       qfft.qnn_conv2d {{.*}} groups 8
func.func @depthwise_in_integers(%x: tensor<1x5x5x8xi8>, %w: tensor<3x3x8xi8>,
                                 %sums: tensor<1x3x3x8xi32>) -> tensor<1x3x3x8xi32> {
  %zx = arith.constant -3 : i32
  %zw = arith.constant 0 : i32
  %y = linalg.depthwise_conv_2d_nhwc_hwc_q
      ins(%x, %w, %zx, %zw : tensor<1x5x5x8xi8>, tensor<3x3x8xi8>, i32, i32)
      outs(%sums : tensor<1x3x3x8xi32>) -> tensor<1x3x3x8xi32>
  return %y : tensor<1x3x3x8xi32>
}

// Only a constant matrix makes a layer.
// CHECK-LABEL: func @products(
// CHECK:       qfft.conv2d
// CHECK-NOT:   qfft.conv2d
// CHECK:       "reduction"
func.func @products(%x: tensor<?x8xf32>, %m: tensor<8x8xf32>) -> tensor<?x8xf32> {
  %w = arith.constant dense<2.0> : tensor<8x8xf32>
  %0 = linalg.matmul ins(%x, %w : tensor<?x8xf32>, tensor<8x8xf32>)
      outs(%x : tensor<?x8xf32>) -> tensor<?x8xf32>
  %1 = linalg.matmul ins(%0, %m : tensor<?x8xf32>, tensor<8x8xf32>)
      outs(%x : tensor<?x8xf32>) -> tensor<?x8xf32>
  return %1 : tensor<?x8xf32>
}
