// RUN: qfft-opt %s --qfft-lower-checks --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @entry
//  CHECK-NEXT:   cf.cond_br %arg0, ^[[REST:.*]], ^[[FAILED:.*]]
//       CHECK: ^[[FAILED]]:
//  CHECK-NEXT:   %[[STATUS:.*]] = arith.constant 4 : i32
//  CHECK-NEXT:   return %[[STATUS]]
func.func @entry(%holds: i1, %ok: i32) -> i32 {
  cf.assert %holds, "must hold"
  return %ok : i32
}

// -----

func.func @no_status(%holds: i1) {
  // expected-error @below {{cannot return an error code from inside 'func.func'}}
  cf.assert %holds, "must hold"
  return
}
