// RUN: qfft-opt %s --split-input-file --verify-diagnostics

func.func @conv2d_transpose_c1(%x: tensor<1x4x5x5xf32>, %w: tensor<4x2x3x3xf16>) {
  // expected-error @below {{weight must hold 'f32', but holds 'f16' (C1)}}
  %y = qfft.conv2d_transpose %x, %w
      : (tensor<1x4x5x5xf32>, tensor<4x2x3x3xf16>) -> tensor<?x?x?x?xf32>
  return
}

// -----

func.func @conv2d_transpose_c2(%x: tensor<1x4x5x5xf32>, %w: tensor<4x2x3x3xf32>) {
  // expected-error @below {{strides must be at least 1, but is 0 (C2)}}
  %y = qfft.conv2d_transpose %x, %w strides [1, 0]
      : (tensor<1x4x5x5xf32>, tensor<4x2x3x3xf32>) -> tensor<?x?x?x?xf32>
  return
}

// -----

func.func @conv2d_transpose_c3(%x: tensor<1x4x5x5xf32>, %w: tensor<4x2x3x3xf32>) {
  // expected-error @below {{padding must have one, two or four entries, but has 3 (C3)}}
  %y = qfft.conv2d_transpose %x, %w padding [1, 1, 1]
      : (tensor<1x4x5x5xf32>, tensor<4x2x3x3xf32>) -> tensor<?x?x?x?xf32>
  return
}

// -----

func.func @conv2d_transpose_c4(%x: tensor<1x4x5x5xf32>, %w: tensor<4x2x3x3xf32>) {
  // expected-error @below {{output_padding must be at least 0, but is -1 (C4)}}
  %y = qfft.conv2d_transpose %x, %w output_padding [0, -1]
      : (tensor<1x4x5x5xf32>, tensor<4x2x3x3xf32>) -> tensor<?x?x?x?xf32>
  return
}

// -----

func.func @conv2d_transpose_c5(%x: tensor<1x4x5x5xf32>, %w: tensor<4x2x3x3xf32>) {
  // expected-error @below {{data_layout must have the axes NCHW, but is NCW (C5)}}
  %y = qfft.conv2d_transpose %x, %w data_layout<"NCW">
      : (tensor<1x4x5x5xf32>, tensor<4x2x3x3xf32>) -> tensor<?x?x?x?xf32>
  return
}

// -----

func.func @conv2d_transpose_c6(%x: tensor<1x4x5x5xf32>, %w: tensor<4x2x3x3xf32>) {
  // expected-error @below {{data must have the rank and blocks of NCHW4c, but is 'tensor<1x4x5x5xf32>' (C6)}}
  %y = qfft.conv2d_transpose %x, %w data_layout<"NCHW4c">
      : (tensor<1x4x5x5xf32>, tensor<4x2x3x3xf32>) -> tensor<?x?x?x?xf32>
  return
}

// -----

func.func @conv2d_transpose_c7(%x: tensor<1x4x5x5xf32>, %w: tensor<4x2x3x3xf32>) {
  // expected-error @below {{groups must divide the 4 input channels, but is 3 (C7)}}
  %y = qfft.conv2d_transpose %x, %w groups 3
      : (tensor<1x4x5x5xf32>, tensor<4x2x3x3xf32>) -> tensor<?x?x?x?xf32>
  return
}

// -----

func.func @conv2d_transpose_c8(%x: tensor<1x4x5x5xf32>, %w: tensor<6x2x3x3xf32>) {
  // expected-error @below {{weight must have the data's 4 input channels, but has 6 (C8)}}
  %y = qfft.conv2d_transpose %x, %w
      : (tensor<1x4x5x5xf32>, tensor<6x2x3x3xf32>) -> tensor<?x?x?x?xf32>
  return
}

// -----

func.func @conv2d_transpose_c9(%x: tensor<1x4x5x5xf32>, %w: tensor<4x2x3x3xf32>) {
  // expected-error @below {{channels must be the weight's 2, but is 3 (C9)}}
  %y = qfft.conv2d_transpose %x, %w channels 3
      : (tensor<1x4x5x5xf32>, tensor<4x2x3x3xf32>) -> tensor<?x?x?x?xf32>
  return
}

// -----

func.func @conv2d_transpose_c10(%x: tensor<1x4x5x5xf32>, %w: tensor<4x2x3x3xf32>) {
  // expected-error @below {{the result's height must be at least 1, but is -1 (C10)}}
  %y = qfft.conv2d_transpose %x, %w padding [4]
      : (tensor<1x4x5x5xf32>, tensor<4x2x3x3xf32>) -> tensor<?x?x?x?xf32>
  return
}

// -----

func.func @conv2d_transpose_c11(%x: tensor<1x4x5x5xf32>, %w: tensor<4x2x3x3xf32>, %b: tensor<3xf32>)
    {
  // expected-error @below {{bias must be a vector of 2 values, but is 'tensor<3xf32>' (C11)}}
  %y = qfft.conv2d_transpose %x, %w bias %b
      : (tensor<1x4x5x5xf32>, tensor<4x2x3x3xf32>, tensor<3xf32>) -> tensor<?x?x?x?xf32>
  return
}

// -----

func.func @qnn_conv2d_transpose_c1(%x: tensor<1x4x5x5xi8>, %w: tensor<4x2x3x3xi16>, %z: tensor<i32>,
    %s: tensor<f32>) {
  // expected-error @below {{weight must hold i8 or ui8, but holds 'i16' (C1)}}
  %y = qfft.qnn_conv2d_transpose %x, %w zero_points %z, %z scales %s, %s
      : (tensor<1x4x5x5xi8>, tensor<4x2x3x3xi16>, tensor<i32>, tensor<i32>, tensor<f32>,
      tensor<f32>) -> tensor<?x?x?x?xi32>
  return
}

// -----

func.func @qnn_conv2d_transpose_c2(%x: tensor<1x4x5x5xi8>, %w: tensor<4x2x3x3xi8>, %z: tensor<i32>,
    %s: tensor<f32>) {
  // expected-error @below {{dilation must have two entries, but has 1 (C2)}}
  %y = qfft.qnn_conv2d_transpose %x, %w zero_points %z, %z scales %s, %s dilation [1]
      : (tensor<1x4x5x5xi8>, tensor<4x2x3x3xi8>, tensor<i32>, tensor<i32>, tensor<f32>, tensor<f32>)
      -> tensor<?x?x?x?xi32>
  return
}

// -----

func.func @qnn_conv2d_transpose_c3(%x: tensor<1x4x5x5xi8>, %w: tensor<4x2x3x3xi8>, %z: tensor<i32>,
    %s: tensor<f32>) {
  // expected-error @below {{padding must have one, two or four entries, but has 3 (C3)}}
  %y = qfft.qnn_conv2d_transpose %x, %w zero_points %z, %z scales %s, %s padding [1, 1, 1]
      : (tensor<1x4x5x5xi8>, tensor<4x2x3x3xi8>, tensor<i32>, tensor<i32>, tensor<f32>, tensor<f32>)
      -> tensor<?x?x?x?xi32>
  return
}

// -----

func.func @qnn_conv2d_transpose_c4(%x: tensor<1x4x5x5xi8>, %w: tensor<4x2x3x3xi8>, %z: tensor<i32>,
    %s: tensor<f32>) {
  // expected-error @below {{output_padding must be at least 0, but is -1 (C4)}}
  %y = qfft.qnn_conv2d_transpose %x, %w zero_points %z, %z scales %s, %s output_padding [0,
      -1]
      : (tensor<1x4x5x5xi8>, tensor<4x2x3x3xi8>, tensor<i32>, tensor<i32>, tensor<f32>, tensor<f32>)
      -> tensor<?x?x?x?xi32>
  return
}

// -----

func.func @qnn_conv2d_transpose_c5(%x: tensor<1x4x5x5xi8>, %w: tensor<4x2x3x3xi8>, %z: tensor<i32>,
    %s: tensor<f32>) {
  // expected-error @below {{kernel_layout must have the axes IOHW, but is NCHW (C5)}}
  %y = qfft.qnn_conv2d_transpose %x, %w zero_points %z, %z scales %s, %s kernel_layout<"NCHW">
      : (tensor<1x4x5x5xi8>, tensor<4x2x3x3xi8>, tensor<i32>, tensor<i32>, tensor<f32>, tensor<f32>)
      -> tensor<?x?x?x?xi32>
  return
}

// -----

func.func @qnn_conv2d_transpose_c6(%x: tensor<1x4x5x5xi8>, %w: tensor<4x2x3x3xi8>, %z: tensor<i32>,
    %s: tensor<f32>) {
  // expected-error @below {{the blocks of NCHW4c must divide the axis C, but its size is 2 (C6)}}
  %y = qfft.qnn_conv2d_transpose %x, %w zero_points %z, %z scales %s, %s out_layout<"NCHW4c">
      : (tensor<1x4x5x5xi8>, tensor<4x2x3x3xi8>, tensor<i32>, tensor<i32>, tensor<f32>, tensor<f32>)
      -> tensor<?x?x?x?xi32>
  return
}

// -----

func.func @qnn_conv2d_transpose_c7(%x: tensor<1x4x5x5xi8>, %w: tensor<4x2x3x3xi8>, %z: tensor<i32>,
    %s: tensor<f32>) {
  // expected-error @below {{groups must be at least 1, but is 0 (C7)}}
  %y = qfft.qnn_conv2d_transpose %x, %w zero_points %z, %z scales %s, %s groups 0
      : (tensor<1x4x5x5xi8>, tensor<4x2x3x3xi8>, tensor<i32>, tensor<i32>, tensor<f32>, tensor<f32>)
      -> tensor<?x?x?x?xi32>
  return
}

// -----

func.func @qnn_conv2d_transpose_c8(%x: tensor<1x4x5x5xi8>, %w: tensor<6x2x3x3xi8>, %z: tensor<i32>,
    %s: tensor<f32>) {
  // expected-error @below {{weight must have the data's 4 input channels, but has 6 (C8)}}
  %y = qfft.qnn_conv2d_transpose %x, %w zero_points %z, %z scales %s, %s
      : (tensor<1x4x5x5xi8>, tensor<6x2x3x3xi8>, tensor<i32>, tensor<i32>, tensor<f32>, tensor<f32>)
      -> tensor<?x?x?x?xi32>
  return
}

// -----

func.func @qnn_conv2d_transpose_c9(%x: tensor<1x4x5x5xi8>, %w: tensor<4x2x3x3xi8>, %z: tensor<i32>,
    %s: tensor<f32>) {
  // expected-error @below {{kernel_size must have the weight's width of 3, but has 2 (C9)}}
  %y = qfft.qnn_conv2d_transpose %x, %w zero_points %z, %z scales %s, %s kernel_size [3, 2]
      : (tensor<1x4x5x5xi8>, tensor<4x2x3x3xi8>, tensor<i32>, tensor<i32>, tensor<f32>, tensor<f32>)
      -> tensor<?x?x?x?xi32>
  return
}

// -----

func.func @qnn_conv2d_transpose_c10(%x: tensor<1x4x5x5xi8>, %w: tensor<4x2x3x3xi8>, %z: tensor<i32>,
    %s: tensor<f32>) {
  // expected-error @below {{the result's height must be at least 1, but is -1 (C10)}}
  %y = qfft.qnn_conv2d_transpose %x, %w zero_points %z, %z scales %s, %s padding [4]
      : (tensor<1x4x5x5xi8>, tensor<4x2x3x3xi8>, tensor<i32>, tensor<i32>, tensor<f32>, tensor<f32>)
      -> tensor<?x?x?x?xi32>
  return
}

// -----

func.func @qnn_conv2d_transpose_c11(%x: tensor<1x4x5x5xi8>, %w: tensor<4x2x3x3xi8>, %z: tensor<i32>,
    %s: tensor<f32>, %b: tensor<3xi32>) {
  // expected-error @below {{bias must be a vector of 2 values, but is 'tensor<3xi32>' (C11)}}
  %y = qfft.qnn_conv2d_transpose %x, %w zero_points %z, %z scales %s, %s bias %b
      : (tensor<1x4x5x5xi8>, tensor<4x2x3x3xi8>, tensor<i32>, tensor<i32>, tensor<f32>, tensor<f32>,
      tensor<3xi32>) -> tensor<?x?x?x?xi32>
  return
}

// -----

func.func @qnn_conv2d_transpose_c12(%x: tensor<1x4x5x5xi8>, %w: tensor<4x2x3x3xi8>,
    %zx: tensor<2xi32>, %zw: tensor<i32>, %s: tensor<f32>) {
  // expected-error @below {{input_zero_point must have one element, but is 'tensor<2xi32>' (C12)}}
  %y = qfft.qnn_conv2d_transpose %x, %w zero_points %zx, %zw scales %s, %s
      : (tensor<1x4x5x5xi8>, tensor<4x2x3x3xi8>, tensor<2xi32>, tensor<i32>, tensor<f32>,
      tensor<f32>) -> tensor<?x?x?x?xi32>
  return
}

// -----

func.func @qnn_conv2d_transpose_c13(%x: tensor<1x4x5x5xi8>, %w: tensor<4x2x3x3xi8>, %z: tensor<i32>,
    %sx: tensor<f32>, %sw: tensor<3xf32>) {
  // expected-error @below {{kernel_scale must have one element or 2, but is 'tensor<3xf32>' (C13)}}
  %y = qfft.qnn_conv2d_transpose %x, %w zero_points %z, %z scales %sx, %sw
      : (tensor<1x4x5x5xi8>, tensor<4x2x3x3xi8>, tensor<i32>, tensor<i32>, tensor<f32>,
      tensor<3xf32>) -> tensor<?x?x?x?xi32>
  return
}

// -----

func.func @layout_transform_c1(%x: tensor<2x8xi8>) {
  // expected-error @below {{result must hold 'i8', but holds 'ui8' (C1)}}
  %y = qfft.layout_transform %x from <"NC"> to <"CN"> : (tensor<2x8xi8>) -> tensor<8x2xui8>
  return
}

// -----

func.func @layout_transform_c2(%x: tensor<2x8xi8>) {
  // expected-error @below {{dst_layout must have the axes NC, but is NW (C2)}}
  %y = qfft.layout_transform %x from <"NC"> to <"NW"> : (tensor<2x8xi8>) -> tensor<2x8xi8>
  return
}

// -----

func.func @layout_transform_c3(%x: tensor<2x2x3xi8>) {
  // expected-error @below {{input must have the rank and blocks of NC4c, but is 'tensor<2x2x3xi8>' (C3)}}
  %y = qfft.layout_transform %x from <"NC4c"> to <"NC"> : (tensor<2x2x3xi8>) -> tensor<2x8xi8>
  return
}

// -----

func.func @layout_transform_c4(%x: tensor<2x6xi8>) {
  // expected-error @below {{the blocks of NC4c must divide the axis C, but its size is 6 (C4)}}
  %y = qfft.layout_transform %x from <"NC"> to <"NC4c"> : (tensor<2x6xi8>) -> tensor<2x2x4xi8>
  return
}
