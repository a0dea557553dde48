// RUN: qfft-opt %s --qfft-set-target=triple=wasm32 --qfft-decompose --qfft-plan | FileCheck %s
// RUN: qfft-compile %s --triple wasm32 -o %t.s && FileCheck %s --check-prefix=OFFSETS < %t.s

// An engine would spill larger butterflies.
// CHECK: qfft.plan = "grid4({{[4*, ]+}})"

// The legs of a butterfly share one address.
// OFFSETS-DAG: v128.load 2048
// OFFSETS-DAG: v128.load 4096
// OFFSETS-DAG: v128.load 6144
func.func @f(%x: tensor<1024xcomplex<f32>>) -> tensor<1024xcomplex<f32>> {
  %y = qfft.fft %x : (tensor<1024xcomplex<f32>>) -> tensor<1024xcomplex<f32>>
  return %y : tensor<1024xcomplex<f32>>
}
