// RUN: qfft-opt %s --qfft-validate --split-input-file --verify-diagnostics

func.func @scales(%q: tensor<2xi8>, %z: tensor<i32>) {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %negative = arith.constant dense<[1.0, -1.0]> : tensor<2xf32>
  %nan = arith.constant dense<0x7FC00000> : tensor<f32>
  %infinite = arith.constant dense<0x7F800000> : tensor<f32>
  %one = arith.constant dense<1.0> : tensor<f32>
  // expected-error @below {{scale must be positive and finite, but holds 0.0}}
  %x = qfft.dequantize %q scale %zero zero_point %z
      : (tensor<2xi8>, tensor<f32>, tensor<i32>) -> tensor<2xf32>
  // expected-error @below {{scale must be positive and finite, but holds -1.0}}
  %a = qfft.quantize %x scale %negative zero_point %z axis 0
      : (tensor<2xf32>, tensor<2xf32>, tensor<i32>) -> tensor<2xi8>
  // expected-error @below {{input_scale must be positive and finite}}
  %b = qfft.requantize %q from %nan, %z to %one, %z
      : (tensor<2xi8>, tensor<f32>, tensor<i32>, tensor<f32>, tensor<i32>) -> tensor<2xi8>
  // expected-error @below {{output_scale must be positive and finite}}
  %c = qfft.requantize %q from %one, %z to %infinite, %z
      : (tensor<2xi8>, tensor<f32>, tensor<i32>, tensor<f32>, tensor<i32>) -> tensor<2xi8>
  return
}

// -----

func.func @zero_points(%x: tensor<1x1x1x1xui8>, %w: tensor<1x1x1x1xi8>, %s: tensor<f32>) {
  %z = arith.constant dense<128> : tensor<i32>
  // expected-error @below {{kernel_zero_point must be in [-128, 127] for 'i8', but holds 128}}
  %y = qfft.qnn_conv2d_transpose %x, %w zero_points %z, %z scales %s, %s
      : (tensor<1x1x1x1xui8>, tensor<1x1x1x1xi8>, tensor<i32>, tensor<i32>, tensor<f32>,
         tensor<f32>) -> tensor<1x1x1x1xi32>
  return
}

// -----

func.func @bounds(%x: tensor<2xf32>, %s: tensor<f32>, %z: tensor<i32>) {
  %low = arith.constant dense<-7> : tensor<i32>
  %high = arith.constant dense<7> : tensor<i32>
  // expected-error @below {{quant_min must not exceed quant_max, but they are 7 and -7}}
  %a = qfft.quantize %x scale %s zero_point %z bounds %high, %low
      : (tensor<2xf32>, tensor<f32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<2xi8>
  // expected-error @below {{quant_min must be in [0, 255] for 'ui8', but holds -7}}
  %b = qfft.quantize %x scale %s zero_point %z bounds %low, %high
      : (tensor<2xf32>, tensor<f32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<2xui8>
  return
}

// -----

func.func @crossed_range(%x: tensor<2xf32>) {
  %min = arith.constant dense<[0.0, 2.0]> : tensor<2xf32>
  %max = arith.constant dense<1.0> : tensor<f32>
  // expected-error @below {{min_range must not exceed max_range, but they are 2.0}}
  %q:3 = qfft.quantize_range %x range %min, %max axis 0
      : (tensor<2xf32>, tensor<2xf32>, tensor<f32>) -> (tensor<2xi8>, tensor<2xf32>, tensor<2xf32>)
  return
}

// -----

func.func @limits() {
  // expected-error @below {{has a tensor of rank 17, above the limit of 16}}
  %a = tensor.empty() : tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xi8>
  // expected-error @below {{has a size above the limit of 2147483647}}
  %b = tensor.empty() : tensor<2147483648xi8>
  // expected-error @below {{has more elements than the limit of 1099511627776}}
  %c = tensor.empty() : tensor<1073741824x1073741824x1073741824xi8>
  // expected-error @below {{has more elements than the limit of 268435456}}
  %d = arith.constant dense<0> : tensor<268435457xi8>
  // expected-error @below {{has a tensor with an encoding}}
  %e = tensor.empty() : tensor<4xi8, "packed">
  return
}

// -----

// expected-error @below {{has the unranked type 'tensor<*xf32>'}}
func.func @unranked(%x: tensor<*xf32>) {
  return
}

// -----

func.func @misspelt_attribute(%x: tensor<8xcomplex<f32>>) {
  // expected-error @below {{has no attribute "norm"}}
  %y = qfft.fft_c2c %x {norm = #qfft.norm<ortho>, host.note}
      : (tensor<8xcomplex<f32>>) -> tensor<8xcomplex<f32>>
  return
}

// -----

// expected-error @below {{has more elements than the limit of 268435456}}
memref.global "private" constant @huge : memref<1048576x1048576xf32> = dense<1.0>

// -----

func.func @padding_that_looks_dynamic(%x: tensor<4xf32>, %fill: f32) {
  // expected-error @below {{padding must be in [0, 2147483647], but is -9223372036854775808}}
  %y = tensor.pad %x low[-9223372036854775808] high[0] {
  ^bb0(%i: index):
    tensor.yield %fill : f32
  } : tensor<4xf32> to tensor<?xf32>
  return
}
