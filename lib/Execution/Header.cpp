//===- Header.cpp - The C side of compiled code ---------------------------===//

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "qfft/Execution/Compiler.h"
#include "qfft/IR/ElementTypes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::qfft;
using llvm::formatv;

static bool isIdentifier(StringRef name) {
  return !name.empty() && !llvm::isDigit(name.front()) &&
         llvm::all_of(name,
                      [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

static bool isKeyword(StringRef name) {
  static constexpr StringLiteral kKeywords =
      "alignas alignof and and_eq asm auto bitand bitor bool break case catch "
      "char class compl concept const const_cast consteval constexpr constinit "
      "continue decltype default delete do double dynamic_cast else enum "
      "explicit export extern false float for friend goto if inline int long "
      "mutable namespace new noexcept not not_eq nullptr operator or or_eq "
      "private protected public register reinterpret_cast requires restrict "
      "return short signed size_t sizeof static static_assert static_cast "
      "struct switch template this thread_local throw true try typedef typeid "
      "typename typeof union unsigned using virtual void volatile while xor "
      "xor_eq";
  return llvm::is_contained(llvm::split(kKeywords, ' '), name);
}

static bool isInCLibrary(const std::string &name) {
  // The search of libm goes on into libc.
  static llvm::sys::DynamicLibrary libm =
      llvm::sys::DynamicLibrary::getLibrary("libm.so.6");
  return libm.getAddressOfSymbol(name.c_str()) != nullptr;
}

LogicalResult qfft::checkSymbolsForC(ModuleOp module, StringRef symbolPrefix) {
  for (auto function : module.getOps<func::FuncOp>()) {
    if (!function.isPublic())
      continue;
    std::string symbol = (symbolPrefix + function.getName()).str();
    if (!isIdentifier(symbol))
      return emitError(function.getLoc())
             << "the symbol '" << symbol << "' is not a C identifier";
    if (isKeyword(symbol) || isInCLibrary(symbol))
      return emitError(function.getLoc())
             << "the symbol '" << symbol << "' is "
             << (isKeyword(symbol) ? "a keyword of C or C++"
                                   : "taken by the C library")
             << "; rename the function or give a symbol prefix";
  }
  return success();
}

/// Half floats are passed as their bits, and complex numbers as their parts.
static std::string getCType(Type element) {
  Type part = partType(element);
  if (isF32OrF64(part))
    return part.isF32() ? "float" : "double";
  bool isUnsigned =
      isHalf(part) || part.isUnsignedInteger() || part.isInteger(1);
  return formatv("{0}int{1}_t", isUnsigned ? "u" : "", 8 * byteSize(part));
}

static void declare(raw_ostream &os, const Signature &signature) {
  SmallVector<std::string> buffers, sizes, integers;
  os << "/*\n";
  for (auto [i, type] : llvm::enumerate(signature.type.getInputs())) {
    std::string name = formatv("input{0}", i);
    std::string element = getCType(getElementTypeOrSelf(type));
    os << " * " << name << ": " << type << "\n";
    auto shaped = dyn_cast<ShapedType>(type);
    if (!shaped) {
      buffers.push_back(formatv("{0} {1}", element, name));
      if (type.isIntOrIndex())
        integers.push_back(buffers.back());
      continue;
    }
    buffers.push_back(formatv("const {0} *{1}", element, name));
    for (auto [dim, size] : llvm::enumerate(shaped.getShape()))
      if (ShapedType::isDynamic(size))
        sizes.push_back(formatv("int64_t {0}_size{1}", name, dim));
  }
  int64_t resultSizes = 0;
  for (auto [i, type] : llvm::enumerate(signature.type.getResults())) {
    os << " * result" << i << ": " << type << "\n";
    buffers.push_back(
        formatv("{0} *result{1}", getCType(getElementTypeOrSelf(type)), i));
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
    declare(os, signature);
  os << "#ifdef __cplusplus\n}\n#endif\n\n#endif\n";
  return header;
}
