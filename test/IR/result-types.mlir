// RUN: qfft-opt %s --split-input-file --verify-diagnostics

func.func @more_or_less_static(%known: tensor<8xf32>, %unknown: tensor<?xf32>) {
  %a = qfft.rfft %known : (tensor<8xf32>) -> tensor<?xcomplex<f32>>
  %b = qfft.rfft %unknown : (tensor<?xf32>) -> tensor<5xcomplex<f32>>
  return
}

// -----

func.func @wrong_size(%x: tensor<8xf32>) {
  // expected-error @below {{is not compatible with the inferred 'tensor<5xcomplex<f32>>'}}
  %y = qfft.rfft %x : (tensor<8xf32>) -> tensor<4xcomplex<f32>>
  return
}

// -----

func.func @wrong_rank(%x: tensor<8xf32>) {
  // expected-error @below {{is not compatible with the inferred 'tensor<3x4xf32>'}}
  %y = qfft.frame %x frame_length 4 hop 2 : (tensor<8xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @too_large(%x: tensor<3x4xf32>) {
  // expected-error @below {{result size 4294967298 is above the limit of 2147483647}}
  %y = qfft.overlap_add %x hop 2147483647 : (tensor<3x4xf32>) -> tensor<?xf32>
  return
}
