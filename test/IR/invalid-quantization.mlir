// RUN: qfft-opt %s --split-input-file --verify-diagnostics

func.func @quantize_c1(%x: tensor<4xf32>, %s: tensor<f32>, %z: tensor<i32>) {
  // expected-error @below {{result must hold i8, ui8, i16, ui16 or i32, or i4, ui4 or a float8 type, but holds 'i64' (C1)}}
  %y = qfft.quantize %x scale %s zero_point %z
      : (tensor<4xf32>, tensor<f32>, tensor<i32>) -> tensor<4xi64>
  return
}

// -----

func.func @quantize_c2(%x: tensor<4xf32>, %s: tensor<f16>, %z: tensor<i32>) {
  // expected-error @below {{scale must hold f32 or f64, but holds 'f16' (C2)}}
  %y = qfft.quantize %x scale %s zero_point %z
      : (tensor<4xf32>, tensor<f16>, tensor<i32>) -> tensor<4xi8>
  return
}

// -----

func.func @quantize_c3(%x: tensor<4xf32>, %s: tensor<f32>, %z: tensor<i32>) {
  // expected-error @below {{axis must be in [-1, 1) for an input of rank 1, but is 1 (C3)}}
  %y = qfft.quantize %x scale %s zero_point %z axis 1
      : (tensor<4xf32>, tensor<f32>, tensor<i32>) -> tensor<4xi8>
  return
}

// -----

func.func @quantize_c4(%x: tensor<4x8xf32>, %s: tensor<4xf32>, %z: tensor<i32>) {
  // expected-error @below {{scale must have one element or one for each position on the axis of 'tensor<4x8xf32>', but is 'tensor<4xf32>' (C4)}}
  %y = qfft.quantize %x scale %s zero_point %z axis 1
      : (tensor<4x8xf32>, tensor<4xf32>, tensor<i32>) -> tensor<4x8xi8>
  return
}

// -----

func.func @quantize_c5(%x: tensor<4xf32>, %s: tensor<f32>, %z: tensor<i32>, %min: tensor<i32>) {
  // expected-error @below {{takes no bounds or two, but has 1 (C5)}}
  %y = qfft.quantize %x scale %s zero_point %z bounds %min
      : (tensor<4xf32>, tensor<f32>, tensor<i32>, tensor<i32>) -> tensor<4xi8>
  return
}

// -----

func.func @quantize_c6(%x: tensor<4xf32>, %s: tensor<f32>, %z: tensor<i32>) {
  // expected-error @below {{block_size needs an axis (C6)}}
  %y = qfft.quantize %x scale %s zero_point %z block_size 2
      : (tensor<4xf32>, tensor<f32>, tensor<i32>) -> tensor<4xi8>
  return
}

// -----

func.func @quantize_c7(%x: tensor<4xf32>, %s: tensor<f32>, %z: tensor<i32>) {
  // expected-error @below {{a float8 result rounds half_even, but not half_away (C7)}}
  %y = qfft.quantize %x scale %s zero_point %z rounding<half_away>
      : (tensor<4xf32>, tensor<f32>, tensor<i32>) -> tensor<4xf8E5M2>
  return
}

// -----

func.func @dequantize_c1(%x: tensor<4xf32>, %s: tensor<f32>, %z: tensor<i32>) {
  // expected-error @below {{input must hold i8, ui8, i16, ui16 or i32, or i4, ui4 or a float8 type, but holds 'f32' (C1)}}
  %y = qfft.dequantize %x scale %s zero_point %z
      : (tensor<4xf32>, tensor<f32>, tensor<i32>) -> tensor<4xf32>
  return
}

// -----

func.func @dequantize_c2(%x: tensor<4xi8>, %s: tensor<f32>, %z: tensor<i8>) {
  // expected-error @below {{zero_point must hold i32, but holds 'i8' (C2)}}
  %y = qfft.dequantize %x scale %s zero_point %z
      : (tensor<4xi8>, tensor<f32>, tensor<i8>) -> tensor<4xf32>
  return
}

// -----

func.func @dequantize_c3(%x: tensor<4xi8>, %s: tensor<f32>, %z: tensor<i32>) {
  // expected-error @below {{axis must be in [-1, 1) for an input of rank 1, but is -2 (C3)}}
  %y = qfft.dequantize %x scale %s zero_point %z axis -2
      : (tensor<4xi8>, tensor<f32>, tensor<i32>) -> tensor<4xf32>
  return
}

// -----

func.func @dequantize_c4(%x: tensor<4x9xi8>, %s: tensor<4x2xf32>, %z: tensor<i32>) {
  // expected-error @below {{scale must have one element, one for each position on the axis or one for each block of 'tensor<4x9xi8>', but is 'tensor<4x2xf32>' (C4)}}
  %y = qfft.dequantize %x scale %s zero_point %z axis 1 block_size 4
      : (tensor<4x9xi8>, tensor<4x2xf32>, tensor<i32>) -> tensor<4x9xf32>
  return
}

// -----

func.func @dequantize_c5(%x: tensor<4xi8>, %s: tensor<f32>, %z: tensor<i32>) {
  // expected-error @below {{block_size must be at least 1, but is 0 (C5)}}
  %y = qfft.dequantize %x scale %s zero_point %z axis 0 block_size 0
      : (tensor<4xi8>, tensor<f32>, tensor<i32>) -> tensor<4xf32>
  return
}

// -----

func.func @requantize_c1(%x: tensor<4xf32>, %s: tensor<f32>, %z: tensor<i32>) {
  // expected-error @below {{input must hold i8, ui8, i16, ui16, i32 or i64, but holds 'f32' (C1)}}
  %y = qfft.requantize %x from %s, %z to %s, %z
      : (tensor<4xf32>, tensor<f32>, tensor<i32>, tensor<f32>, tensor<i32>) -> tensor<4xi8>
  return
}

// -----

func.func @requantize_c2(%x: tensor<4xi32>, %s: tensor<i32>, %z: tensor<i32>) {
  // expected-error @below {{input_scale must hold f32 or f64, but holds 'i32' (C2)}}
  %y = qfft.requantize %x from %s, %z to %s, %z
      : (tensor<4xi32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<4xi8>
  return
}

// -----

func.func @requantize_c3(%x: tensor<4xi32>, %s: tensor<f32>, %z: tensor<i32>) {
  // expected-error @below {{axis must be in [-1, 1) for an input of rank 1, but is 1 (C3)}}
  %y = qfft.requantize %x from %s, %z to %s, %z axis 1
      : (tensor<4xi32>, tensor<f32>, tensor<i32>, tensor<f32>, tensor<i32>) -> tensor<4xi8>
  return
}

// -----

func.func @requantize_c4(%x: tensor<4xi32>, %s: tensor<4xf32>, %z: tensor<i32>) {
  // expected-error @below {{input_scale must have one element without an axis, but is 'tensor<4xf32>' (C4)}}
  %y = qfft.requantize %x from %s, %z to %s, %z
      : (tensor<4xi32>, tensor<4xf32>, tensor<i32>, tensor<4xf32>, tensor<i32>) -> tensor<4xi8>
  return
}

// -----

func.func @requantize_c5(%x: tensor<4xi32>, %s: tensor<f32>, %z: tensor<i32>, %min: tensor<i8>,
    %max: tensor<i8>) {
  // expected-error @below {{a bound must be a tensor<i32>, but is 'tensor<i8>' (C5)}}
  %y = qfft.requantize %x from %s, %z to %s, %z bounds %min, %max
      : (tensor<4xi32>, tensor<f32>, tensor<i32>, tensor<f32>, tensor<i32>, tensor<i8>, tensor<i8>)
      -> tensor<4xi8>
  return
}

// -----

func.func @requantize_fixed_c1(%x: tensor<4xi32>, %m: tensor<i32>, %n: tensor<i32>, %z: tensor<i32>)
    {
  // expected-error @below {{result must hold i8, ui8, i16, ui16 or i32, but holds 'i64' (C1)}}
  %y = qfft.requantize_fixed %x multiplier %m shift %n zero_points %z, %z
      : (tensor<4xi32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<4xi64>
  return
}

// -----

func.func @requantize_fixed_c2(%x: tensor<4xi32>, %m: tensor<i64>, %n: tensor<i32>, %z: tensor<i32>)
    {
  // expected-error @below {{multiplier must hold i8, i16 or i32, but holds 'i64' (C2)}}
  %y = qfft.requantize_fixed %x multiplier %m shift %n zero_points %z, %z
      : (tensor<4xi32>, tensor<i64>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<4xi8>
  return
}

// -----

func.func @requantize_fixed_c3(%x: tensor<4xi32>, %m: tensor<i32>, %n: tensor<i32>, %z: tensor<i32>)
    {
  // expected-error @below {{axis must be in [-1, 1) for an input of rank 1, but is 1 (C3)}}
  %y = qfft.requantize_fixed %x multiplier %m shift %n zero_points %z, %z axis 1
      : (tensor<4xi32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<4xi8>
  return
}

// -----

func.func @requantize_fixed_c4(%x: tensor<4xi32>, %m: tensor<i32>, %n: tensor<3xi32>,
    %z: tensor<i32>) {
  // expected-error @below {{shift must have one element or one for each position on the axis of 'tensor<4xi32>', but is 'tensor<3xi32>' (C4)}}
  %y = qfft.requantize_fixed %x multiplier %m shift %n zero_points %z, %z axis 0
      : (tensor<4xi32>, tensor<i32>, tensor<3xi32>, tensor<i32>, tensor<i32>) -> tensor<4xi8>
  return
}

// -----

func.func @requantize_fixed_c5(%x: tensor<4xi32>, %m: tensor<i32>, %n: tensor<i32>, %z: tensor<i32>,
    %min: tensor<1xi32>, %max: tensor<1xi32>) {
  // expected-error @below {{a bound must be a tensor<i32>, but is 'tensor<1xi32>' (C5)}}
  %y = qfft.requantize_fixed %x multiplier %m shift %n zero_points %z, %z bounds %min, %max
      : (tensor<4xi32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<1xi32>,
      tensor<1xi32>) -> tensor<4xi8>
  return
}

// -----

func.func @requantize_fixed_c6(%x: tensor<4xi32>, %m: tensor<i32>, %n: tensor<i32>, %z: tensor<i32>)
    {
  // expected-error @below {{rescale must be upward, to_nearest or double_round, but is float (C6)}}
  %y = qfft.requantize_fixed %x multiplier %m shift %n zero_points %z, %z rescale<float>
      : (tensor<4xi32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<4xi8>
  return
}

// -----

func.func @quantize_range_c1(%x: tensor<4xf64>, %a: tensor<f32>, %b: tensor<f32>) {
  // expected-error @below {{input must hold 'f32', but holds 'f64' (C1)}}
  %y, %lo, %hi = qfft.quantize_range %x range %a, %b
      : (tensor<4xf64>, tensor<f32>, tensor<f32>) -> (tensor<4xi8>, tensor<f32>, tensor<f32>)
  return
}

// -----

func.func @quantize_range_c2(%x: tensor<4xf32>, %a: tensor<f32>, %b: tensor<f32>) {
  // expected-error @below {{axis must be in [0, 1), or absent for one range, but is -1 (C2)}}
  %y, %lo, %hi = qfft.quantize_range %x range %a, %b axis -1
      : (tensor<4xf32>, tensor<f32>, tensor<f32>) -> (tensor<4xi8>, tensor<f32>, tensor<f32>)
  return
}

// -----

func.func @quantize_range_c3(%x: tensor<4xf32>, %a: tensor<3xf32>, %b: tensor<3xf32>) {
  // expected-error @below {{min_range must have one element or one for each position on the axis of 'tensor<4xf32>', but is 'tensor<3xf32>' (C3)}}
  %y, %lo, %hi = qfft.quantize_range %x range %a, %b axis 0
      : (tensor<4xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<4xi8>, tensor<3xf32>,
      tensor<3xf32>)
  return
}

// -----

func.func @quantize_range_c4(%x: tensor<4xf32>, %a: tensor<f32>, %b: tensor<f32>) {
  // expected-error @below {{rounding half_even needs mode scaled, but the mode is min_combined (C4)}}
  %y, %lo, %hi = qfft.quantize_range %x range %a, %b rounding<half_even>
      : (tensor<4xf32>, tensor<f32>, tensor<f32>) -> (tensor<4xi8>, tensor<f32>, tensor<f32>)
  return
}

// -----

func.func @quantize_range_c5(%x: tensor<4xf32>, %a: tensor<f32>, %b: tensor<f32>) {
  // expected-error @below {{ensure_minimum_range must be finite and not negative, but is -1.000000e+00 (C5)}}
  %y, %lo, %hi = qfft.quantize_range %x range %a, %b {ensure_minimum_range = -1.0}
      : (tensor<4xf32>, tensor<f32>, tensor<f32>) -> (tensor<4xi8>, tensor<f32>, tensor<f32>)
  return
}

// -----

func.func @dequantize_range_c1(%x: tensor<4xi8>, %a: tensor<f32>, %b: tensor<f32>) {
  // expected-error @below {{result must hold f32 or bf16, but holds 'f16' (C1)}}
  %y = qfft.dequantize_range %x range %a, %b
      : (tensor<4xi8>, tensor<f32>, tensor<f32>) -> tensor<4xf16>
  return
}

// -----

func.func @dequantize_range_c2(%x: tensor<4xi8>, %a: tensor<f32>, %b: tensor<f32>) {
  // expected-error @below {{axis must be in [0, 1), or absent for one range, but is 1 (C2)}}
  %y = qfft.dequantize_range %x range %a, %b axis 1
      : (tensor<4xi8>, tensor<f32>, tensor<f32>) -> tensor<4xf32>
  return
}

// -----

func.func @dequantize_range_c3(%x: tensor<4xi8>, %a: tensor<f32>, %b: tensor<4xf32>) {
  // expected-error @below {{max_range must have one element without an axis, but is 'tensor<4xf32>' (C3)}}
  %y = qfft.dequantize_range %x range %a, %b
      : (tensor<4xi8>, tensor<f32>, tensor<4xf32>) -> tensor<4xf32>
  return
}
