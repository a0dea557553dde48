// RUN: qfft-opt %s --qfft-set-target="cpu=haswell triple=x86_64-linux-gnu" --qfft-plan \
// RUN:   | FileCheck %s --check-prefix=PLAN
// RUN: qfft-opt %s --qfft-set-target="cpu=haswell triple=x86_64-linux-gnu" \
// RUN:   --convert-qfft-to-vector --canonicalize --cse | FileCheck %s

// Weights that arrive at run time are packed through vectors.
// CHECK-LABEL: func @weights_at_run_time(
// CHECK-NOT:   memref.load {{.*}}xf32>
// CHECK:       vector.shuffle {{.*}} : vector<8xi32>, vector<8xi32>
// CHECK-NOT:   memref.store
// CHECK:       vector.fma
func.func @weights_at_run_time(%x: tensor<1x4x4x32xf32>, %w: tensor<32x32x4x4xf32>)
    -> tensor<1x10x10x32xf32> {
  %y = qfft.conv2d_transpose %x, %w strides [2, 2] data_layout<"NHWC">
      : (tensor<1x4x4x32xf32>, tensor<32x32x4x4xf32>) -> tensor<1x10x10x32xf32>
  return %y : tensor<1x10x10x32xf32>
}

// A tile passes over the taps that meet only the border.
// CHECK-LABEL: func @large_dilation(
// CHECK:       scf.for {{.*}} iter_args
// CHECK:         scf.if {{.*}} -> (vector<8xf32>
// CHECK:           vector.fma
func.func @large_dilation(%x: tensor<1x1x16x16xf32>) -> tensor<1x1x144x16xf32> {
  %w = arith.constant dense<3.0> : tensor<16x16x1x3xf32>
  %y = qfft.conv2d_transpose %x, %w dilation [1, 64] data_layout<"NHWC">
      : (tensor<1x1x16x16xf32>, tensor<16x16x1x3xf32>) -> tensor<1x1x144x16xf32>
  return %y : tensor<1x1x144x16xf32>
}

// A layer along H runs as one along W.
// PLAN-LABEL:  func @along_the_height(
// PLAN:        qfft.plan = "tile 6x2, block 1x60"
// CHECK-LABEL: func @along_the_height(
func.func @along_the_height(%x: tensor<1x60x1x16xf32>) -> tensor<1x60x1x16xf32> {
  %w = arith.constant dense<3.0> : tensor<16x16x3x1xf32>
  %y = qfft.conv2d_transpose %x, %w padding [1, 0] data_layout<"NHWC">
      : (tensor<1x60x1x16xf32>, tensor<16x16x3x1xf32>) -> tensor<1x60x1x16xf32>
  return %y : tensor<1x60x1x16xf32>
}

// Images of one pixel are the rows of one matrix.
// PLAN-LABEL:  func @single_pixels(
// PLAN:        qfft.plan = "tile 6x2, block 1x12"
func.func @single_pixels(%x: tensor<12x1x1x64xf32>) -> tensor<12x4x4x16xf32> {
  %w = arith.constant dense<3.0> : tensor<64x16x4x4xf32>
  %y = qfft.conv2d_transpose %x, %w data_layout<"NHWC">
      : (tensor<12x1x1x64xf32>, tensor<64x16x4x4xf32>) -> tensor<12x4x4x16xf32>
  return %y : tensor<12x4x4x16xf32>
}

// If the width turns out small, the whole tile runs down the height.
// CHECK-LABEL: func @maybe_narrow(
// CHECK:       scf.if
// CHECK-NOT:   :6 = scf.for
// CHECK:       :12 = scf.for
// CHECK:       } else {
// CHECK:       :12 = scf.for
func.func @maybe_narrow(%x: tensor<1x64x?x16xf32>) -> tensor<1x64x?x16xf32> {
  %w = arith.constant dense<3.0> : tensor<16x16x1x1xf32>
  %y = qfft.conv2d_transpose %x, %w data_layout<"NHWC"> {qfft.plan = "tile 6x2, block 16x24"}
      : (tensor<1x64x?x16xf32>, tensor<16x16x1x1xf32>) -> tensor<1x64x?x16xf32>
  return %y : tensor<1x64x?x16xf32>
}
