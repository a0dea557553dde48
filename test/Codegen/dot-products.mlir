// DEFINE: %{cpu} =
// DEFINE: %{prefix} =
// DEFINE: %{triple} = x86_64-linux-gnu
// DEFINE: %{check} = qfft-opt %s --qfft-set-target="cpu=%{cpu} triple=%{triple}" \
// DEFINE:   --convert-qfft-to-vector --canonicalize | FileCheck %s --check-prefixes=CHECK,%{prefix}

// Each instruction set multiplies 8-bit and 16-bit data with its best instruction.

// REDEFINE: %{cpu} = x86-64
// REDEFINE: %{prefix} = SSE
// RUN: %{check}
// REDEFINE: %{cpu} = haswell
// REDEFINE: %{prefix} = AVX2
// RUN: %{check}
// REDEFINE: %{cpu} = alderlake
// REDEFINE: %{prefix} = AVXVNNI
// RUN: %{check}
// REDEFINE: %{cpu} = skylake-avx512
// REDEFINE: %{prefix} = AVX512
// RUN: %{check}
// REDEFINE: %{cpu} = znver4
// REDEFINE: %{prefix} = VNNI
// RUN: %{check}
// REDEFINE: %{triple} = aarch64-linux-gnu
// REDEFINE: %{cpu} = neoverse-n1
// REDEFINE: %{prefix} = SDOT
// RUN: %{check}
// REDEFINE: %{cpu} = neoverse-v2
// REDEFINE: %{prefix} = SMMLA
// RUN: %{check}

// CHECK-LABEL: func @bytes(
// SSE:         sse2.pmadd.wd
// AVX2:        avx2.pmadd.wd
// AVXVNNI:     vpdpbusd.256
// AVX512:      pmaddw.d.512
// VNNI:        vpdpbusd.512
// SDOT:        neon.sdot
// SMMLA:       neon.smmla
func.func @bytes(%x: tensor<1x8x8x16xi8>) -> tensor<1x8x8x32xi32> {
  %w = arith.constant dense<3> : tensor<16x32x1x1xi8>
  %s = arith.constant dense<1.0> : tensor<f32>
  %z = arith.constant dense<0> : tensor<i32>
  %y = qfft.qnn_conv2d_transpose %x, %w zero_points %z, %z scales %s, %s data_layout<"NHWC">
      : (tensor<1x8x8x16xi8>, tensor<16x32x1x1xi8>, tensor<i32>, tensor<i32>, tensor<f32>,
         tensor<f32>) -> tensor<1x8x8x32xi32>
  return %y : tensor<1x8x8x32xi32>
}

// CHECK-LABEL: func @words(
// SSE:         sse2.pmadd.wd
// AVX2:        avx2.pmadd.wd
// AVXVNNI:     vpdpwssd.256
// AVX512:      pmaddw.d.512
// VNNI:        vpdpwssd.512
// SDOT:        arith.muli {{.*}} : vector<4xi32>
// SMMLA:       arith.muli {{.*}} : vector<4xi32>
func.func @words(%x: tensor<1x8x8x16xi16>) -> tensor<1x8x8x32xi32> {
  %w = arith.constant dense<3> : tensor<16x32x1x1xi8>
  %s = arith.constant dense<1.0> : tensor<f32>
  %z = arith.constant dense<0> : tensor<i32>
  %y = qfft.qnn_conv2d_transpose %x, %w zero_points %z, %z scales %s, %s data_layout<"NHWC">
      : (tensor<1x8x8x16xi16>, tensor<16x32x1x1xi8>, tensor<i32>, tensor<i32>, tensor<f32>,
         tensor<f32>) -> tensor<1x8x8x32xi32>
  return %y : tensor<1x8x8x32xi32>
}

// CHECK-LABEL: func @floats(
// SSE:         vector.fma {{.*}} : vector<4xf32>
// AVX2:        vector.fma {{.*}} : vector<8xf32>
// AVXVNNI:     vector.fma {{.*}} : vector<8xf32>
// AVX512:      vector.fma {{.*}} : vector<16xf32>
// VNNI:        vector.fma {{.*}} : vector<16xf32>
// SDOT:        vector.fma {{.*}} : vector<4xf32>
// SMMLA:       vector.fma {{.*}} : vector<4xf32>
func.func @floats(%x: tensor<1x8x8x16xf32>) -> tensor<1x8x8x32xf32> {
  %w = arith.constant dense<3.0> : tensor<16x32x1x1xf32>
  %y = qfft.conv2d_transpose %x, %w data_layout<"NHWC">
      : (tensor<1x8x8x16xf32>, tensor<16x32x1x1xf32>) -> tensor<1x8x8x32xf32>
  return %y : tensor<1x8x8x32xf32>
}
