// Line tables, names for perf, and MLIR's flags for timing and printing.

// RUN: qfft-compile %s -g -o %t.o && llvm-dwarfdump --debug-line %t.o > %t.lines
// RUN: FileCheck %s --check-prefix=LINES < %t.lines
// RUN: qfft-compile %s -g --triple aarch64-linux-gnu -o %t.o
// RUN: llvm-dwarfdump --debug-line %t.o | FileCheck %s --check-prefix=LINES
// RUN: qfft-compile %s -g --threads 2 --cpu host -o %t.so
// RUN: qfft-compile %s -o %t.o && llvm-readelf -S %t.o | not grep debug_line

// RUN: sh -c 'echo $$ > %t.pid && exec qfft-run %s -g --benchmark' > /dev/null
// RUN: sh -c 'mv /tmp/perf-$(cat %t.pid).map %t.map' && FileCheck %s --check-prefix=PERF < %t.map
// RUN: sh -c 'echo $$ > %t.pid && exec env QFFT_PERF_MAP=1 qfft-run %s --benchmark' > /dev/null
// RUN: sh -c 'mv /tmp/perf-$(cat %t.pid).map %t.map' && FileCheck %s --check-prefix=PLAIN < %t.map
// PLAIN: {{^[0-9a-f]+ [0-9a-f]+}} spectra

// RUN: qfft-compile %s -o %t.o --mlir-timing --mlir-print-ir-after=qfft-form-kernels 2>&1 | FileCheck %s
// CHECK: IR Dump After FormKernelsPass
// CHECK: qfft.kernel
// CHECK: Execution time report
// CHECK: FormKernelsPass
// CHECK: Generate machine code

// LINES: name: "inside.mlir"
func.func @spectra() -> tensor<512x1024xcomplex<f32>> {
  %ramp = qfft.fftfreq 524288 : () -> tensor<524288xf32>
  %x = tensor.expand_shape %ramp [[0, 1]] output_shape [512, 1024] : tensor<524288xf32> into tensor<512x1024xf32>
  // LINES-DAG: {{^0x[0-9a-f]+ +}}[[#@LINE+2]]{{ }}
  // PERF-DAG: spectra{{.*}} inside.mlir:[[#@LINE+1]]
  %root = math.sqrt %x : tensor<512x1024xf32>
  // LINES-DAG: {{^0x[0-9a-f]+ +}}[[#@LINE+2]]{{ }}
  // PERF-DAG: spectra{{.*}} inside.mlir:[[#@LINE+1]]
  %y = qfft.fft %root : (tensor<512x1024xf32>) -> tensor<512x1024xcomplex<f32>>
  return %y : tensor<512x1024xcomplex<f32>>
}
