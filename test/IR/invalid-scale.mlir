// RUN: qfft-opt %s --split-input-file --verify-diagnostics

func.func @scale_c1(%x: tensor<4xi16>, %s: tensor<i16>) {
  // expected-error @below {{input must hold floats, i8, ui8, i32, complex<f32> or complex<f64>, but holds 'i16' (C1)}}
  %y = qfft.scale %x, %s : (tensor<4xi16>, tensor<i16>) -> tensor<4xi16>
  return
}

// -----

func.func @scale_c2(%x: tensor<4xcomplex<f32>>, %s: tensor<f64>) {
  // expected-error @below {{scale must hold 'complex<f32>', but holds 'f64' (C2)}}
  %y = qfft.scale %x, %s : (tensor<4xcomplex<f32>>, tensor<f64>) -> tensor<4xcomplex<f32>>
  return
}

// -----

func.func @scale_c3(%x: tensor<1xf32>, %s: tensor<4xf32>) {
  // expected-error @below {{scale must broadcast to 'tensor<1xf32>', but is 'tensor<4xf32>' (C3)}}
  %y = qfft.scale %x, %s : (tensor<1xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @scale_bias_c1(%x: tensor<4xi8>, %s: tensor<i8>, %b: tensor<i8>) {
  // expected-error @below {{result must hold 'i8', but holds 'i32' (C1)}}
  %y = qfft.scale_bias %x, %s, %b : (tensor<4xi8>, tensor<i8>, tensor<i8>) -> tensor<4xi32>
  return
}

// -----

func.func @scale_bias_c2(%x: tensor<4xi8>, %s: tensor<i8>, %b: tensor<i32>) {
  // expected-error @below {{bias must hold 'i8', but holds 'i32' (C2)}}
  %y = qfft.scale_bias %x, %s, %b : (tensor<4xi8>, tensor<i8>, tensor<i32>) -> tensor<4xi8>
  return
}

// -----

func.func @scale_bias_c3(%x: tensor<4xf32>, %s: tensor<f32>, %b: tensor<1x4xf32>) {
  // expected-error @below {{bias must broadcast to 'tensor<4xf32>', but is 'tensor<1x4xf32>' (C3)}}
  %y = qfft.scale_bias %x, %s, %b : (tensor<4xf32>, tensor<f32>, tensor<1x4xf32>) -> tensor<4xf32>
  return
}
