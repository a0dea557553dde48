qfft_add_library(Lowerings
  ToLinalg/Convolution.cpp
  ToLinalg/Fourier.cpp
  ToLinalg/Matrices.cpp
  ToLinalg/MatrixFft.cpp
  ToLinalg/Movement.cpp
  ToLinalg/Pass.cpp
  ToLinalg/Quantization.cpp
  ToLinalg/Range.cpp
  ToLinalg/Scale.cpp
  ToPrimitives/Decompose.cpp
  ToPrimitives/Rescale.cpp
  ToPrimitives/Volumes.cpp
  LINK QFFT::Builders)

# This target promises every pass of qfft/Conversion/Passes.h, the tuned one too.
qfft_add_library(Conversion
  ToQFFT/ExpandComposites.cpp
  ToQFFT/Import.cpp
  ToQFFT/LowerTosa.cpp
  ToQFFT/Passes.cpp
  ToQFFT/Quant.cpp
  ToQFFT/Stablehlo.cpp
  ToQFFT/StripQuantTypes.cpp
  ToQFFT/Tosa.cpp
  LINK QFFT::Codegen)
