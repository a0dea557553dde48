// RUN: qfft-opt %s --allow-unregistered-dialect --qfft-to-vector="cpu=znver4 triple=x86_64-linux-gnu" \
// RUN:   | FileCheck %s --check-prefixes=CHECK,ALL --implicit-check-not='{{[ #{]qfft\.}}'
// RUN: qfft-opt %s --allow-unregistered-dialect --qfft-to-vector="cpu=znver4 triple=x86_64-linux-gnu keep-host-ops" \
// RUN:   | FileCheck %s --check-prefixes=CHECK,KEEP --implicit-check-not='{{[ #{]qfft\.}}'

// Buffer deallocation takes a call, but not llvm.call_intrinsic.
// CHECK: func private @llvm.x86.avx512.vpdp

// The result is allocated in front of the kernel, where a host can free it early. The signature
// stays, although the size is known.
// CHECK-LABEL: func private @spectrum(%{{.*}}: tensor<64xf32>) -> tensor<?xcomplex<f32>>
// CHECK:       memref.alloc() {{.*}} memref<33xcomplex<f32>>
// CHECK-NEXT:  scf.execute_region
func.func private @spectrum(%x: tensor<64xf32>) -> tensor<?xcomplex<f32>> {
  %y = qfft.rfft %x : (tensor<64xf32>) -> tensor<?xcomplex<f32>>
  return %y : tensor<?xcomplex<f32>>
}

// CHECK-LABEL: func @hosts_own
// CHECK:       call @spectrum
// CHECK:       tensor.cast {{.*}} to tensor<*xcomplex<f32>>
// CHECK:       "mine.print"
// KEEP:        math.erfc {{.*}} : tensor<64xf32>
// KEEP-NEXT:   tosa.abs
// KEEP-NEXT:   linalg.add
// ALL:         scf.execute_region
// ALL:         call @erfcf
// ALL:         arith.addf {{.*}} : vector<
func.func @hosts_own(%x: tensor<64xf32>) -> tensor<64xf32> {
  %bins = call @spectrum(%x) : (tensor<64xf32>) -> tensor<?xcomplex<f32>>
  %any = tensor.cast %bins : tensor<?xcomplex<f32>> to tensor<*xcomplex<f32>>
  "mine.print"(%any) : (tensor<*xcomplex<f32>>) -> ()
  %0 = math.erfc %x : tensor<64xf32>
  %1 = tosa.abs %0 : (tensor<64xf32>) -> tensor<64xf32>
  %2 = linalg.add ins(%1, %x : tensor<64xf32>, tensor<64xf32>) outs(%x : tensor<64xf32>) -> tensor<64xf32>
  return %2 : tensor<64xf32>
}

// A host's ops still ride on the loads and stores of a transform.
// CHECK-LABEL: func @riders
// CHECK-NOT:   linalg.
// CHECK:       scf.execute_region
// CHECK:       math.sqrt {{.*}} : vector<
// CHECK-NOT:   {{linalg\.|scf.execute_region}}
// CHECK:       return
func.func @riders(%x: tensor<8x64xf32>, %window: tensor<8x64xf32>) -> tensor<8x33xf32> {
  %0 = arith.mulf %x, %window : tensor<8x64xf32>
  %1 = qfft.rfft %0 : (tensor<8x64xf32>) -> tensor<8x33xcomplex<f32>>
  %empty = tensor.empty() : tensor<8x33xf32>
  %2 = linalg.map { complex.abs } ins(%1 : tensor<8x33xcomplex<f32>>) outs(%empty : tensor<8x33xf32>)
  return %2 : tensor<8x33xf32>
}

// CHECK-LABEL: func @loop
// CHECK:       scf.for {{.*}} iter_args(%[[OLD:.*]] = %{{.*}}) -> (tensor<64xf32>)
// ALL:         materialize_in_destination %{{.*}} in %[[OLD]]
// KEEP-NOT:    materialize_in_destination
func.func @loop(%x: tensor<64xf32>, %begin: index, %end: index) -> tensor<64xf32> {
  %y = scf.for %i = %begin to %end step %begin iter_args(%old = %x) -> tensor<64xf32> {
    %new = qfft.fftshift %old : (tensor<64xf32>) -> tensor<64xf32>
    scf.yield %new : tensor<64xf32>
  }
  return %y : tensor<64xf32>
}

// CHECK-LABEL: func @layer
// CHECK:       call @llvm.x86.avx512.vpdp
func.func @layer(%x: tensor<1x8x4x4xi8>, %w: tensor<8x8x2x2xi8>) -> tensor<1x8x8x8xi32> {
  %z = arith.constant dense<0> : tensor<i32>
  %s = arith.constant dense<1.0> : tensor<f32>
  %y = qfft.qnn_conv2d_transpose %x, %w zero_points %z, %z scales %s, %s strides [2, 2]
      : (tensor<1x8x4x4xi8>, tensor<8x8x2x2xi8>, tensor<i32>, tensor<i32>, tensor<f32>, tensor<f32>) -> tensor<1x8x8x8xi32>
  return %y : tensor<1x8x8x8xi32>
}
