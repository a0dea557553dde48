// The dialect and its attributes.

#ifndef QFFT_IR_DIALECT_TD
#define QFFT_IR_DIALECT_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def QFFT_Dialect : Dialect {
  let name = "qfft";
  let cppNamespace = "::mlir::qfft";
  let summary = "Quantization, convolution and Fourier transforms";
  let description = [{
    The ops work on builtin ranked tensors, and any size may be `?`. `i8`,
    `i16`, `i32` and `i64` are signed; `ui8` and `ui16` are unsigned.

    Every op infers its result's shape. The written shape need only be
    compatible with the inferred one, and the written element type chooses the
    output type. A negative axis counts from the end.

    Constraints are numbered, and the verifier's messages cite the numbers. A
    constraint that a dynamic size breaks is undefined behaviour in the IR;
    compiled code checks it on entry and returns an error.

    A *quantization parameter*, such as a scale or a zero point, takes its
    granularity from its own shape:

    | Shape | Granularity |
    |---|---|
    | one element, any rank | per tensor |
    | rank 1, with `axis` | one value for each position on `axis` |
    | the input's, with `ceil(size / block_size)` on `axis` | blocked |

    The *storage types* are `i8`, `ui8`, `i16`, `ui16` and `i32`. The *float8
    types* are `f8E4M3FN`, `f8E4M3FNUZ`, `f8E5M2`, `f8E5M2FNUZ`, `f8E4M3`,
    `f8E4M3B11FNUZ` and `f8E3M4`.

    In formulas, `rne` rounds to the nearest integer with ties to even, and `rha`
    with ties away from zero. `[p < 0]` is 1 if `p < 0`, and otherwise 0. The
    *precision* of a transform is `f64` for `f64` data, and otherwise `f32`.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::cf::ControlFlowDialect",
                           "::mlir::linalg::LinalgDialect",
                           "::mlir::tensor::TensorDialect"];
  let hasConstantMaterializer = 1;
  let hasCanonicalizer = 1;
  let hasOperationAttrVerify = 1;
  let useDefaultAttributePrinterParser = 1;
}

// Stored bytecode depends on the order of the cases: only append.
class QFFT_Enum<string name, string summary, list<I32EnumCase> cases>
    : I32Enum<name, summary, cases> {
  let cppNamespace = "::mlir::qfft";
}

class QFFT_EnumAttr<EnumInfo info, string mnemonic>
    : EnumAttr<QFFT_Dialect, info, mnemonic> {
  let assemblyFormat = "`<` $value `>`";
}

def QFFT_Rounding : QFFT_Enum<"Rounding", "where ties go", [
  I32EnumCase<"HalfEven", 0, "half_even">,
  I32EnumCase<"HalfAway", 1, "half_away">]>;
def QFFT_RoundingAttr : QFFT_EnumAttr<QFFT_Rounding, "rounding">;

def QFFT_Rescale : QFFT_Enum<"Rescale", "how a rescaled integer is rounded", [
  I32EnumCase<"Upward", 0, "upward">,
  I32EnumCase<"ToNearest", 1, "to_nearest">,
  I32EnumCase<"DoubleRound", 2, "double_round">,
  I32EnumCase<"Float", 3, "float">]>;
def QFFT_RescaleAttr : QFFT_EnumAttr<QFFT_Rescale, "rescale">;

def QFFT_RangeMode : QFFT_Enum<"RangeMode", "how a range maps to integers", [
  I32EnumCase<"MinCombined", 0, "min_combined">,
  I32EnumCase<"MinFirst", 1, "min_first">,
  I32EnumCase<"Scaled", 2, "scaled">]>;
def QFFT_RangeModeAttr : QFFT_EnumAttr<QFFT_RangeMode, "range_mode">;

def QFFT_Normalization
    : QFFT_Enum<"Normalization", "what a transform is divided by", [
  I32EnumCase<"None", 0, "none">,
  I32EnumCase<"SqrtN", 1, "sqrt_n">,
  I32EnumCase<"N", 2, "n">]>;
def QFFT_NormalizationAttr : QFFT_EnumAttr<QFFT_Normalization, "normalization">;

def QFFT_Norm : QFFT_Enum<"Norm", "which direction of a pair is scaled", [
  I32EnumCase<"Backward", 0, "backward">,
  I32EnumCase<"Ortho", 1, "ortho">,
  I32EnumCase<"Forward", 2, "forward">]>;
def QFFT_NormAttr : QFFT_EnumAttr<QFFT_Norm, "norm">;

def QFFT_PadMode : QFFT_Enum<"PadMode", "how a signal is extended", [
  I32EnumCase<"Reflect", 0, "reflect">,
  I32EnumCase<"Constant", 1, "constant">,
  I32EnumCase<"Replicate", 2, "replicate">,
  I32EnumCase<"Circular", 3, "circular">]>;
def QFFT_PadModeAttr : QFFT_EnumAttr<QFFT_PadMode, "pad_mode">;

def QFFT_LayoutAttr : AttrDef<QFFT_Dialect, "Layout"> {
  let mnemonic = "layout";
  let summary = "the order and blocking of a tensor's axes";
  let description = [{
    A capital letter is an axis. A number and a small letter are an inner block
    of that axis: `NCHW16c` has the shape `[N, C/16, H, W, 16]`. An axis may be
    blocked more than once, and its later blocks vary fastest.
  }];
  let parameters = (ins StringRefParameter<>:$text);
  let assemblyFormat = "`<` $text `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = "::mlir::qfft::Layout getLayout() const;";
}

def QFFT_TargetAttr : AttrDef<QFFT_Dialect, "Target"> {
  let mnemonic = "target";
  let summary = "the machine to compile for";
  let description = [{
    Goes on a module as `qfft.target`. `cpu` and `triple` take LLVM's names and
    default to the host's. `emulate` shapes the kernels for another CPU of the
    same architecture, but uses only the instructions of `cpu`: it lets one
    machine test the kernels of all.
  }];
  let parameters = (ins
    OptionalParameter<"::mlir::StringAttr">:$cpu,
    OptionalParameter<"::mlir::StringAttr">:$triple,
    DefaultValuedParameter<"unsigned", "1">:$threads,
    OptionalParameter<"::mlir::StringAttr">:$emulate);
  let assemblyFormat = "`<` struct(params) `>`";
}

#endif // QFFT_IR_DIALECT_TD
