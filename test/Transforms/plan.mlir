// RUN: qfft-opt %s --qfft-plan -o %t
// RUN: FileCheck %s < %t

// The planner accepts its own plans.
// RUN: qfft-opt %t --qfft-plan | diff %t -

!spectrum = tensor<16x60xcomplex<f32>>
!image = tensor<1x4x8x8xf32>

// CHECK-LABEL: @transforms
// CHECK-NEXT: dims [0, 1] {qfft.plan = "{{[^;]+}}; {{[^;]+}}"}
// CHECK-NEXT: {qfft.plan = "rows2(3*4*5)"}
// CHECK-NEXT: qfft.fft_c2c %arg1 {qfft.plan = "runtime"}
func.func @transforms(%x: !spectrum, %dynamic: tensor<?xcomplex<f32>>) {
  %chosen = qfft.fft_c2c %x dims [0, 1] : (!spectrum) -> !spectrum
  %kept = qfft.fft_c2c %x {qfft.plan = "rows2(3*4*5)"} : (!spectrum) -> !spectrum
  %none = qfft.fft_c2c %dynamic : (tensor<?xcomplex<f32>>) -> tensor<?xcomplex<f32>>
  return
}

// CHECK-LABEL: @convolutions
// CHECK-NEXT: {qfft.plan = "tile {{.+}}, block {{.+}}"}
// CHECK-NEXT: {qfft.plan = "tile 1x3, block 5x7, merged"}
func.func @convolutions(%x: !image, %w: tensor<4x4x1x1xf32>) {
  %chosen = qfft.conv2d_transpose %x, %w : (!image, tensor<4x4x1x1xf32>) -> !image
  %kept = qfft.conv2d_transpose %x, %w {qfft.plan = "tile 1x3, block 5x7, merged"}
      : (!image, tensor<4x4x1x1xf32>) -> !image
  return
}
