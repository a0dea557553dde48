// RUN: qfft-opt %s --loop-invariant-code-motion | FileCheck %s

// An op whose sizes may be invalid must not leave a loop that may never run.

// CHECK: qfft.frame %arg0
// CHECK-NEXT: scf.for
// CHECK-NEXT: qfft.frame %arg1
// CHECK-NEXT: qfft.fftfreq
func.func @loop(%static: tensor<8xf32>, %dynamic: tensor<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %a = qfft.frame %static frame_length 4 hop 2 : (tensor<8xf32>) -> tensor<3x4xf32>
    %b = qfft.frame %dynamic frame_length 4 hop 2 : (tensor<?xf32>) -> tensor<?x4xf32>
    %c = qfft.fftfreq %n : (index) -> tensor<?xf32>
  }
  return
}
