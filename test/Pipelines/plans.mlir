// RUN: qfft-opt %s --qfft-infer-layout=data-layout=NHWC | FileCheck %s
// RUN: qfft-opt %s --qfft-to-llvm="cpu=haswell triple=x86_64-linux-gnu" -o /dev/null
// RUN: qfft-opt %s --qfft-to-llvm="cpu=znver4 triple=x86_64-linux-gnu" -o /dev/null

!image = tensor<1x16x8x16xf32>
!bins = tensor<1x16x8x9xcomplex<f32>>
!weight = tensor<16x16x1x1xf32>

// A plan stays on its op when the layout changes.
// CHECK-LABEL: @through_layouts
//       CHECK:   qfft.conv2d_transpose {{.*}}NHWC{{.*}}qfft.plan = "tile 2x1, block 1x4"
//       CHECK:   qfft.fft_r2c {{.*}}qfft.plan = "rows2(4*4)"
//       CHECK:   qfft.fft_c2r {{.*}}qfft.plan = "rows4(16)"
func.func @through_layouts(%x: !image, %w: !weight) -> !image {
  %0 = qfft.conv2d_transpose %x, %w {qfft.plan = "tile 2x1, block 1x4"} : (!image, !weight) -> !image
  %1 = qfft.fft_r2c %0 {qfft.plan = "rows2(4*4)"} : (!image) -> !bins
  %2 = qfft.fft_c2r %1 {qfft.plan = "rows4(16)"} : (!bins) -> !image
  %3 = qfft.conv2d_transpose %2, %w : (!image, !weight) -> !image
  return %3 : !image
}

// The 32 channels fill four vectors of AVX2, but only two of AVX-512.
func.func @for_another_cpu(%x: tensor<1x8x8x32xf32>, %w: tensor<32x1x4x4xf32>) -> tensor<1x18x18x32xf32> {
  %y = qfft.conv2d_transpose %x, %w strides [2, 2] groups 32 data_layout<"NHWC">
      {qfft.plan = "tile 3x4, block 1x3"}
      : (tensor<1x8x8x32xf32>, tensor<32x1x4x4xf32>) -> tensor<1x18x18x32xf32>
  return %y : tensor<1x18x18x32xf32>
}
