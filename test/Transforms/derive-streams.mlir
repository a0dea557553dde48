// RUN: split-file %s %t
// RUN: qfft-opt %t/layer.mlir --qfft-stream --remarks 2> %t/remarks | FileCheck %t/layer.mlir
// RUN: FileCheck %t/layer.mlir --check-prefix=REMARK < %t/remarks
// RUN: qfft-opt %t/layer.mlir --qfft-stream | qfft-opt --qfft-to-llvm -o /dev/null
// RUN: qfft-opt %t/layer.mlir --qfft-stream --qfft-to-vector | mlir-opt -o /dev/null
// RUN: qfft-compile %t/layer.mlir --stream -o %t/layer.o --header %t/layer.h
// RUN: FileCheck %t/layer.mlir --check-prefix=HEADER < %t/layer.h
// RUN: qfft-opt %t/spectrum.mlir --qfft-stream --verify-diagnostics

//--- layer.mlir
// The state is the four steps that the next output needs, and the weight passes through.
// CHECK:       func @layer_start(
// CHECK-SAME:    -> tensor<1x2x1x4xf32>
// CHECK:       func @layer_step(%{{.*}}: tensor<1x2x1x?xf32>, %[[W:.*]]: tensor<3x2x1x5xf32>,
// CHECK-SAME:    : tensor<1x2x1x4xf32>, %{{.*}}: index, %{{.*}}: i1)
// CHECK-SAME:    -> (tensor<1x3x1x?xf32>, tensor<1x2x1x4xf32>, index)
// CHECK-SAME:    latency = 2
// CHECK:         qfft.conv2d
// CHECK-NOT:     qfft.conv2d
// REMARK:      the latency is 2 steps
// HEADER:      #define LAYER_LATENCY 2
// HEADER:      int layer_push(void *state, const float *input0, const float *input1, int64_t length,
// HEADER:      int layer_flush(void *state, const float *input1, float *result0,
func.func @layer(%x: tensor<1x2x1x?xf32>, %w: tensor<3x2x1x5xf32>) -> tensor<1x3x1x?xf32> {
  %y = qfft.conv2d %x, %w padding [0, 2]
      : (tensor<1x2x1x?xf32>, tensor<3x2x1x5xf32>) -> tensor<1x3x1x?xf32>
  return %y : tensor<1x3x1x?xf32>
}

//--- spectrum.mlir
func.func @spectrum(%x: tensor<?xf32>) -> tensor<?xcomplex<f32>> {
  // expected-error @below {{cannot stream: it works along time}}
  %y = qfft.fft_r2c %x : (tensor<?xf32>) -> tensor<?xcomplex<f32>>
  return %y : tensor<?xcomplex<f32>>
}
