// RUN: qfft-opt %s --split-input-file --verify-diagnostics

func.func @fft_c2c_c1(%x: tensor<8xf32>) {
  // expected-error @below {{input must hold complex floats, but holds 'f32' (C1)}}
  %y = qfft.fft_c2c %x : (tensor<8xf32>) -> tensor<8xcomplex<f32>>
  return
}

// -----

func.func @fft_c2c_c2(%x: tensor<4x8xcomplex<f32>>) {
  // expected-error @below {{dims must be distinct, but repeat axis 1 (C2)}}
  %y = qfft.fft_c2c %x dims [1, -1] : (tensor<4x8xcomplex<f32>>) -> tensor<4x8xcomplex<f32>>
  return
}

// -----

func.func @fft_c2c_c3(%x: tensor<4x0xcomplex<f32>>) {
  // expected-error @below {{the length of axis 1 must be at least 1, but is 0 (C3)}}
  %y = qfft.fft_c2c %x : (tensor<4x0xcomplex<f32>>) -> tensor<4x0xcomplex<f32>>
  return
}

// -----

func.func @fft_r2c_c1(%x: tensor<8xf64>) {
  // expected-error @below {{result must hold 'complex<f64>', but holds 'complex<f32>' (C1)}}
  %y = qfft.fft_r2c %x : (tensor<8xf64>) -> tensor<5xcomplex<f32>>
  return
}

// -----

func.func @fft_r2c_c2(%x: tensor<8xf32>) {
  // expected-error @below {{dims must not be empty (C2)}}
  %y = qfft.fft_r2c %x dims [] : (tensor<8xf32>) -> tensor<8xcomplex<f32>>
  return
}

// -----

func.func @fft_r2c_c3(%x: tensor<134217729xf32>) {
  // expected-error @below {{the length of axis 0 must be at most 134217728, but is 134217729 (C3)}}
  %y = qfft.fft_r2c %x : (tensor<134217729xf32>) -> tensor<?xcomplex<f32>>
  return
}

// -----

func.func @fft_c2r_c1(%x: tensor<5xcomplex<f32>>) {
  // expected-error @below {{result must hold 'f32', but holds 'f64' (C1)}}
  %y = qfft.fft_c2r %x : (tensor<5xcomplex<f32>>) -> tensor<8xf64>
  return
}

// -----

func.func @fft_c2r_c2(%x: tensor<5xcomplex<f32>>) {
  // expected-error @below {{each of dims must be in [-1, 1) for an input of rank 1, but is 1 (C2)}}
  %y = qfft.fft_c2r %x dims [1] : (tensor<5xcomplex<f32>>) -> tensor<8xf32>
  return
}

// -----

func.func @fft_c2r_c3(%x: tensor<1xcomplex<f32>>) {
  // expected-error @below {{the length of axis 0 must be at least 1, but is 0 (C3)}}
  %y = qfft.fft_c2r %x : (tensor<1xcomplex<f32>>) -> tensor<?xf32>
  return
}

// -----

func.func @fft_c2r_c4(%x: tensor<5xcomplex<f32>>) {
  // expected-error @below {{axis 0 must have 6 bins for a length of 10, but has 5 (C4)}}
  %y = qfft.fft_c2r %x last_dim_size 10 : (tensor<5xcomplex<f32>>) -> tensor<10xf32>
  return
}

// -----

func.func @fft_c2r_c5(%x: tensor<5xcomplex<f32>>, %n: index) {
  // expected-error @below {{last_dim_size needs 0 index operands, but has 1 (C5)}}
  %y = "qfft.fft_c2r"(%x, %n) {last_dim_size = 8}
      : (tensor<5xcomplex<f32>>, index) -> tensor<8xf32>
  return
}

// -----

func.func @fft_c1(%x: tensor<8xcomplex<f64>>) {
  // expected-error @below {{result must hold 'complex<f64>', but holds 'complex<f32>' (C1)}}
  %y = qfft.fft %x : (tensor<8xcomplex<f64>>) -> tensor<?xcomplex<f32>>
  return
}

// -----

func.func @fft_c2(%x: tensor<8xcomplex<f32>>) {
  // expected-error @below {{each of dims must be in [-1, 1) for an input of rank 1, but is 1 (C2)}}
  %y = qfft.fft %x dims [1] : (tensor<8xcomplex<f32>>) -> tensor<?xcomplex<f32>>
  return
}

// -----

func.func @fft_c3(%x: tensor<8xcomplex<f32>>) {
  // expected-error @below {{the length of axis 0 must be at least 1, but is 0 (C3)}}
  %y = qfft.fft %x lengths [0] : (tensor<8xcomplex<f32>>) -> tensor<?xcomplex<f32>>
  return
}

// -----

func.func @fft_c4(%x: tensor<8xcomplex<f32>>) {
  // expected-error @below {{lengths must have an entry for each of the 1 dims, but has 2 (C4)}}
  %y = qfft.fft %x lengths [4, 4] dims [0] : (tensor<8xcomplex<f32>>) -> tensor<?xcomplex<f32>>
  return
}

// -----

func.func @fft_c5(%x: tensor<8xcomplex<f32>>, %n: index) {
  // expected-error @below {{lengths needs 0 index operands, but has 1 (C5)}}
  %y = "qfft.fft"(%x, %n) {lengths = array<i64: 8>}
      : (tensor<8xcomplex<f32>>, index) -> tensor<?xcomplex<f32>>
  return
}

// -----

func.func @ifft_c1(%x: tensor<8xcomplex<f64>>) {
  // expected-error @below {{result must hold 'complex<f64>', but holds 'complex<f32>' (C1)}}
  %y = qfft.ifft %x : (tensor<8xcomplex<f64>>) -> tensor<?xcomplex<f32>>
  return
}

// -----

func.func @ifft_c2(%x: tensor<8xcomplex<f32>>) {
  // expected-error @below {{each of dims must be in [-1, 1) for an input of rank 1, but is 1 (C2)}}
  %y = qfft.ifft %x dims [1] : (tensor<8xcomplex<f32>>) -> tensor<?xcomplex<f32>>
  return
}

// -----

func.func @ifft_c3(%x: tensor<8xcomplex<f32>>) {
  // expected-error @below {{the length of axis 0 must be at least 1, but is 0 (C3)}}
  %y = qfft.ifft %x lengths [0] : (tensor<8xcomplex<f32>>) -> tensor<?xcomplex<f32>>
  return
}

// -----

func.func @ifft_c4(%x: tensor<8xcomplex<f32>>) {
  // expected-error @below {{lengths must have an entry for each of the 1 dims, but has 2 (C4)}}
  %y = qfft.ifft %x lengths [4, 4] dims [0] : (tensor<8xcomplex<f32>>) -> tensor<?xcomplex<f32>>
  return
}

// -----

func.func @ifft_c5(%x: tensor<8xcomplex<f32>>, %n: index) {
  // expected-error @below {{lengths needs 0 index operands, but has 1 (C5)}}
  %y = "qfft.ifft"(%x, %n) {lengths = array<i64: 8>}
      : (tensor<8xcomplex<f32>>, index) -> tensor<?xcomplex<f32>>
  return
}

// -----

func.func @rfft_c1(%x: tensor<8xcomplex<f32>>) {
  // expected-error @below {{input must hold real numbers, but holds 'complex<f32>' (C1)}}
  %y = qfft.rfft %x : (tensor<8xcomplex<f32>>) -> tensor<?xcomplex<f32>>
  return
}

// -----

func.func @rfft_c2(%x: tensor<8xf32>) {
  // expected-error @below {{dims must not be empty (C2)}}
  %y = qfft.rfft %x dims [] : (tensor<8xf32>) -> tensor<?xcomplex<f32>>
  return
}

// -----

func.func @rfft_c3(%x: tensor<8xf32>) {
  // expected-error @below {{the length of axis 0 must be at least 1, but is 0 (C3)}}
  %y = qfft.rfft %x lengths [0] : (tensor<8xf32>) -> tensor<?xcomplex<f32>>
  return
}

// -----

func.func @rfft_c4(%x: tensor<8xf32>) {
  // expected-error @below {{lengths must have an entry for each of the 1 dims, but has 2 (C4)}}
  %y = qfft.rfft %x lengths [4, 4] dims [0] : (tensor<8xf32>) -> tensor<?xcomplex<f32>>
  return
}

// -----

func.func @rfft_c5(%x: tensor<8xf32>, %n: index) {
  // expected-error @below {{lengths needs 0 index operands, but has 1 (C5)}}
  %y = "qfft.rfft"(%x, %n) {lengths = array<i64: 8>}
      : (tensor<8xf32>, index) -> tensor<?xcomplex<f32>>
  return
}

// -----

func.func @irfft_c1(%x: tensor<8xcomplex<f64>>) {
  // expected-error @below {{result must hold 'f64', but holds 'f32' (C1)}}
  %y = qfft.irfft %x : (tensor<8xcomplex<f64>>) -> tensor<?xf32>
  return
}

// -----

func.func @irfft_c2(%x: tensor<8xcomplex<f32>>) {
  // expected-error @below {{dims must not be empty (C2)}}
  %y = qfft.irfft %x dims [] : (tensor<8xcomplex<f32>>) -> tensor<?xf32>
  return
}

// -----

func.func @irfft_c3(%x: tensor<8xcomplex<f32>>) {
  // expected-error @below {{the length of axis 0 must be at least 1, but is 0 (C3)}}
  %y = qfft.irfft %x lengths [0] : (tensor<8xcomplex<f32>>) -> tensor<?xf32>
  return
}

// -----

func.func @irfft_c4(%x: tensor<8xcomplex<f32>>) {
  // expected-error @below {{lengths must have an entry for each of the 1 dims, but has 2 (C4)}}
  %y = qfft.irfft %x lengths [4, 4] dims [0] : (tensor<8xcomplex<f32>>) -> tensor<?xf32>
  return
}

// -----

func.func @irfft_c5(%x: tensor<8xcomplex<f32>>, %n: index) {
  // expected-error @below {{lengths needs 0 index operands, but has 1 (C5)}}
  %y = "qfft.irfft"(%x, %n) {lengths = array<i64: 8>}
      : (tensor<8xcomplex<f32>>, index) -> tensor<?xf32>
  return
}

// -----

func.func @hfft_c1(%x: tensor<8xcomplex<f64>>) {
  // expected-error @below {{result must hold 'f64', but holds 'f32' (C1)}}
  %y = qfft.hfft %x : (tensor<8xcomplex<f64>>) -> tensor<?xf32>
  return
}

// -----

func.func @hfft_c2(%x: tensor<8xcomplex<f32>>) {
  // expected-error @below {{dims must not be empty (C2)}}
  %y = qfft.hfft %x dims [] : (tensor<8xcomplex<f32>>) -> tensor<?xf32>
  return
}

// -----

func.func @hfft_c3(%x: tensor<8xcomplex<f32>>) {
  // expected-error @below {{the length of axis 0 must be at least 1, but is 0 (C3)}}
  %y = qfft.hfft %x lengths [0] : (tensor<8xcomplex<f32>>) -> tensor<?xf32>
  return
}

// -----

func.func @hfft_c4(%x: tensor<8xcomplex<f32>>) {
  // expected-error @below {{lengths must have an entry for each of the 1 dims, but has 2 (C4)}}
  %y = qfft.hfft %x lengths [4, 4] dims [0] : (tensor<8xcomplex<f32>>) -> tensor<?xf32>
  return
}

// -----

func.func @hfft_c5(%x: tensor<8xcomplex<f32>>, %n: index) {
  // expected-error @below {{lengths needs 0 index operands, but has 1 (C5)}}
  %y = "qfft.hfft"(%x, %n) {lengths = array<i64: 8>}
      : (tensor<8xcomplex<f32>>, index) -> tensor<?xf32>
  return
}

// -----

func.func @ihfft_c1(%x: tensor<8xcomplex<f32>>) {
  // expected-error @below {{input must hold real numbers, but holds 'complex<f32>' (C1)}}
  %y = qfft.ihfft %x : (tensor<8xcomplex<f32>>) -> tensor<?xcomplex<f32>>
  return
}

// -----

func.func @ihfft_c2(%x: tensor<8xf32>) {
  // expected-error @below {{dims must not be empty (C2)}}
  %y = qfft.ihfft %x dims [] : (tensor<8xf32>) -> tensor<?xcomplex<f32>>
  return
}

// -----

func.func @ihfft_c3(%x: tensor<8xf32>) {
  // expected-error @below {{the length of axis 0 must be at least 1, but is 0 (C3)}}
  %y = qfft.ihfft %x lengths [0] : (tensor<8xf32>) -> tensor<?xcomplex<f32>>
  return
}

// -----

func.func @ihfft_c4(%x: tensor<8xf32>) {
  // expected-error @below {{lengths must have an entry for each of the 1 dims, but has 2 (C4)}}
  %y = qfft.ihfft %x lengths [4, 4] dims [0] : (tensor<8xf32>) -> tensor<?xcomplex<f32>>
  return
}

// -----

func.func @ihfft_c5(%x: tensor<8xf32>, %n: index) {
  // expected-error @below {{lengths needs 0 index operands, but has 1 (C5)}}
  %y = "qfft.ihfft"(%x, %n) {lengths = array<i64: 8>}
      : (tensor<8xf32>, index) -> tensor<?xcomplex<f32>>
  return
}

// -----

func.func @fftshift_c1(%x: tensor<8xf32>) {
  // expected-error @below {{result must hold 'f32', but holds 'f64' (C1)}}
  %y = qfft.fftshift %x : (tensor<8xf32>) -> tensor<8xf64>
  return
}

// -----

func.func @fftshift_c2(%x: tensor<8xf32>) {
  // expected-error @below {{dims must be distinct, but repeat axis 0 (C2)}}
  %y = qfft.fftshift %x dims [0, 0] : (tensor<8xf32>) -> tensor<8xf32>
  return
}

// -----

func.func @ifftshift_c1(%x: tensor<8xf32>) {
  // expected-error @below {{result must hold 'f32', but holds 'f64' (C1)}}
  %y = qfft.ifftshift %x : (tensor<8xf32>) -> tensor<8xf64>
  return
}

// -----

func.func @ifftshift_c2(%x: tensor<8xf32>) {
  // expected-error @below {{dims must be distinct, but repeat axis 0 (C2)}}
  %y = qfft.ifftshift %x dims [0, 0] : (tensor<8xf32>) -> tensor<8xf32>
  return
}

// -----

func.func @fftfreq_c1() {
  // expected-error @below {{result must hold f16, bf16, f32 or f64, but holds 'i32' (C1)}}
  %y = qfft.fftfreq 8 : () -> tensor<?xi32>
  return
}

// -----

func.func @fftfreq_c2() {
  // expected-error @below {{n must not be negative, but is -1 (C2)}}
  %y = qfft.fftfreq -1 : () -> tensor<?xf32>
  return
}

// -----

func.func @fftfreq_c3(%n: index) {
  // expected-error @below {{n needs 0 index operands, but has 1 (C3)}}
  %y = "qfft.fftfreq"(%n) {n = 8} : (index) -> tensor<?xf32>
  return
}

// -----

func.func @rfftfreq_c1() {
  // expected-error @below {{result must hold f16, bf16, f32 or f64, but holds 'i32' (C1)}}
  %y = qfft.rfftfreq 8 : () -> tensor<?xi32>
  return
}

// -----

func.func @rfftfreq_c2() {
  // expected-error @below {{n must not be negative, but is -1 (C2)}}
  %y = qfft.rfftfreq -1 : () -> tensor<?xf32>
  return
}

// -----

func.func @rfftfreq_c3(%n: index) {
  // expected-error @below {{n needs 0 index operands, but has 1 (C3)}}
  %y = "qfft.rfftfreq"(%n) {n = 8} : (index) -> tensor<?xf32>
  return
}
