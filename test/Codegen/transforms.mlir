// RUN: qfft-opt %s --qfft-set-target="cpu=haswell triple=x86_64-linux-gnu" --qfft-plan \
// RUN:   | FileCheck %s --check-prefix=PLAN
// RUN: qfft-opt %s --qfft-set-target="cpu=haswell triple=x86_64-linux-gnu" --qfft-form-kernels \
// RUN:   --convert-qfft-to-vector --canonicalize --cse \
// RUN:   | FileCheck %s --implicit-check-not=linalg. --implicit-check-not=vector.from_elements

!rows = tensor<?x256xcomplex<f32>>

// Only the result is as large as the batch, and the integers move in whole vectors.
// CHECK-LABEL: func @radio(
// CHECK:       memref.alloc(%{{.*}}) {{.*}} : memref<?x256x2xi16>
// CHECK-NOT:   memref.alloc(%
// CHECK:       vector.load {{.*}} vector<16xi16>
// CHECK-NOT:   memref.alloc(%
// CHECK:       vector.store {{.*}} vector<16xi16>
func.func @radio(%iq: tensor<?x256x2xi16>, %gain: tensor<256xcomplex<f32>>, %s: tensor<f32>,
                 %z: tensor<i32>) -> tensor<?x256x2xi16> {
  %0 = qfft.dequantize %iq scale %s zero_point %z
      : (tensor<?x256x2xi16>, tensor<f32>, tensor<i32>) -> tensor<?x256x2xf32>
  %1 = qfft.view_as_complex %0 : (tensor<?x256x2xf32>) -> !rows
  %2 = qfft.fft_c2c %1 {qfft.plan = "grid8(16, 16)"} : (!rows) -> !rows
  %3 = qfft.scale %2, %gain : (!rows, tensor<256xcomplex<f32>>) -> !rows
  %4 = qfft.view_as_real %3 : (!rows) -> tensor<?x256x2xf32>
  %5 = qfft.quantize %4 scale %s zero_point %z
      : (tensor<?x256x2xf32>, tensor<f32>, tensor<i32>) -> tensor<?x256x2xi16>
  return %5 : tensor<?x256x2xi16>
}

// Two channels come apart by shuffles, and each fills the lanes alone.
// PLAN-LABEL:  func @interleaved(
// PLAN:        qfft.plan = "grid8(
// CHECK-LABEL: func @interleaved(
// CHECK-NOT:   vector.store {{.*}} vector<{{[12]}}xf32>
// CHECK:       vector.fma {{.*}} : vector<8xf32>
// CHECK-NOT:   vector.store {{.*}} vector<{{[12]}}xf32>
func.func @interleaved(%x: tensor<4x1024x2xcomplex<f32>>) -> tensor<4x1024x2xcomplex<f32>> {
  %y = qfft.fft_c2c %x dims [1] : (tensor<4x1024x2xcomplex<f32>>) -> tensor<4x1024x2xcomplex<f32>>
  return %y : tensor<4x1024x2xcomplex<f32>>
}

// A dynamic batch may turn out too small to fill the lanes.
// PLAN-LABEL:  func @dynamic_batch(
// PLAN:        qfft.plan = "few{{[2-8]}}({{.*}}, rows8(
// CHECK-LABEL: func @dynamic_batch(
// CHECK:       scf.if
func.func @dynamic_batch(%x: tensor<?x32xf32>) -> tensor<?x17xcomplex<f32>> {
  %y = qfft.fft_r2c %x : (tensor<?x32xf32>) -> tensor<?x17xcomplex<f32>>
  return %y : tensor<?x17xcomplex<f32>>
}
