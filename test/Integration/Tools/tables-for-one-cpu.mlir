// DEFINE: %{compile} = qfft-compile %s --triple x86_64-linux-gnu -o %t.o --header %t.h --remarks
// RUN: %{compile} --cpu haswell,znver4 2>&1 | FileCheck %s --check-prefix=PLANS
// RUN: llvm-nm --extern-only --defined-only --just-symbol-name %t.o | FileCheck %s --match-full-lines --implicit-check-not=f
// RUN: %{compile} --cpu znver4,haswell 2>&1 | FileCheck %s --check-prefix=PLANS
// RUN: llvm-nm --extern-only --defined-only --just-symbol-name %t.o | FileCheck %s --match-full-lines --implicit-check-not=f

// Only one of the two plans computes tables, and f_again serves both.
// PLANS-DAG: Remark="bluestein(1050630,
// PLANS-DAG: Remark="grid8(
// CHECK: f
// CHECK: f_again
// CHECK: f_result_shapes
// CHECK: f_workspace_size
!signal = tensor<1050630xcomplex<f32>>
func.func @f(%x: !signal) -> !signal {
  %y = qfft.fft_c2c %x : (!signal) -> !signal
  return %y : !signal
}
