// Every op at version 1 of the dialect, as generic text and as bytecode. Both must keep loading, and
// keep their meaning. Once a version is released, its files never change.

// RUN: qfft-opt %s -o %t.text
// RUN: qfft-opt %S/Inputs/version-1.mlirbc -o %t.bytecode
// RUN: diff %t.text %t.bytecode

"builtin.module"() ({
  "func.func"() <{function_type = (tensor<?x8xf32>, tensor<f32>, tensor<i32>) -> tensor<?x8xui8>, sym_name = "quantize"}> ({
  ^bb0(%arg79: tensor<?x8xf32>, %arg80: tensor<f32>, %arg81: tensor<i32>):
    %37 = "qfft.quantize"(%arg79, %arg80, %arg81) : (tensor<?x8xf32>, tensor<f32>, tensor<i32>) -> tensor<?x8xui8>
    "func.return"(%37) : (tensor<?x8xui8>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x8xf16>, tensor<?x2xf32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<?x8xi8>, sym_name = "quantize_blocked"}> ({
  ^bb0(%arg74: tensor<?x8xf16>, %arg75: tensor<?x2xf32>, %arg76: tensor<i32>, %arg77: tensor<i32>, %arg78: tensor<i32>):
    %36 = "qfft.quantize"(%arg74, %arg75, %arg76, %arg77, %arg78) <{axis = -1 : i64, block_size = 4 : i64, offset_first, reciprocal, rounding = #qfft.rounding<half_away>}> : (tensor<?x8xf16>, tensor<?x2xf32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<?x8xi8>
    "func.return"(%36) : (tensor<?x8xi8>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x8xui8>, tensor<?x2xf64>, tensor<8xi32>) -> tensor<?x8xbf16>, sym_name = "dequantize"}> ({
  ^bb0(%arg71: tensor<?x8xui8>, %arg72: tensor<?x2xf64>, %arg73: tensor<8xi32>):
    %35 = "qfft.dequantize"(%arg71, %arg72, %arg73) <{axis = 1 : i64, block_size = 4 : i64}> : (tensor<?x8xui8>, tensor<?x2xf64>, tensor<8xi32>) -> tensor<?x8xbf16>
    "func.return"(%35) : (tensor<?x8xbf16>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x8xi32>, tensor<8xf32>, tensor<i32>, tensor<f32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<?x8xui8>, sym_name = "requantize"}> ({
  ^bb0(%arg64: tensor<?x8xi32>, %arg65: tensor<8xf32>, %arg66: tensor<i32>, %arg67: tensor<f32>, %arg68: tensor<i32>, %arg69: tensor<i32>, %arg70: tensor<i32>):
    %34 = "qfft.requantize"(%arg64, %arg65, %arg66, %arg67, %arg68, %arg69, %arg70) <{axis = 1 : i64, rescale = #qfft.rescale<float>}> : (tensor<?x8xi32>, tensor<8xf32>, tensor<i32>, tensor<f32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<?x8xui8>
    "func.return"(%34) : (tensor<?x8xui8>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?xui16>, tensor<f32>, tensor<i32>, tensor<f64>, tensor<i32>) -> tensor<?xi16>, sym_name = "requantize_to_nearest"}> ({
  ^bb0(%arg59: tensor<?xui16>, %arg60: tensor<f32>, %arg61: tensor<i32>, %arg62: tensor<f64>, %arg63: tensor<i32>):
    %33 = "qfft.requantize"(%arg59, %arg60, %arg61, %arg62, %arg63) <{rescale = #qfft.rescale<to_nearest>}> : (tensor<?xui16>, tensor<f32>, tensor<i32>, tensor<f64>, tensor<i32>) -> tensor<?xi16>
    "func.return"(%33) : (tensor<?xi16>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?xi64>, tensor<?xi32>, tensor<i8>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<?xui8>, sym_name = "requantize_fixed"}> ({
  ^bb0(%arg52: tensor<?xi64>, %arg53: tensor<?xi32>, %arg54: tensor<i8>, %arg55: tensor<i32>, %arg56: tensor<i32>, %arg57: tensor<i32>, %arg58: tensor<i32>):
    %32 = "qfft.requantize_fixed"(%arg52, %arg53, %arg54, %arg55, %arg56, %arg57, %arg58) <{axis = 0 : i64, rescale = #qfft.rescale<double_round>}> : (tensor<?xi64>, tensor<?xi32>, tensor<i8>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<?xui8>
    "func.return"(%32) : (tensor<?xui8>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> (tensor<?xui8>, tensor<?xf32>, tensor<?xf32>), sym_name = "quantize_range"}> ({
  ^bb0(%arg49: tensor<?xf32>, %arg50: tensor<?xf32>, %arg51: tensor<?xf32>):
    %31:3 = "qfft.quantize_range"(%arg49, %arg50, %arg51) <{axis = 0 : i64, ensure_minimum_range = 5.000000e-01 : f32, mode = #qfft.range_mode<scaled>, narrow_range, rounding = #qfft.rounding<half_even>}> : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> (tensor<?xui8>, tensor<?xf32>, tensor<?xf32>)
    "func.return"(%31#0, %31#1, %31#2) : (tensor<?xui8>, tensor<?xf32>, tensor<?xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?xui8>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>, sym_name = "dequantize_range"}> ({
  ^bb0(%arg46: tensor<?xui8>, %arg47: tensor<?xf32>, %arg48: tensor<?xf32>):
    %30 = "qfft.dequantize_range"(%arg46, %arg47, %arg48) <{axis = 0 : i64, mode = #qfft.range_mode<min_first>, narrow_range}> : (tensor<?xui8>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    "func.return"(%30) : (tensor<?xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x4xi32>, tensor<?xi32>) -> tensor<?x4xi32>, sym_name = "scale"}> ({
  ^bb0(%arg44: tensor<?x4xi32>, %arg45: tensor<?xi32>):
    %29 = "qfft.scale"(%arg44, %arg45) <{via_float}> : (tensor<?x4xi32>, tensor<?xi32>) -> tensor<?x4xi32>
    "func.return"(%29) : (tensor<?x4xi32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x4xui8>, tensor<4xui8>, tensor<ui8>) -> tensor<?x4xui8>, sym_name = "scale_bias"}> ({
  ^bb0(%arg41: tensor<?x4xui8>, %arg42: tensor<4xui8>, %arg43: tensor<ui8>):
    %28 = "qfft.scale_bias"(%arg41, %arg42, %arg43) <{via_float}> : (tensor<?x4xui8>, tensor<4xui8>, tensor<ui8>) -> tensor<?x4xui8>
    "func.return"(%28) : (tensor<?x4xui8>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x4x?x?xf32>, tensor<4x3x3x3xf32>) -> tensor<?x3x?x?xf32>, sym_name = "conv2d_transpose"}> ({
  ^bb0(%arg39: tensor<?x4x?x?xf32>, %arg40: tensor<4x3x3x3xf32>):
    %27 = "qfft.conv2d_transpose"(%arg39, %arg40) : (tensor<?x4x?x?xf32>, tensor<4x3x3x3xf32>) -> tensor<?x3x?x?xf32>
    "func.return"(%27) : (tensor<?x3x?x?xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x?x?x4xf32>, tensor<3x3x2x4xf32>, tensor<4xf32>) -> tensor<?x2x?x?x2xf32>, sym_name = "conv2d_transpose_everything"}> ({
  ^bb0(%arg36: tensor<?x?x?x4xf32>, %arg37: tensor<3x3x2x4xf32>, %arg38: tensor<4xf32>):
    %26 = "qfft.conv2d_transpose"(%arg36, %arg37, %arg38) <{channels = 4 : i64, data_layout = #qfft.layout<"NHWC">, dilation = array<i64: 1, 2>, groups = 2 : i64, kernel_layout = #qfft.layout<"HWOI">, kernel_size = array<i64: 3, 3>, out_layout = #qfft.layout<"NCHW2c">, output_padding = array<i64: 1, 0>, padding = array<i64: 1, 0, -1, 2>, strides = array<i64: 2, 3>}> : (tensor<?x?x?x4xf32>, tensor<3x3x2x4xf32>, tensor<4xf32>) -> tensor<?x2x?x?x2xf32>
    "func.return"(%26) : (tensor<?x2x?x?x2xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x?x?x4xui8>, tensor<2x3x3x4xui8>, tensor<i32>, tensor<2xi32>, tensor<f32>, tensor<2xf32>, tensor<2xi32>) -> tensor<?x?x?x2xi32>, sym_name = "qnn_conv2d_transpose"}> ({
  ^bb0(%arg29: tensor<?x?x?x4xui8>, %arg30: tensor<2x3x3x4xui8>, %arg31: tensor<i32>, %arg32: tensor<2xi32>, %arg33: tensor<f32>, %arg34: tensor<2xf32>, %arg35: tensor<2xi32>):
    %25 = "qfft.qnn_conv2d_transpose"(%arg29, %arg30, %arg31, %arg32, %arg33, %arg34, %arg35) <{data_layout = #qfft.layout<"NHWC">, kernel_layout = #qfft.layout<"OHWI">, padding = array<i64: 1>, strides = array<i64: 2, 2>}> : (tensor<?x?x?x4xui8>, tensor<2x3x3x4xui8>, tensor<i32>, tensor<2xi32>, tensor<f32>, tensor<2xf32>, tensor<2xi32>) -> tensor<?x?x?x2xi32>
    "func.return"(%25) : (tensor<?x?x?x2xi32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x?x5x5xui8>) -> tensor<?x?x5x5x4xui8>, sym_name = "layout_transform"}> ({
  ^bb0(%arg28: tensor<?x?x5x5xui8>):
    %24 = "qfft.layout_transform"(%arg28) <{dst_layout = #qfft.layout<"NCHW4c">, src_layout = #qfft.layout<"NCHW">}> : (tensor<?x?x5x5xui8>) -> tensor<?x?x5x5x4xui8>
    "func.return"(%24) : (tensor<?x?x5x5x4xui8>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x12xcomplex<f32>>) -> tensor<?x12xcomplex<f32>>, sym_name = "fft_c2c"}> ({
  ^bb0(%arg27: tensor<?x12xcomplex<f32>>):
    %23 = "qfft.fft_c2c"(%arg27) <{dims = array<i64: 0, -1>, forward = false, normalization = #qfft.normalization<n>}> : (tensor<?x12xcomplex<f32>>) -> tensor<?x12xcomplex<f32>>
    "func.return"(%23) : (tensor<?x12xcomplex<f32>>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x8xui8>) -> tensor<?x8xcomplex<f32>>, sym_name = "fft_r2c"}> ({
  ^bb0(%arg26: tensor<?x8xui8>):
    %22 = "qfft.fft_r2c"(%arg26) <{dims = array<i64: 1>, normalization = #qfft.normalization<sqrt_n>, onesided = false}> : (tensor<?x8xui8>) -> tensor<?x8xcomplex<f32>>
    "func.return"(%22) : (tensor<?x8xcomplex<f32>>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x3xcomplex<f64>>) -> tensor<?x5xf64>, sym_name = "fft_c2r"}> ({
  ^bb0(%arg25: tensor<?x3xcomplex<f64>>):
    %21 = "qfft.fft_c2r"(%arg25) <{dims = array<i64: 1>, last_dim_size = 5 : i64, normalization = #qfft.normalization<n>}> : (tensor<?x3xcomplex<f64>>) -> tensor<?x5xf64>
    "func.return"(%21) : (tensor<?x5xf64>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?xcomplex<f32>>, index) -> tensor<?xf32>, sym_name = "fft_c2r_dynamic"}> ({
  ^bb0(%arg23: tensor<?xcomplex<f32>>, %arg24: index):
    %20 = "qfft.fft_c2r"(%arg23, %arg24) <{last_dim_size = -9223372036854775808 : i64}> : (tensor<?xcomplex<f32>>, index) -> tensor<?xf32>
    "func.return"(%20) : (tensor<?xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<4x?xf32>, index) -> tensor<4x?xcomplex<f32>>, sym_name = "fft"}> ({
  ^bb0(%arg21: tensor<4x?xf32>, %arg22: index):
    %19 = "qfft.fft"(%arg21, %arg22) <{dims = array<i64: 0, 1>, lengths = array<i64: -1, -9223372036854775808>, norm = #qfft.norm<ortho>}> : (tensor<4x?xf32>, index) -> tensor<4x?xcomplex<f32>>
    "func.return"(%19) : (tensor<4x?xcomplex<f32>>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x8xcomplex<f64>>) -> tensor<?x8xcomplex<f64>>, sym_name = "ifft"}> ({
  ^bb0(%arg20: tensor<?x8xcomplex<f64>>):
    %18 = "qfft.ifft"(%arg20) <{norm = #qfft.norm<forward>}> : (tensor<?x8xcomplex<f64>>) -> tensor<?x8xcomplex<f64>>
    "func.return"(%18) : (tensor<?x8xcomplex<f64>>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x10xf16>) -> tensor<?x9xcomplex<f32>>, sym_name = "rfft"}> ({
  ^bb0(%arg19: tensor<?x10xf16>):
    %17 = "qfft.rfft"(%arg19) <{lengths = array<i64: 16>}> : (tensor<?x10xf16>) -> tensor<?x9xcomplex<f32>>
    "func.return"(%17) : (tensor<?x9xcomplex<f32>>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x3xcomplex<f32>>) -> tensor<?x5xf32>, sym_name = "irfft"}> ({
  ^bb0(%arg18: tensor<?x3xcomplex<f32>>):
    %16 = "qfft.irfft"(%arg18) <{lengths = array<i64: 5>}> : (tensor<?x3xcomplex<f32>>) -> tensor<?x5xf32>
    "func.return"(%16) : (tensor<?x5xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x5xcomplex<f32>>) -> tensor<?x8xf32>, sym_name = "hfft"}> ({
  ^bb0(%arg17: tensor<?x5xcomplex<f32>>):
    %15 = "qfft.hfft"(%arg17) : (tensor<?x5xcomplex<f32>>) -> tensor<?x8xf32>
    "func.return"(%15) : (tensor<?x8xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<8x?xf32>) -> tensor<5x?xcomplex<f32>>, sym_name = "ihfft"}> ({
  ^bb0(%arg16: tensor<8x?xf32>):
    %14 = "qfft.ihfft"(%arg16) <{dims = array<i64: 0>}> : (tensor<8x?xf32>) -> tensor<5x?xcomplex<f32>>
    "func.return"(%14) : (tensor<5x?xcomplex<f32>>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x5xui8>) -> tensor<?x5xui8>, sym_name = "fftshift"}> ({
  ^bb0(%arg15: tensor<?x5xui8>):
    %13 = "qfft.fftshift"(%arg15) : (tensor<?x5xui8>) -> tensor<?x5xui8>
    "func.return"(%13) : (tensor<?x5xui8>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x5xcomplex<f32>>) -> tensor<?x5xcomplex<f32>>, sym_name = "ifftshift"}> ({
  ^bb0(%arg14: tensor<?x5xcomplex<f32>>):
    %12 = "qfft.ifftshift"(%arg14) <{dims = array<i64: 1>}> : (tensor<?x5xcomplex<f32>>) -> tensor<?x5xcomplex<f32>>
    "func.return"(%12) : (tensor<?x5xcomplex<f32>>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (index) -> tensor<?xf64>, sym_name = "fftfreq"}> ({
  ^bb0(%arg13: index):
    %11 = "qfft.fftfreq"(%arg13) <{n = -9223372036854775808 : i64}> : (index) -> tensor<?xf64>
    "func.return"(%11) : (tensor<?xf64>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = () -> tensor<5xf32>, sym_name = "rfftfreq"}> ({
    %10 = "qfft.rfftfreq"() <{d = 2.500000e-01 : f64, n = 8 : i64}> : () -> tensor<5xf32>
    "func.return"(%10) : (tensor<5xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x2xf32>) -> tensor<?xcomplex<f32>>, sym_name = "view_as_complex"}> ({
  ^bb0(%arg12: tensor<?x2xf32>):
    %9 = "qfft.view_as_complex"(%arg12) : (tensor<?x2xf32>) -> tensor<?xcomplex<f32>>
    "func.return"(%9) : (tensor<?xcomplex<f32>>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?xcomplex<f64>>) -> tensor<?x2xf64>, sym_name = "view_as_real"}> ({
  ^bb0(%arg11: tensor<?xcomplex<f64>>):
    %8 = "qfft.view_as_real"(%arg11) : (tensor<?xcomplex<f64>>) -> tensor<?x2xf64>
    "func.return"(%8) : (tensor<?x2xf64>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?xui8>) -> tensor<?x4xui8>, sym_name = "frame"}> ({
  ^bb0(%arg10: tensor<?xui8>):
    %7 = "qfft.frame"(%arg10) <{frame_length = 4 : i64, hop = 2 : i64}> : (tensor<?xui8>) -> tensor<?x4xui8>
    "func.return"(%7) : (tensor<?x4xui8>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x?xf32>) -> tensor<?xf32>, sym_name = "overlap_add"}> ({
  ^bb0(%arg9: tensor<?x?xf32>):
    %6 = "qfft.overlap_add"(%arg9) <{hop = 2 : i64}> : (tensor<?x?xf32>) -> tensor<?xf32>
    "func.return"(%6) : (tensor<?xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?xf32>) -> tensor<?x5xcomplex<f32>>, sym_name = "stft"}> ({
  ^bb0(%arg8: tensor<?xf32>):
    %5 = "qfft.stft"(%arg8) <{n_fft = 8 : i64}> : (tensor<?xf32>) -> tensor<?x5xcomplex<f32>>
    "func.return"(%5) : (tensor<?x5xcomplex<f32>>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?xcomplex<f32>>, tensor<6xf32>) -> tensor<?x8xcomplex<f32>>, sym_name = "stft_everything"}> ({
  ^bb0(%arg6: tensor<?xcomplex<f32>>, %arg7: tensor<6xf32>):
    %4 = "qfft.stft"(%arg6, %arg7) <{center = false, hop = 3 : i64, n_fft = 8 : i64, normalized, onesided = false, pad_mode = #qfft.pad_mode<constant>}> : (tensor<?xcomplex<f32>>, tensor<6xf32>) -> tensor<?x8xcomplex<f32>>
    "func.return"(%4) : (tensor<?x8xcomplex<f32>>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?xi16>) -> tensor<?x5xcomplex<f32>>, sym_name = "stft_replicate"}> ({
  ^bb0(%arg5: tensor<?xi16>):
    %3 = "qfft.stft"(%arg5) <{n_fft = 8 : i64, pad_mode = #qfft.pad_mode<replicate>}> : (tensor<?xi16>) -> tensor<?x5xcomplex<f32>>
    "func.return"(%3) : (tensor<?x5xcomplex<f32>>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?xf64>) -> tensor<?x5xcomplex<f64>>, sym_name = "stft_circular"}> ({
  ^bb0(%arg4: tensor<?xf64>):
    %2 = "qfft.stft"(%arg4) <{n_fft = 8 : i64, pad_mode = #qfft.pad_mode<circular>}> : (tensor<?xf64>) -> tensor<?x5xcomplex<f64>>
    "func.return"(%2) : (tensor<?x5xcomplex<f64>>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x5xcomplex<f32>>) -> tensor<20xf32>, sym_name = "istft"}> ({
  ^bb0(%arg3: tensor<?x5xcomplex<f32>>):
    %1 = "qfft.istft"(%arg3) <{length = 20 : i64, n_fft = 8 : i64}> : (tensor<?x5xcomplex<f32>>) -> tensor<20xf32>
    "func.return"(%1) : (tensor<20xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x8xcomplex<f32>>, tensor<8xf32>, index) -> tensor<?xcomplex<f32>>, sym_name = "istft_everything"}> ({
  ^bb0(%arg0: tensor<?x8xcomplex<f32>>, %arg1: tensor<8xf32>, %arg2: index):
    %0 = "qfft.istft"(%arg0, %arg1, %arg2) <{center = false, hop = 4 : i64, length = -9223372036854775808 : i64, n_fft = 8 : i64, normalized}> : (tensor<?x8xcomplex<f32>>, tensor<8xf32>, index) -> tensor<?xcomplex<f32>>
    "func.return"(%0) : (tensor<?xcomplex<f32>>) -> ()
  }) : () -> ()
}) {qfft.target = #qfft.target<cpu = "x86-64", triple = "x86_64-linux-gnu", threads = 2, emulate = "haswell">} : () -> ()
