// RUN: qfft-opt %s --qfft-decompose | FileCheck %s

// RUN: qfft-opt %S/../IR/ops.mlir --qfft-decompose | FileCheck %s --check-prefix=ALL
// ALL-NOT: {{qfft\.(i?[rh]?fft|i?stft) |onesided false}}

// CHECK-LABEL: @ifft
// CHECK-NEXT: qfft.fft_c2c %arg0 {{.*}}normalization<n> forward false
func.func @ifft(%x: tensor<8xcomplex<f32>>) -> tensor<8xcomplex<f32>> {
  %y = qfft.ifft %x : (tensor<8xcomplex<f32>>) -> tensor<8xcomplex<f32>>
  return %y : tensor<8xcomplex<f32>>
}

// CHECK-LABEL: @rfft_pads_and_widens
// CHECK: qfft.fft_r2c {{.*}}normalization<sqrt_n> : (tensor<16xf32>)
func.func @rfft_pads_and_widens(%x: tensor<10xi16>) -> tensor<9xcomplex<f32>> {
  %y = qfft.rfft %x lengths [16] norm<ortho> : (tensor<10xi16>) -> tensor<9xcomplex<f32>>
  return %y : tensor<9xcomplex<f32>>
}

// CHECK-LABEL: @irfft_trims
// CHECK: qfft.fft_c2r {{.*}} last_dim_size 5 {{.*}}normalization<n> : (tensor<3xcomplex<f32>>)
func.func @irfft_trims(%x: tensor<9xcomplex<f32>>) -> tensor<5xf32> {
  %y = qfft.irfft %x lengths [5] : (tensor<9xcomplex<f32>>) -> tensor<5xf32>
  return %y : tensor<5xf32>
}

// CHECK-LABEL: @stft
// CHECK: %[[FRAMES:.*]] = qfft.frame {{.*}} frame_length 8 hop 2 : (tensor<40xf32>)
// CHECK: %[[WINDOWED:.*]] = qfft.scale %[[FRAMES]], %arg1
// CHECK: qfft.fft_r2c %[[WINDOWED]]
func.func @stft(%x: tensor<32xf32>, %w: tensor<8xf32>) -> tensor<17x5xcomplex<f32>> {
  %y = qfft.stft %x window %w n_fft 8 : (tensor<32xf32>, tensor<8xf32>) -> tensor<17x5xcomplex<f32>>
  return %y : tensor<17x5xcomplex<f32>>
}

// CHECK-LABEL: @istft
// CHECK: qfft.fft_c2r
// CHECK: qfft.overlap_add {{.*}} hop 2
func.func @istft(%x: tensor<17x5xcomplex<f32>>) -> tensor<32xf32> {
  %y = qfft.istft %x n_fft 8 : (tensor<17x5xcomplex<f32>>) -> tensor<32xf32>
  return %y : tensor<32xf32>
}

// 3/16 is 0.75 * 2^-2.
// CHECK-LABEL: @requantize
// CHECK-DAG: %[[M:.*]] = arith.constant dense<1610612736>
// CHECK-DAG: %[[N:.*]] = arith.constant dense<33>
// CHECK: qfft.requantize_fixed %arg0 multiplier %[[M]] shift %[[N]] {{.*}} rescale<double_round>
// CHECK: qfft.requantize {{.*}} rescale<float>
func.func @requantize(%x: tensor<4xi32>, %z: tensor<i32>) -> (tensor<4xi8>, tensor<4xi8>) {
  %from = arith.constant dense<3.0> : tensor<f32>
  %to = arith.constant dense<16.0> : tensor<f32>
  %a = qfft.requantize %x from %from, %z to %to, %z rescale<double_round>
      : (tensor<4xi32>, tensor<f32>, tensor<i32>, tensor<f32>, tensor<i32>) -> tensor<4xi8>
  %b = qfft.requantize %x from %from, %z to %to, %z rescale<float>
      : (tensor<4xi32>, tensor<f32>, tensor<i32>, tensor<f32>, tensor<i32>) -> tensor<4xi8>
  return %a, %b : tensor<4xi8>, tensor<4xi8>
}
