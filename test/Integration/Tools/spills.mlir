// RUN: qfft-compile %s --triple x86_64-linux-gnu --cpu znver4 -o %t.s
// RUN: FileCheck %s --implicit-check-not='{{vmovups.*zmm.*\(%rsp\)}}' < %t.s

// A spilled vector that straddles cache lines is slow, and one that straddles pages far slower.
// CHECK: andq $-64, %rsp
// CHECK: vmovaps %zmm{{[0-9]+}}, {{[0-9]*}}(%rsp)
!rows = tensor<16x64xcomplex<f32>>
func.func @spills(%x: !rows) -> !rows {
  %y = qfft.fft_c2c %x {qfft.plan = "rows16(64)"} : (!rows) -> !rows
  return %y : !rows
}
