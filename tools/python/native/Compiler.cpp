//===- Compiler.cpp - Parse, transform and compile a module ---------------===//

#include "Native.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"
#include "mlir-c/Diagnostics.h"
#include "mlir-c/Pass.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <utility>

namespace nb = nanobind;
using namespace qfft::python;

static std::string toString(MlirStringRef text) {
  return {text.data, text.length};
}

static std::string describe(MlirLocation location) {
  if (mlirLocationIsACallSite(location))
    return describe(mlirLocationCallSiteGetCallee(location));
  if (mlirLocationIsAName(location))
    return describe(mlirLocationNameGetChildLoc(location));
  if (mlirLocationIsAFused(location) &&
      mlirLocationFusedGetNumLocations(location) > 0) {
    std::vector<MlirLocation> parts(mlirLocationFusedGetNumLocations(location));
    mlirLocationFusedGetLocations(location, parts.data());
    return describe(parts.front());
  }
  if (!mlirLocationIsAFileLineColRange(location))
    return "";
  return toString(mlirIdentifierStr(
             mlirLocationFileLineColRangeGetFilename(location))) +
         ":" +
         std::to_string(mlirLocationFileLineColRangeGetStartLine(location)) +
         ":" +
         std::to_string(mlirLocationFileLineColRangeGetStartColumn(location)) +
         ": ";
}

static MlirLogicalResult collect(MlirDiagnostic diagnostic, void *errors) {
  if (mlirDiagnosticGetSeverity(diagnostic) == MlirDiagnosticError) {
    auto &text = *static_cast<std::string *>(errors);
    text += (text.empty() ? "" : "\n") +
            describe(mlirDiagnosticGetLocation(diagnostic));
    mlirDiagnosticPrint(diagnostic, append, &text);
  }
  return mlirLogicalResultSuccess();
}

static std::vector<std::string> printTypes(MlirType function, bool ofResults) {
  std::vector<std::string> types(ofResults
                                     ? mlirFunctionTypeGetNumResults(function)
                                     : mlirFunctionTypeGetNumInputs(function));
  for (size_t i = 0; i < types.size(); ++i)
    mlirTypePrint(ofResults ? mlirFunctionTypeGetResult(function, i)
                            : mlirFunctionTypeGetInput(function, i),
                  append, &types[i]);
  return types;
}

namespace {

/// The name, argument types and result types of a function.
using Signature =
    std::tuple<std::string, std::vector<std::string>, std::vector<std::string>>;

/// A module in a context of its own, which an interrupted job keeps alive.
struct State {
  State() : context(mlirContextCreateWithThreading(false)) {
    mlirQFFTRegisterCompilerDialects(context);
    mlirContextAttachDiagnosticHandler(context, collect, &errors, nullptr);
  }
  State(const State &) = delete;
  ~State() {
    if (!mlirModuleIsNull(module))
      mlirModuleDestroy(module);
    mlirContextDestroy(context);
  }

  MlirContext context;
  MlirModule module{};
  std::string errors, code;
};

/// Of no more use once a method has been interrupted.
class Module {
public:
  Module(const nb::bytes &source, const std::string &name,
         bool allowsUnregistered) {
    mlirContextSetAllowUnregisteredDialects(state->context, allowsUnregistered);
    work([name, text = std::string(source.c_str(), source.size())](State &s) {
      s.module = mlirQFFTModuleParse(s.context, toRef(text), toRef(name));
      return MlirLogicalResult{!mlirModuleIsNull(s.module)};
    });
  }

  void run(const std::string &pipeline) {
    work([pipeline](State &s) {
      MlirPassManager passes = mlirPassManagerCreate(s.context);
      MlirLogicalResult result = mlirOpPassManagerAddPipeline(
          mlirPassManagerGetAsOpPassManager(passes), toRef(pipeline), append,
          &s.errors);
      if (mlirLogicalResultIsSuccess(result))
        result =
            mlirPassManagerRunOnOp(passes, mlirModuleGetOperation(s.module));
      mlirPassManagerDestroy(passes);
      return result;
    });
  }

  std::string print() const {
    std::string text;
    mlirOperationPrint(mlirModuleGetOperation(state->module), append, &text);
    return text;
  }

  std::vector<Signature> getPublicFunctions() const {
    std::vector<Signature> signatures;
    for (MlirOperation op =
             mlirBlockGetFirstOperation(mlirModuleGetBody(state->module));
         !mlirOperationIsNull(op); op = mlirOperationGetNextInBlock(op)) {
      auto attribute = [&](std::string_view name) {
        return mlirOperationGetAttributeByName(op, toRef(name));
      };
      auto text = [&](std::string_view name) {
        MlirAttribute value = attribute(name);
        return mlirAttributeIsNull(value)
                   ? ""
                   : toString(mlirStringAttrGetValue(value));
      };
      if (toString(mlirIdentifierStr(mlirOperationGetName(op))) !=
              "func.func" ||
          !(text("sym_visibility").empty() ||
            text("sym_visibility") == "public"))
        continue;
      MlirType type = mlirTypeAttrGetValue(attribute("function_type"));
      signatures.emplace_back(text("sym_name"), printTypes(type, false),
                              printTypes(type, true));
    }
    return signatures;
  }

  /// An attribute of a function, as text. Empty if there is none.
  std::string getAttribute(const std::string &function,
                           const std::string &name) const {
    MlirSymbolTable table =
        mlirSymbolTableCreate(mlirModuleGetOperation(state->module));
    MlirOperation op = mlirSymbolTableLookup(table, toRef(function));
    mlirSymbolTableDestroy(table);
    std::string text;
    if (!mlirOperationIsNull(op))
      if (MlirAttribute value =
              mlirOperationGetAttributeByName(op, toRef(name));
          !mlirAttributeIsNull(value))
        mlirAttributePrint(value, append, &text);
    return text;
  }

  template <auto Emit>
  nb::bytes emit(const std::string &cpu, unsigned threads, bool portable) {
    work([=](State &s) {
      return Emit(s.module, toRef(cpu), threads, portable, append, &s.code);
    });
    std::string code = std::exchange(state->code, "");
    return nb::bytes(code.data(), code.size());
  }

private:
  void work(std::function<MlirLogicalResult(State &)> job) {
    runInterruptibly([state = state, job = std::move(job)] {
      if (mlirLogicalResultIsFailure(job(*state)))
        throw CompileError(std::exchange(state->errors, ""));
    });
  }

  std::shared_ptr<State> state = std::make_shared<State>();
};

} // namespace

void qfft::python::bindCompiler(nb::module_ &module) {
  nb::class_<Module>(module, "Module")
      .def(nb::init<const nb::bytes &, const std::string &, bool>(),
           nb::arg("source"), nb::arg("name"),
           nb::arg("allow_unregistered") = false)
      .def("run", &Module::run)
      .def("print", &Module::print)
      .def("public_functions", &Module::getPublicFunctions)
      .def("attribute", &Module::getAttribute)
      .def("make_image", &Module::emit<mlirQFFTJitMakeImage>)
      .def("emit_object", &Module::emit<mlirQFFTEmitObject>);
  module.def("describe_host", [] {
    std::string text;
    mlirQFFTDescribeHost(append, &text);
    return text;
  });
}
