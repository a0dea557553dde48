// RUN: qfft-opt %s --qfft-infer-layout | FileCheck %s --check-prefixes=CHECK,AUTO
// RUN: qfft-opt %s --qfft-infer-layout="data-layout=NHWC kernel-layout=OHWI" \
// RUN:   | FileCheck %s --check-prefixes=CHECK,ENDS,NHWC
// RUN: qfft-opt %s --qfft-infer-layout=data-layout=NCHW4c | FileCheck %s --check-prefixes=CHECK,ENDS
// RUN: not qfft-opt %s --qfft-infer-layout=data-layout=NHW 2>&1 | FileCheck %s --check-prefix=BAD

// BAD: error: layout "NHW" must have the axes NCHW

// CHECK-LABEL: func @chain(
// CHECK-SAME:    tensor<1x4x5x6xi8>) -> tensor<1x8x20x24xi8>
// ENDS:        qfft.layout_transform %arg0
// CHECK-NOT:   qfft.layout_transform
// AUTO:        qnn_conv2d_transpose {{.*}} data_layout<"NCHW"> {{.*}} out_layout<"NHWC">
// NHWC:        qnn_conv2d_transpose {{.*}} (tensor<1x5x6x4xi8>, tensor<8x2x2x4xi8>
// CHECK-NOT:   qfft.layout_transform
// AUTO:        qfft.requantize {{.*}} axis 3
// NHWC:        qfft.requantize {{.*}} axis 3
// CHECK-NOT:   qfft.layout_transform
// AUTO:        qnn_conv2d_transpose {{.*}} data_layout<"NHWC"> {{.*}} out_layout<"NCHW">
// ENDS:        qfft.layout_transform {{.*}} to <"NCHW">
// CHECK-NOT:   qfft.layout_transform
// CHECK:       return
func.func @chain(%x: tensor<1x4x5x6xi8>) -> tensor<1x8x20x24xi8> {
  %w0 = arith.constant dense<1> : tensor<4x8x2x2xi8>
  %w1 = arith.constant dense<2> : tensor<8x8x2x2xi8>
  %z = arith.constant dense<0> : tensor<i32>
  %s = arith.constant dense<0.5> : tensor<f32>
  %each = arith.constant dense<[0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]> : tensor<8xf32>
  %0 = qfft.qnn_conv2d_transpose %x, %w0 zero_points %z, %z scales %s, %s strides [2, 2]
      : (tensor<1x4x5x6xi8>, tensor<4x8x2x2xi8>, tensor<i32>, tensor<i32>, tensor<f32>, tensor<f32>)
      -> tensor<1x8x10x12xi32>
  %1 = qfft.requantize %0 from %each, %z to %s, %z axis 1
      : (tensor<1x8x10x12xi32>, tensor<8xf32>, tensor<i32>, tensor<f32>, tensor<i32>)
      -> tensor<1x8x10x12xi8>
  %2 = qfft.qnn_conv2d_transpose %1, %w1 zero_points %z, %z scales %s, %s strides [2, 2]
      : (tensor<1x8x10x12xi8>, tensor<8x8x2x2xi8>, tensor<i32>, tensor<i32>, tensor<f32>, tensor<f32>)
      -> tensor<1x8x20x24xi32>
  %3 = qfft.requantize %2 from %s, %z to %s, %z
      : (tensor<1x8x20x24xi32>, tensor<f32>, tensor<i32>, tensor<f32>, tensor<i32>)
      -> tensor<1x8x20x24xi8>
  return %3 : tensor<1x8x20x24xi8>
}

// A branch that joins again by a sum and by a concatenation.
// CHECK-LABEL: func @u_net(
// ENDS:        qfft.layout_transform %arg0
// CHECK-NOT:   qfft.layout_transform
// AUTO:        tensor.concat dim(3)
// NHWC:        tensor.concat dim(3)
// CHECK-NOT:   qfft.layout_transform
// ENDS:        qfft.layout_transform {{.*}} to <"NCHW">
// CHECK-NOT:   qfft.layout_transform
// CHECK:       return
func.func @u_net(%x: tensor<1x4x5x6xf32>) -> tensor<1x4x5x6xf32> {
  %w = arith.constant dense<1.0> : tensor<4x4x1x1xf32>
  %wide = arith.constant dense<1.0> : tensor<8x4x1x1xf32>
  %gain = arith.constant dense<[[[1.0]], [[2.0]], [[3.0]], [[4.0]]]> : tensor<4x1x1xf32>
  %skip = qfft.conv2d_transpose %x, %w
      : (tensor<1x4x5x6xf32>, tensor<4x4x1x1xf32>) -> tensor<1x4x5x6xf32>
  %scaled = qfft.scale %skip, %gain : (tensor<1x4x5x6xf32>, tensor<4x1x1xf32>) -> tensor<1x4x5x6xf32>
  %deep = qfft.conv2d_transpose %scaled, %w
      : (tensor<1x4x5x6xf32>, tensor<4x4x1x1xf32>) -> tensor<1x4x5x6xf32>
  %empty = tensor.empty() : tensor<1x4x5x6xf32>
  %sum = linalg.add ins(%skip, %deep : tensor<1x4x5x6xf32>, tensor<1x4x5x6xf32>)
      outs(%empty : tensor<1x4x5x6xf32>) -> tensor<1x4x5x6xf32>
  %both = tensor.concat dim(1) %sum, %skip
      : (tensor<1x4x5x6xf32>, tensor<1x4x5x6xf32>) -> tensor<1x8x5x6xf32>
  %y = qfft.conv2d_transpose %both, %wide
      : (tensor<1x8x5x6xf32>, tensor<8x4x1x1xf32>) -> tensor<1x4x5x6xf32>
  return %y : tensor<1x4x5x6xf32>
}

// CHECK-LABEL: func @transform_dims(
// AUTO-NOT:    qfft.layout_transform
// AUTO:        qfft.rfft {{.*}} dims [2]
// AUTO:        qfft.irfft {{.*}} dims [2]
// AUTO-NOT:    qfft.layout_transform
func.func @transform_dims(%x: tensor<1x4x5x6xf32>) -> tensor<1x4x5x6xf32> {
  %w = arith.constant dense<1.0> : tensor<4x4x1x1xf32>
  %0 = qfft.conv2d_transpose %x, %w
      : (tensor<1x4x5x6xf32>, tensor<4x4x1x1xf32>) -> tensor<1x4x5x6xf32>
  %1 = qfft.rfft %0 : (tensor<1x4x5x6xf32>) -> tensor<1x4x5x4xcomplex<f32>>
  %2 = qfft.irfft %1 : (tensor<1x4x5x4xcomplex<f32>>) -> tensor<1x4x5x6xf32>
  %3 = qfft.conv2d_transpose %2, %w
      : (tensor<1x4x5x6xf32>, tensor<4x4x1x1xf32>) -> tensor<1x4x5x6xf32>
  return %3 : tensor<1x4x5x6xf32>
}

// CHECK-LABEL: func @margins(
// AUTO-NOT:    qfft.layout_transform
// AUTO:        tensor.pad {{.*}} low[0, 1, 2, 4] high[0, 0, 0, 0]
// AUTO-NOT:    qfft.layout_transform
// AUTO:        tensor.extract_slice {{.*}}[0, 0, 1, 4] [1, 5, 6, 4]
// AUTO-NOT:    qfft.layout_transform
// AUTO:        tensor.insert_slice {{.*}}[0, 1, 0, 0] [1, 5, 6, 4]
// AUTO-NOT:    qfft.layout_transform
func.func @margins(%x: tensor<1x4x5x6xf32>, %w: tensor<4x4x1x1xf32>, %wide: tensor<8x4x1x1xf32>) -> tensor<1x4x6x8xf32> {
  %0 = qfft.conv2d_transpose %x, %w : (tensor<1x4x5x6xf32>, tensor<4x4x1x1xf32>) -> tensor<1x4x5x6xf32>
  %zero = arith.constant 0.0 : f32
  %1 = tensor.pad %0 low[0, 4, 1, 2] high[0, 0, 0, 0] {
  ^bb0(%n: index, %c: index, %h: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<1x4x5x6xf32> to tensor<1x8x6x8xf32>
  %2 = tensor.extract_slice %1[0, 4, 0, 1] [1, 4, 5, 6] [1, 1, 1, 1] : tensor<1x8x6x8xf32> to tensor<1x4x5x6xf32>
  %3 = tensor.insert_slice %2 into %1[0, 0, 1, 0] [1, 4, 5, 6] [1, 1, 1, 1] : tensor<1x4x5x6xf32> into tensor<1x8x6x8xf32>
  %4 = qfft.conv2d_transpose %3, %wide : (tensor<1x8x6x8xf32>, tensor<8x4x1x1xf32>) -> tensor<1x4x6x8xf32>
  return %4 : tensor<1x4x6x8xf32>
}
