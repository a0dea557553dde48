// RUN: qfft-opt %s --qfft-tile-stacks --remarks 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t

!signal = tensor<1x1x?x32xf32>
!weight = tensor<32x32x1x3xf32>

// CHECK-LABEL: func @decoder(
// CHECK:       %[[OUT:.*]] = scf.for
// CHECK:         tensor.extract_slice %arg0
// CHECK:         qfft.conv2d %
// CHECK:         qfft.conv2d_transpose
// CHECK:         tensor.insert_slice
// CHECK:       return %[[OUT]]
// REMARK:      the layers up to here run in tiles of up to {{[0-9]+}} steps
func.func @decoder(%x: !signal, %w: !weight) -> !signal {
  %0 = qfft.conv2d %x, %w padding [0, 1] data_layout<"NHWC"> : (!signal, !weight) -> !signal
  %1 = qfft.conv2d_transpose %0, %w strides [1, 3] data_layout<"NHWC"> : (!signal, !weight) -> !signal
  return %1 : !signal
}

// CHECK-LABEL: func @margins_too_wide(
// CHECK-NOT:   scf.for
// REMARK:      the layers up to here take the whole signal at once
func.func @margins_too_wide(%x: !signal, %w: !weight) -> !signal {
  %0 = qfft.conv2d %x, %w padding [0, 1] data_layout<"NHWC"> : (!signal, !weight) -> !signal
  %1 = qfft.conv2d %0, %w padding [0, 90000] dilation [1, 90000] data_layout<"NHWC">
      : (!signal, !weight) -> !signal
  return %1 : !signal
}

!short = tensor<1x1x100x32xf32>
// CHECK-LABEL: func @short(
// CHECK-NOT:   scf.for
func.func @short(%x: !short, %w: !weight) -> !short {
  %0 = qfft.conv2d %x, %w padding [0, 1] data_layout<"NHWC"> : (!short, !weight) -> !short
  %1 = qfft.conv2d %0, %w padding [0, 1] data_layout<"NHWC"> : (!short, !weight) -> !short
  return %1 : !short
}
