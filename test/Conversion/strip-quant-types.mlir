// RUN: qfft-opt %s --qfft-strip-quant-types | FileCheck %s --implicit-check-not=quant.

!q = tensor<4x!quant.uniform<u8:f32, 0.5:128>>

// CHECK: func private @inner(%{{.*}}: tensor<4xi8>) -> tensor<4xi8>
func.func private @inner(%x: !q) -> !q {
  %bits = quant.scast %x : !q to tensor<4xi8>
  %y = quant.scast %bits : tensor<4xi8> to !q
  return %y : !q
}

// CHECK:      func @entry(%[[X:.*]]: tensor<4xui8>) -> tensor<4xui8>
// CHECK-NEXT: tensor.bitcast %[[X]]
func.func @entry(%x: !q) -> !q {
  %y = call @inner(%x) : (!q) -> !q
  return %y : !q
}
