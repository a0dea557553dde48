// A TOSA program: an unsigned 8-bit image is upsampled to one channel, and the real part of its
// spectrum is returned. `--convert-tosa-to-qfft` takes all but the cast and the constants.
func.func @spectrum(%image: tensor<1x32x32x4xi8>) -> tensor<1x64x33xf32> {
  %one = "tosa.const"() {values = dense<1073741824> : tensor<1xi32>} : () -> tensor<1xi32>
  %shift = "tosa.const"() {values = dense<30> : tensor<1xi8>} : () -> tensor<1xi8>
  %middle = "tosa.const"() {values = dense<-128> : tensor<1xi8>} : () -> tensor<1xi8> // 128
  %zero = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %signed = tosa.rescale %image, %one, %shift, %middle, %zero
      {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false,
       input_unsigned = true, output_unsigned = false}
      : (tensor<1x32x32x4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>)
      -> tensor<1x32x32x4xi8>

  %weight = "tosa.const"() {values = dense<[[[[3, -7, 20, 1], [9, 4, -2, 11]],
                                             [[-5, 8, 6, -13], [2, -1, 17, 5]]]]>
      : tensor<1x2x2x4xi8>} : () -> tensor<1x2x2x4xi8>
  %bias = "tosa.const"() {values = dense<40> : tensor<1xi32>} : () -> tensor<1xi32>
  %sums = tosa.transpose_conv2d %signed, %weight, %bias, %zero, %zero
      {acc_type = i32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}
      : (tensor<1x32x32x4xi8>, tensor<1x2x2x4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>)
      -> tensor<1x64x64x1xi32>

  %floats = tosa.cast %sums : (tensor<1x64x64x1xi32>) -> tensor<1x64x64x1xf32>
  %plane = tensor.collapse_shape %floats [[0], [1], [2, 3]]
      : tensor<1x64x64x1xf32> into tensor<1x64x64xf32>
  %re, %im = tosa.rfft2d %plane
      : (tensor<1x64x64xf32>) -> (tensor<1x64x33xf32>, tensor<1x64x33xf32>)
  return %re : tensor<1x64x33xf32>
}
