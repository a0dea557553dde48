//===- Stream.cpp - What callers need to know of a stream -----------------===//

#include "qfft/IR/Stream.h"

#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "qfft/IR/Dialect.h"

using namespace mlir;
using namespace mlir::qfft;

static constexpr std::pair<StringLiteral, int64_t StreamDescription::*>
    kNumbers[] = {{"latency", &StreamDescription::latency},
                  {"period", &StreamDescription::period},
                  {"rate", &StreamDescription::rate},
                  {"slack", &StreamDescription::slack},
                  {"horizon", &StreamDescription::horizon}};

static bool isTimeAxis(Type type, int64_t axis) {
  auto tensor = dyn_cast<ShapedType>(type);
  return tensor && tensor.hasRank() && axis >= 0 && axis < tensor.getRank() &&
         tensor.isDynamicDim(axis);
}

static bool fits(const StreamDescription &stream, FunctionType type) {
  size_t arguments = stream.argumentAxes.size(),
         results = stream.resultAxes.size();
  if (arguments == 0 || stream.argumentAxes.front() < 0 || stream.period < 1 ||
      type.getNumResults() < 2 * results)
    return false;
  size_t states = stream.countStates(type);
  if (type.getNumInputs() != arguments + states + 2)
    return false;
  for (auto [argument, axis] : llvm::zip(type.getInputs(), stream.argumentAxes))
    if (axis != -1 && !isTimeAxis(argument, axis))
      return false;
  return type.getInput(arguments + states).isIndex() &&
         type.getInputs().back().isInteger(1) &&
         llvm::all_of(type.getResults().take_back(results),
                      llvm::IsaPred<IndexType>) &&
         llvm::all_of(type.getInputs().slice(arguments, states),
                      llvm::IsaPred<RankedTensorType, MemRefType>);
}

std::optional<StreamDescription> StreamDescription::get(Operation *function) {
  auto typed = dyn_cast<FunctionOpInterface>(function);
  auto fields = function->getAttrOfType<DictionaryAttr>(kStreamAttr);
  if (!typed || !fields || !isa<FunctionType>(typed.getFunctionType()) ||
      !typed.getName().ends_with(kStepSuffix))
    return std::nullopt;
  auto arguments = fields.getAs<DenseI64ArrayAttr>("arguments"),
       results = fields.getAs<DenseI64ArrayAttr>("results");
  if (!arguments || !results)
    return std::nullopt;
  StreamDescription stream{to_vector(arguments.asArrayRef()),
                           to_vector(results.asArrayRef())};
  for (auto [name, member] : kNumbers) {
    auto number = fields.getAs<IntegerAttr>(name);
    if (!number || !number.getType().isSignlessInteger(64))
      return std::nullopt;
    stream.*member = number.getInt();
  }
  return fits(stream, cast<FunctionType>(typed.getFunctionType()))
             ? std::optional(stream)
             : std::nullopt;
}

DictionaryAttr StreamDescription::toAttribute(MLIRContext *context) const {
  Builder b(context);
  NamedAttrList fields;
  fields.set("arguments", b.getDenseI64ArrayAttr(argumentAxes));
  fields.set("results", b.getDenseI64ArrayAttr(resultAxes));
  for (auto [name, member] : kNumbers)
    fields.set(name, b.getI64IntegerAttr(this->*member));
  return fields.getDictionary(context);
}
