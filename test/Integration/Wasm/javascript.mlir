// RUN: rm -rf %t && mkdir -p "%t/a #1" && cp %S/Inputs/calls.mjs %S/Inputs/types.mts %t
// RUN: qfft-compile %s --triple wasm32 -o "%t/a #1/functions.wasm" --js %t/functions.mjs
// RUN: qfft-compile %examples/filter.mlir --stream --symbol-prefix app_ -o %t/filter.wasm \
// RUN:   --js %t/filter.mjs
// RUN: node %t/calls.mjs
// RUN: %if tsc %{ tsc --noEmit --strict --target es2022 --module node16 --typeRoots %t/none %t/types.mts %}

func.func @main(%x: tensor<?x4xf32>) -> tensor<?x3xcomplex<f32>> {
  %y = qfft.rfft %x : (tensor<?x4xf32>) -> tensor<?x3xcomplex<f32>>
  return %y : tensor<?x3xcomplex<f32>>
}

func.func @any_length(%x: tensor<?x?xcomplex<f64>>) -> tensor<?x?xcomplex<f64>> {
  %y = qfft.fft %x : (tensor<?x?xcomplex<f64>>) -> tensor<?x?xcomplex<f64>>
  return %y : tensor<?x?xcomplex<f64>>
}

func.func @scalars(%n: index, %byte: i8, %flag: i1, %x: f32) -> (tensor<?xi8>, index, i1, f32)
    attributes {input_names = ["function", "in", "flag", "x"]} {
  %bytes = tensor.splat %byte[%n] : tensor<?xi8>
  %y = math.exp %x : f32
  return %bytes, %n, %flag, %y : tensor<?xi8>, index, i1, f32
}

func.func @nibbles(%x: tensor<3xf32>) -> tensor<3xi4> {
  %scale = arith.constant dense<0.5> : tensor<f32>
  %zero = arith.constant dense<0> : tensor<i32>
  %y = qfft.quantize %x scale %scale zero_point %zero
      : (tensor<3xf32>, tensor<f32>, tensor<i32>) -> tensor<3xi4>
  return %y : tensor<3xi4>
}

func.func @positive(%x: tensor<1xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %first = tensor.extract %x[%c0] : tensor<1xi32>
  %holds = arith.cmpi sgt, %first, %zero : i32
  cf.assert %holds, "positive"
  return %first : i32
}
