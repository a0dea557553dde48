// RUN: qfft-opt %s --qfft-form-kernels --remarks 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t
// A second run finds nothing to do.
// RUN: qfft-opt %s --qfft-form-kernels --qfft-form-kernels | FileCheck %s

!bins = tensor<?x64xcomplex<f32>>

// Elementwise ops and views ride on a transform's loads and stores.
// CHECK-LABEL: func @radio(
// CHECK:       %[[OUT:.*]] = qfft.kernel {{.*}} because ["it is returned"]
// CHECK:         doc = "qfft.dequantize"
// CHECK:         qfft.view_as_complex
// CHECK:         qfft.fft_c2c
// CHECK:         doc = "qfft.scale"
// CHECK:         qfft.view_as_real
// CHECK:         doc = "qfft.quantize"
// CHECK-NOT:   qfft.kernel
// CHECK:       return %[[OUT]]
// REMARK:      qfft.dequantize is fused with qfft.fft_c2c
// REMARK:      qfft.fft_c2c is fused with qfft.scale
// REMARK:      qfft.scale is fused with qfft.quantize
// REMARK:      the result of qfft.quantize is stored: it is returned
func.func @radio(%iq: tensor<?x64x2xi16>, %gain: tensor<64xcomplex<f32>>, %s: tensor<f32>,
                 %z: tensor<i32>) -> tensor<?x64x2xi16> {
  %0 = qfft.dequantize %iq scale %s zero_point %z
      : (tensor<?x64x2xi16>, tensor<f32>, tensor<i32>) -> tensor<?x64x2xf32>
  %1 = qfft.view_as_complex %0 : (tensor<?x64x2xf32>) -> !bins
  %2 = qfft.fft_c2c %1 : (!bins) -> !bins
  %3 = qfft.scale %2, %gain : (!bins, tensor<64xcomplex<f32>>) -> !bins
  %4 = qfft.view_as_real %3 : (!bins) -> tensor<?x64x2xf32>
  %5 = qfft.quantize %4 scale %s zero_point %z
      : (tensor<?x64x2xf32>, tensor<f32>, tensor<i32>) -> tensor<?x64x2xi16>
  return %5 : tensor<?x64x2xi16>
}

// Transforms of the same rows share a kernel, and so does an overlap-add.
// CHECK-LABEL: func @filter(
// CHECK:       qfft.kernel
// CHECK:         doc = "qfft.frame"
// CHECK:         qfft.fft_r2c
// CHECK:         qfft.fft_c2r
// CHECK:         qfft.overlap_add
// CHECK-NEXT:    qfft.yield
// CHECK-NOT:   qfft.kernel
func.func @filter(%x: tensor<64xf32>, %gain: tensor<9xf32>) -> tensor<64xf32> {
  %0 = qfft.frame %x frame_length 16 hop 8 : (tensor<64xf32>) -> tensor<7x16xf32>
  %1 = qfft.fft_r2c %0 : (tensor<7x16xf32>) -> tensor<7x9xcomplex<f32>>
  %2 = qfft.scale %1, %gain : (tensor<7x9xcomplex<f32>>, tensor<9xf32>) -> tensor<7x9xcomplex<f32>>
  %3 = qfft.fft_c2r %2 : (tensor<7x9xcomplex<f32>>) -> tensor<7x16xf32>
  %4 = qfft.overlap_add %3 hop 8 : (tensor<7x16xf32>) -> tensor<64xf32>
  return %4 : tensor<64xf32>
}

// A kernel may have several results.
// CHECK-LABEL: func @two_results(
// CHECK:       qfft.kernel {{.*}} because ["it is returned", "it is returned"]
// CHECK-NOT:   qfft.kernel
func.func @two_results(%x: !bins, %gain: tensor<f32>) -> (!bins, !bins) {
  %0 = qfft.fft_c2c %x : (!bins) -> !bins
  %1 = qfft.scale %0, %gain : (!bins, tensor<f32>) -> !bins
  return %0, %1 : !bins, !bins
}

// CHECK-LABEL: func @other_axis(
// CHECK:       qfft.kernel {{.*}} because ["the ops that would share a kernel have no axis of rows in common"]
// CHECK:       qfft.kernel {{.*}} because ["it is returned"]
// REMARK:      the result of qfft.fft_c2c is stored: the ops that would share a kernel have no axis
func.func @other_axis(%x: tensor<8x8xcomplex<f32>>) -> tensor<8x8xcomplex<f32>> {
  %0 = qfft.fft_c2c %x dims [1] : (tensor<8x8xcomplex<f32>>) -> tensor<8x8xcomplex<f32>>
  %1 = qfft.fft_c2c %0 dims [0] : (tensor<8x8xcomplex<f32>>) -> tensor<8x8xcomplex<f32>>
  return %1 : tensor<8x8xcomplex<f32>>
}

// CHECK-LABEL: func @broadcast(
// CHECK:       qfft.kernel {{.*}} because ["each of its elements is read many times"]
// CHECK:       qfft.kernel {{.*}} because ["it is returned"]
func.func @broadcast(%x: !bins, %gain: tensor<64xf32>) -> !bins {
  %0 = qfft.scale %gain, %gain : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  %1 = qfft.scale %x, %0 : (!bins, tensor<64xf32>) -> !bins
  return %1 : !bins
}

// The mark overrules the costs.
// CHECK-LABEL: func @marked(
// CHECK:       qfft.kernel {{.*}} because ["it is returned"]
// CHECK-NOT:   qfft.kernel
func.func @marked(%x: !bins, %gain: tensor<64xf32>) -> !bins {
  %0 = qfft.scale %gain, %gain {qfft.fused} : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  %1 = qfft.scale %x, %0 : (!bins, tensor<64xf32>) -> !bins
  return %1 : !bins
}

// CHECK-LABEL: func @costly_frames(
// CHECK:       qfft.kernel {{.*}} because ["overlapping windows read it, and it is costly to compute again"]
// CHECK:         qfft.quantize
func.func @costly_frames(%x: tensor<64xf32>, %s: tensor<f32>, %z: tensor<i32>) -> tensor<13x16xi8> {
  %0 = qfft.quantize %x scale %s zero_point %z
      : (tensor<64xf32>, tensor<f32>, tensor<i32>) -> tensor<64xi8>
  %1 = qfft.frame %0 frame_length 16 hop 4 : (tensor<64xi8>) -> tensor<13x16xi8>
  return %1 : tensor<13x16xi8>
}

// Between two layers, the narrowest tensor is stored.
// CHECK-LABEL: func @layers(
// CHECK:       qfft.kernel {{.*}} -> tensor<1x2x1x4xi8>
// CHECK:         qfft.conv2d_transpose
// CHECK:         doc = "qfft.quantize"
// CHECK:       qfft.kernel
// CHECK:         doc = "qfft.dequantize"
// CHECK:         qfft.conv2d_transpose
func.func @layers(%x: tensor<1x2x1x4xf32>, %w: tensor<2x2x1x1xf32>, %s: tensor<f32>,
                  %z: tensor<i32>) -> tensor<1x2x1x4xf32> {
  %0 = qfft.conv2d_transpose %x, %w
      : (tensor<1x2x1x4xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x1x4xf32>
  %1 = qfft.quantize %0 scale %s zero_point %z
      : (tensor<1x2x1x4xf32>, tensor<f32>, tensor<i32>) -> tensor<1x2x1x4xi8>
  %2 = qfft.dequantize %1 scale %s zero_point %z
      : (tensor<1x2x1x4xi8>, tensor<f32>, tensor<i32>) -> tensor<1x2x1x4xf32>
  %3 = qfft.conv2d_transpose %2, %w
      : (tensor<1x2x1x4xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x1x4xf32>
  return %3 : tensor<1x2x1x4xf32>
}

// CHECK-LABEL: func @read_in_a_loop(
// CHECK:       qfft.kernel {{.*}} because ["a loop or a branch reads it"]
// CHECK:       scf.for
// CHECK:         qfft.kernel {{.*}} because ["scf.yield takes it from memory"]
func.func @read_in_a_loop(%x: !bins, %n: index) -> !bins {
  %c1 = arith.constant 1 : index
  %0 = qfft.fft_c2c %x : (!bins) -> !bins
  %1 = scf.for %i = %c1 to %n step %c1 iter_args(%y = %x) -> !bins {
    %2 = qfft.scale %y, %0 : (!bins, !bins) -> !bins
    scf.yield %2 : !bins
  }
  return %1 : !bins
}

// REMARK:      tensor.extract_slice runs as scalar loops, {{.*}}: a view is copied when it is returned
func.func @returned_view(%x: tensor<8xf32>) -> tensor<4xf32> {
  %0 = tensor.extract_slice %x[0] [4] [2] : tensor<8xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: func @upstream(
// CHECK:       qfft.kernel {{.*}} because ["linalg.matmul takes it from memory"]
// CHECK:       linalg.matmul
// REMARK:      linalg.matmul runs as scalar loops, and its result is stored: it has no tuned kernel
func.func @upstream(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = qfft.fftshift %x : (tensor<4x4xf32>) -> tensor<4x4xf32>
  %1 = linalg.matmul ins(%0, %x : tensor<4x4xf32>, tensor<4x4xf32>)
      outs(%x : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %1 : tensor<4x4xf32>
}
