// RUN: qfft-opt %s --qfft-lower-tosa --split-input-file --verify-diagnostics | FileCheck %s

!q = tensor<4x!quant.uniform<u8:f32, 0.5:3>>
// CHECK-LABEL: func @unsigned_storage(%{{.*}}: tensor<4x!quant
// CHECK:       tensor.insert_slice {{.*}} into tensor<8xi8>
// CHECK:       arith.uitofp
func.func @unsigned_storage(%x: !q) -> tensor<8xf32> {
  %both = tosa.concat %x, %x {axis = 0 : i32} : (!q, !q) -> tensor<8x!quant.uniform<u8:f32, 0.5:3>>
  %y = tosa.cast %both : (tensor<8x!quant.uniform<u8:f32, 0.5:3>>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

func.func @signed_comparison(%x: tensor<4xui8>) -> tensor<4xui8> {
  // expected-error @below {{has no lowering for unsigned elements}}
  %y = tosa.clamp %x {min_val = 10 : ui8, max_val = 200 : ui8} : (tensor<4xui8>) -> tensor<4xui8>
  return %y : tensor<4xui8>
}
