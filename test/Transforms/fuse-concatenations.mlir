// RUN: qfft-opt %s --qfft-form-kernels | FileCheck %s
// RUN: qfft-opt %s --qfft-form-kernels --convert-qfft-to-vector --canonicalize \
// RUN:   | FileCheck %s --check-prefix=CODE

// CHECK-LABEL: @channels
// CHECK: qfft.kernel
// CHECK-NOT: qfft.kernel
// CHECK: tensor.concat
// CHECK-NEXT: qfft.conv2d
func.func @channels(%a: tensor<1x8x1x64xf32>, %b: tensor<1x4x1x64xf32>,
                    %w: tensor<16x12x1x3xf32>) -> tensor<1x16x1x62xf32> {
  %x = tensor.concat dim(1) %a, %b
      : (tensor<1x8x1x64xf32>, tensor<1x4x1x64xf32>) -> tensor<1x12x1x64xf32>
  %y = qfft.conv2d %x, %w : (tensor<1x12x1x64xf32>, tensor<16x12x1x3xf32>) -> tensor<1x16x1x62xf32>
  return %y : tensor<1x16x1x62xf32>
}

// Each part is computed into its place, by a loop without branches.
// CHECK-LABEL: @rows
// CHECK: because ["a concatenation along the rows is quickest on its own"]
// CHECK: qfft.scale
// CHECK: tensor.concat
// CODE-LABEL: @rows
// CODE-NOT: scf.if
// CODE: return
func.func @rows(%a: tensor<4x37xf32>, %b: tensor<4x27xf32>, %s: tensor<f32>) -> tensor<4x64xf32> {
  %0 = qfft.scale %a, %s : (tensor<4x37xf32>, tensor<f32>) -> tensor<4x37xf32>
  %1 = tensor.concat dim(1) %0, %b : (tensor<4x37xf32>, tensor<4x27xf32>) -> tensor<4x64xf32>
  %2 = qfft.scale %1, %s : (tensor<4x64xf32>, tensor<f32>) -> tensor<4x64xf32>
  return %2 : tensor<4x64xf32>
}
