// RUN: qfft-opt %s --qfft-infer-shapes --split-input-file | FileCheck %s

// CHECK-LABEL: @chain({{.*}}) -> tensor<?x7x5xcomplex<f32>>
// CHECK: qfft.frame {{.*}} -> tensor<?x7x8xf32>
// CHECK: linalg.abs {{.*}} -> tensor<?x7x8xf32>
func.func @chain(%x: tensor<?x32xf32>) -> tensor<?x?x?xcomplex<f32>> {
  %cast = tensor.cast %x : tensor<?x32xf32> to tensor<?x?xf32>
  %frames = qfft.frame %cast frame_length 8 hop 4 : (tensor<?x?xf32>) -> tensor<?x?x?xf32>
  %abs = linalg.abs ins(%frames : tensor<?x?x?xf32>) outs(%frames : tensor<?x?x?xf32>)
      -> tensor<?x?x?xf32>
  %y = qfft.rfft %abs : (tensor<?x?x?xf32>) -> tensor<?x?x?xcomplex<f32>>
  return %y : tensor<?x?x?xcomplex<f32>>
}

// -----

// CHECK-LABEL: @callee_keeps_its_type() -> tensor<?xf32>
// CHECK: qfft.rfftfreq {{.*}} -> tensor<5xf32>
// CHECK: tensor.cast
func.func @callee_keeps_its_type() -> tensor<?xf32> {
  %y = qfft.rfftfreq 8 : () -> tensor<?xf32>
  return %y : tensor<?xf32>
}
func.func @caller() -> tensor<?xf32> {
  %y = call @callee_keeps_its_type() : () -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

// The IR stays valid. The lowering reports the error.
// CHECK-LABEL: @refined_size_breaks_a_rule
// CHECK: qfft.frame {{.*}} : (tensor<?xf32>) -> tensor<?x8xf32>
func.func @refined_size_breaks_a_rule() -> tensor<?x8xf32> {
  %x = qfft.rfftfreq 8 : () -> tensor<?xf32>
  %y = qfft.frame %x frame_length 8 hop 4 : (tensor<?xf32>) -> tensor<?x8xf32>
  return %y : tensor<?x8xf32>
}
