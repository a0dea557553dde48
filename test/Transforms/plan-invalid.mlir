// RUN: qfft-opt %s --qfft-plan --verify-diagnostics

!rows = tensor<4x128xcomplex<f32>>
!image = tensor<1x4x8x8xf32>
!weight = tensor<4x4x1x1xf32>

func.func @transforms(%x: !rows) {
  // expected-error @below {{has an invalid qfft.plan: expected a positive number or an algorithm at "fastest"}}
  %0 = qfft.fft_c2c %x {qfft.plan = "fastest"} : (!rows) -> !rows
  // expected-error @below {{expected ')'}}
  %1 = qfft.fft_c2c %x {qfft.plan = "rows4(8*16"} : (!rows) -> !rows
  // expected-error @below {{"rows4(8*8)" has the length 64, but the transform has 128}}
  %2 = qfft.fft_c2c %x {qfft.plan = "rows4(8*8)"} : (!rows) -> !rows
  // expected-error @below {{it has 2 parts, for 1 dims}}
  %3 = qfft.fft_c2c %x {qfft.plan = "rows4(8*16); rows4(4)"} : (!rows) -> !rows
  // expected-error @below {{must have 1, 2, 4, 8 or 16 lanes}}
  %4 = qfft.fft_c2c %x {qfft.plan = "rows3(8*16)"} : (!rows) -> !rows
  // expected-error @below {{"128" is above the largest butterfly, 64}}
  %5 = qfft.fft_c2c %x {qfft.plan = "rows4(128)"} : (!rows) -> !rows
  // expected-error @below {{must be inside rows, columns or a grid}}
  %6 = qfft.fft_c2c %x {qfft.plan = "8*16"} : (!rows) -> !rows
  // expected-error @below {{"rows4(16)" must be outermost}}
  %7 = qfft.fft_c2c %x {qfft.plan = "rows4(8*rows4(16))"} : (!rows) -> !rows
  // expected-error @below {{cannot be inside rows, columns or a grid}}
  %8 = qfft.fft_c2c %x {qfft.plan = "rows4(grid4(8, 16))"} : (!rows) -> !rows
  // expected-error @below {{has a side that does not fill its lanes}}
  %9 = qfft.fft_c2c %x {qfft.plan = "grid8(4, 32)"} : (!rows) -> !rows
  // expected-error @below {{the last axis has no columns}}
  %10 = qfft.fft_c2c %x {qfft.plan = "columns4(8*16)"} : (!rows) -> !rows
  // expected-error @below {{"half(64)" is only for real transforms}}
  %11 = qfft.fft_c2c %x {qfft.plan = "rows4(half(64))"} : (!rows) -> !rows
  // expected-error @below {{needs an odd prime length, but has 8}}
  %12 = qfft.fft_c2c %x {qfft.plan = "rows4(rader(7)*16)"} : (!rows) -> !rows
  // expected-error @below {{needs an inner length from 255 to 1020}}
  %13 = qfft.fft_c2c %x {qfft.plan = "rows4(bluestein(128, 8*16))"} : (!rows) -> !rows
  return
}

func.func @convolutions(%x: !image, %w: !weight) {
  // expected-error @below {{has an invalid qfft.plan: expected a form like}}
  %0 = qfft.conv2d_transpose %x, %w {qfft.plan = "tile 4x2"}
      : (!image, !weight) -> !image
  // expected-error @below {{must have 1 to 64 accumulators}}
  %1 = qfft.conv2d_transpose %x, %w {qfft.plan = "tile 16x8, block 1x16"}
      : (!image, !weight) -> !image
  // expected-error @below {{sites in a block}}
  %2 = qfft.conv2d_transpose %x, %w {qfft.plan = "tile 4x2, block 0x4"}
      : (!image, !weight) -> !image
  // expected-error @below {{must have whole tiles across a block}}
  %3 = qfft.conv2d_transpose %x, %w {qfft.plan = "tile 4x2, block 2x6"}
      : (!image, !weight) -> !image
  return
}

func.func @dynamic_length(%x: tensor<?xcomplex<f32>>) {
  // expected-error @below {{cannot take a dynamic length}}
  %0 = qfft.fft_c2c %x {qfft.plan = "rader(runtime)"} : (tensor<?xcomplex<f32>>) -> tensor<?xcomplex<f32>>
  return
}
