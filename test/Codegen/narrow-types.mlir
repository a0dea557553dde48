// RUN: qfft-opt %s --qfft-set-target="cpu=haswell triple=x86_64-linux-gnu" --qfft-decompose \
// RUN:   --qfft-form-kernels --convert-qfft-to-vector | FileCheck %s --implicit-check-not=linalg.

// CHECK-LABEL: func @blocked_nibbles
// CHECK:       vector.load {{.*}} vector<32xi4>
// CHECK:       arith.mulf {{.*}} vector<32xf32>
func.func @blocked_nibbles(%q: tensor<8x128xui4>, %s: tensor<8x4xf32>, %z: tensor<8x4xi32>) -> tensor<8x128xf32> {
  %y = qfft.dequantize %q scale %s zero_point %z axis 1 block_size 32
      : (tensor<8x128xui4>, tensor<8x4xf32>, tensor<8x4xi32>) -> tensor<8x128xf32>
  return %y : tensor<8x128xf32>
}

// CHECK-LABEL: func @float8
// CHECK:       arith.divf {{.*}} vector<32xf32>
// CHECK:       vector.store {{.*}} vector<32xi8>
func.func @float8(%x: tensor<8x128xf32>, %s: tensor<8xf32>, %z: tensor<i32>) -> tensor<8x128xf8E4M3FN> {
  %y = qfft.quantize %x scale %s zero_point %z axis 0
      : (tensor<8x128xf32>, tensor<8xf32>, tensor<i32>) -> tensor<8x128xf8E4M3FN>
  return %y : tensor<8x128xf8E4M3FN>
}

// The halves are widened in the transform's loads.
// CHECK-LABEL: func @half_complex
// CHECK:       scf.execute_region
// CHECK:       arith.extf {{.*}}xf16> to vector<
// CHECK-NOT:   scf.execute_region
func.func @half_complex(%x: tensor<8x64xcomplex<f16>>) -> tensor<8x64xcomplex<f32>> {
  %y = qfft.fft %x : (tensor<8x64xcomplex<f16>>) -> tensor<8x64xcomplex<f32>>
  return %y : tensor<8x64xcomplex<f32>>
}
