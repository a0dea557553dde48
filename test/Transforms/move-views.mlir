// RUN: qfft-opt %s --qfft-move-views | FileCheck %s

// CHECK-LABEL: func @slice_of_rows(
// CHECK:       %[[ROWS:.*]] = tensor.extract_slice %arg0[1, 0] [3, 8] [2, 1]
// CHECK-NEXT:  %[[BINS:.*]] = qfft.fft_r2c %[[ROWS]]
// CHECK-NEXT:  return %[[BINS]]
func.func @slice_of_rows(%x: tensor<6x8xf32>) -> tensor<3x5xcomplex<f32>> {
  %0 = qfft.fft_r2c %x : (tensor<6x8xf32>) -> tensor<6x5xcomplex<f32>>
  %1 = tensor.extract_slice %0[1, 0] [3, 5] [2, 1]
      : tensor<6x5xcomplex<f32>> to tensor<3x5xcomplex<f32>>
  return %1 : tensor<3x5xcomplex<f32>>
}

// The reshapes between two 1-D layers cancel.
// CHECK-LABEL: func @between_layers(
// CHECK:       %[[FIRST:.*]] = qfft.conv2d_transpose
// CHECK-NEXT:  %[[STEPS:.*]] = qfft.quantize %[[FIRST]] {{.*}} axis 3
// CHECK-NEXT:  %[[FLOATS:.*]] = qfft.dequantize %[[STEPS]]
// CHECK-NEXT:  qfft.conv2d_transpose %[[FLOATS]]
func.func @between_layers(%x: tensor<1x2x1x4xf32>, %w: tensor<2x2x1x1xf32>, %s: tensor<f32>,
                          %each: tensor<4xf32>, %z: tensor<i32>) -> tensor<1x2x1x4xf32> {
  %0 = qfft.conv2d_transpose %x, %w
      : (tensor<1x2x1x4xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x1x4xf32>
  %1 = tensor.collapse_shape %0 [[0], [1], [2, 3]] : tensor<1x2x1x4xf32> into tensor<1x2x4xf32>
  %2 = qfft.quantize %1 scale %each zero_point %z axis 2
      : (tensor<1x2x4xf32>, tensor<4xf32>, tensor<i32>) -> tensor<1x2x4xi8>
  %3 = qfft.dequantize %2 scale %s zero_point %z
      : (tensor<1x2x4xi8>, tensor<f32>, tensor<i32>) -> tensor<1x2x4xf32>
  %4 = tensor.expand_shape %3 [[0], [1], [2, 3]] output_shape [1, 2, 1, 4]
      : tensor<1x2x4xf32> into tensor<1x2x1x4xf32>
  %5 = qfft.conv2d_transpose %4, %w
      : (tensor<1x2x1x4xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x1x4xf32>
  return %5 : tensor<1x2x1x4xf32>
}

// Among the integers, the zero point stands for the padding's 0.
// CHECK-LABEL: func @padding(
// CHECK:       %[[ZERO:.*]] = arith.constant 3 : i8
// CHECK:       %[[PADDED:.*]] = tensor.pad %arg0
// CHECK:         tensor.yield %[[ZERO]]
// CHECK:       %[[FLOATS:.*]] = qfft.dequantize %[[PADDED]]
// CHECK-NEXT:  qfft.conv2d_transpose %[[FLOATS]]
func.func @padding(%x: tensor<1x2x1x4xi8>, %w: tensor<2x2x1x1xf32>, %s: tensor<f32>)
    -> tensor<1x2x1x6xf32> {
  %z = arith.constant dense<3> : tensor<i32>
  %zero = arith.constant 0.0 : f32
  %0 = qfft.dequantize %x scale %s zero_point %z
      : (tensor<1x2x1x4xi8>, tensor<f32>, tensor<i32>) -> tensor<1x2x1x4xf32>
  %1 = tensor.pad %0 low [0, 0, 0, 1] high [0, 0, 0, 1] {
  ^bb0(%n: index, %c: index, %i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<1x2x1x4xf32> to tensor<1x2x1x6xf32>
  %2 = qfft.conv2d_transpose %1, %w
      : (tensor<1x2x1x6xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x1x6xf32>
  return %2 : tensor<1x2x1x6xf32>
}
