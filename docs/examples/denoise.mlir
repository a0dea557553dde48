// The STFT and its inverse around a model that takes one frame a call. %window
// is the square root of a periodic Hann window.

!bins = tensor<?x257xcomplex<f32>>
!pairs = tensor<?x257x2xf32>

func.func @analyse(%signal: tensor<?xf32>, %window: tensor<512xf32>) -> !pairs {
  %bins = qfft.stft %signal window %window n_fft 512 hop 256
      : (tensor<?xf32>, tensor<512xf32>) -> !bins
  %pairs = qfft.view_as_real %bins : (!bins) -> !pairs
  return %pairs : !pairs
}

func.func @synthesise(%pairs: !pairs, %window: tensor<512xf32>) -> tensor<?xf32> {
  %bins = qfft.view_as_complex %pairs : (!pairs) -> !bins
  %signal = qfft.istft %bins window %window n_fft 512 hop 256
      : (!bins, tensor<512xf32>) -> tensor<?xf32>
  return %signal : tensor<?xf32>
}
