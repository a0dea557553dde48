// An int8 layer that doubles the height and the width of an image of any size,
// and takes its four channels down to two.

func.func @upsample(%image: tensor<1x?x?x4xui8>) -> tensor<1x?x?x2xi8> {
  %weight = arith.constant dense<[
    [[[ 12, -7,  31,   4], [ 90, -45,  8,  17], [-23,  64,  -9, 50]],
     [[-88, 19,  77, -30], [127,  55, 21, -64], [ 41, -12,  36,  3]],
     [[  6, 28, -52,  14], [-70,  99, 45,  -8], [ 33,   2, -19, 61]]],
    [[[-40, 73,  -5,  22], [ 15, -96, 58,  37], [ 84, -27,  10, -1]],
     [[ 29, -3, -61,  48], [-128, 44, 86,  25], [-14,  67, -38,  9]],
     [[ 53, -20, 16, -79], [ 35,  11, -47, 92], [ -6,  39,  71, -33]]]
  ]> : tensor<2x3x3x4xi8>
  %bias = arith.constant dense<[1500, -900]> : tensor<2xi32>
  %image_scale = arith.constant dense<0.0078125> : tensor<f32>
  %image_zero = arith.constant dense<128> : tensor<i32>
  %weight_scale = arith.constant dense<[0.004, 0.003]> : tensor<2xf32>
  %zero = arith.constant dense<0> : tensor<i32>
  %sums = qfft.qnn_conv2d_transpose %image, %weight
      zero_points %image_zero, %zero scales %image_scale, %weight_scale bias %bias
      strides [2, 2] padding [1] output_padding [1, 1]
      data_layout<"NHWC"> kernel_layout<"OHWI">
      : (tensor<1x?x?x4xui8>, tensor<2x3x3x4xi8>, tensor<i32>, tensor<i32>,
         tensor<f32>, tensor<2xf32>, tensor<2xi32>) -> tensor<1x?x?x2xi32>

  // The sums have the scale image_scale * weight_scale.
  %sum_scale = qfft.scale %weight_scale, %image_scale
      : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %result_scale = arith.constant dense<0.008> : tensor<f32>
  %result_zero = arith.constant dense<-5> : tensor<i32>
  %result = qfft.requantize %sums from %sum_scale, %zero to %result_scale, %result_zero
      axis 3 rescale<double_round>
      : (tensor<1x?x?x2xi32>, tensor<2xf32>, tensor<i32>, tensor<f32>, tensor<i32>)
      -> tensor<1x?x?x2xi8>
  return %result : tensor<1x?x?x2xi8>
}
