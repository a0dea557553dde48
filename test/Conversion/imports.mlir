// RUN: qfft-opt %s --allow-unregistered-dialect --verify-diagnostics --convert-tosa-to-qfft \
// RUN:   --convert-quant-to-qfft --convert-stablehlo-to-qfft | FileCheck %s

// CHECK-LABEL: func @stays
// CHECK-NEXT:  tosa.abs
// CHECK-NEXT:  "stablehlo.convolution"
// CHECK-NEXT:  quant.qcast
// CHECK-NEXT:  "stablehlo.fft"
// CHECK-NEXT:  "stablehlo.add"
// CHECK-NEXT:  return
func.func @stays(%x: tensor<8xf32>, %line: tensor<1x1x1xf32>) {
  %0 = tosa.abs %x : (tensor<8xf32>) -> tensor<8xf32>
  // expected-remark @below {{it does not dilate its input}}
  %1 = "stablehlo.convolution"(%line, %line) {dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>}
      : (tensor<1x1x1xf32>, tensor<1x1x1xf32>) -> tensor<1x1x1xf32>
  // expected-remark @below {{its storage is not i4, u4, i8, u8, i16, u16 or i32}}
  %2 = quant.qcast %x : tensor<8xf32> to tensor<8x!quant.uniform<i2:f32, 1.0>>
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

// StableHLO adds the zero point before it rounds.
// CHECK-LABEL: func @quantizers
// CHECK:       qfft.quantize {{.*}} offset_first {{.*}} -> tensor<8xi4>
// CHECK-NOT:   quant.scast
// CHECK:       qfft.dequantize
func.func @quantizers(%x: tensor<8xf32>) -> tensor<8xf32> {
  %q = "stablehlo.uniform_quantize"(%x) : (tensor<8xf32>) -> tensor<8x!quant.uniform<i4:f32, 0.5:1>>
  %y = "stablehlo.uniform_dequantize"(%q) : (tensor<8x!quant.uniform<i4:f32, 0.5:1>>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

// A constant weight is flipped at once.
// CHECK-LABEL: func @dilated_input
// CHECK:       arith.constant dense<{{\[+}}3.0{{.*}}2.0{{.*}}1.0
// CHECK:       qfft.conv2d_transpose {{.*}} strides [1, 2] padding [0, 0, 0, 1] {{.*}}data_layout<"NHWC"> kernel_layout<"HWIO">
func.func @dilated_input(%x: tensor<1x4x1xf32>) -> tensor<1x8x1xf32> {
  %w = "stablehlo.constant"() {value = dense<[[[1.0]], [[2.0]], [[3.0]]]> : tensor<3x1x1xf32>} : () -> tensor<3x1x1xf32>
  %y = "stablehlo.convolution"(%x, %w) {lhs_dilation = array<i64: 2>, padding = dense<[[2, 1]]> : tensor<1x2xi64>,
      dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>}
      : (tensor<1x4x1xf32>, tensor<3x1x1xf32>) -> tensor<1x8x1xf32>
  return %y : tensor<1x8x1xf32>
}
