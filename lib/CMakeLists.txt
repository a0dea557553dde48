if(QFFT_PRECOMPILE_HEADERS)
  file(CONFIGURE OUTPUT Precompiled.cpp CONTENT "")
  add_library(QFFTPrecompiled STATIC ${CMAKE_CURRENT_BINARY_DIR}/Precompiled.cpp)
  target_link_libraries(QFFTPrecompiled PRIVATE QFFTUpstream)
  set_target_properties(QFFTPrecompiled PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(QFFTPrecompiled PRIVATE -fPIC)
  target_precompile_headers(QFFTPrecompiled PRIVATE
    <mlir/Dialect/Arith/IR/Arith.h>
    <mlir/Dialect/Bufferization/IR/Bufferization.h>
    <mlir/Dialect/Complex/IR/Complex.h>
    <mlir/Dialect/ControlFlow/IR/ControlFlowOps.h>
    <mlir/Dialect/Func/IR/FuncOps.h>
    <mlir/Dialect/LLVMIR/LLVMDialect.h>
    <mlir/Dialect/Linalg/IR/Linalg.h>
    <mlir/Dialect/Math/IR/Math.h>
    <mlir/Dialect/MemRef/IR/MemRef.h>
    <mlir/Dialect/SCF/IR/SCF.h>
    <mlir/Dialect/Tensor/IR/Tensor.h>
    <mlir/Dialect/Vector/IR/VectorOps.h>
    <mlir/IR/Remarks.h>
    <mlir/Pass/PassManager.h>
    <mlir/Transforms/DialectConversion.h>
    <mlir/Transforms/GreedyPatternRewriteDriver.h>)
endif()

# Each folder depends only on those above it.
add_subdirectory(Support)
add_subdirectory(IR)
add_subdirectory(Builders)
add_subdirectory(Conversion)
add_subdirectory(Transforms)
add_subdirectory(Layout)
add_subdirectory(Codegen)
add_subdirectory(Backend)
add_subdirectory(Pipelines)
add_subdirectory(Execution)
add_subdirectory(CAPI)
