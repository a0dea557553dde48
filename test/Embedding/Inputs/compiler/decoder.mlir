func.func @decode(%q: tensor<1x8x8x8xi8>) -> tensor<1x2x32x32xf32> {
  %step = arith.constant dense<0.125> : tensor<f32>
  %zero = arith.constant dense<0> : tensor<i32>
  %first = arith.constant dense<0.25> : tensor<8x4x2x2xf32>
  %second = arith.constant dense<0.5> : tensor<4x2x2x2xf32>
  %x = qfft.dequantize %q scale %step zero_point %zero
      : (tensor<1x8x8x8xi8>, tensor<f32>, tensor<i32>) -> tensor<1x8x8x8xf32>
  %wide = qfft.conv2d_transpose %x, %first strides [2, 2]
      : (tensor<1x8x8x8xf32>, tensor<8x4x2x2xf32>) -> tensor<1x4x16x16xf32>
  %soft = "host.softsign"(%wide) : (tensor<1x4x16x16xf32>) -> tensor<1x4x16x16xf32>
  %y = qfft.conv2d_transpose %soft, %second strides [2, 2]
      : (tensor<1x4x16x16xf32>, tensor<4x2x2x2xf32>) -> tensor<1x2x32x32xf32>
  return %y : tensor<1x2x32x32xf32>
}

// Each input is the number r of its row, so the outputs from that row are 2r / (4 + r).
func.func @main() {
  %q = tensor.generate {
  ^bb0(%n: index, %c: index, %row: index, %column: index):
    %r = arith.index_cast %row : index to i8
    tensor.yield %r : i8
  } : tensor<1x8x8x8xi8>
  %y = call @decode(%q) : (tensor<1x8x8x8xi8>) -> tensor<1x2x32x32xf32>
  %column = tensor.extract_slice %y[0, 1, 3, 9] [1, 1, 8, 1] [1, 1, 4, 1] : tensor<1x2x32x32xf32> to tensor<8xf32>
  %any = tensor.cast %column : tensor<8xf32> to tensor<*xf32>
  call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
  return
}

func.func private @printMemrefF32(tensor<*xf32>)
