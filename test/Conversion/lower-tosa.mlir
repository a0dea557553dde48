// RUN: qfft-opt %s --qfft-lower-tosa | FileCheck %s --implicit-check-not=tosa.
// RUN: qfft-opt %s --qfft-import --qfft-form-kernels --qfft-plan --convert-qfft-to-vector \
// RUN:   | FileCheck %s --check-prefix=VECTOR --implicit-check-not=i128 --implicit-check-not=linalg.

// Sums of 48 bits go from the convolution to the rescale in i64, and their products fit that too.
// CHECK-LABEL: func @wide_sums
// CHECK:       %[[SUMS:.*]] = qfft.qnn_conv2d_transpose {{.*}} bias {{.*}} -> tensor<1x8x8x16xi64>
// CHECK:       qfft.requantize_fixed %[[SUMS]]
// CHECK:       linalg.generic
// CHECK:       arith.maxsi
// VECTOR:      arith.muli {{.*}}xi64>
func.func @wide_sums(%x: tensor<1x4x4x8xi16>, %w: tensor<16x2x2x8xi8>, %m: tensor<1xi16>, %n: tensor<1xi8>)
    -> tensor<1x8x8x16xi16> {
  %bias = "tosa.const"() <{values = dense<-5> : tensor<16xi48>}> : () -> tensor<16xi48>
  %z8 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %z16 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %z48 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %sums = tosa.transpose_conv2d %x, %w, %bias, %z16, %z8
      {acc_type = i48, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}
      : (tensor<1x4x4x8xi16>, tensor<16x2x2x8xi8>, tensor<16xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x8x8x16xi48>
  %q = tosa.rescale %sums, %m, %n, %z48, %z16 {scale32 = false, rounding_mode = SINGLE_ROUND,
      per_channel = false, input_unsigned = false, output_unsigned = false}
      : (tensor<1x8x8x16xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x8x8x16xi16>
  %y = tosa.clamp %q {min_val = 0 : i16, max_val = 32767 : i16} : (tensor<1x8x8x16xi16>) -> tensor<1x8x8x16xi16>
  return %y : tensor<1x8x8x16xi16>
}

// VECTOR-LABEL: func @table
// VECTOR:       vector.gather {{.*}} vector<{{[0-9]+}}xi32>
func.func @table(%x: tensor<256xi8>, %table: tensor<256xi8>) -> tensor<256xi8> {
  %y = tosa.table %x, %table : (tensor<256xi8>, tensor<256xi8>) -> tensor<256xi8>
  return %y : tensor<256xi8>
}

// A gather would find a short row once for each element, so loops read it.
// VECTOR-LABEL: func @pairs
// VECTOR-NOT:   vector.gather
// VECTOR:       linalg.generic
// VECTOR:       linalg.index 2
// VECTOR:       linalg.yield
func.func @pairs(%rows: tensor<1x9x2xf32>, %at: tensor<1x50xi32>) -> tensor<1x50x2xf32> {
  %y = tosa.gather %rows, %at : (tensor<1x9x2xf32>, tensor<1x50xi32>) -> tensor<1x50x2xf32>
  return %y : tensor<1x50x2xf32>
}

// One index serves a whole row, which is then loaded as it lies.
// VECTOR-LABEL: func @rows
// VECTOR-NOT:   vector.gather
// VECTOR:       vector.load {{.*}}xf32>
// VECTOR-NOT:   vector.gather
func.func @rows(%rows: tensor<1x9x64xf32>, %at: tensor<1x5xi32>) -> tensor<1x5x64xf32> {
  %y = tosa.gather %rows, %at : (tensor<1x9x64xf32>, tensor<1x5xi32>) -> tensor<1x5x64xf32>
  return %y : tensor<1x5x64xf32>
}
