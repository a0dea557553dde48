// RUN: qfft-opt %s --resolve-ranked-shaped-type-result-dims --inline \
// RUN:   | FileCheck %s --implicit-check-not=qfft.

// Sizes follow from the operands' sizes, without the ops. Inlining then evaluates the formulas.

func.func private @sizes(%signal: tensor<?xf32>, %image: tensor<1x4x?x?xf32>, %n: index)
    -> (index, index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %frames = qfft.frame %signal frame_length 8 hop 3 : (tensor<?xf32>) -> tensor<?x8xf32>
  %sum = qfft.overlap_add %frames hop 2 : (tensor<?x8xf32>) -> tensor<?xf32>
  %spectra = qfft.stft %signal n_fft 16 : (tensor<?xf32>) -> tensor<?x9xcomplex<f32>>
  %bins = qfft.rfft %signal lengths [%n] : (tensor<?xf32>, index) -> tensor<?xcomplex<f32>>
  %w = arith.constant dense<1.0> : tensor<4x2x3x3xf32>
  %large = qfft.conv2d_transpose %image, %w strides [1, 2] padding [1] output_padding [0, 1]
      : (tensor<1x4x?x?xf32>, tensor<4x2x3x3xf32>) -> tensor<1x2x?x?xf32>
  %0 = tensor.dim %frames, %c0 : tensor<?x8xf32>
  %1 = tensor.dim %sum, %c0 : tensor<?xf32>
  %2 = tensor.dim %spectra, %c0 : tensor<?x9xcomplex<f32>>
  %3 = tensor.dim %bins, %c0 : tensor<?xcomplex<f32>>
  %4 = tensor.dim %large, %c3 : tensor<1x2x?x?xf32>
  return %0, %1, %2, %3, %4 : index, index, index, index, index
}

// CHECK: return %c31, %c68, %c26, %c11, %c14
func.func @evaluate(%signal: tensor<100xf32>, %image: tensor<1x4x5x7xf32>)
    -> (index, index, index, index, index) {
  %n = arith.constant 21 : index
  %a = tensor.cast %signal : tensor<100xf32> to tensor<?xf32>
  %b = tensor.cast %image : tensor<1x4x5x7xf32> to tensor<1x4x?x?xf32>
  %sizes:5 = call @sizes(%a, %b, %n)
      : (tensor<?xf32>, tensor<1x4x?x?xf32>, index) -> (index, index, index, index, index)
  return %sizes#0, %sizes#1, %sizes#2, %sizes#3, %sizes#4 : index, index, index, index, index
}
