// RUN: qfft-opt %s --convert-qfft-to-vector --remarks 2> %t \
// RUN:   | FileCheck %s --implicit-check-not="= qfft."
// RUN: FileCheck %s --check-prefix=REMARK --implicit-check-not="portable lowering" < %t

// RUN: qfft-opt %S/../IR/ops.mlir --convert-qfft-to-vector | sed "s/{qfft.forget}//" \
// RUN:   | FileCheck %s --check-prefix=ALL
// ALL-NOT: {{[^@]}}qfft.

module attributes {qfft.target = #qfft.target<cpu = "haswell", triple = "x86_64-linux-gnu">} {

// CHECK-LABEL: @elementwise
// CHECK: arith.divf {{.*}} : vector<{{[0-9]+}}xf32>
func.func @elementwise(%x: tensor<?xf32>, %s: tensor<f32>, %z: tensor<i32>) -> tensor<?xi8> {
  %y = qfft.quantize %x scale %s zero_point %z
      : (tensor<?xf32>, tensor<f32>, tensor<i32>) -> tensor<?xi8>
  return %y : tensor<?xi8>
}

// CHECK-LABEL: @transform
// CHECK: arith.subf {{.*}} : vector<4xf32>
func.func @transform(%x: tensor<?x12xf32>) -> tensor<?x7xcomplex<f32>> {
  %y = qfft.fft_r2c %x {qfft.plan = "rows4(12)"} : (tensor<?x12xf32>) -> tensor<?x7xcomplex<f32>>
  return %y : tensor<?x7xcomplex<f32>>
}

// CHECK-LABEL: @convolution
// CHECK: {{fma.*}} vector<8xf32>
func.func @convolution(%x: tensor<1x8x?x?xf32>, %w: tensor<8x8x2x2xf32>) -> tensor<1x8x?x?xf32> {
  %y = qfft.conv2d_transpose %x, %w strides [2, 2]
      : (tensor<1x8x?x?xf32>, tensor<8x8x2x2xf32>) -> tensor<1x8x?x?xf32>
  return %y : tensor<1x8x?x?xf32>
}

// CHECK-LABEL: @dynamic_length
// CHECK: call @__qfft_kernel_passes
func.func @dynamic_length(%x: tensor<?xcomplex<f32>>) -> tensor<?xcomplex<f32>> {
  %y = qfft.fft_c2c %x : (tensor<?xcomplex<f32>>) -> tensor<?xcomplex<f32>>
  return %y : tensor<?xcomplex<f32>>
}

// CHECK-LABEL: @dynamic_weights
func.func @dynamic_weights(%x: tensor<1x8x4x4xf32>, %w: tensor<8x8x?x2xf32>) -> tensor<1x8x?x5xf32> {
  // REMARK: to-vector.mlir:[[@LINE+1]]:{{.*}} remark: {{.*}}qfft.conv2d_transpose has no tuned kernel {{.*}} portable lowering
  %y = qfft.conv2d_transpose %x, %w : (tensor<1x8x4x4xf32>, tensor<8x8x?x2xf32>) -> tensor<1x8x?x5xf32>
  return %y : tensor<1x8x?x5xf32>
}

}
