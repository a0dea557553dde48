// RUN: qfft-opt %s --qfft-pack-nibbles --canonicalize --verify-diagnostics --split-input-file | FileCheck %s

// CHECK-LABEL: func @vectors
// CHECK:       vector.load {{.*}} vector<32xi8>
// CHECK-NOT:   memref.load
// CHECK:       vector.store {{.*}} vector<32xi8>
// CHECK-NOT:   memref.store
func.func @vectors(%from: memref<128xi4>, %to: memref<128xi4>) {
  %at = arith.constant 2 : index
  %x = vector.load %from[%at] : memref<128xi4>, vector<64xi4>
  vector.store %x, %to[%at] : memref<128xi4>, vector<64xi4>
  return
}

// CHECK-LABEL: func @threads
// CHECK:       memref.atomic_rmw andi
// CHECK:       memref.atomic_rmw ori
func.func @threads(%x: i4, %to: memref<2xi4>) {
  scf.forall (%i) in (2) {
    memref.store %x, %to[%i] : memref<2xi4>
  }
  return
}

// -----

func.func @copy(%from: memref<4xi4>, %to: memref<4xi4>) {
  // expected-error @below {{has no lowering for 4-bit elements}}
  memref.copy %from, %to : memref<4xi4> to memref<4xi4>
  return
}
