// The spectra of a signal's frames. The f16 input shows whether a run-time library is needed.
func.func @spectra(%x: tensor<?xf16>, %gain: f32) -> tensor<?x257xcomplex<f32>> {
  %frames = qfft.frame %x frame_length 512 hop 256 : (tensor<?xf16>) -> tensor<?x512xf16>
  %bins = qfft.rfft %frames : (tensor<?x512xf16>) -> tensor<?x257xcomplex<f32>>
  %factor = tensor.from_elements %gain : tensor<f32>
  %y = qfft.scale %bins, %factor
      : (tensor<?x257xcomplex<f32>>, tensor<f32>) -> tensor<?x257xcomplex<f32>>
  return %y : tensor<?x257xcomplex<f32>>
}
