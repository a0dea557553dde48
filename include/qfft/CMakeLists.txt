include_directories(${MLIR_INCLUDE_DIRS} ${PROJECT_SOURCE_DIR}/include)

set(LLVM_TARGET_DEFINITIONS IR/Ops.td)
mlir_tablegen(IR/Ops.h.inc -gen-op-decls)
mlir_tablegen(IR/Ops.cpp.inc -gen-op-defs)
mlir_tablegen(IR/OpsDialect.h.inc -gen-dialect-decls -dialect=qfft)
mlir_tablegen(IR/OpsDialect.cpp.inc -gen-dialect-defs -dialect=qfft)
mlir_tablegen(IR/OpsEnums.h.inc -gen-enum-decls)
mlir_tablegen(IR/OpsEnums.cpp.inc -gen-enum-defs)
mlir_tablegen(IR/OpsAttributes.h.inc -gen-attrdef-decls -attrdefs-dialect=qfft)
mlir_tablegen(IR/OpsAttributes.cpp.inc -gen-attrdef-defs -attrdefs-dialect=qfft)

foreach(group IR Layout)
  set(LLVM_TARGET_DEFINITIONS ${group}/Interfaces.td)
  mlir_tablegen(${group}/Interfaces.h.inc -gen-op-interface-decls)
  mlir_tablegen(${group}/Interfaces.cpp.inc -gen-op-interface-defs)
endforeach()

foreach(group Transforms Conversion Layout Pipelines)
  set(LLVM_TARGET_DEFINITIONS ${group}/Passes.td)
  mlir_tablegen(${group}/Passes.h.inc -gen-pass-decls -name QFFT${group})
endforeach()

add_public_tablegen_target(QFFTGeneratedHeaders)
