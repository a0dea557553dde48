// RUN: qfft-opt %s --qfft-to-vector="cpu=haswell triple=x86_64-linux-gnu" \
// RUN:   | FileCheck %s --implicit-check-not=linalg. --implicit-check-not=math.sin \
// RUN:       --implicit-check-not=qfft.forget
// RUN: qfft-opt %s --qfft-set-target="cpu=haswell triple=x86_64-linux-gnu" --qfft-plan 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PLAN

!rows = tensor<?x?xcomplex<f32>>

// PLAN:        warning: the qfft.plan is ignored, as this op is planned at run time

// The product rides on a transform, so only the result is as large as the batch.
// PLAN-LABEL:  func @filter(
// PLAN-COUNT-2: qfft.plan = "few4(runtime, rows8(runtime))"
// CHECK-LABEL: func @filter(
// CHECK:       memref.alloc(%{{.*}}complex<f32>>
// CHECK-NOT:   memref.alloc({{.*}}complex
// CHECK:       call @__qfft_kernel_passes_8xf32
// CHECK-NOT:   memref.alloc({{.*}}complex
func.func @filter(%x: !rows, %gain: tensor<f32>) -> !rows {
  %0 = qfft.fft_c2c %x : (!rows) -> !rows
  %1 = qfft.scale %0, %gain : (!rows, tensor<f32>) -> !rows
  %2 = qfft.fft_c2c %1 {qfft.plan = "rows8(16)"} : (!rows) -> !rows
  return %2 : !rows
}

// The kernel computes the tables of a long convolution.
// PLAN-LABEL:  func @long_prime(
// PLAN:        qfft.plan = "bluestein(2097169, grid8(
// CHECK-LABEL: func @long_prime(
// CHECK-NOT:   arith.constant dense<{{.*}} : tensor<{{[2-9][0-9][0-9][0-9][0-9][0-9][0-9]}}xf32>
func.func @long_prime(%x: tensor<2097169xcomplex<f32>>) -> tensor<2097169xcomplex<f32>> {
  %y = qfft.fft_c2c %x : (tensor<2097169xcomplex<f32>>) -> tensor<2097169xcomplex<f32>>
  return %y : tensor<2097169xcomplex<f32>>
}

// All share one set of butterflies, which fill the vectors.
// CHECK:       func private @__qfft_kernel_passes_8xf32
// CHECK:       vector.fma {{.*}} : vector<8xf32>
// CHECK-NOT:   func private
