//===- Compiler.cpp - Parse, transform and compile a module ---------------===//

#include "Native.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"
#include "mlir-c/Diagnostics.h"
#include "mlir-c/Pass.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <utility>

namespace nb = nanobind;
using namespace qfft::python;

static std::string toString(MlirStringRef text) {
  return {text.data, text.length};
}

static std::string describe(MlirLocation location) {
  while (mlirLocationIsACallSite(location))
    location = mlirLocationCallSiteGetCallee(location);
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

/// A module in a context of its own.
class Module {
public:
  Module(const nb::bytes &source, const std::string &name)
      : context(mlirContextCreateWithThreading(false)) {
    mlirQFFTRegisterCompilerDialects(context);
    mlirContextAttachDiagnosticHandler(context, collect, &errors, nullptr);
    module = mlirQFFTModuleParse(context, {source.c_str(), source.size()},
                                 toRef(name));
    if (!mlirModuleIsNull(module))
      return;
    mlirContextDestroy(context);
    throw CompileError(errors);
  }
  Module(const Module &) = delete;
  ~Module() {
    mlirModuleDestroy(module);
    mlirContextDestroy(context);
  }

  void run(const std::string &pipeline) {
    MlirPassManager passes = mlirPassManagerCreate(context);
    MlirLogicalResult result =
        mlirOpPassManagerAddPipeline(mlirPassManagerGetAsOpPassManager(passes),
                                     toRef(pipeline), append, &errors);
    if (mlirLogicalResultIsSuccess(result))
      result = mlirPassManagerRunOnOp(passes, mlirModuleGetOperation(module));
    mlirPassManagerDestroy(passes);
    check(result);
  }

  std::string print() const {
    std::string text;
    mlirOperationPrint(mlirModuleGetOperation(module), append, &text);
    return text;
  }

  std::vector<Signature> getPublicFunctions() const {
    std::vector<Signature> signatures;
    for (MlirOperation op =
             mlirBlockGetFirstOperation(mlirModuleGetBody(module));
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

  template <auto Emit>
  nb::bytes emit(const std::string &cpu, unsigned threads, bool portable) {
    std::string code;
    {
      nb::gil_scoped_release unlocked;
      check(Emit(module, toRef(cpu), threads, portable, append, &code));
    }
    return nb::bytes(code.data(), code.size());
  }

private:
  void check(MlirLogicalResult result) {
    if (mlirLogicalResultIsFailure(result))
      throw CompileError(std::exchange(errors, ""));
  }

  std::string errors;
  MlirContext context;
  MlirModule module{};
};

} // namespace

void qfft::python::bindCompiler(nb::module_ &module) {
  nb::class_<Module>(module, "Module")
      .def(nb::init<const nb::bytes &, const std::string &>())
      .def("run", &Module::run)
      .def("print", &Module::print)
      .def("public_functions", &Module::getPublicFunctions)
      .def("make_image", &Module::emit<mlirQFFTJitMakeImage>)
      .def("emit_object", &Module::emit<mlirQFFTEmitObject>);
  module.def("describe_host", [] {
    std::string text;
    mlirQFFTDescribeHost(append, &text);
    return text;
  });
}
