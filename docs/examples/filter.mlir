// Filters a whole signal: STFT, a gain for each bin, inverse STFT. With --stream,
// the compiler derives the function of one chunk.

!signal = tensor<?xf32>
!spectra = tensor<?x257xcomplex<f32>>

func.func @filter(%signal: !signal, %gains: tensor<257xf32>, %window: tensor<512xf32>) -> !signal {
  %c0 = arith.constant 0 : index
  %length = tensor.dim %signal, %c0 : !signal
  %spectra = qfft.stft %signal window %window n_fft 512 hop 128
      : (!signal, tensor<512xf32>) -> !spectra
  %kept = qfft.scale %spectra, %gains : (!spectra, tensor<257xf32>) -> !spectra
  %filtered = qfft.istft %kept window %window length %length n_fft 512 hop 128
      : (!spectra, tensor<512xf32>, index) -> !signal
  return %filtered : !signal
}
