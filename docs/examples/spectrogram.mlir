// The power spectrogram of 16-bit speech: frames of 400 samples, 160 apart,
// under a Hann window. All but the making of the window is one kernel.

#each = affine_map<(frame, bin) -> (frame, bin)>

func.func @spectrogram(%pcm: tensor<?xi16>) -> tensor<?x201xf32> {
  %step = arith.constant dense<3.0517578125e-5> : tensor<f32> // 1 / 32768
  %zero = arith.constant dense<0> : tensor<i32>
  %signal = qfft.dequantize %pcm scale %step zero_point %zero
      : (tensor<?xi16>, tensor<f32>, tensor<i32>) -> tensor<?xf32>

  %frames = qfft.frame %signal frame_length 400 hop 160
      : (tensor<?xf32>) -> tensor<?x400xf32>
  %window = func.call @hann() : () -> tensor<400xf32>
  %windowed = qfft.scale %frames, %window
      : (tensor<?x400xf32>, tensor<400xf32>) -> tensor<?x400xf32>
  %spectra = qfft.fft_r2c %windowed
      : (tensor<?x400xf32>) -> tensor<?x201xcomplex<f32>>

  %c0 = arith.constant 0 : index
  %count = tensor.dim %spectra, %c0 : tensor<?x201xcomplex<f32>>
  %empty = tensor.empty(%count) : tensor<?x201xf32>
  %power = linalg.generic
      {indexing_maps = [#each, #each], iterator_types = ["parallel", "parallel"]}
      ins(%spectra : tensor<?x201xcomplex<f32>>) outs(%empty : tensor<?x201xf32>) {
  ^bb0(%bin: complex<f32>, %unused: f32):
    %re = complex.re %bin : complex<f32>
    %im = complex.im %bin : complex<f32>
    %re2 = arith.mulf %re, %re : f32
    %im2 = arith.mulf %im, %im : f32
    %sum = arith.addf %re2, %im2 : f32
    linalg.yield %sum : f32
  } -> tensor<?x201xf32>
  return %power : tensor<?x201xf32>
}

// The periodic Hann window: sin(pi * j / 400)^2.
func.func private @hann() -> tensor<400xf32> {
  %radians_per_sample = arith.constant 0.007853981633974483 : f64
  %empty = tensor.empty() : tensor<400xf32>
  %window = linalg.generic
      {indexing_maps = [affine_map<(j) -> (j)>], iterator_types = ["parallel"]}
      outs(%empty : tensor<400xf32>) {
  ^bb0(%unused: f32):
    %j = linalg.index 0 : index
    %integer = arith.index_cast %j : index to i32
    %sample = arith.sitofp %integer : i32 to f64
    %angle = arith.mulf %sample, %radians_per_sample : f64
    %sine = math.sin %angle : f64
    %square = arith.mulf %sine, %sine : f64
    %value = arith.truncf %square : f64 to f32
    linalg.yield %value : f32
  } -> tensor<400xf32>
  return %window : tensor<400xf32>
}
