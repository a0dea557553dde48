// RUN: qfft-opt %s --qfft-to-llvm --remarks -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not="C library"

// CHECK: the result of math.exp is stored
// CHECK: math.exp calls the C library for each element
func.func @call(%x: tensor<64xf32>) -> tensor<64xf32> {
  %y = math.exp %x : tensor<64xf32>
  return %y : tensor<64xf32>
}

func.func @vector_code(%x: tensor<64xf32>) -> tensor<64xf32> {
  %two = arith.constant dense<2.0> : tensor<64xf32>
  %0 = math.exp %x fastmath<afn> : tensor<64xf32>
  %1 = math.tanh %0 : tensor<64xf32>
  %2 = math.powf %1, %two : tensor<64xf32>
  %3 = math.sqrt %2 : tensor<64xf32>
  return %3 : tensor<64xf32>
}
