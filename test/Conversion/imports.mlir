// RUN: qfft-opt %s --allow-unregistered-dialect --verify-diagnostics --convert-tosa-to-qfft \
// RUN:   --convert-quant-to-qfft --convert-stablehlo-to-qfft | FileCheck %s

// CHECK-LABEL: func @stays
// CHECK-NEXT:  tosa.abs
// CHECK-NEXT:  tosa.rescale
// CHECK-NEXT:  quant.qcast
// CHECK-NEXT:  "stablehlo.fft"
// CHECK-NEXT:  "stablehlo.add"
// CHECK-NEXT:  return
func.func @stays(%x: tensor<8xf32>, %wide: tensor<8xi48>, %m: tensor<1xi16>, %byte: tensor<1xi8>,
                 %z: tensor<1xi48>) {
  %0 = tosa.abs %x : (tensor<8xf32>) -> tensor<8xf32>
  // expected-remark @below {{tosa.rescale is not converted to qfft: it has i48 or quantized element types}}
  %1 = tosa.rescale %wide, %m, %byte, %z, %byte {scale32 = false, rounding_mode = SINGLE_ROUND,
      per_channel = false, input_unsigned = false, output_unsigned = false}
      : (tensor<8xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi8>) -> tensor<8xi8>
  // expected-remark @below {{its storage is not i8, u8, i16, u16 or i32}}
  %2 = quant.qcast %x : tensor<8xf32> to tensor<8x!quant.uniform<i4:f32, 1.0>>
  // expected-remark @below {{is not compatible with the inferred 'tensor<5xcomplex<f32>>'}}
  %3 = "stablehlo.fft"(%x) {fft_type = #stablehlo<fft_type RFFT>, fft_length = array<i64: 8>}
      : (tensor<8xf32>) -> tensor<8xcomplex<f32>>
  %4 = "stablehlo.add"(%x, %x) : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return
}

// CHECK-LABEL: func @storage
// CHECK:       %[[Q:.*]] = qfft.quantize
// CHECK-NEXT:  return %[[Q]]
func.func @storage(%x: tensor<8xf32>) -> tensor<8xi8> {
  %0 = quant.qcast %x : tensor<8xf32> to tensor<8x!quant.uniform<i8:f32, 0.5>>
  %1 = quant.scast %0 : tensor<8x!quant.uniform<i8:f32, 0.5>> to tensor<8xi8>
  return %1 : tensor<8xi8>
}
