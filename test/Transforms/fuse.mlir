// RUN: qfft-opt %s --qfft-decompose --qfft-fuse --remarks 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t

// CHECK-LABEL: func @integer(
// CHECK-DAG:   %[[BIAS:.*]] = arith.constant dense<[8, -4]> : tensor<2xi32>
// CHECK-DAG:   %[[SUMS:.*]] = qfft.qnn_conv2d_transpose %arg0, {{.*}} bias %[[BIAS]] strides [1, 2] {qfft.fused}
// CHECK:       %[[FLOOR:.*]] = arith.constant dense<3> : tensor<i32>
// CHECK:       qfft.requantize %[[SUMS]] {{.*}} bounds %[[FLOOR]], {{.*}} axis 1 rescale<float>
// CHECK-NOT:   qfft.conv2d_transpose
// REMARK:      the convolution runs in integers
func.func @integer(%x: tensor<1x2x1x4xi8>, %w: tensor<2x2x1x2xi8>) -> tensor<1x2x1x8xi8> {
  %s = arith.constant dense<0.5> : tensor<f32>
  %each = arith.constant dense<[0.25, 0.5]> : tensor<2xf32>
  %z = arith.constant dense<3> : tensor<i32>
  %bias = arith.constant dense<[1.0, -1.0]> : tensor<2xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x2x1x8xf32>
  %0 = qfft.dequantize %x scale %s zero_point %z
      : (tensor<1x2x1x4xi8>, tensor<f32>, tensor<i32>) -> tensor<1x2x1x4xf32>
  %1 = qfft.dequantize %w scale %each zero_point %z axis 1
      : (tensor<2x2x1x2xi8>, tensor<2xf32>, tensor<i32>) -> tensor<2x2x1x2xf32>
  %2 = qfft.conv2d_transpose %0, %1 bias %bias strides [1, 2]
      : (tensor<1x2x1x4xf32>, tensor<2x2x1x2xf32>, tensor<2xf32>) -> tensor<1x2x1x8xf32>
  %3 = linalg.max ins(%2, %zeros : tensor<1x2x1x8xf32>, tensor<1x2x1x8xf32>)
      outs(%zeros : tensor<1x2x1x8xf32>) -> tensor<1x2x1x8xf32>
  %4 = qfft.quantize %3 scale %s zero_point %z
      : (tensor<1x2x1x8xf32>, tensor<f32>, tensor<i32>) -> tensor<1x2x1x8xi8>
  return %4 : tensor<1x2x1x8xi8>
}

// CHECK-LABEL: func @unsound(
// CHECK-COUNT-2: qfft.conv2d_transpose
// REMARK:      stays in floats: the weight's scales vary on the input-channel axis
// REMARK:      stays in floats: the bias of channel 0 would be 1.00e+10 steps, beyond i32
func.func @unsound(%x: tensor<1x2x1x4xi8>, %w: tensor<2x2x1x1xi8>)
    -> (tensor<1x2x1x4xi8>, tensor<1x2x1x4xi8>) {
  %s = arith.constant dense<0.5> : tensor<f32>
  %tiny = arith.constant dense<1.0e-9> : tensor<f32>
  %each = arith.constant dense<[0.25, 0.5]> : tensor<2xf32>
  %z = arith.constant dense<0> : tensor<i32>
  %bias = arith.constant dense<5.0> : tensor<2xf32>
  %0 = qfft.dequantize %x scale %s zero_point %z
      : (tensor<1x2x1x4xi8>, tensor<f32>, tensor<i32>) -> tensor<1x2x1x4xf32>
  %by_input = qfft.dequantize %w scale %each zero_point %z axis 0
      : (tensor<2x2x1x1xi8>, tensor<2xf32>, tensor<i32>) -> tensor<2x2x1x1xf32>
  %1 = qfft.conv2d_transpose %0, %by_input
      : (tensor<1x2x1x4xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x1x4xf32>
  %2 = qfft.quantize %1 scale %s zero_point %z
      : (tensor<1x2x1x4xf32>, tensor<f32>, tensor<i32>) -> tensor<1x2x1x4xi8>
  %small = qfft.dequantize %w scale %tiny zero_point %z
      : (tensor<2x2x1x1xi8>, tensor<f32>, tensor<i32>) -> tensor<2x2x1x1xf32>
  %3 = qfft.conv2d_transpose %0, %small bias %bias
      : (tensor<1x2x1x4xf32>, tensor<2x2x1x1xf32>, tensor<2xf32>) -> tensor<1x2x1x4xf32>
  %4 = qfft.quantize %3 scale %s zero_point %z
      : (tensor<1x2x1x4xf32>, tensor<f32>, tensor<i32>) -> tensor<1x2x1x4xi8>
  return %2, %4 : tensor<1x2x1x4xi8>, tensor<1x2x1x4xi8>
}

// CHECK-LABEL: func @one_user(
// CHECK:       qfft.frame {{.*}} {qfft.fused}
// CHECK-NEXT:  qfft.fft_r2c {{[^{]*}} : (
// CHECK-NEXT:  qfft.fftshift {{.*}} {qfft.fused}
// CHECK-NEXT:  qfft.scale {{[^{]*}} : (
// REMARK:      qfft.frame is fused with qfft.fft_r2c
func.func @one_user(%x: tensor<64xf32>, %gain: tensor<f32>)
    -> (tensor<7x9xcomplex<f32>>, tensor<7x9xcomplex<f32>>) {
  %0 = qfft.frame %x frame_length 16 hop 8 : (tensor<64xf32>) -> tensor<7x16xf32>
  %1 = qfft.fft_r2c %0 : (tensor<7x16xf32>) -> tensor<7x9xcomplex<f32>>
  %2 = qfft.fftshift %1 : (tensor<7x9xcomplex<f32>>) -> tensor<7x9xcomplex<f32>>
  %3 = qfft.scale %2, %gain : (tensor<7x9xcomplex<f32>>, tensor<f32>) -> tensor<7x9xcomplex<f32>>
  return %1, %3 : tensor<7x9xcomplex<f32>>, tensor<7x9xcomplex<f32>>
}

// CHECK-LABEL: func @slice_of_rows(
// CHECK:       %[[ROWS:.*]] = tensor.extract_slice %arg0[1, 0] [3, 8] [2, 1]
// CHECK-NEXT:  %[[BINS:.*]] = qfft.fft_r2c %[[ROWS]]
// CHECK-NEXT:  return %[[BINS]]
func.func @slice_of_rows(%x: tensor<6x8xf32>) -> tensor<3x5xcomplex<f32>> {
  %0 = qfft.fft_r2c %x : (tensor<6x8xf32>) -> tensor<6x5xcomplex<f32>>
  %1 = tensor.extract_slice %0[1, 0] [3, 5] [2, 1]
      : tensor<6x5xcomplex<f32>> to tensor<3x5xcomplex<f32>>
  return %1 : tensor<3x5xcomplex<f32>>
}

// CHECK-LABEL: func @reader_without_results(
// CHECK-NOT:   qfft.fused
func.func @reader_without_results(%x: tensor<4xf32>) {
  %c0 = arith.constant 0 : index
  %0 = qfft.fftshift %x : (tensor<4xf32>) -> tensor<4xf32>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<4xf32>) {
  ^bb0(%element: f32):
    %first = tensor.extract %0[%c0] : tensor<4xf32>
    %holds = arith.cmpf oge, %first, %element : f32
    cf.assert %holds, "not the largest"
    linalg.yield
  }
  return
}
