// Two int8 layers, as a framework exports them: NCHW data, and float
// convolutions between quantizers. Each doubles the height and the width.

func.func @decoder(%image: tensor<1x16x8x8xi8>, %w1: tensor<16x32x4x4xi8>,
                   %w2: tensor<32x8x4x4xi8>) -> tensor<1x8x32x32xi8> {
  %scale = arith.constant dense<0.05> : tensor<f32>
  %weight_scale = arith.constant dense<0.002> : tensor<f32>
  %zero = arith.constant dense<0> : tensor<i32>

  %x = qfft.dequantize %image scale %scale zero_point %zero
      : (tensor<1x16x8x8xi8>, tensor<f32>, tensor<i32>) -> tensor<1x16x8x8xf32>
  %k1 = qfft.dequantize %w1 scale %weight_scale zero_point %zero
      : (tensor<16x32x4x4xi8>, tensor<f32>, tensor<i32>) -> tensor<16x32x4x4xf32>
  %y = qfft.conv2d_transpose %x, %k1 strides [2, 2] padding [1]
      : (tensor<1x16x8x8xf32>, tensor<16x32x4x4xf32>) -> tensor<1x32x16x16xf32>
  %middle = qfft.quantize %y scale %scale zero_point %zero
      : (tensor<1x32x16x16xf32>, tensor<f32>, tensor<i32>) -> tensor<1x32x16x16xi8>

  %u = qfft.dequantize %middle scale %scale zero_point %zero
      : (tensor<1x32x16x16xi8>, tensor<f32>, tensor<i32>) -> tensor<1x32x16x16xf32>
  %k2 = qfft.dequantize %w2 scale %weight_scale zero_point %zero
      : (tensor<32x8x4x4xi8>, tensor<f32>, tensor<i32>) -> tensor<32x8x4x4xf32>
  %v = qfft.conv2d_transpose %u, %k2 strides [2, 2] padding [1]
      : (tensor<1x32x16x16xf32>, tensor<32x8x4x4xf32>) -> tensor<1x8x32x32xf32>
  %result = qfft.quantize %v scale %scale zero_point %zero
      : (tensor<1x8x32x32xf32>, tensor<f32>, tensor<i32>) -> tensor<1x8x32x32xi8>
  return %result : tensor<1x8x32x32xi8>
}
