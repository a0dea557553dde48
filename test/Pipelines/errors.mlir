// RUN: qfft-opt %s --qfft-to-llvm --split-input-file --verify-diagnostics
// RUN: qfft-opt %s --qfft-to-llvm=portable=true --split-input-file --verify-diagnostics

func.func @size_from_contents(%sizes: tensor<index>) -> tensor<?xf32> {
  %n = tensor.extract %sizes[] : tensor<index>
  // expected-error @below {{a size here depends on tensor contents}}
  %y = qfft.fftfreq %n : (index) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

func.func @recursive(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{the call to @recursive cannot be inlined; is it recursive?}}
  %y = call @recursive(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @f() {
  return
}

// expected-error @below {{this name is needed for the C ABI of @f}}
func.func @f_workspace_size() {
  return
}

// -----

func.func @inferred_size_breaks_a_rule() -> tensor<?x8xf32> {
  %x = qfft.rfftfreq 8 : () -> tensor<?xf32>
  // expected-error @below {{the signal must hold one frame of 8 samples, but has 5 (C4)}}
  %y = qfft.frame %x frame_length 8 hop 4 : (tensor<?xf32>) -> tensor<?x8xf32>
  return %y : tensor<?x8xf32>
}

// -----

func.func private @external(tensor<4xf32>) -> tensor<4xf32>

func.func @missing_body(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{@external has no body}}
  %y = call @external(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
