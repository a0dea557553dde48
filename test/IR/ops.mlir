// RUN: qfft-opt %s --verify-roundtrip | FileCheck %s
// RUN: qfft-opt %s --mlir-print-op-generic | qfft-opt | FileCheck %s

// Every op, attribute and enum case. The conversion tests lower this file too.

// CHECK-LABEL: @quantize(
func.func @quantize(%x: tensor<?x8xf32>, %s: tensor<f32>, %z: tensor<i32>) -> tensor<?x8xui8> {
  // CHECK: qfft.quantize %arg0 scale %arg1 zero_point %arg2 :
  %y = qfft.quantize %x scale %s zero_point %z
      : (tensor<?x8xf32>, tensor<f32>, tensor<i32>) -> tensor<?x8xui8>
  return %y : tensor<?x8xui8>
}

// CHECK-LABEL: @quantize_blocked(
func.func @quantize_blocked(%x: tensor<?x8xf16>, %s: tensor<?x2xf32>, %z: tensor<i32>,
    %min: tensor<i32>, %max: tensor<i32>) -> tensor<?x8xi8> {
  // CHECK: qfft.quantize %arg0 scale %arg1 zero_point %arg2 bounds %arg3, %arg4 axis -1
  // CHECK-SAME: block_size 4 rounding<half_away> reciprocal offset_first :
  %y = qfft.quantize %x scale %s zero_point %z bounds %min, %max axis -1 block_size 4
      rounding<half_away> reciprocal offset_first
      : (tensor<?x8xf16>, tensor<?x2xf32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<?x8xi8>
  return %y : tensor<?x8xi8>
}

// CHECK-LABEL: @dequantize(
func.func @dequantize(%x: tensor<?x8xui8>, %s: tensor<?x2xf64>, %z: tensor<8xi32>)
    -> tensor<?x8xbf16> {
  // CHECK: qfft.dequantize %arg0 scale %arg1 zero_point %arg2 axis 1 block_size 4 :
  %y = qfft.dequantize %x scale %s zero_point %z axis 1 block_size 4
      : (tensor<?x8xui8>, tensor<?x2xf64>, tensor<8xi32>) -> tensor<?x8xbf16>
  return %y : tensor<?x8xbf16>
}

// CHECK-LABEL: @requantize(
func.func @requantize(%x: tensor<?x8xi32>, %s0: tensor<8xf32>, %z0: tensor<i32>, %s1: tensor<f32>,
    %z1: tensor<i32>, %min: tensor<i32>, %max: tensor<i32>) -> tensor<?x8xui8> {
  // CHECK: qfft.requantize %arg0 from %arg1, %arg2 to %arg3, %arg4 bounds %arg5, %arg6 axis
  // CHECK-SAME: 1 rescale<float> :
  %y = qfft.requantize %x from %s0, %z0 to %s1, %z1 bounds %min, %max axis 1 rescale<float>
      : (tensor<?x8xi32>, tensor<8xf32>, tensor<i32>, tensor<f32>, tensor<i32>, tensor<i32>,
      tensor<i32>) -> tensor<?x8xui8>
  return %y : tensor<?x8xui8>
}

// CHECK-LABEL: @requantize_to_nearest(
func.func @requantize_to_nearest(%x: tensor<?xui16>, %s0: tensor<f32>, %z0: tensor<i32>,
    %s1: tensor<f64>, %z1: tensor<i32>) -> tensor<?xi16> {
  // CHECK: qfft.requantize %arg0 from %arg1, %arg2 to %arg3, %arg4 rescale<to_nearest> :
  %y = qfft.requantize %x from %s0, %z0 to %s1, %z1 rescale<to_nearest>
      : (tensor<?xui16>, tensor<f32>, tensor<i32>, tensor<f64>, tensor<i32>) -> tensor<?xi16>
  return %y : tensor<?xi16>
}

// CHECK-LABEL: @requantize_fixed(
func.func @requantize_fixed(%x: tensor<?xi64>, %m: tensor<?xi32>, %n: tensor<i8>, %z0: tensor<i32>,
    %z1: tensor<i32>, %min: tensor<i32>, %max: tensor<i32>) -> tensor<?xui8> {
  // CHECK: qfft.requantize_fixed %arg0 multiplier %arg1 shift %arg2 zero_points %arg3,
  // CHECK-SAME: %arg4 bounds %arg5, %arg6 axis 0 rescale<double_round> :
  %y = qfft.requantize_fixed %x multiplier %m shift %n zero_points %z0, %z1 bounds %min, %max
      axis 0 rescale<double_round>
      : (tensor<?xi64>, tensor<?xi32>, tensor<i8>, tensor<i32>, tensor<i32>, tensor<i32>,
      tensor<i32>) -> tensor<?xui8>
  return %y : tensor<?xui8>
}

// CHECK-LABEL: @quantize_range(
func.func @quantize_range(%x: tensor<?xf32>, %a: tensor<?xf32>, %b: tensor<?xf32>)
    -> (tensor<?xui8>, tensor<?xf32>, tensor<?xf32>) {
  // CHECK: qfft.quantize_range %arg0 range %arg1, %arg2 mode<scaled> axis 0
  // CHECK-SAME: rounding<half_even> narrow_range {ensure_minimum_range = 5.000000e-01 : f32} :
  %y, %lo, %hi = qfft.quantize_range %x range %a, %b mode<scaled> axis 0 rounding<half_even>
      narrow_range {ensure_minimum_range = 5.000000e-01 : f32}
      : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> (tensor<?xui8>, tensor<?xf32>,
      tensor<?xf32>)
  return %y, %lo, %hi : tensor<?xui8>, tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: @dequantize_range(
func.func @dequantize_range(%x: tensor<?xui8>, %a: tensor<?xf32>, %b: tensor<?xf32>)
    -> tensor<?xf32> {
  // CHECK: qfft.dequantize_range %arg0 range %arg1, %arg2 mode<min_first> axis 0
  // CHECK-SAME: narrow_range :
  %y = qfft.dequantize_range %x range %a, %b mode<min_first> axis 0 narrow_range
      : (tensor<?xui8>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: @scale(
func.func @scale(%x: tensor<?x4xi32>, %s: tensor<?xi32>) -> tensor<?x4xi32> {
  // CHECK: qfft.scale %arg0, %arg1 via_float :
  %y = qfft.scale %x, %s via_float : (tensor<?x4xi32>, tensor<?xi32>) -> tensor<?x4xi32>
  return %y : tensor<?x4xi32>
}

// CHECK-LABEL: @scale_bias(
func.func @scale_bias(%x: tensor<?x4xui8>, %s: tensor<4xui8>, %b: tensor<ui8>) -> tensor<?x4xui8> {
  // CHECK: qfft.scale_bias %arg0, %arg1, %arg2 via_float :
  %y = qfft.scale_bias %x, %s, %b via_float
      : (tensor<?x4xui8>, tensor<4xui8>, tensor<ui8>) -> tensor<?x4xui8>
  return %y : tensor<?x4xui8>
}

// CHECK-LABEL: @conv2d_transpose(
func.func @conv2d_transpose(%x: tensor<?x4x?x?xf32>, %w: tensor<4x3x3x3xf32>) -> tensor<?x3x?x?xf32>
    {
  // CHECK: qfft.conv2d_transpose %arg0, %arg1 :
  %y = qfft.conv2d_transpose %x, %w
      : (tensor<?x4x?x?xf32>, tensor<4x3x3x3xf32>) -> tensor<?x3x?x?xf32>
  return %y : tensor<?x3x?x?xf32>
}

// CHECK-LABEL: @conv2d_transpose_everything(
func.func @conv2d_transpose_everything(%x: tensor<?x?x?x4xf32>, %w: tensor<3x3x2x4xf32>,
    %b: tensor<4xf32>) -> tensor<?x2x?x?x2xf32> {
  // CHECK: qfft.conv2d_transpose %arg0, %arg1 bias %arg2 strides [2, 3] padding [1, 0, -1,
  // CHECK-SAME: 2] output_padding [1, 0] dilation [1, 2] groups 2 data_layout<"NHWC">
  // CHECK-SAME: kernel_layout<"HWOI"> out_layout<"NCHW2c"> channels 4 kernel_size [3, 3] :
  %y = qfft.conv2d_transpose %x, %w bias %b strides [2, 3] padding [1, 0, -1, 2]
      output_padding [1, 0] dilation [1, 2] groups 2 data_layout<"NHWC"> kernel_layout<"HWOI">
      out_layout<"NCHW2c"> channels 4 kernel_size [3, 3]
      : (tensor<?x?x?x4xf32>, tensor<3x3x2x4xf32>, tensor<4xf32>) -> tensor<?x2x?x?x2xf32>
  return %y : tensor<?x2x?x?x2xf32>
}

// CHECK-LABEL: @qnn_conv2d_transpose(
func.func @qnn_conv2d_transpose(%x: tensor<?x?x?x4xui8>, %w: tensor<2x3x3x4xui8>, %zx: tensor<i32>,
    %zw: tensor<2xi32>, %sx: tensor<f32>, %sw: tensor<2xf32>, %b: tensor<2xi32>) -> tensor<?x?x?x2xi32>
    {
  // CHECK: qfft.qnn_conv2d_transpose %arg0, %arg1 zero_points %arg2, %arg3 scales %arg4,
  // CHECK-SAME: %arg5 bias %arg6 strides [2, 2] padding [1] data_layout<"NHWC">
  // CHECK-SAME: kernel_layout<"OHWI"> :
  %y = qfft.qnn_conv2d_transpose %x, %w zero_points %zx, %zw scales %sx, %sw bias %b strides
      [2, 2] padding [1] data_layout<"NHWC"> kernel_layout<"OHWI">
      : (tensor<?x?x?x4xui8>, tensor<2x3x3x4xui8>, tensor<i32>, tensor<2xi32>, tensor<f32>,
      tensor<2xf32>, tensor<2xi32>) -> tensor<?x?x?x2xi32>
  return %y : tensor<?x?x?x2xi32>
}

// CHECK-LABEL: @layout_transform(
func.func @layout_transform(%x: tensor<?x?x5x5xui8>) -> tensor<?x?x5x5x4xui8> {
  // CHECK: qfft.layout_transform %arg0 from <"NCHW"> to <"NCHW4c"> :
  %y = qfft.layout_transform %x from <"NCHW"> to <"NCHW4c">
      : (tensor<?x?x5x5xui8>) -> tensor<?x?x5x5x4xui8>
  return %y : tensor<?x?x5x5x4xui8>
}

// CHECK-LABEL: @fft_c2c(
func.func @fft_c2c(%x: tensor<?x12xcomplex<f32>>) -> tensor<?x12xcomplex<f32>> {
  // CHECK: qfft.fft_c2c %arg0 dims [0, -1] normalization<n> forward false :
  %y = qfft.fft_c2c %x dims [0, -1] normalization<n> forward false
      : (tensor<?x12xcomplex<f32>>) -> tensor<?x12xcomplex<f32>>
  return %y : tensor<?x12xcomplex<f32>>
}

// CHECK-LABEL: @fft_r2c(
func.func @fft_r2c(%x: tensor<?x8xui8>) -> tensor<?x8xcomplex<f32>> {
  // CHECK: qfft.fft_r2c %arg0 dims [1] normalization<sqrt_n> onesided false :
  %y = qfft.fft_r2c %x dims [1] normalization<sqrt_n> onesided false
      : (tensor<?x8xui8>) -> tensor<?x8xcomplex<f32>>
  return %y : tensor<?x8xcomplex<f32>>
}

// CHECK-LABEL: @fft_c2r(
func.func @fft_c2r(%x: tensor<?x3xcomplex<f64>>) -> tensor<?x5xf64> {
  // CHECK: qfft.fft_c2r %arg0 last_dim_size 5 dims [1] normalization<n> :
  %y = qfft.fft_c2r %x last_dim_size 5 dims [1] normalization<n>
      : (tensor<?x3xcomplex<f64>>) -> tensor<?x5xf64>
  return %y : tensor<?x5xf64>
}

// CHECK-LABEL: @fft_c2r_dynamic(
func.func @fft_c2r_dynamic(%x: tensor<?xcomplex<f32>>, %n: index) -> tensor<?xf32> {
  // CHECK: qfft.fft_c2r %arg0 last_dim_size %arg1 :
  %y = qfft.fft_c2r %x last_dim_size %n : (tensor<?xcomplex<f32>>, index) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: @fft(
func.func @fft(%x: tensor<4x?xf32>, %n: index) -> tensor<4x?xcomplex<f32>> {
  // CHECK: qfft.fft %arg0 lengths [-1, %arg1] dims [0, 1] norm<ortho> :
  %y = qfft.fft %x lengths [-1, %n] dims [0, 1] norm<ortho>
      : (tensor<4x?xf32>, index) -> tensor<4x?xcomplex<f32>>
  return %y : tensor<4x?xcomplex<f32>>
}

// CHECK-LABEL: @ifft(
func.func @ifft(%x: tensor<?x8xcomplex<f64>>) -> tensor<?x8xcomplex<f64>> {
  // CHECK: qfft.ifft %arg0 norm<forward> :
  %y = qfft.ifft %x norm<forward> : (tensor<?x8xcomplex<f64>>) -> tensor<?x8xcomplex<f64>>
  return %y : tensor<?x8xcomplex<f64>>
}

// CHECK-LABEL: @rfft(
func.func @rfft(%x: tensor<?x10xf16>) -> tensor<?x9xcomplex<f32>> {
  // CHECK: qfft.rfft %arg0 lengths [16] :
  %y = qfft.rfft %x lengths [16] : (tensor<?x10xf16>) -> tensor<?x9xcomplex<f32>>
  return %y : tensor<?x9xcomplex<f32>>
}

// CHECK-LABEL: @irfft(
func.func @irfft(%x: tensor<?x3xcomplex<f32>>) -> tensor<?x5xf32> {
  // CHECK: qfft.irfft %arg0 lengths [5] :
  %y = qfft.irfft %x lengths [5] : (tensor<?x3xcomplex<f32>>) -> tensor<?x5xf32>
  return %y : tensor<?x5xf32>
}

// CHECK-LABEL: @hfft(
func.func @hfft(%x: tensor<?x5xcomplex<f32>>) -> tensor<?x8xf32> {
  // CHECK: qfft.hfft %arg0 :
  %y = qfft.hfft %x : (tensor<?x5xcomplex<f32>>) -> tensor<?x8xf32>
  return %y : tensor<?x8xf32>
}

// CHECK-LABEL: @ihfft(
func.func @ihfft(%x: tensor<8x?xf32>) -> tensor<5x?xcomplex<f32>> {
  // CHECK: qfft.ihfft %arg0 dims [0] :
  %y = qfft.ihfft %x dims [0] : (tensor<8x?xf32>) -> tensor<5x?xcomplex<f32>>
  return %y : tensor<5x?xcomplex<f32>>
}

// CHECK-LABEL: @fftshift(
func.func @fftshift(%x: tensor<?x5xui8>) -> tensor<?x5xui8> {
  // CHECK: qfft.fftshift %arg0 :
  %y = qfft.fftshift %x : (tensor<?x5xui8>) -> tensor<?x5xui8>
  return %y : tensor<?x5xui8>
}

// CHECK-LABEL: @ifftshift(
func.func @ifftshift(%x: tensor<?x5xcomplex<f32>>) -> tensor<?x5xcomplex<f32>> {
  // CHECK: qfft.ifftshift %arg0 dims [1] :
  %y = qfft.ifftshift %x dims [1] : (tensor<?x5xcomplex<f32>>) -> tensor<?x5xcomplex<f32>>
  return %y : tensor<?x5xcomplex<f32>>
}

// CHECK-LABEL: @fftfreq(
func.func @fftfreq(%n: index) -> tensor<?xf64> {
  // CHECK: qfft.fftfreq %arg0 :
  %y = qfft.fftfreq %n : (index) -> tensor<?xf64>
  return %y : tensor<?xf64>
}

// CHECK-LABEL: @rfftfreq(
func.func @rfftfreq() -> tensor<5xf32> {
  // CHECK: qfft.rfftfreq 8 spacing 2.500000e-01 :
  %y = qfft.rfftfreq 8 spacing 2.500000e-01 : () -> tensor<5xf32>
  return %y : tensor<5xf32>
}

// CHECK-LABEL: @view_as_complex(
func.func @view_as_complex(%x: tensor<?x2xf32>) -> tensor<?xcomplex<f32>> {
  // CHECK: qfft.view_as_complex %arg0 :
  %y = qfft.view_as_complex %x : (tensor<?x2xf32>) -> tensor<?xcomplex<f32>>
  return %y : tensor<?xcomplex<f32>>
}

// CHECK-LABEL: @view_as_real(
func.func @view_as_real(%x: tensor<?xcomplex<f64>>) -> tensor<?x2xf64> {
  // CHECK: qfft.view_as_real %arg0 :
  %y = qfft.view_as_real %x : (tensor<?xcomplex<f64>>) -> tensor<?x2xf64>
  return %y : tensor<?x2xf64>
}

// CHECK-LABEL: @frame(
func.func @frame(%x: tensor<?xui8>) -> tensor<?x4xui8> {
  // CHECK: qfft.frame %arg0 frame_length 4 hop 2 :
  %y = qfft.frame %x frame_length 4 hop 2 : (tensor<?xui8>) -> tensor<?x4xui8>
  return %y : tensor<?x4xui8>
}

// CHECK-LABEL: @overlap_add(
func.func @overlap_add(%x: tensor<?x?xf32>) -> tensor<?xf32> {
  // CHECK: qfft.overlap_add %arg0 hop 2 :
  %y = qfft.overlap_add %x hop 2 : (tensor<?x?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: @stft(
func.func @stft(%x: tensor<?xf32>) -> tensor<?x5xcomplex<f32>> {
  // CHECK: qfft.stft %arg0 n_fft 8 :
  %y = qfft.stft %x n_fft 8 : (tensor<?xf32>) -> tensor<?x5xcomplex<f32>>
  return %y : tensor<?x5xcomplex<f32>>
}

// CHECK-LABEL: @stft_everything(
func.func @stft_everything(%x: tensor<?xcomplex<f32>>, %w: tensor<6xf32>)
    -> tensor<?x8xcomplex<f32>> {
  // CHECK: qfft.stft %arg0 window %arg1 n_fft 8 hop 3 center false pad_mode<constant>
  // CHECK-SAME: onesided false normalized :
  %y = qfft.stft %x window %w n_fft 8 hop 3 center false pad_mode<constant> onesided false
      normalized : (tensor<?xcomplex<f32>>, tensor<6xf32>) -> tensor<?x8xcomplex<f32>>
  return %y : tensor<?x8xcomplex<f32>>
}

// CHECK-LABEL: @stft_replicate(
func.func @stft_replicate(%x: tensor<?xi16>) -> tensor<?x5xcomplex<f32>> {
  // CHECK: qfft.stft %arg0 n_fft 8 pad_mode<replicate> :
  %y = qfft.stft %x n_fft 8 pad_mode<replicate> : (tensor<?xi16>) -> tensor<?x5xcomplex<f32>>
  return %y : tensor<?x5xcomplex<f32>>
}

// CHECK-LABEL: @stft_circular(
func.func @stft_circular(%x: tensor<?xf64>) -> tensor<?x5xcomplex<f64>> {
  // CHECK: qfft.stft %arg0 n_fft 8 pad_mode<circular> :
  %y = qfft.stft %x n_fft 8 pad_mode<circular> : (tensor<?xf64>) -> tensor<?x5xcomplex<f64>>
  return %y : tensor<?x5xcomplex<f64>>
}

// CHECK-LABEL: @istft(
func.func @istft(%x: tensor<?x5xcomplex<f32>>) -> tensor<20xf32> {
  // CHECK: qfft.istft %arg0 length 20 n_fft 8 :
  %y = qfft.istft %x length 20 n_fft 8 : (tensor<?x5xcomplex<f32>>) -> tensor<20xf32>
  return %y : tensor<20xf32>
}

// CHECK-LABEL: @istft_everything(
func.func @istft_everything(%x: tensor<?x8xcomplex<f32>>, %w: tensor<8xf32>, %n: index)
    -> tensor<?xcomplex<f32>> {
  // CHECK: qfft.istft %arg0 window %arg1 length %arg2 n_fft 8 hop 4 center false normalized
  // CHECK-SAME: :
  %y = qfft.istft %x window %w length %n n_fft 8 hop 4 center false normalized
      : (tensor<?x8xcomplex<f32>>, tensor<8xf32>, index) -> tensor<?xcomplex<f32>>
  return %y : tensor<?xcomplex<f32>>
}
