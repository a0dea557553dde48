// RUN: qfft-opt %s --qfft-make-entry-points --canonicalize | FileCheck %s

!page = memref<4096xi8>

// Three temporaries, of which at most two are live together.
// CHECK-LABEL: @chain_workspace_size
// CHECK-NEXT: arith.constant 8192
func.func @chain(%x: !page) -> !page {
  %a = memref.alloc() : !page
  linalg.copy ins(%x : !page) outs(%a : !page)
  %b = memref.alloc() : !page
  linalg.copy ins(%a : !page) outs(%b : !page)
  %c = memref.alloc() : !page
  linalg.copy ins(%b : !page) outs(%c : !page)
  %y = memref.alloc() : !page
  linalg.copy ins(%c : !page) outs(%y : !page)
  return %y : !page
}

// CHECK-LABEL: @result_only_workspace_size
// CHECK-NEXT: arith.constant 0
func.func @result_only(%x: !page) -> !page {
  %y = memref.alloc() : !page
  linalg.copy ins(%x : !page) outs(%y : !page)
  return %y : !page
}

// Tables share their space with nothing, and only the first call forgets them.
// CHECK-LABEL: @tables_workspace_size
// CHECK-NEXT:  arith.constant 8192
// CHECK-LABEL: func @tables(
// CHECK:       llvm.store
// CHECK-NEXT:  call @tables_again(
// CHECK-LABEL: func @tables_again(
// CHECK-NOT:   store
// CHECK:       linalg.copy
func.func @tables() -> (!page, !page) {
  %first = arith.constant 0 : index
  %zero = arith.constant 0 : i8
  %tables = memref.alloc() : !page
  memref.store %zero, %tables[%first] {qfft.forget} : !page
  %x = memref.alloc() : !page
  linalg.copy ins(%tables : !page) outs(%x : !page)
  %a = memref.alloc() : !page
  linalg.copy ins(%x : !page) outs(%a : !page)
  %y = memref.alloc() : !page
  linalg.copy ins(%a : !page) outs(%y : !page)
  return %x, %y : !page, !page
}
