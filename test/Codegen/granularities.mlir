// RUN: qfft-opt %s --qfft-set-target="cpu=haswell triple=x86_64-linux-gnu" \
// RUN:   --convert-qfft-to-vector --canonicalize --cse \
// RUN:   | FileCheck %s --implicit-check-not=linalg. --implicit-check-not=vector.from_elements

// Whatever the scales vary on, the elements go through whole vectors, and no scale is gathered.

!floats = tensor<64x64xf32>
!steps = tensor<64x64xi8>

// CHECK-LABEL: func @per_tensor(
// CHECK:       arith.divf {{.*}} : vector<32xf32>
// CHECK:       vector.store {{.*}} vector<32xi8>
func.func @per_tensor(%x: !floats, %s: tensor<f32>, %z: tensor<i32>) -> !steps {
  %y = qfft.quantize %x scale %s zero_point %z : (!floats, tensor<f32>, tensor<i32>) -> !steps
  return %y : !steps
}

// CHECK-LABEL: func @first_axis(
// CHECK:       arith.divf {{.*}} : vector<32xf32>
// CHECK:       vector.store {{.*}} vector<32xi8>
func.func @first_axis(%x: !floats, %s: tensor<64xf32>, %z: tensor<i32>) -> !steps {
  %y = qfft.quantize %x scale %s zero_point %z axis 0
      : (!floats, tensor<64xf32>, tensor<i32>) -> !steps
  return %y : !steps
}

// CHECK-LABEL: func @last_axis(
// CHECK:       vector.load {{.*}} : memref<64xf32>, vector<32xf32>
// CHECK:       vector.store {{.*}} vector<32xi8>
func.func @last_axis(%x: !floats, %s: tensor<64xf32>, %z: tensor<i32>) -> !steps {
  %y = qfft.quantize %x scale %s zero_point %z axis 1
      : (!floats, tensor<64xf32>, tensor<i32>) -> !steps
  return %y : !steps
}

// A vector runs over several short rows.
// CHECK-LABEL: func @three_channels(
// CHECK:       arith.divf {{.*}} : vector<24xf32>
func.func @three_channels(%x: tensor<1000x3xf32>, %s: tensor<3xf32>, %z: tensor<i32>)
    -> tensor<1000x3xi8> {
  %y = qfft.quantize %x scale %s zero_point %z axis 1
      : (tensor<1000x3xf32>, tensor<3xf32>, tensor<i32>) -> tensor<1000x3xi8>
  return %y : tensor<1000x3xi8>
}

// CHECK-LABEL: func @dynamic_rows(
// CHECK:       scf.for
// CHECK-NOT:   scf.for
// CHECK:       vector.store {{.*}} vector<32xi8>
func.func @dynamic_rows(%x: tensor<?x?xf32>, %s: tensor<f32>, %z: tensor<i32>) -> tensor<?x?xi8> {
  %y = qfft.quantize %x scale %s zero_point %z
      : (tensor<?x?xf32>, tensor<f32>, tensor<i32>) -> tensor<?x?xi8>
  return %y : tensor<?x?xi8>
}

// A vector runs over four blocks, and one shuffle spreads their scales.
// CHECK-LABEL: func @small_blocks(
// CHECK:       %[[SCALES:.*]] = vector.load {{.*}} : memref<512xf32>, vector<4xf32>
// CHECK:       vector.shuffle %[[SCALES]], %[[SCALES]] [0, 0, 0, 0, 0, 0, 0, 0, 1, 1,
// CHECK:       vector.store {{.*}} vector<32xi8>
func.func @small_blocks(%x: !floats, %s: tensor<64x8xf32>, %z: tensor<i32>) -> !steps {
  %y = qfft.quantize %x scale %s zero_point %z axis 1 block_size 8
      : (!floats, tensor<64x8xf32>, tensor<i32>) -> !steps
  return %y : !steps
}

// CHECK-LABEL: func @blocks_of_rows(
// CHECK:       vector.load {{.*}} : memref<512xf32>, vector<32xf32>
// CHECK:       arith.mulf {{.*}} : vector<32xf32>
func.func @blocks_of_rows(%x: !steps, %s: tensor<8x64xf32>, %z: tensor<i32>) -> !floats {
  %y = qfft.dequantize %x scale %s zero_point %z axis 0 block_size 8
      : (!steps, tensor<8x64xf32>, tensor<i32>) -> !floats
  return %y : !floats
}

// If rows turn out to have one to four elements, the vectors run down their columns.
// CHECK-LABEL:   func @maybe_short_rows(
// CHECK-COUNT-4: vector.load {{.*}} : memref<64xf32>, vector<8xf32>
func.func @maybe_short_rows(%x: tensor<64x?xi8>, %s: tensor<64xf32>, %z: tensor<i32>)
    -> tensor<64x?xf32> {
  %y = qfft.dequantize %x scale %s zero_point %z axis 0
      : (tensor<64x?xi8>, tensor<64xf32>, tensor<i32>) -> tensor<64x?xf32>
  return %y : tensor<64x?xf32>
}

// A run takes whole blocks, even the last, so none needs a check.
// CHECK-LABEL: func @odd_blocks(
// CHECK-NOT:   scf.if
// CHECK:       arith.mulf {{.*}} : vector<24xf32>
func.func @odd_blocks(%x: tensor<4x60xi8>, %s: tensor<4x5xf32>, %z: tensor<i32>)
    -> tensor<4x60xf32> {
  %y = qfft.dequantize %x scale %s zero_point %z axis 1 block_size 12
      : (tensor<4x60xi8>, tensor<4x5xf32>, tensor<i32>) -> tensor<4x60xf32>
  return %y : tensor<4x60xf32>
}

// A row is one run, in a loop over the rows that share their scales.
// CHECK-LABEL: func @blocks_of_short_rows(
// CHECK:       scf.for
// CHECK:       scf.for {{.*}} to %c32
// CHECK:       arith.mulf {{.*}} : vector<9xf32>
func.func @blocks_of_short_rows(%x: tensor<4x64x3x3xi8>, %s: tensor<4x2x3x3xf32>, %z: tensor<i32>)
    -> tensor<4x64x3x3xf32> {
  %y = qfft.dequantize %x scale %s zero_point %z axis 1 block_size 32
      : (tensor<4x64x3x3xi8>, tensor<4x2x3x3xf32>, tensor<i32>) -> tensor<4x64x3x3xf32>
  return %y : tensor<4x64x3x3xf32>
}
