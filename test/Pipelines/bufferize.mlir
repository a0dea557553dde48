// RUN: qfft-opt %s --convert-qfft-to-vector --qfft-bufferize --canonicalize | FileCheck %s

!row = tensor<8xf32>

// A kernel's result that nothing else reads is updated where it lies.
// CHECK-LABEL: @last_use
//       CHECK:   %[[Y:.*]] = memref.alloc
//   CHECK-NOT:   memref.alloc
//       CHECK:   memref.store %arg1, %[[Y]]
func.func @last_use(%x: !row, %v: f32, %i: index) -> !row {
  %y = qfft.fftshift %x : (!row) -> !row
  %u = tensor.insert %v into %y[%i] : !row
  return %u : !row
}

// One that a later kernel reads is copied first.
// CHECK-LABEL: @still_in_use
//       CHECK:   %[[Y:.*]] = memref.alloc
//       CHECK:   %[[COPY:.*]] = memref.alloc
//       CHECK:   linalg.generic {{.*}} ins(%[[Y]] : {{.*}}) outs(%[[COPY]] :
//       CHECK:   memref.store %arg1, %[[COPY]]
func.func @still_in_use(%x: !row, %v: f32, %i: index) -> (!row, !row) {
  %y = qfft.fftshift %x : (!row) -> !row
  %u = tensor.insert %v into %y[%i] : !row
  %z = qfft.ifftshift %y : (!row) -> !row
  return %u, %z : !row, !row
}

// An argument is copied once, and no turn allocates or copies.
// CHECK-LABEL: @update_in_a_loop
//       CHECK:   %[[COPY:.*]] = memref.alloc
//       CHECK:   scf.for
//  CHECK-NEXT:     memref.store %arg1, %[[COPY]]
//  CHECK-NEXT:   }
func.func @update_in_a_loop(%x: !row, %v: f32, %n: index) -> !row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %x) -> !row {
    %u = tensor.insert %v into %t[%i] : !row
    scf.yield %u : !row
  }
  return %r : !row
}
