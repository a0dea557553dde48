//===- Header.cpp - The C header of compiled code -------------------------===//

#include "Symbols.h"
#include "mlir/IR/TypeUtilities.h"
#include "qfft/Execution/Compiler.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::qfft;
using llvm::formatv;

static std::string declareInput(Type type, StringRef name) {
  return formatv(isa<ShapedType>(type) ? "const {0} *{1}" : "{0} {1}",
                 getCType(getElementTypeOrSelf(type)), name);
}

static void declareStream(raw_ostream &os, const Signature &step) {
  const StreamDescription &stream = *step.stream;
  StringRef name = StringRef(step.symbol).drop_back(kStepSuffix.size());
  ParameterNames names;
  for (const char *own : {"state", "length", "max_length", "counts"})
    names.claim(own);
  std::string inputs, others, integers, results;
  os << "/*\n * The stream " << name << ". Each ? is time.\n";
  for (auto [i, axis] : llvm::enumerate(stream.argumentAxes)) {
    Type type = step.type.getInput(i);
    std::string input = names.get(step.inputNames, "input", i);
    os << " * " << input << ": " << type << "\n";
    std::string declared = ", " + declareInput(type, input);
    inputs += declared;
    others += axis < 0 ? declared : "";
    integers += type.isIntOrIndex() ? declared : "";
  }
  for (auto [i, type] : llvm::enumerate(
           step.type.getResults().take_front(stream.resultAxes.size()))) {
    std::string result = names.get(step.outputNames, "result", i);
    os << " * " << result << ": " << type << "\n";
    results +=
        formatv(", {0} *{1}", getCType(getElementTypeOrSelf(type)), result);
  }
  os << formatv(R"( */
/* The most input steps by which an output trails the input at its own time. */
#define {1}_LATENCY {2}
/* The bytes of the state, which is aligned to at least 8. */
size_t {0}_state_size(void);
/* Starts a signal. The state may hold anything before. */
void {0}_reset(void *state);
/* The bytes of the workspace, for chunks of up to max_length steps. */
size_t {0}_workspace_size(int64_t max_length{5});
/* The most steps of any result, from a push of length steps or from a flush. */
int64_t {0}_max_output(int64_t length);
/* Takes length steps, and writes the output that is now final. counts gets the
 * steps of each result, which is dense in that size. */
int {0}_push(void *state{3}, int64_t length{6}, int64_t *counts, void *workspace);
/* Ends the signal, writes the rest, and starts the next signal. */
int {0}_flush(void *state{4}{6}, int64_t *counts, void *workspace);

)",
                name, name.upper(), stream.latency, inputs, others, integers,
                results);
}

static void declare(raw_ostream &os, const Signature &signature) {
  SmallVector<std::string> buffers, sizes, integers;
  ParameterNames names;
  os << "/*\n";
  for (auto [i, type] : llvm::enumerate(signature.type.getInputs())) {
    std::string name = names.get(signature.inputNames, "input", i);
    os << " * " << name << ": " << type << "\n";
    buffers.push_back(declareInput(type, name));
    auto shaped = dyn_cast<ShapedType>(type);
    if (!shaped) {
      if (type.isIntOrIndex())
        integers.push_back(buffers.back());
      continue;
    }
    for (auto [dim, size] : llvm::enumerate(shaped.getShape()))
      if (ShapedType::isDynamic(size))
        sizes.push_back("int64_t " +
                        names.claim(formatv("{0}_size{1}", name, dim)));
  }
  int64_t resultSizes = 0;
  for (auto [i, type] : llvm::enumerate(signature.type.getResults())) {
    std::string name = names.get(signature.outputNames, "result", i);
    os << " * " << name << ": " << type << "\n";
    buffers.push_back(
        formatv("{0} *{1}", getCType(getElementTypeOrSelf(type)), name));
    if (auto shaped = dyn_cast<ShapedType>(type))
      resultSizes += shaped.getRank();
  }
  os << " */\n";

  auto prototype = [&](StringRef result, StringRef suffix, auto... lists) {
    SmallVector<std::string> all;
    (llvm::append_range(all, lists), ...);
    os << result << " " << signature.symbol << suffix << "("
       << (all.empty() ? "void" : llvm::join(all, ", ")) << ");\n";
  };
  prototype("int", "", buffers, sizes, std::array{"void *workspace"});
  if (signature.keepsTables) {
    os << "/* The same, but quicker: it reuses the tables in the workspace, "
          "which must be\n * as a successful call with the same sizes and "
          "integers left it. */\n";
    prototype("int", kAgainSuffix, buffers, sizes,
              std::array{"void *workspace"});
  }
  os << "/* The bytes of the workspace, or SIZE_MAX for invalid sizes. */\n";
  prototype("size_t", kWorkspaceSizeSuffix, sizes, integers);
  os << "/* Writes the " << resultSizes
     << " sizes of the results, in order. */\n";
  prototype("int", kResultShapesSuffix, sizes, integers,
            std::array{"int64_t *sizes"});
  os << "\n";
}

std::string qfft::emitHeader(const Program &program, StringRef fileName) {
  std::string guard = "QFFT_" + program.getSignatures().front().symbol + "_";
  for (char c : fileName)
    guard += llvm::isAlnum(c) ? c : '_';
  guard = StringRef(guard).upper();

  std::string header;
  llvm::raw_string_ostream os(header);
  os << formatv(
      R"(/*
 * Generated by qfft-compile for {0} on {1}. Link with {2}.
 *
 * Buffers are dense, row-major and aligned to their elements; 64 bytes is
 * fastest. Complex numbers are interleaved, and f16 and bf16 are their bits.
 * So is a float8. Two 4-bit values share a byte, the first in its low half.
 * Results overlap no other buffer. The workspace is aligned to 64 bytes, and may
 * be null if its size is 0. Calls with different workspaces may run together.
 */
#ifndef {3}
#define {3}

#include <stddef.h>
#include <stdint.h>

#ifndef QFFT_OK
#define QFFT_OK 0
#define QFFT_INVALID_SIZES 1
#define QFFT_BAD_WORKSPACE 2
#define QFFT_UNSUPPORTED_CPU 3
#define QFFT_WORKSPACE_ALIGNMENT 64
#endif
#ifndef QFFT_CHECK_FAILED
#define QFFT_CHECK_FAILED 4
#endif

#ifdef __cplusplus
extern "C" {{
#endif

)",
      llvm::join(llvm::map_range(program.getTargets(),
                                 [](const Target &target) -> StringRef {
                                   return target.cpu;
                                 }),
                 " or "),
      program.getTargets().front().triple,
      program.usesOpenMP() ? "-lm -lomp" : "-lm", guard);
  for (const Signature &signature : program.getSignatures())
    if (signature.hasFixedState())
      declareStream(os, signature);
  for (const Signature &signature : program.getSignatures())
    declare(os, signature);
  os << "#ifdef __cplusplus\n}\n#endif\n\n#endif\n";
  return header;
}
