// RUN: qfft-opt %s --split-input-file --verify-diagnostics --verify-roundtrip | FileCheck %s

// CHECK: #qfft.target<cpu = "generic", triple = "aarch64-linux-gnu", threads = 2, emulate = "neoverse-n1">
module attributes {qfft.target = #qfft.target<
    threads = 2, emulate = "neoverse-n1", triple = "aarch64-linux-gnu", cpu = "generic">} {}

// -----

// CHECK: qfft.target = #qfft.target<>
module attributes {qfft.target = #qfft.target<threads = 1>} {}

// -----

// CHECK: qfft.fft_c2c %arg0 {qfft.fused, qfft.plan = "rows1(8)"}
func.func @decisions(%x: tensor<8xcomplex<f32>>) {
  %y = qfft.fft_c2c %x {qfft.fused, qfft.plan = "rows1(8)"}
      : (tensor<8xcomplex<f32>>) -> tensor<8xcomplex<f32>>
  return
}

// -----

// CHECK: #qfft.layout<"OIHW4i16o4i">
module attributes {test.layout = #qfft.layout<"OIHW4i16o4i">} {}

// -----

// expected-error @below {{layout "NCHC"}}
module attributes {test.layout = #qfft.layout<"NCHC">} {}

// -----

// expected-error @below {{layout "NHW4c"}}
module attributes {test.layout = #qfft.layout<"NHW4c">} {}

// -----

// expected-error @below {{layout "NCHW0c"}}
module attributes {test.layout = #qfft.layout<"NCHW0c">} {}

// -----

// expected-error @below {{"qfft.target" must be a #qfft.target on a module}}
func.func private @misplaced() attributes {qfft.target = #qfft.target<>}

// -----

// expected-error @below {{"qfft.plan" must be a string, but is 8}}
module attributes {qfft.plan = 8} {}

// -----

// expected-error @below {{has the unknown attribute "qfft.plans"}}
module attributes {qfft.plans = "8"} {}
