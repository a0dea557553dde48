cmake_minimum_required(VERSION 3.20)
project(denoiser LANGUAGES C)

find_package(QFFT REQUIRED)
qfft_add_kernel(gtcrn ${MODELS}/gtcrn.onnx)
qfft_add_kernel(transforms ${EXAMPLES}/denoise.mlir)
add_executable(denoise ${EXAMPLES}/denoise.c)
target_link_libraries(denoise PRIVATE gtcrn transforms sndfile)
