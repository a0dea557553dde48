//===- Module.cpp - The extension module qfft._native ---------------------===//

#include "../standalone/Tools.h"
#include "Native.h"

namespace nb = nanobind;
using namespace qfft::python;

// NOLINTNEXTLINE
NB_MODULE(_native, module) {
  // Kernels live in caches that Python does not clear before it exits.
  nb::set_leak_warnings(false);
  mlirQFFTRegisterPasses();
  module.attr("version") = QFFT_VERSION;
  nb::exception<CompileError> error(module, "CompileError", PyExc_ValueError);
  error.attr("__module__") = "qfft";
  error.attr("__doc__") = "The compiler's diagnostics, one to a line.";
  nb::exception<SizeError> sizeError(module, "SizeError", PyExc_ValueError);
  bindCompiler(module);
  bindKernel(module);
  module.def("become_tool", [](const char *name, const nb::list &command) {
    std::vector<std::string> words;
    for (nb::handle word : command)
      words.emplace_back(nb::cast<nb::bytes>(word).c_str());
    becomeTool(name, std::move(words));
  });
}
