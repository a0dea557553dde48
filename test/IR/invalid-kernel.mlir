// RUN: qfft-opt %s --split-input-file --verify-diagnostics

!t = tensor<8x8xcomplex<f32>>
func.func @no_reason(%x: !t) -> !t {
  // expected-error @+1 {{must have a reason for each result}}
  %y = qfft.kernel %x because [] : (!t) -> !t {
  ^bb0(%a: !t):
    %0 = qfft.fft_c2c %a : (!t) -> !t
    qfft.yield %0 : !t
  }
  return %y : !t
}

// -----

!t = tensor<8x8xcomplex<f32>>
func.func @other_arguments(%x: !t) -> !t {
  // expected-error @+1 {{must have a block argument for each operand}}
  %y = qfft.kernel %x, %x because [""] : (!t, !t) -> !t {
  ^bb0(%a: !t):
    %0 = qfft.fft_c2c %a : (!t) -> !t
    qfft.yield %0 : !t
  }
  return %y : !t
}

// -----

!t = tensor<8x8xcomplex<f32>>
func.func @no_common_rows(%x: !t) -> !t {
  // expected-error @+1 {{cannot be emitted: the ops that would share a kernel have no axis of rows in common}}
  %y = qfft.kernel %x because [""] : (!t) -> !t {
  ^bb0(%a: !t):
    %0 = qfft.fft_c2c %a dims [1] : (!t) -> !t
    %1 = qfft.fft_c2c %0 dims [0] : (!t) -> !t
    qfft.yield %1 : !t
  }
  return %y : !t
}

// -----

!t = tensor<1x1x?x?xf32>
func.func @no_tuned_kernel(%x: !t, %w: !t) -> !t {
  // expected-error @+1 {{cannot be emitted: no kernel computes qfft.conv2d_transpose}}
  %y = qfft.kernel %x, %w because [""] : (!t, !t) -> !t {
  ^bb0(%a: !t, %b: !t):
    %0 = qfft.conv2d_transpose %a, %b : (!t, !t) -> !t
    qfft.yield %0 : !t
  }
  return %y : !t
}

// -----

!t = tensor<1x1x2x2xf32>
!w = tensor<1x1x1x1xf32>
func.func @two_convolutions(%x: !t, %w: !w) -> !t {
  // expected-error @+1 {{qfft.conv2d_transpose shares a kernel with no other transform or convolution}}
  %y = qfft.kernel %x, %w because [""] : (!t, !w) -> !t {
  ^bb0(%a: !t, %b: !w):
    %0 = qfft.conv2d_transpose %a, %b : (!t, !w) -> !t
    %1 = qfft.conv2d_transpose %0, %b : (!t, !w) -> !t
    qfft.yield %1 : !t
  }
  return %y : !t
}

// -----

!t = tensor<8x8xcomplex<f32>>
func.func @element_of_what_is_not_stored(%x: !t, %i: index) -> !t {
  %y = qfft.kernel %x, %i because [""] : (!t, index) -> !t {
  ^bb0(%a: !t, %j: index):
    %0 = qfft.fft_c2c %a : (!t) -> !t
    // expected-error @+1 {{reads a tensor that its kernel does not store}}
    %1 = tensor.extract %0[%j, %j] : !t
    qfft.yield %0 : !t
  }
  return %y : !t
}

// -----

!t = tensor<8x8xcomplex<f32>>
func.func @plan_of_another_length(%x: !t) -> !t {
  %y = qfft.kernel %x because [""] : (!t) -> !t {
  ^bb0(%a: !t):
    // expected-error @+1 {{plan}}
    %0 = qfft.fft_c2c %a dims [1] {qfft.plan = "rows4(9)"} : (!t) -> !t
    qfft.yield %0 : !t
  }
  return %y : !t
}
