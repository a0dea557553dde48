// RUN: qfft-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @quantize_constant
// CHECK-DAG: %[[EVEN:.*]] = arith.constant dense<[1, 3, -1, 127, 1]> : tensor<5xi8>
// CHECK-DAG: %[[AWAY:.*]] = arith.constant dense<[2, 3, -2, 127, 1]> : tensor<5xi8>
// CHECK: return %[[EVEN]], %[[AWAY]]
func.func @quantize_constant() -> (tensor<5xi8>, tensor<5xi8>) {
  %x = arith.constant dense<[1.0, 3.0, -5.0, 1000.0, 0x7FC00000]> : tensor<5xf32>
  %s = arith.constant dense<2.0> : tensor<f32>
  %z = arith.constant dense<1> : tensor<i32>
  %even = qfft.quantize %x scale %s zero_point %z
      : (tensor<5xf32>, tensor<f32>, tensor<i32>) -> tensor<5xi8>
  %away = qfft.quantize %x scale %s zero_point %z rounding<half_away>
      : (tensor<5xf32>, tensor<f32>, tensor<i32>) -> tensor<5xi8>
  return %even, %away : tensor<5xi8>, tensor<5xi8>
}

// CHECK-LABEL: @dequantize_blocks
// CHECK-NEXT: dense<[5.000000e-01, 1.270000e+02, 4.000000e+00]>
func.func @dequantize_blocks() -> tensor<3xf32> {
  %q = arith.constant dense<[2, 255, 3]> : tensor<3xui8>
  %s = arith.constant dense<[0.5, 2.0]> : tensor<2xf32>
  %z = arith.constant dense<1> : tensor<i32>
  %x = qfft.dequantize %q scale %s zero_point %z axis 0 block_size 2
      : (tensor<3xui8>, tensor<2xf32>, tensor<i32>) -> tensor<3xf32>
  return %x : tensor<3xf32>
}

// CHECK-LABEL: @weights_stay_quantized
// CHECK: qfft.dequantize
func.func @weights_stay_quantized(%x: tensor<1x1x2x2xf32>) -> tensor<1x1x2x2xf32> {
  %q = arith.constant dense<3> : tensor<1x1x1x1xi8>
  %s = arith.constant dense<0.5> : tensor<f32>
  %z = arith.constant dense<0> : tensor<i32>
  %w = qfft.dequantize %q scale %s zero_point %z
      : (tensor<1x1x1x1xi8>, tensor<f32>, tensor<i32>) -> tensor<1x1x1x1xf32>
  %y = qfft.conv2d_transpose %x, %w
      : (tensor<1x1x2x2xf32>, tensor<1x1x1x1xf32>) -> tensor<1x1x2x2xf32>
  return %y : tensor<1x1x2x2xf32>
}

// CHECK-LABEL: @dequantize_of_quantize_still_rounds
// CHECK: %[[Q:.*]] = qfft.quantize %arg0
// CHECK: %[[Y:.*]] = qfft.dequantize %[[Q]]
// CHECK: return %[[Y]]
func.func @dequantize_of_quantize_still_rounds(%x: tensor<4xf32>) -> tensor<4xf32> {
  %s = arith.constant dense<0.5> : tensor<f32>
  %z = arith.constant dense<0> : tensor<i32>
  %q = qfft.quantize %x scale %s zero_point %z
      : (tensor<4xf32>, tensor<f32>, tensor<i32>) -> tensor<4xi8>
  %y = qfft.dequantize %q scale %s zero_point %z
      : (tensor<4xi8>, tensor<f32>, tensor<i32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @scale_bias_saturates_twice
// CHECK-NEXT: dense<[27, -80]>
func.func @scale_bias_saturates_twice() -> tensor<2xi8> {
  %x = arith.constant dense<[100, 10]> : tensor<2xi8>
  %s = arith.constant dense<2> : tensor<i8>
  %b = arith.constant dense<-100> : tensor<1xi8>
  %y = qfft.scale_bias %x, %s, %b : (tensor<2xi8>, tensor<i8>, tensor<1xi8>) -> tensor<2xi8>
  return %y : tensor<2xi8>
}

// Through f32, a large integer loses bits even when it is multiplied by 1.
// CHECK-LABEL: @scale_by_one
// CHECK: %[[Y:.*]] = qfft.scale {{.*}} via_float
// CHECK: return %arg0, %[[Y]]
func.func @scale_by_one(%x: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
  %one = arith.constant dense<1> : tensor<i32>
  %exact = qfft.scale %x, %one : (tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
  %rounded = qfft.scale %x, %one via_float : (tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
  return %exact, %rounded : tensor<4xi32>, tensor<4xi32>
}

// CHECK-LABEL: @layout_of_constant
// CHECK-NEXT{LITERAL}: dense<[[[0, 1], [4, 5]], [[2, 3], [6, 7]]]>
func.func @layout_of_constant() -> tensor<2x2x2xi8> {
  %x = arith.constant dense<[[0, 1, 2, 3], [4, 5, 6, 7]]> : tensor<2x4xi8>
  %y = qfft.layout_transform %x from <"NC"> to <"CN2c"> : (tensor<2x4xi8>) -> tensor<2x2x2xi8>
  return %y : tensor<2x2x2xi8>
}

// CHECK-LABEL: @layouts_compose
// CHECK-NEXT: %[[Y:.*]] = qfft.layout_transform %arg0 from <"NC"> to <"NC4c">
// CHECK-NEXT: return %arg0, %[[Y]]
func.func @layouts_compose(%x: tensor<3x8xi8>) -> (tensor<3x8xi8>, tensor<3x2x4xi8>) {
  %t = qfft.layout_transform %x from <"NC"> to <"CN"> : (tensor<3x8xi8>) -> tensor<8x3xi8>
  %back = qfft.layout_transform %t from <"CN"> to <"NC"> : (tensor<8x3xi8>) -> tensor<3x8xi8>
  %on = qfft.layout_transform %t from <"CN"> to <"NC4c"> : (tensor<8x3xi8>) -> tensor<3x2x4xi8>
  return %back, %on : tensor<3x8xi8>, tensor<3x2x4xi8>
}

// CHECK-LABEL: @shift_of_constant
// CHECK-NEXT: dense<[3, 4, 0, 1, 2]>
func.func @shift_of_constant() -> tensor<5xi8> {
  %x = arith.constant dense<[0, 1, 2, 3, 4]> : tensor<5xi8>
  %y = qfft.fftshift %x : (tensor<5xi8>) -> tensor<5xi8>
  return %y : tensor<5xi8>
}

// CHECK-LABEL: @shifts_cancel_on_the_same_dims
// CHECK: %[[Y:.*]] = qfft.ifftshift %{{.*}} dims [0]
// CHECK: return %arg0, %[[Y]]
func.func @shifts_cancel_on_the_same_dims(%x: tensor<3x5xi8>) -> (tensor<3x5xi8>, tensor<3x5xi8>) {
  %t = qfft.fftshift %x : (tensor<3x5xi8>) -> tensor<3x5xi8>
  %both = qfft.ifftshift %t dims [-1, 0] : (tensor<3x5xi8>) -> tensor<3x5xi8>
  %one = qfft.ifftshift %t dims [0] : (tensor<3x5xi8>) -> tensor<3x5xi8>
  return %both, %one : tensor<3x5xi8>, tensor<3x5xi8>
}

// CHECK-LABEL: @views_cancel
// CHECK-NEXT: return %arg0
func.func @views_cancel(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %z = qfft.view_as_complex %x : (tensor<?x2xf32>) -> tensor<?xcomplex<f32>>
  %y = qfft.view_as_real %z : (tensor<?xcomplex<f32>>) -> tensor<?x2xf32>
  return %y : tensor<?x2xf32>
}

// CHECK-LABEL: @transform_of_one_point
// CHECK-NEXT: return %arg0
func.func @transform_of_one_point(%x: tensor<4x1xcomplex<f32>>) -> tensor<4x1xcomplex<f32>> {
  %y = qfft.fft_c2c %x : (tensor<4x1xcomplex<f32>>) -> tensor<4x1xcomplex<f32>>
  return %y : tensor<4x1xcomplex<f32>>
}

// CHECK-LABEL: @absorb_static_sizes
// CHECK-NEXT: qfft.rfft %arg0 lengths [16] : (tensor<10xf32>)
func.func @absorb_static_sizes(%x: tensor<10xf32>) -> tensor<?xcomplex<f32>> {
  %n = arith.constant 16 : index
  %cast = tensor.cast %x : tensor<10xf32> to tensor<?xf32>
  %y = qfft.rfft %cast lengths [%n] : (tensor<?xf32>, index) -> tensor<?xcomplex<f32>>
  return %y : tensor<?xcomplex<f32>>
}

// CHECK-LABEL: @keep_a_cast_that_hides_a_bad_size
// CHECK-NEXT: tensor.cast
func.func @keep_a_cast_that_hides_a_bad_size(%x: tensor<3xf32>) -> tensor<?x4xf32> {
  %cast = tensor.cast %x : tensor<3xf32> to tensor<?xf32>
  %y = qfft.frame %cast frame_length 4 hop 2 : (tensor<?xf32>) -> tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}
