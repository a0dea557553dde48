// RUN: qfft-opt %s --qfft-expand-complex --canonicalize --qfft-legalize-floats | FileCheck %s

// CHECK-LABEL: @vector_code
//   CHECK-NOT:   {{math.(exp|log|tanh|sin|cos|atan|erf)|call}}
//       CHECK:   math.fma {{.*}} : vector<8xf32>
//   CHECK-NOT:   {{math.(exp|log|tanh|sin|cos|atan|erf)|call}}
//       CHECK:   return
func.func @vector_code(%x: vector<8xf32>) -> vector<8xf32> {
  %0 = math.exp %x fastmath<afn> : vector<8xf32>
  %1 = math.expm1 %0 fastmath<afn> : vector<8xf32>
  %2 = math.log2 %1 fastmath<afn> : vector<8xf32>
  %3 = math.log10 %2 fastmath<afn> : vector<8xf32>
  %4 = math.tanh %3 : vector<8xf32>
  %5 = math.sin %4 : vector<8xf32>
  %6 = math.cos %5 : vector<8xf32>
  %7 = math.atan2 %6, %x : vector<8xf32>
  %8 = math.erf %7 : vector<8xf32>
  return %8 : vector<8xf32>
}

// LLVM would make exp(x) - 1 of it.
// CHECK-LABEL: @library_call
//  CHECK-NEXT:   call @expm1f
func.func @library_call(%x: f32) -> f32 {
  %y = math.expm1 %x : f32
  return %y : f32
}

// Upstream folds this to its argument, which is on another branch if its angle is beyond pi.
// CHECK-LABEL: @no_cancelling
//       CHECK:   math.exp
//       CHECK:   math.atan2
func.func @no_cancelling(%z: complex<f32>) -> complex<f32> {
  %0 = complex.exp %z : complex<f32>
  %1 = complex.log %0 : complex<f32>
  return %1 : complex<f32>
}
