// What all ops share.

#ifndef QFFT_IR_OPBASE_TD
#define QFFT_IR_OPBASE_TD

include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/RuntimeVerifiableOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "qfft/IR/Dialect.td"
include "qfft/IR/Interfaces.td"

// An op states its constraints and result shapes once, in `applyRules`. The
// verifier, shape inference, reification and run-time checks all call it.
class QFFT_Op<string mnemonic, list<Trait> traits = []>
    : Op<QFFT_Dialect, mnemonic, traits # [
        NoMemoryEffect,
        DeclareOpInterfaceMethods<ConditionallySpeculatable>,
        DeclareOpInterfaceMethods<InferShapedTypeOpInterface,
                                  ["inferReturnTypeComponents"]>,
        DeclareOpInterfaceMethods<ReifyRankedShapedTypeOpInterface,
                                  ["reifyResultShapes"]>,
        DeclareOpInterfaceMethods<RuntimeVerifiableOpInterface>]> {
  let results = (outs AnyRankedTensor:$result);
  let hasVerifier = 1;

  string signature = " attr-dict `:` functional-type(operands, results)";
  code members = "";

  let extraClassDeclaration = members # [{
    static Shapes applyRules(Rules &rules, Adaptor op);
  }];
  let extraClassDefinition = [{
    LogicalResult $cppClass::verify() {
      return detail::verifyByRules(*this, detail::rulesOf(*this));
    }
    Speculation::Speculatability $cppClass::getSpeculatability() {
      return detail::getSpeculatability(*this);
    }
    LogicalResult $cppClass::inferReturnTypeComponents(
        MLIRContext *context, std::optional<Location> location,
        ValueShapeRange operands, DictionaryAttr attributes,
        OpaqueProperties properties, RegionRange regions,
        SmallVectorImpl<ShapedTypeComponents> &shapes) {
      return detail::inferByRules<$cppClass>(
          context, location,
          Adaptor(operands, attributes, properties, regions), shapes);
    }
    LogicalResult $cppClass::reifyResultShapes(
        OpBuilder &builder, ReifiedRankedShapedTypeDims &shapes) {
      return detail::reifyByRules(*this, detail::rulesOf(*this), builder,
                                  shapes);
    }
    void $cppClass::generateRuntimeVerification(
        OpBuilder &builder, Location loc,
        function_ref<std::string(Operation *, StringRef)> describe) {
      detail::assertRules(*this, detail::rulesOf(*this), builder, loc,
                          describe);
    }
  }];
}

class QFFT_ElementwiseOp<string mnemonic>
    : QFFT_Op<mnemonic, [QFFT_ElementwiseOpInterface]>;

// An attribute whose default is a case of an enum.
class QFFT_Default<EnumAttr attr, string case>
    : DefaultValuedOptionalAttr<attr, attr.returnType # "::" # case>;

// Upstream's I64Attr, read as a signed number.
def QFFT_I64 : TypedSignlessIntegerAttrBase<I64, "int64_t",
                                            "64-bit signless integer attribute"> {
  let convertFromStorage = "$_self.getInt()";
}

def QFFT_True : DefaultValuedOptionalAttr<BoolAttr, "true">;

def QFFT_AnyFloatAttr : Attr<CPred<"::llvm::isa<::mlir::FloatAttr>($_self)">,
                             "float attribute"> {
  let storageType = "::mlir::FloatAttr";
  let returnType = "double";
  let convertFromStorage = "$_self.getValueAsDouble()";
}

#endif // QFFT_IR_OPBASE_TD
