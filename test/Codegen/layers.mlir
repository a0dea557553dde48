// DEFINE: %{prepare} = qfft-opt %s --qfft-set-target="cpu=haswell triple=x86_64-linux-gnu" \
// DEFINE:   --qfft-expand-composites --linalg-generalize-named-ops --qfft-form-kernels --qfft-plan
// RUN: %{prepare} | FileCheck %s --check-prefix=PLAN
// RUN: %{prepare} --convert-qfft-to-vector --canonicalize --cse \
// RUN:   | FileCheck %s --implicit-check-not=linalg.

!signal = tensor<1x1x2000x64xf32>
// PLAN-LABEL:  func @many_taps(
// PLAN:        qfft.plan = "{{.*}}, fft {{[0-9]+}}"
// PLAN:        qfft.plan = "{{[^f]*}}"
// CHECK-LABEL: func @many_taps(
// CHECK:       call @__qfft_kernel_forward_
// CHECK:       vector.fma
// CHECK:       call @__qfft_kernel_inverse
func.func @many_taps(%x: !signal, %long: tensor<64x64x1x11xf32>) -> !signal {
  %single = arith.constant dense<3.0> : tensor<64x64x1x1xf32>
  %0 = qfft.conv2d %x, %long padding [0, 5] data_layout<"NHWC">
      : (!signal, tensor<64x64x1x11xf32>) -> !signal
  %1 = qfft.conv2d %0, %single data_layout<"NHWC"> : (!signal, tensor<64x64x1x1xf32>) -> !signal
  return %1 : !signal
}

!matrix = tensor<?x?xf32>
// PLAN-LABEL:     func @product(
// PLAN:           linalg.contract
// CHECK-LABEL:    func @product(
// CHECK-COUNT-12: vector.fma {{.*}} : vector<8xf32>
func.func @product(%a: !matrix, %b: !matrix, %c: !matrix) -> !matrix {
  %y = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%c : !matrix) -> !matrix
  return %y : !matrix
}

// One kernel takes each line through both reductions, and computes each power once.
!rows = tensor<20x64xf32>
// PLAN-LABEL:  func @softmax(
// PLAN:        qfft.kernel
// PLAN-NOT:    qfft.kernel
// CHECK-LABEL: func @softmax(
// CHECK:       math.exp {{.*}} : vector<8xf32>
// CHECK-NOT:   math.exp
func.func @softmax(%x: !rows) -> !rows {
  %y = linalg.softmax dimension(1) ins(%x : !rows) outs(%x : !rows) -> !rows
  return %y : !rows
}

// Only integers are stored, although two layers read the floats.
!bytes = tensor<1x1x50x16xi8>
!reals = tensor<1x1x50x16xf32>
!weight = tensor<16x16x1x1xf32>
// PLAN-LABEL:  func @branches(
// PLAN:        qfft.yield {{.*}} : tensor<1x1x50x16xi8>
// PLAN-COUNT-2: doc = "qfft.dequantize"
// CHECK-LABEL: func @branches(
func.func @branches(%x: !reals, %w: !weight, %s: tensor<f32>, %z: tensor<i32>) -> (!reals, !reals) {
  %0 = qfft.quantize %x scale %s zero_point %z : (!reals, tensor<f32>, tensor<i32>) -> !bytes
  %1 = qfft.dequantize %0 scale %s zero_point %z : (!bytes, tensor<f32>, tensor<i32>) -> !reals
  %2 = qfft.conv2d %1, %w data_layout<"NHWC"> : (!reals, !weight) -> !reals
  %3 = qfft.conv2d_transpose %1, %w data_layout<"NHWC"> : (!reals, !weight) -> !reals
  return %2, %3 : !reals, !reals
}

// A smoothing must keep the signs of its sums.
// PLAN-LABEL:  func @one_sign(
// PLAN:        qfft.plan = "{{[^fp]*}}"
func.func @one_sign(%x: !signal) -> !signal {
  %box = arith.constant dense<3.0> : tensor<64x64x1x11xf32>
  %0 = qfft.conv2d %x, %box padding [0, 5] data_layout<"NHWC">
      : (!signal, tensor<64x64x1x11xf32>) -> !signal
  return %0 : !signal
}
