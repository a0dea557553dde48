// RUN: qfft-opt %s --split-input-file --verify-diagnostics

func.func @conv2d_c1(%x: tensor<1x4x5x5xf32>, %w: tensor<4x2x3x3xf16>) {
  // expected-error @below {{weight must hold 'f32', but holds 'f16' (C1)}}
  %y = qfft.conv2d %x, %w
      : (tensor<1x4x5x5xf32>, tensor<4x2x3x3xf16>) -> tensor<?x?x?x?xf32>
  return
}

// -----

func.func @conv2d_c2(%x: tensor<1x4x5x5xf32>, %w: tensor<2x4x3x3xf32>) {
  // expected-error @below {{strides must be at least 1, but is 0 (C2)}}
  %y = qfft.conv2d %x, %w strides [1, 0]
      : (tensor<1x4x5x5xf32>, tensor<2x4x3x3xf32>) -> tensor<?x?x?x?xf32>
  return
}

// -----

func.func @conv2d_c3(%x: tensor<1x4x5x5xf32>, %w: tensor<2x4x3x3xf32>) {
  // expected-error @below {{padding must have one, two or four entries, but has 3 (C3)}}
  %y = qfft.conv2d %x, %w padding [1, 1, 1]
      : (tensor<1x4x5x5xf32>, tensor<2x4x3x3xf32>) -> tensor<?x?x?x?xf32>
  return
}

// -----

func.func @conv2d_c5(%x: tensor<1x4x5x5xf32>, %w: tensor<2x4x3x3xf32>) {
  // expected-error @below {{data_layout must have the axes NCHW, but is NCDHW (C5)}}
  %y = qfft.conv2d %x, %w data_layout<"NCDHW">
      : (tensor<1x4x5x5xf32>, tensor<2x4x3x3xf32>) -> tensor<?x?x?x?xf32>
  return
}

// -----

func.func @conv2d_c6(%x: tensor<1x4x5x5xf32>, %w: tensor<2x4x3x3xf32>) {
  // expected-error @below {{data must have the rank and blocks of NCHW4c, but is 'tensor<1x4x5x5xf32>' (C6)}}
  %y = qfft.conv2d %x, %w data_layout<"NCHW4c">
      : (tensor<1x4x5x5xf32>, tensor<2x4x3x3xf32>) -> tensor<?x?x?x?xf32>
  return
}

// -----

func.func @conv2d_c7(%x: tensor<1x4x5x5xf32>, %w: tensor<3x2x3x3xf32>) {
  // expected-error @below {{groups must divide the 3 output channels, but is 2 (C7)}}
  %y = qfft.conv2d %x, %w groups 2
      : (tensor<1x4x5x5xf32>, tensor<3x2x3x3xf32>) -> tensor<?x?x?x?xf32>
  return
}

// -----

func.func @conv2d_c8(%x: tensor<1x4x5x5xf32>, %w: tensor<4x2x3x3xf32>) {
  // expected-error @below {{weight must have a group's 4 input channels, but has 2 (C8)}}
  %y = qfft.conv2d %x, %w
      : (tensor<1x4x5x5xf32>, tensor<4x2x3x3xf32>) -> tensor<?x?x?x?xf32>
  return
}

// -----

func.func @conv2d_c9(%x: tensor<1x4x5x5xf32>, %w: tensor<2x4x3x3xf32>) {
  // expected-error @below {{channels must be the weight's 2, but is 5 (C9)}}
  %y = qfft.conv2d %x, %w channels 5
      : (tensor<1x4x5x5xf32>, tensor<2x4x3x3xf32>) -> tensor<?x?x?x?xf32>
  return
}

// -----

func.func @conv2d_c10(%x: tensor<1x4x5x5xf32>, %w: tensor<2x4x3x3xf32>) {
  // expected-error @below {{the result's height must be at least 1, but is -1 (C10)}}
  %y = qfft.conv2d %x, %w dilation [3, 1]
      : (tensor<1x4x5x5xf32>, tensor<2x4x3x3xf32>) -> tensor<?x?x?x?xf32>
  return
}

// -----

func.func @conv2d_c11(%x: tensor<1x4x5x5xf32>, %w: tensor<2x4x3x3xf32>, %b: tensor<3xf32>) {
  // expected-error @below {{bias must be a vector of 2 values, but is 'tensor<3xf32>' (C11)}}
  %y = qfft.conv2d %x, %w bias %b
      : (tensor<1x4x5x5xf32>, tensor<2x4x3x3xf32>, tensor<3xf32>) -> tensor<?x?x?x?xf32>
  return
}

// -----

func.func @two_strides_in_3d(%x: tensor<1x4x5x5x5xf32>, %w: tensor<2x4x3x3x3xf32>) {
  // expected-error @below {{strides must have three entries, but has 2 (C2)}}
  %y = qfft.conv3d %x, %w strides [1, 1]
      : (tensor<1x4x5x5x5xf32>, tensor<2x4x3x3x3xf32>) -> tensor<?x?x?x?x?xf32>
  return
}

// -----

func.func @dynamic_depth(%x: tensor<1x4x5x5x5xf32>, %w: tensor<2x4x?x3x3xf32>) {
  // expected-error @below {{the weight's depth must be static (C10)}}
  %y = qfft.conv3d %x, %w
      : (tensor<1x4x5x5x5xf32>, tensor<2x4x?x3x3xf32>) -> tensor<?x?x?x?x?xf32>
  return
}
