//===- JavaScript.cpp - The JavaScript side of a WebAssembly module -------===//

#include "JavaScript.h"

#include "Execution/Symbols.h"
#include "mlir/IR/TypeUtilities.h"
#include "qfft/IR/ElementTypes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::qfft;
using llvm::formatv;
namespace json = llvm::json;

static constexpr StringLiteral kLoader =
#include "loader.js.inc"
    ;
static constexpr StringLiteral kDeclarations =
#include "loader.d.ts.inc"
    ;

/// The kind of typed array that holds the elements of `type`.
static std::string getArrayName(Type type) {
  std::string element = getCType(getElementTypeOrSelf(type));
  if (element == "float" || element == "double")
    return element == "float" ? "Float32Array" : "Float64Array";
  element[0] = llvm::toUpper(element[0]);
  return formatv("{0}{1}Array", StringRef(element).contains("64") ? "Big" : "",
                 StringRef(element).drop_back(2));
}

namespace {

/// A function or a stream, as JavaScript sees it.
struct Export {
  explicit Export(const Signature &signature)
      : signature(&signature), name(signature.symbol),
        inputs(signature.type.getInputs()),
        results(signature.type.getResults()) {
    if (!signature.hasFixedState())
      return;
    stream = &*signature.stream;
    name = name.drop_back(kStepSuffix.size());
    inputs = inputs.take_front(stream->argumentAxes.size());
    results = results.take_front(stream->resultAxes.size());
  }

  const Signature *signature;
  StringRef name;
  ArrayRef<Type> inputs, results;
  const StreamDescription *stream = nullptr;
};

} // namespace

/// A stream stands for its start and its step.
static SmallVector<Export> getExports(ArrayRef<Signature> signatures) {
  SmallVector<Export> exports;
  llvm::StringSet<> starts;
  for (const Signature &signature : signatures)
    if (exports.emplace_back(signature).stream)
      starts.insert((exports.back().name + kStartSuffix).str());
  llvm::erase_if(exports, [&](const Export &entry) {
    return starts.contains(entry.name);
  });
  return exports;
}

static json::Array describe(ArrayRef<Type> types) {
  json::Array list;
  for (Type type : types) {
    Type element = getElementTypeOrSelf(type);
    json::Object entry{{"type", formatv("{0}", type).str()},
                       {"array", getArrayName(type)},
                       {"width", isNibble(element)           ? 0.5
                                 : isa<ComplexType>(element) ? 2
                                                             : 1}};
    if (auto shaped = dyn_cast<ShapedType>(type))
      entry["shape"] =
          json::Array(llvm::map_range(shaped.getShape(), [](int64_t size) {
            return std::max<int64_t>(size, -1);
          }));
    list.push_back(std::move(entry));
  }
  return list;
}

void qfft::describeForJavaScript(llvm::Module &module,
                                 ArrayRef<Signature> signatures) {
  json::Object functions;
  for (const Export &entry : getExports(signatures)) {
    json::Object function{{"inputs", describe(entry.inputs)},
                          {"results", describe(entry.results)},
                          {"keepsTables", entry.signature->keepsTables}};
    if (entry.stream)
      function["latency"] = entry.stream->latency;
    functions[entry.name] = std::move(function);
  }
  llvm::LLVMContext &context = module.getContext();
  std::string text = formatv("{0}", json::Value(std::move(functions)));
  module.getOrInsertNamedMetadata("wasm.custom_sections")
      ->addOperand(
          llvm::MDNode::get(context, {llvm::MDString::get(context, "qfft"),
                                      llvm::MDString::get(context, text)}));
}

std::string qfft::emitJavaScript(StringRef wasmPath) {
  std::string url = "./";
  for (char c : wasmPath)
    url += llvm::isAlnum(c) || StringRef("/._-").contains(c)
               ? std::string(1, c)
               : "%" + llvm::toHex(StringRef(&c, 1));
  // Bundlers look for this form.
  return formatv(
      "{0}\nconst defaultSource = () => new URL(\"{1}\", import.meta.url);\n",
      kLoader, url);
}

static std::string getTypeScriptType(Type type, bool isInput) {
  if (isa<ShapedType>(type) && isInput && getArrayName(type) == "Uint8Array")
    return "Input<Uint8Array | Uint8ClampedArray>";
  if (isa<ShapedType>(type))
    return formatv("{0}<{1}>", isInput ? "Input" : "Tensor",
                   getArrayName(type));
  if (type.isInteger(1))
    return "boolean";
  if (!type.isIndex() && !type.isInteger(64))
    return "number";
  return isInput ? "number | bigint" : "bigint";
}

static void declare(raw_ostream &os, const Export &entry) {
  ParameterNames names;
  for (StringRef word :
       llvm::split("arguments await debugger eval extends finally function "
                   "implements import in instanceof interface let null package "
                   "super var with yield",
                   ' '))
    names.claim(word.str());
  SmallVector<std::string> inputs, results;
  os << "  /**\n";
  for (auto [i, type] : llvm::enumerate(entry.inputs)) {
    std::string name = names.get(entry.signature->inputNames, "input", i);
    os << formatv("   * @param {0} `{1}`\n", name, type);
    inputs.push_back(name + ": " + getTypeScriptType(type, /*isInput=*/true));
  }
  for (Type type : entry.results) {
    os << formatv("   * @returns `{0}`\n", type);
    results.push_back(getTypeScriptType(type, /*isInput=*/false));
  }
  std::string result = results.size() == 1
                           ? results.front()
                           : "[" + llvm::join(results, ", ") + "]";
  os << formatv(entry.stream
                    ? "   */\n  {0}: {{ open(): Stream<[{1}], {2}> };\n"
                    : "   */\n  {0}({1}): {2};\n",
                entry.name, llvm::join(inputs, ", "), result);
}

std::string qfft::emitTypeScript(const Program &program) {
  std::string text = kDeclarations.str();
  llvm::raw_string_ostream os(text);
  os << "\nexport interface Functions {\n";
  for (const Export &entry : getExports(program.getSignatures()))
    declare(os, entry);
  os << "}\n";
  return text;
}
