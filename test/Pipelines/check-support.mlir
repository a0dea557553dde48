// RUN: qfft-opt %s --qfft-to-llvm --allow-unregistered-dialect --split-input-file --verify-diagnostics

// Upstream would fold the two casts away.
!q = tensor<4x!quant.uniform<i2:f32, 0.5>>
func.func @narrow_storage(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-remark @below {{its storage is not i4, u4, i8, u8, i16, u16 or i32}}
  // expected-error @below {{'quant.qcast' op has no lowering in the qfft pipeline}}
  %q = quant.qcast %x : tensor<4xf32> to !q
  // expected-remark @below {{its storage is not i4, u4, i8, u8, i16, u16 or i32}}
  %y = quant.dcast %q : !q to tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// An op that would be dead is named too, once for each kind.
func.func @other_dialects(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{'stablehlo.abs' op has no lowering in the qfft pipeline; convert the program with qfft-stablehlo}}
  %0 = "stablehlo.abs"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %1 = "stablehlo.abs"(%0) : (tensor<4xf32>) -> tensor<4xf32>
  // expected-error @below {{'mine.log' op has no lowering in the qfft pipeline}}
  "mine.log"(%x) : (tensor<4xf32>) -> ()
  return %x : tensor<4xf32>
}

// -----

func.func @other_floats(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{has the type 'tensor<4xf4E2M1FN>', which qfft cannot compile}}
  %narrow = arith.truncf %x : tensor<4xf32> to tensor<4xf4E2M1FN>
  %y = arith.extf %narrow : tensor<4xf4E2M1FN> to tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

ml_program.global private mutable @last(dense<7.0> : tensor<4xf32>) : tensor<4xf32>
func.func @delay(%x: tensor<4xf32>) -> tensor<4xf32> {
  %old = ml_program.global_load @last : tensor<4xf32>
  // expected-error @below {{keeps state between calls, but compiled code is re-entrant}}
  ml_program.global_store @last = %x : tensor<4xf32>
  return %old : tensor<4xf32>
}

// -----

memref.global "private" @last : memref<f32> = dense<7.0>
func.func @delay(%x: f32) -> f32 {
  %last = memref.get_global @last : memref<f32>
  %old = memref.load %last[] : memref<f32>
  // expected-error @below {{this writes to the global @last, but compiled code is re-entrant}}
  memref.store %x, %last[] : memref<f32>
  return %old : f32
}

// -----

// expected-error @below {{has no elements for its value}}
memref.global "private" @unset : memref<f32> = uninitialized

// -----

// The header would declare %out as const.
func.func @out_parameter(%x: tensor<4xf32>, %out: memref<4xf32>) {
  %y = qfft.fftshift %x : (tensor<4xf32>) -> tensor<4xf32>
  // expected-error @below {{this writes to argument 1, but the C ABI only reads arguments}}
  bufferization.materialize_in_destination %y in restrict writable %out
      : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// -----

func.func @plans(%x: tensor<8xf32>) -> tensor<8xf32> {
  // expected-error @below {{has an invalid qfft.plan}}
  %dead = qfft.rfft %x {qfft.plan = "nonsense"} : (tensor<8xf32>) -> tensor<5xcomplex<f32>>
  // expected-warning @below {{the qfft.plan is ignored, as qfft.fftshift has no plans}}
  %y = qfft.fftshift %x {qfft.plan = "rows4(8)"} : (tensor<8xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

func.func @dropped_conversions(%x: tensor<8xf32>) -> (tensor<8xf16>, tensor<8xi8>) {
  // expected-error @below {{rounds toward_zero, but qfft rounds only to_nearest_even}}
  %rounded = arith.truncf %x toward_zero : tensor<8xf32> to tensor<8xf16>
  // expected-error @below {{has no meaning from 'f32' to 'i8'}}
  %cast = builtin.unrealized_conversion_cast %x : tensor<8xf32> to tensor<8xi8>
  return %rounded, %cast : tensor<8xf16>, tensor<8xi8>
}
