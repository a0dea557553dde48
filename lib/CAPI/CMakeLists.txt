qfft_add_library(CAPI QFFT.cpp LINK QFFT::Execution)

# The shared MLIR lacks the C API, and MLIR's own target for it would bring a
# second, static MLIR along.
if(TARGET MLIR)
  target_link_libraries(QFFTCAPI INTERFACE $<TARGET_FILE:MLIRCAPIIR> QFFTUpstream)
else()
  target_link_libraries(QFFTCAPI INTERFACE MLIRCAPIIR)
endif()
