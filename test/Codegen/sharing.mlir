// RUN: qfft-opt %s --qfft-set-target="cpu=haswell triple=x86_64-linux-gnu" \
// RUN:   --convert-qfft-to-vector --canonicalize | FileCheck %s
// RUN: qfft-compile %s --cpu haswell --triple x86_64-linux-gnu -o %t.s
// RUN: FileCheck %s --check-prefix=ASSEMBLY < %t.s

// Layers that differ only in their weights call one function, and LLVM leaves it at that.
// CHECK-LABEL:   func @layers(
// CHECK-COUNT-3: call @__qfft_kernel(
// CHECK-NOT:     vector.fma
// CHECK:         func private @__qfft_kernel(
// CHECK:         vector.fma
// CHECK-NOT:     func.func
// ASSEMBLY-COUNT-3: call{{.*}}__qfft_kernel

!image = tensor<1x1x24x8xf32>
!weight = tensor<8x8x1x1xf32>
func.func @layers(%x: !image) -> !image {
  %u = arith.constant dense<1.0> : !weight
  %v = arith.constant dense<2.0> : !weight
  %w = arith.constant dense<3.0> : !weight
  %0 = qfft.conv2d_transpose %x, %u data_layout<"NHWC"> : (!image, !weight) -> !image
  %1 = qfft.conv2d_transpose %0, %v data_layout<"NHWC"> : (!image, !weight) -> !image
  %2 = qfft.conv2d_transpose %1, %w data_layout<"NHWC"> : (!image, !weight) -> !image
  return %2 : !image
}
