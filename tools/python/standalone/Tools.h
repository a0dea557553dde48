//===- Tools.h - The tools, inside the extension module -------------------===//

#ifndef QFFT_TOOLS_PYTHON_STANDALONE_TOOLS_H
#define QFFT_TOOLS_PYTHON_STANDALONE_TOOLS_H

#include <string>
#include <vector>

namespace qfft::python {

/// Runs qfft-opt, qfft-compile or qfft-run as this process, and exits with its
/// status.
[[noreturn]] void becomeTool(const std::string &name,
                             std::vector<std::string> words);

} // namespace qfft::python

#endif // QFFT_TOOLS_PYTHON_STANDALONE_TOOLS_H
