//===- Dialect.cpp - The qfft dialect and its attributes ------------------===//

#include "qfft/IR/Dialect.h"

#include "Kernels/Windows.h"
#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "qfft/IR/Ops.h"
#include "qfft/IR/Stream.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::qfft;

#include "qfft/IR/Interfaces.cpp.inc"
#include "qfft/IR/OpsDialect.cpp.inc"
#include "qfft/IR/OpsEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "qfft/IR/OpsAttributes.cpp.inc"

namespace {

struct Inliner final : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;
  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
};

/// Attributes are stored as their text, so only the version needs code.
struct Bytecode final : BytecodeDialectInterface {
  explicit Bytecode(Dialect *dialect) : BytecodeDialectInterface(dialect) {}

  void writeVersion(DialectBytecodeWriter &writer) const final {
    writer.writeVarInt(kBytecodeVersion);
  }

  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const final {
    uint64_t version = 0;
    if (failed(reader.readVarInt(version)))
      return nullptr;
    if (version > kBytecodeVersion) {
      reader.emitError() << "this file has version " << version
                         << " of the qfft dialect, but this build reads up to "
                         << "version " << kBytecodeVersion;
      return nullptr;
    }
    return std::make_unique<DialectVersion>();
  }
};

} // namespace

void QFFTDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "qfft/IR/Ops.cpp.inc"
      >();
  addAttributes<
#define GET_ATTRDEF_LIST
#include "qfft/IR/OpsAttributes.cpp.inc"
      >();
  addInterfaces<Bytecode, Inliner>();
  // The verifier of a kernel needs these, so they cannot wait for a registry.
  attachGenericWindows(*getContext());
  attachViewWindows(*getContext());
  attachLeaderWindows(*getContext());
  attachReductionWindows(*getContext());
}

Operation *QFFTDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                            Type type, Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

LogicalResult QFFTDialect::verifyOperationAttribute(Operation *op,
                                                    NamedAttribute attribute) {
  auto require = [&](bool holds, StringRef expected) -> LogicalResult {
    if (holds)
      return success();
    return op->emitOpError() << attribute.getName() << " must be " << expected
                             << ", but is " << attribute.getValue();
  };
  Attribute value = attribute.getValue();
  if (attribute.getName() == kTargetAttr)
    return require(isa<ModuleOp>(op) && isa<TargetAttr>(value),
                   "a #qfft.target on a module");
  if (attribute.getName() == kPlanAttr)
    return require(isa<StringAttr>(value), "a string");
  if (attribute.getName() == kStreamAttr)
    return require(StreamDescription::get(op).has_value(),
                   "what --qfft-stream says of a step function");
  if (attribute.getName() == kFusedAttr || attribute.getName() == kHostAttr ||
      attribute.getName() == kSizeCheckAttr ||
      attribute.getName() == kForgetAttr)
    return require(isa<UnitAttr>(value), "a unit attribute");
  return op->emitOpError() << "has the unknown attribute "
                           << attribute.getName();
}

LogicalResult LayoutAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 StringRef text) {
  if (llvm::Error error = Layout::parse(text).takeError())
    return emitError() << toString(std::move(error));
  return success();
}

Layout LayoutAttr::getLayout() const { return Layout::get(getText()); }
