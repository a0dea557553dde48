// RUN: qfft-opt %s --qfft-to-vector="cpu=znver5 triple=x86_64-linux-gnu" | FileCheck %s

// A short transform fills its vectors, and stays in registers.
// CHECK-LABEL: func @short(
// CHECK:       memref.alloc()
// CHECK-NOT:   {{memref.alloc|scf.for|vector<8xf32>|memref.prefetch}}
// CHECK:       return
func.func @short(%x: tensor<64xcomplex<f32>>) -> tensor<64xcomplex<f32>> {
  %y = qfft.fft_c2c %x : (tensor<64xcomplex<f32>>) -> tensor<64xcomplex<f32>>
  return %y : tensor<64xcomplex<f32>>
}

// The next row's 16 lines of input and 16 of output are asked for in every pass.
// CHECK-LABEL:    func @streaming(
// CHECK-COUNT-10: memref.prefetch
// CHECK:          vector.shuffle
// CHECK-COUNT-22: memref.prefetch
// CHECK:          return
!rows = tensor<50000x128xcomplex<f32>>
func.func @streaming(%x: !rows) -> !rows {
  %y = qfft.fft_c2c %x {qfft.plan = "packed16(8*4*4)"} : (!rows) -> !rows
  return %y : !rows
}

// One loop for the columns, one for the rows there and back, and one for the columns again, between
// the two sweeps of the chirp. The padding is written only up to the end of a leg.
// CHECK-LABEL:   func @convolved(
// CHECK:         scf.for {{.*}} to %c32
// CHECK-COUNT-4: scf.for {{.*}} to %c2
// CHECK:         scf.for {{.*}} to %c32
// CHECK-NOT:     scf.for
// CHECK:         return
func.func @convolved(%x: tensor<509xcomplex<f32>>) -> tensor<509xcomplex<f32>> {
  %y = qfft.fft_c2c %x {qfft.plan = "bluestein(509, grid16(32, 32))"}
      : (tensor<509xcomplex<f32>>) -> tensor<509xcomplex<f32>>
  return %y : tensor<509xcomplex<f32>>
}

// The columns' last butterflies take the twiddles, so the loop of transposes multiplies nothing.
// CHECK-LABEL:   func @twiddled(
// CHECK-COUNT-4: scf.for
// CHECK-NOT:     {{mulf|fma}}
// CHECK:         scf.for
func.func @twiddled(%x: tensor<4096xcomplex<f32>>) -> tensor<4096xcomplex<f32>> {
  %y = qfft.fft_c2c %x {qfft.plan = "grid16(8*8, 8*8)"}
      : (tensor<4096xcomplex<f32>>) -> tensor<4096xcomplex<f32>>
  return %y : tensor<4096xcomplex<f32>>
}
