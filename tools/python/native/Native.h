//===- Native.h - The parts of the extension module -----------------------===//

#ifndef QFFT_TOOLS_PYTHON_NATIVE_H
#define QFFT_TOOLS_PYTHON_NATIVE_H

#include "qfft-c/QFFT.h"

#include <nanobind/nanobind.h>

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace qfft::python {

/// Becomes `qfft.CompileError`.
struct CompileError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Becomes a `ValueError` that a stream can tell from the others.
struct SizeError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline MlirStringRef toRef(std::string_view text) {
  return {text.data(), text.size()};
}

/// A `MlirStringCallback` that adds to a `std::string`.
inline void append(MlirStringRef part, void *text) {
  static_cast<std::string *>(text)->append(part.data, part.length);
}

/// Runs `job` on a thread of its own, and waits without the GIL. A signal's
/// exception, such as `KeyboardInterrupt`, ends the wait but not the job, which
/// must therefore own all that it uses and keep away from Python.
void runInterruptibly(std::function<void()> job);

void bindCompiler(nanobind::module_ &module);
void bindKernel(nanobind::module_ &module);

} // namespace qfft::python

#endif // QFFT_TOOLS_PYTHON_NATIVE_H
