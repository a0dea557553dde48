// RUN: qfft-opt %s --convert-elementwise-to-linalg --qfft-fuse-quantizers --remarks 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t

// CHECK-LABEL: func @integer(
// CHECK-DAG:   %[[BIAS:.*]] = arith.constant dense<[8, -4]> : tensor<2xi32>
// CHECK-DAG:   %[[SUMS:.*]] = qfft.qnn_conv2d_transpose %arg0, {{.*}} bias %[[BIAS]] strides [1, 2]
// CHECK:       %[[FLOOR:.*]] = arith.constant dense<3> : tensor<i32>
// CHECK:       qfft.requantize %[[SUMS]] {{.*}} bounds %[[FLOOR]], {{.*}} axis 1 rescale<float>
// CHECK-NOT:   qfft.conv2d_transpose
// REMARK:      the convolution runs in integers
func.func @integer(%x: tensor<1x2x1x4xi8>, %w: tensor<2x2x1x2xi8>) -> tensor<1x2x1x8xi8> {
  %s = arith.constant dense<0.5> : tensor<f32>
  %each = arith.constant dense<[0.25, 0.5]> : tensor<2xf32>
  %z = arith.constant dense<3> : tensor<i32>
  %bias = arith.constant dense<[1.0, -1.0]> : tensor<2xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x2x1x8xf32>
  %0 = qfft.dequantize %x scale %s zero_point %z
      : (tensor<1x2x1x4xi8>, tensor<f32>, tensor<i32>) -> tensor<1x2x1x4xf32>
  %1 = qfft.dequantize %w scale %each zero_point %z axis 1
      : (tensor<2x2x1x2xi8>, tensor<2xf32>, tensor<i32>) -> tensor<2x2x1x2xf32>
  %2 = qfft.conv2d_transpose %0, %1 bias %bias strides [1, 2]
      : (tensor<1x2x1x4xf32>, tensor<2x2x1x2xf32>, tensor<2xf32>) -> tensor<1x2x1x8xf32>
  %3 = linalg.max ins(%2, %zeros : tensor<1x2x1x8xf32>, tensor<1x2x1x8xf32>)
      outs(%zeros : tensor<1x2x1x8xf32>) -> tensor<1x2x1x8xf32>
  %4 = qfft.quantize %3 scale %s zero_point %z
      : (tensor<1x2x1x8xf32>, tensor<f32>, tensor<i32>) -> tensor<1x2x1x8xi8>
  return %4 : tensor<1x2x1x8xi8>
}

// CHECK-LABEL: func @unsound(
// CHECK-COUNT-2: qfft.conv2d_transpose
// REMARK:      stays in floats: the weight's scales vary on the input-channel axis
// REMARK:      stays in floats: the bias of channel 0 would be 1.00e+10 steps, beyond i32
func.func @unsound(%x: tensor<1x2x1x4xi8>, %w: tensor<2x2x1x1xi8>)
    -> (tensor<1x2x1x4xi8>, tensor<1x2x1x4xi8>) {
  %s = arith.constant dense<0.5> : tensor<f32>
  %tiny = arith.constant dense<1.0e-9> : tensor<f32>
  %each = arith.constant dense<[0.25, 0.5]> : tensor<2xf32>
  %z = arith.constant dense<0> : tensor<i32>
  %bias = arith.constant dense<5.0> : tensor<2xf32>
  %0 = qfft.dequantize %x scale %s zero_point %z
      : (tensor<1x2x1x4xi8>, tensor<f32>, tensor<i32>) -> tensor<1x2x1x4xf32>
  %by_input = qfft.dequantize %w scale %each zero_point %z axis 0
      : (tensor<2x2x1x1xi8>, tensor<2xf32>, tensor<i32>) -> tensor<2x2x1x1xf32>
  %1 = qfft.conv2d_transpose %0, %by_input
      : (tensor<1x2x1x4xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x1x4xf32>
  %2 = qfft.quantize %1 scale %s zero_point %z
      : (tensor<1x2x1x4xf32>, tensor<f32>, tensor<i32>) -> tensor<1x2x1x4xi8>
  %small = qfft.dequantize %w scale %tiny zero_point %z
      : (tensor<2x2x1x1xi8>, tensor<f32>, tensor<i32>) -> tensor<2x2x1x1xf32>
  %3 = qfft.conv2d_transpose %0, %small bias %bias
      : (tensor<1x2x1x4xf32>, tensor<2x2x1x1xf32>, tensor<2xf32>) -> tensor<1x2x1x4xf32>
  %4 = qfft.quantize %3 scale %s zero_point %z
      : (tensor<1x2x1x4xf32>, tensor<f32>, tensor<i32>) -> tensor<1x2x1x4xi8>
  return %2, %4 : tensor<1x2x1x4xi8>, tensor<1x2x1x4xi8>
}

// CHECK-LABEL: func @relu_as_arith(
// CHECK:       %[[SUMS:.*]] = qfft.qnn_conv2d_transpose
// CHECK:       qfft.requantize %[[SUMS]] {{.*}} bounds
func.func @relu_as_arith(%x: tensor<1x2x1x4xi8>, %w: tensor<2x2x1x1xi8>) -> tensor<1x2x1x4xi8> {
  %s = arith.constant dense<0.5> : tensor<f32>
  %z = arith.constant dense<3> : tensor<i32>
  %0 = qfft.dequantize %x scale %s zero_point %z
      : (tensor<1x2x1x4xi8>, tensor<f32>, tensor<i32>) -> tensor<1x2x1x4xf32>
  %1 = qfft.dequantize %w scale %s zero_point %z
      : (tensor<2x2x1x1xi8>, tensor<f32>, tensor<i32>) -> tensor<2x2x1x1xf32>
  %2 = qfft.conv2d_transpose %0, %1
      : (tensor<1x2x1x4xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x1x4xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x2x1x4xf32>
  %3 = arith.maximumf %2, %zeros : tensor<1x2x1x4xf32>
  %4 = qfft.quantize %3 scale %s zero_point %z
      : (tensor<1x2x1x4xf32>, tensor<f32>, tensor<i32>) -> tensor<1x2x1x4xi8>
  return %4 : tensor<1x2x1x4xi8>
}

// Without a quantizer, the exact sums are scaled back.
// CHECK-LABEL: func @float_result(
// CHECK:       %[[SUMS:.*]] = qfft.qnn_conv2d_transpose
// CHECK:       linalg.generic {{.*}} ins(%[[SUMS]]
// CHECK:         arith.sitofp
// CHECK:         arith.mulf
func.func @float_result(%x: tensor<1x2x1x4xi8>, %w: tensor<2x2x1x1xi8>) -> tensor<1x2x1x4xf32> {
  %s = arith.constant dense<0.5> : tensor<f32>
  %z = arith.constant dense<3> : tensor<i32>
  %0 = qfft.dequantize %x scale %s zero_point %z
      : (tensor<1x2x1x4xi8>, tensor<f32>, tensor<i32>) -> tensor<1x2x1x4xf32>
  %1 = qfft.dequantize %w scale %s zero_point %z
      : (tensor<2x2x1x1xi8>, tensor<f32>, tensor<i32>) -> tensor<2x2x1x1xf32>
  %2 = qfft.conv2d_transpose %0, %1
      : (tensor<1x2x1x4xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x1x4xf32>
  return %2 : tensor<1x2x1x4xf32>
}
