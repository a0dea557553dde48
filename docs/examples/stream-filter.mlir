// Filters audio block by block: STFT, a gain for each bin, inverse STFT. Frames
// have 512 samples and lie 256 apart, so a block is any multiple of 256 samples,
// and the output lags by 256. Both state arguments start as zeros; pass each
// call the last two results of the call before.

!half = tensor<256xf32>
!frames = tensor<?x512xf32>
!spectra = tensor<?x257xcomplex<f32>>

// %window is the square root of a periodic Hann window.
func.func @stream_filter(%block: tensor<?xf32>, %gains: tensor<257xf32>, %window: tensor<512xf32>,
                         %last_input: !half, %overlap: !half) -> (tensor<?xf32>, !half, !half) {
  %c0 = arith.constant 0 : index
  %count = tensor.dim %block, %c0 : tensor<?xf32>
  %signal = tensor.concat dim(0) %last_input, %block : (!half, tensor<?xf32>) -> tensor<?xf32>

  %0 = qfft.frame %signal frame_length 512 hop 256 : (tensor<?xf32>) -> !frames
  %1 = qfft.scale %0, %window : (!frames, tensor<512xf32>) -> !frames
  %2 = qfft.rfft %1 : (!frames) -> !spectra
  %3 = qfft.scale %2, %gains : (!spectra, tensor<257xf32>) -> !spectra
  %4 = qfft.irfft %3 : (!spectra) -> !frames
  %5 = qfft.scale %4, %window : (!frames, tensor<512xf32>) -> !frames
  %sum = qfft.overlap_add %5 hop 256 : (!frames) -> tensor<?xf32>

  // The last block's final frame reaches into this one, as this one's will into the next.
  %start = tensor.extract_slice %sum[0] [256] [1] : tensor<?xf32> to !half
  %joined = arith.addf %overlap, %start : !half
  %whole = tensor.insert_slice %joined into %sum[0] [256] [1] : !half into tensor<?xf32>
  %output = tensor.extract_slice %whole[0] [%count] [1] : tensor<?xf32> to tensor<?xf32>
  %next_overlap = tensor.extract_slice %whole[%count] [256] [1] : tensor<?xf32> to !half
  %next_input = tensor.extract_slice %signal[%count] [256] [1] : tensor<?xf32> to !half
  return %output, %next_input, %next_overlap : tensor<?xf32>, !half, !half
}
