// RUN: qfft-opt %s --convert-qfft-to-linalg | mlir-opt | FileCheck %s

// Stock tools read the lowering of every op.
// RUN: qfft-opt %S/../IR/ops.mlir --convert-qfft-to-linalg | mlir-opt \
// RUN:   | FileCheck %s --check-prefix=ALL
// ALL-NOT: {{qfft\.|memref|vector|llvm\.}}

// RUN: qfft-opt %s --convert-qfft-to-linalg=keep-target | FileCheck %s --check-prefix=TARGET
// TARGET: module attributes {qfft.target

module attributes {qfft.target = #qfft.target<threads = 2>} {

// Not even dead or foldable ops are touched.
// CHECK-LABEL: @other_ops_stay
// CHECK-NEXT: %[[ONE:.*]] = arith.constant 1 : i32
// CHECK-NEXT: arith.addi %[[ONE]], %[[ONE]]
// CHECK-NEXT: %[[ABS:.*]] = tosa.abs %arg0
// CHECK: linalg.generic
// CHECK: math.exp %{{.*}} : tensor<4xf32>
func.func @other_ops_stay(%x: tensor<4xf32>) -> tensor<4xf32> {
  %one = arith.constant 1 : i32
  %dead = arith.addi %one, %one : i32
  %abs = tosa.abs %x : (tensor<4xf32>) -> tensor<4xf32>
  %square = qfft.scale %abs, %abs : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %y = math.exp %square : tensor<4xf32>
  return %y : tensor<4xf32>
}

// A prime length goes through a longer transform, and not through a sum for each bin.
// CHECK-LABEL: @prime_length
// CHECK-NOT: tensor<2018x2018x
// CHECK: {{tensor<(1x)?2[0-9][0-9][0-9]x}}
// CHECK-NOT: tensor<2018x2018x
func.func @prime_length(%x: tensor<1009xcomplex<f32>>) -> tensor<1009xcomplex<f32>> {
  %y = qfft.fft_c2c %x : (tensor<1009xcomplex<f32>>) -> tensor<1009xcomplex<f32>>
  return %y : tensor<1009xcomplex<f32>>
}

// A host can vectorize products of real matrices, and ops that read by their maps alone.
// CHECK-LABEL: @matrices
// CHECK-NOT: {{tensor.extract %|scf\.}}
// CHECK: ["parallel", "reduction", "parallel"]} ins({{.*}} : tensor<16x8xf32>, tensor<8x40xf32>)
// CHECK-NOT: {{tensor.extract %|scf\.}}
// CHECK: ["parallel", "reduction", "parallel"]} ins({{.*}} : tensor<16x16xf32>, tensor<16x40xf32>)
// CHECK-NOT: {{tensor.extract %|scf\.}}
func.func @matrices(%x: tensor<5x64xf32>) -> tensor<5x33x2xf32> {
  %y = qfft.rfft %x : (tensor<5x64xf32>) -> tensor<5x33xcomplex<f32>>
  %pairs = qfft.view_as_real %y : (tensor<5x33xcomplex<f32>>) -> tensor<5x33x2xf32>
  return %pairs : tensor<5x33x2xf32>
}

// With zeros inserted, the data would have 901 positions or more.
// CHECK-LABEL: @no_zero_insertion
// CHECK-NOT: {{tensor<[0-9x]*9[0-9][0-9]x}}
// CHECK: "reduction"
// CHECK-NOT: {{tensor<[0-9x]*9[0-9][0-9]x}}
func.func @no_zero_insertion(%x: tensor<1x7x1x10xf32>, %w: tensor<7x3x1x200xf32>)
    -> tensor<1x3x1x1100xf32> {
  %y = qfft.conv2d_transpose %x, %w strides [1, 100]
      : (tensor<1x7x1x10xf32>, tensor<7x3x1x200xf32>) -> tensor<1x3x1x1100xf32>
  return %y : tensor<1x3x1x1100xf32>
}

}
