// RUN: qfft-opt %s --split-input-file --verify-diagnostics

func.func @view_as_complex_c1(%x: tensor<4x2xi16>) {
  // expected-error @below {{input must hold floats, but holds 'i16' (C1)}}
  %y = qfft.view_as_complex %x : (tensor<4x2xi16>) -> tensor<4xcomplex<f32>>
  return
}

// -----

func.func @view_as_complex_c2(%x: tensor<4x3xf32>) {
  // expected-error @below {{the input's last size must be 2, but is 3 (C2)}}
  %y = qfft.view_as_complex %x : (tensor<4x3xf32>) -> tensor<4xcomplex<f32>>
  return
}

// -----

func.func @view_as_real_c1(%x: tensor<4xf32>) {
  // expected-error @below {{input must hold complex floats, but holds 'f32' (C1)}}
  %y = qfft.view_as_real %x : (tensor<4xf32>) -> tensor<4x2xf32>
  return
}

// -----

func.func @frame_c1(%x: tensor<8xi16>) {
  // expected-error @below {{result must hold 'i16', but holds 'f32' (C1)}}
  %y = qfft.frame %x frame_length 4 hop 2 : (tensor<8xi16>) -> tensor<3x4xf32>
  return
}

// -----

func.func @frame_c2(%x: tensor<f32>) {
  // expected-error @below {{input must have a rank of at least 1, but is 'tensor<f32>' (C2)}}
  %y = qfft.frame %x frame_length 1 hop 1 : (tensor<f32>) -> tensor<1x1xf32>
  return
}

// -----

func.func @frame_c3(%x: tensor<8xf32>) {
  // expected-error @below {{hop must be at least 1, but is 0 (C3)}}
  %y = qfft.frame %x frame_length 4 hop 0 : (tensor<8xf32>) -> tensor<?x4xf32>
  return
}

// -----

func.func @frame_c4(%x: tensor<3xf32>) {
  // expected-error @below {{the signal must hold one frame of 4 samples, but has 3 (C4)}}
  %y = qfft.frame %x frame_length 4 hop 2 : (tensor<3xf32>) -> tensor<?x4xf32>
  return
}

// -----

func.func @overlap_add_c1(%x: tensor<3x4xi32>) {
  // expected-error @below {{input must hold floats or complex numbers, but holds 'i32' (C1)}}
  %y = qfft.overlap_add %x hop 2 : (tensor<3x4xi32>) -> tensor<8xi32>
  return
}

// -----

func.func @overlap_add_c2(%x: tensor<4xf32>) {
  // expected-error @below {{input must have a rank of at least 2, but is 'tensor<4xf32>' (C2)}}
  %y = qfft.overlap_add %x hop 2 : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @overlap_add_c3(%x: tensor<3x4xf32>) {
  // expected-error @below {{hop must be at least 1, but is -1 (C3)}}
  %y = qfft.overlap_add %x hop -1 : (tensor<3x4xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @overlap_add_c4(%x: tensor<0x4xf32>) {
  // expected-error @below {{input must have at least one frame and one sample, but is 'tensor<0x4xf32>' (C4)}}
  %y = qfft.overlap_add %x hop 2 : (tensor<0x4xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @stft_c1(%x: tensor<32xcomplex<f32>>) {
  // expected-error @below {{onesided needs real operands, but one is 'tensor<32xcomplex<f32>>' (C1)}}
  %y = qfft.stft %x n_fft 8 : (tensor<32xcomplex<f32>>) -> tensor<?x5xcomplex<f32>>
  return
}

// -----

func.func @stft_c2(%x: tensor<f32>) {
  // expected-error @below {{input must have a rank of at least 1, but is 'tensor<f32>' (C2)}}
  %y = qfft.stft %x n_fft 8 : (tensor<f32>) -> tensor<?x5xcomplex<f32>>
  return
}

// -----

func.func @stft_c3(%x: tensor<32xf32>) {
  // expected-error @below {{hop, which defaults to n_fft/4, must be at least 1, but is 0 (C3)}}
  %y = qfft.stft %x n_fft 3 : (tensor<32xf32>) -> tensor<?x2xcomplex<f32>>
  return
}

// -----

func.func @stft_c4(%x: tensor<32xf32>, %w: tensor<9xf32>) {
  // expected-error @below {{window must have 1 to 8 values, but has 9 (C4)}}
  %y = qfft.stft %x window %w n_fft 8 : (tensor<32xf32>, tensor<9xf32>) -> tensor<?x5xcomplex<f32>>
  return
}

// -----

func.func @stft_c5(%x: tensor<4xf32>) {
  // expected-error @below {{reflect padding by 4 needs at least 5 samples, but the signal has 4 (C5)}}
  %y = qfft.stft %x n_fft 8 : (tensor<4xf32>) -> tensor<?x5xcomplex<f32>>
  return
}

// -----

func.func @stft_c6(%x: tensor<7xf32>) {
  // expected-error @below {{the signal must hold one frame of 8 samples, but has 7 (C6)}}
  %y = qfft.stft %x n_fft 8 center false : (tensor<7xf32>) -> tensor<?x5xcomplex<f32>>
  return
}

// -----

func.func @istft_c1(%x: tensor<4x5xcomplex<f32>>) {
  // expected-error @below {{result must hold 'f32', but holds 'f64' (C1)}}
  %y = qfft.istft %x n_fft 8 : (tensor<4x5xcomplex<f32>>) -> tensor<?xf64>
  return
}

// -----

func.func @istft_c2(%x: tensor<0x5xcomplex<f32>>) {
  // expected-error @below {{input must have at least one frame, but is 'tensor<0x5xcomplex<f32>>' (C2)}}
  %y = qfft.istft %x n_fft 8 : (tensor<0x5xcomplex<f32>>) -> tensor<?xf32>
  return
}

// -----

func.func @istft_c3(%x: tensor<4x5xcomplex<f32>>) {
  // expected-error @below {{n_fft must be at least 1, but is 0 (C3)}}
  %y = qfft.istft %x n_fft 0 : (tensor<4x5xcomplex<f32>>) -> tensor<?xf32>
  return
}

// -----

func.func @istft_c4(%x: tensor<4x5xcomplex<f32>>, %w: tensor<3xf32>) {
  // expected-error @below {{window must have 4 to 8 values, but has 3 (C4)}}
  %y = qfft.istft %x window %w n_fft 8 hop 4
      : (tensor<4x5xcomplex<f32>>, tensor<3xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @istft_c5(%x: tensor<4x5xcomplex<f32>>) {
  // expected-error @below {{a complex result needs 8 bins, but the input has 5 (C5)}}
  %y = qfft.istft %x n_fft 8 : (tensor<4x5xcomplex<f32>>) -> tensor<?xcomplex<f32>>
  return
}

// -----

func.func @istft_c6(%x: tensor<4x5xcomplex<f32>>) {
  // expected-error @below {{length must not be negative, but is -1 (C6)}}
  %y = qfft.istft %x length -1 n_fft 8 : (tensor<4x5xcomplex<f32>>) -> tensor<?xf32>
  return
}
