//===- Native.h - The parts of the extension module -----------------------===//

#ifndef QFFT_TOOLS_PYTHON_NATIVE_H
#define QFFT_TOOLS_PYTHON_NATIVE_H

#include "qfft-c/QFFT.h"

#include <nanobind/nanobind.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace qfft::python {

/// Becomes `qfft.CompileError`.
struct CompileError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline MlirStringRef toRef(std::string_view text) {
  return {text.data(), text.size()};
}

/// A `MlirStringCallback` that adds to a `std::string`.
inline void append(MlirStringRef part, void *text) {
  static_cast<std::string *>(text)->append(part.data, part.length);
}

void bindCompiler(nanobind::module_ &module);
void bindKernel(nanobind::module_ &module);

} // namespace qfft::python

#endif // QFFT_TOOLS_PYTHON_NATIVE_H
