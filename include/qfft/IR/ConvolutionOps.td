// Convolutions, forward and transposed, and the layouts that they use.

#ifndef QFFT_IR_CONVOLUTIONOPS_TD
#define QFFT_IR_CONVOLUTIONOPS_TD

include "qfft/IR/OpBase.td"

class QFFT_ConvolutionOp<string mnemonic, string zeroPoints = "",
                         bit forward = 0, int rank = 2>
    : QFFT_Op<mnemonic, [QFFT_ConvolutionOpInterface]> {
  dag geometry = !con(
    (ins OptionalAttr<DenseI64ArrayAttr>:$strides,
         OptionalAttr<DenseI64ArrayAttr>:$padding),
    !if(forward, (ins), (ins OptionalAttr<DenseI64ArrayAttr>:$output_padding)),
    (ins OptionalAttr<DenseI64ArrayAttr>:$dilation,
         DefaultValuedOptionalAttr<QFFT_I64, "1">:$groups,
         OptionalAttr<QFFT_LayoutAttr>:$data_layout,
         OptionalAttr<QFFT_LayoutAttr>:$kernel_layout,
         OptionalAttr<QFFT_LayoutAttr>:$out_layout,
         OptionalAttr<QFFT_I64>:$channels,
         OptionalAttr<DenseI64ArrayAttr>:$kernel_size));

  string geometryFormat = [{
    (`bias` $optional_bias^)?
    oilist(`strides` custom<Bare>($strides)
         | `padding` custom<Bare>($padding)}]
    # !if(forward, "", "| `output_padding` custom<Bare>($output_padding)") # [{
         | `dilation` custom<Bare>($dilation)
         | `groups` $groups
         | `data_layout` `` custom<Bare>($data_layout)
         | `kernel_layout` `` custom<Bare>($kernel_layout)
         | `out_layout` `` custom<Bare>($out_layout)
         | `channels` $channels
         | `kernel_size` custom<Bare>($kernel_size))
  }];

  string geometryConstraints = [{
    - (C2) `strides` and `dilation` have two positive entries.
    - (C3) `padding` has one entry, two, or four: top, left, bottom, right.}]
    # !if(forward, "", [{
    - (C4) `output_padding` has two entries, neither negative.}]) # [{
    - (C5) `data_layout` and `out_layout` have the axes `NCHW`, and
      `kernel_layout` has `IOHW`.
    - (C6) The data and the weight have the ranks and blocks of their layouts,
      and the blocks of `out_layout` divide their axes.}]
    # !if(forward, [{
    - (C7) `groups` is positive and divides the input and the output channels.
    - (C8) The weight's `I` times `groups` is the data's `C`.}], [{
    - (C7) `groups` is positive and divides the input channels.
    - (C8) The weight's `I` is the data's `C`.}]) # [{
    - (C9) `channels` and `kernel_size`, if given, agree with the weight.
    - (C10) The height and width of the data, weight and result are at least 1.
    - (C11) There is at most one bias, with one value for each output channel.}];

  let members = [{
    /// The attributes, with their defaults filled in.
    ConvolutionGeometry getGeometry() {
      return getConvolutionGeometry(*this, }] # rank # [{);
    }
    /// Null if there is none.
    Value getBias() {
      return getOptionalBias().empty() ? Value() : getOptionalBias().front();
    }
  }] # "std::array<Value, 2> getZeroPoints() { return {" # zeroPoints # "}; }";
}

class QFFT_FloatConvolutionOp<string mnemonic, bit forward, int rank>
    : QFFT_ConvolutionOp<mnemonic, "", forward, rank> {
  let arguments = !con((ins AnyRankedTensor:$data, AnyRankedTensor:$weight,
                            Variadic<AnyRankedTensor>:$optional_bias),
                       geometry);
  let assemblyFormat = "$data `,` $weight" # geometryFormat # signature;
}

class QFFT_QnnConvolutionOp<string mnemonic, bit forward, int rank>
    : QFFT_ConvolutionOp<mnemonic, "getInputZeroPoint(), getKernelZeroPoint()",
                         forward, rank> {
  let arguments = !con((ins AnyRankedTensor:$data, AnyRankedTensor:$weight,
                            AnyRankedTensor:$input_zero_point,
                            AnyRankedTensor:$kernel_zero_point,
                            AnyRankedTensor:$input_scale,
                            AnyRankedTensor:$kernel_scale,
                            Variadic<AnyRankedTensor>:$optional_bias),
                       geometry);
  let assemblyFormat = [{
    $data `,` $weight `zero_points` $input_zero_point `,` $kernel_zero_point
    `scales` $input_scale `,` $kernel_scale
  }] # geometryFormat # signature;
}

def QFFT_Conv2DOp : QFFT_FloatConvolutionOp<"conv2d", 1, 2> {
  let summary = "2-D convolution of floats";
  let description = [{
    `y[n, m, o] = bias + sum of x[n, g*I + c, i] * w[m, c, k]` over all `c` and
    `k`, where `g` is the group of `m`, and
    `i = o*stride + k*dilation - padding_begin` on both spatial axes. The kernel
    is not flipped, and `x` is 0 outside its bounds. Each spatial size of the result is
    `floor((size + padding_begin + padding_end - (kernel-1)*dilation - 1) / stride) + 1`.
    Padding may be negative.

    The layouts default to `NCHW`, `OIHW` and the data's. `O` counts all output
    channels, and `I` the input channels of one group. A 1-D layer has `H = 1`.
    `f16` and `bf16` are summed in `f32`.

    - (C1) All operands and the result hold one float type.}]
    # geometryConstraints # [{

    ```mlir
    %y = qfft.conv2d %x, %w bias %b strides [2, 2] padding [1]
        : (tensor<1x8x8x8xf32>, tensor<3x8x3x3xf32>, tensor<3xf32>)
        -> tensor<1x3x4x4xf32>
    ```
  }];
}

def QFFT_Conv2DTransposeOp : QFFT_FloatConvolutionOp<"conv2d_transpose", 0, 2> {
  let summary = "Transposed 2-D convolution of floats";
  let description = [{
    `y[n, g*O + m, o] = bias + sum of x[n, c, i] * w[c, m, k]` over the channels
    `c` of group `g`, and over all `i` and `k` with
    `o = i*stride + k*dilation - padding_begin` on both spatial axes. The kernel
    is not flipped. Each spatial size of the result is
    `(size-1)*stride + (kernel-1)*dilation + 1 - padding_begin - padding_end + output_padding`.
    Positions that no tap reaches hold the bias. Padding may be negative.

    The layouts default to `NCHW`, `IOHW` and the data's. `I` counts all input
    channels, and `O` the output channels of one group. A 1-D layer has `H = 1`.
    `f16` and `bf16` are summed in `f32`.

    - (C1) All operands and the result hold one float type.}]
    # geometryConstraints # [{

    ```mlir
    %y = qfft.conv2d_transpose %x, %w bias %b strides [2, 2] padding [1]
        : (tensor<1x8x4x4xf32>, tensor<8x3x4x4xf32>, tensor<3xf32>)
        -> tensor<1x3x8x8xf32>
    ```
  }];
}

def QFFT_QnnConv2DTransposeOp
    : QFFT_QnnConvolutionOp<"qnn_conv2d_transpose", 0, 2> {
  let summary = "Transposed 2-D convolution of quantized integers";
  let description = [{
    `qfft.conv2d_transpose` of `data - input_zero_point` and
    `weight - kernel_zero_point`, in integers that wrap in the result's type.
    The scales do not enter the result, whose scale is
    `input_scale * kernel_scale` and whose zero point is 0.

    - (C1) The data holds `i8`, `ui8` or `i16`; the weight `i8` or `ui8`; the
      result `i16`, `i32` or `i64`; scales `f32` or `f64`; zero points and the
      bias `i32`.}]
    # geometryConstraints # [{
    - (C12) `input_zero_point` and `input_scale` have one element.
    - (C13) `kernel_zero_point` and `kernel_scale` have one element, or one for
      each output channel.

    ```mlir
    %acc = qfft.qnn_conv2d_transpose %x, %w zero_points %zx, %zw scales %sx, %sw
        strides [1, 2] data_layout<"NHWC"> kernel_layout<"OHWI">
        : (tensor<1x1x?x16xui8>, tensor<8x1x4x16xi8>, tensor<i32>, tensor<i32>,
           tensor<f32>, tensor<8xf32>) -> tensor<1x1x?x8xi32>
    ```
  }];
}

def QFFT_QnnConv2DOp : QFFT_QnnConvolutionOp<"qnn_conv2d", 1, 2> {
  let summary = "2-D convolution of quantized integers";
  let description = [{
    `qfft.conv2d` of `data - input_zero_point` and `weight - kernel_zero_point`,
    so the padding stands for the zero point. Its constraints are those of
    `qfft.conv2d`, with the types and parameters of `qfft.qnn_conv2d_transpose`.

    ```mlir
    %acc = qfft.qnn_conv2d %x, %w zero_points %zx, %zw scales %sx, %sw
        padding [0, 3] dilation [1, 3] data_layout<"NHWC"> kernel_layout<"OHWI">
        : (tensor<1x1x?x16xi16>, tensor<8x1x3x16xi8>, tensor<i32>, tensor<i32>,
           tensor<f32>, tensor<8xf32>) -> tensor<1x1x?x8xi64>
    ```
  }];
}

def QFFT_Conv3DOp : QFFT_FloatConvolutionOp<"conv3d", 1, 3> {
  let summary = "3-D convolution of floats";
  let description = [{
    `qfft.conv2d` with the axis `D` in front of `H`, under the same constraints.
    The lists have three entries, and `padding` one, three or six: all beginnings,
    then all ends. The layouts default to `NCDHW`, `OIDHW` and the data's. The
    weight's `D` must be static.

    ```mlir
    %y = qfft.conv3d %x, %w strides [2, 1, 1] padding [1]
        : (tensor<1x4x8x6x6xf32>, tensor<2x4x3x3x3xf32>) -> tensor<1x2x4x6x6xf32>
    ```
  }];
}

def QFFT_Conv3DTransposeOp : QFFT_FloatConvolutionOp<"conv3d_transpose", 0, 3> {
  let summary = "Transposed 3-D convolution of floats";
  let description = [{
    `qfft.conv2d_transpose` with a third axis, written as in `qfft.conv3d`. The
    weight's layout defaults to `IODHW`.

    ```mlir
    %y = qfft.conv3d_transpose %x, %w strides [2, 2, 2]
        : (tensor<1x4x3x3x3xf32>, tensor<4x2x2x2x2xf32>) -> tensor<1x2x6x6x6xf32>
    ```
  }];
}

def QFFT_QnnConv3DOp : QFFT_QnnConvolutionOp<"qnn_conv3d", 1, 3> {
  let summary = "3-D convolution of quantized integers";
  let description = [{
    `qfft.qnn_conv2d` with a third axis, written as in `qfft.conv3d`.

    ```mlir
    %acc = qfft.qnn_conv3d %x, %w zero_points %zx, %zw scales %sx, %sw
        : (tensor<1x4x5x5x5xi8>, tensor<2x4x3x3x3xi8>, tensor<i32>, tensor<i32>,
           tensor<f32>, tensor<2xf32>) -> tensor<1x2x3x3x3xi32>
    ```
  }];
}

def QFFT_QnnConv3DTransposeOp
    : QFFT_QnnConvolutionOp<"qnn_conv3d_transpose", 0, 3> {
  let summary = "Transposed 3-D convolution of quantized integers";
  let description = [{
    `qfft.qnn_conv2d_transpose` with a third axis, written as in `qfft.conv3d`.

    ```mlir
    %acc = qfft.qnn_conv3d_transpose %x, %w zero_points %zx, %zw scales %sx, %sw
        : (tensor<1x4x3x3x3xi8>, tensor<4x2x3x3x3xi8>, tensor<i32>, tensor<i32>,
           tensor<f32>, tensor<2xf32>) -> tensor<1x2x5x5x5xi32>
    ```
  }];
}

def QFFT_LayoutTransformOp : QFFT_Op<"layout_transform"> {
  let summary = "Reorder and block a tensor's axes";
  let description = [{
    Each element keeps its position on every named axis. Nothing is padded: to
    block an axis that the block does not divide, pad it first.

    - (C1) The result holds the input's type.
    - (C2) The layouts have the same axes.
    - (C3) The input has the rank and blocks of `src_layout`.
    - (C4) The blocks of `dst_layout` divide their axes.

    ```mlir
    %y = qfft.layout_transform %x from <"NCHW"> to <"NCHW4c">
        : (tensor<1x8x5x5xi8>) -> tensor<1x2x5x5x4xi8>
    ```
  }];
  let arguments = (ins AnyRankedTensor:$input, QFFT_LayoutAttr:$src_layout,
                       QFFT_LayoutAttr:$dst_layout);
  let assemblyFormat = "$input `from` $src_layout `to` $dst_layout" # signature;
  let hasFolder = 1;
  let hasCanonicalizeMethod = 1;
}

#endif // QFFT_IR_CONVOLUTIONOPS_TD
