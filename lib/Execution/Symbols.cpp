//===- Symbols.cpp - The names that C can take ----------------------------===//

#include "Symbols.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "qfft/Execution/Compiler.h"
#include "qfft/IR/ElementTypes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::qfft;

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

/// What the header, its includes or the compiler itself may define.
static bool isTakenInHeader(StringRef name) {
  static const llvm::Regex taken(
      "^(_[_A-Z].*|(u?int(_least|_fast)?[0-9]+|u?int(max|ptr)|char[0-9]+|"
      "ptrdiff|wchar|max_align|nullptr)_t|"
      "(U?INT(_LEAST|_FAST)?[0-9]+|U?INT(MAX|PTR)|PTRDIFF|SIZE|SIG_ATOMIC|"
      "WCHAR|WINT)_(C|MAX|MIN|WIDTH)|"
      "QFFT_(OK|INVALID_SIZES|BAD_WORKSPACE|UNSUPPORTED_CPU|CHECK_FAILED|"
      "WORKSPACE_ALIGNMENT)|"
      "NULL|offsetof|linux|unix|std|co_await|co_return|co_yield)$");
  return taken.match(name);
}

static std::string makeParameterName(StringRef text) {
  // Macros of the C library that a model might use as a name.
  static constexpr StringLiteral kMacros =
      "I EOF INFINITY NAN complex imaginary errno stdin stdout stderr";
  std::string name;
  for (char c : text)
    name += llvm::isAlnum(c) ? c : '_';
  name = StringRef(name).ltrim('_').str();
  return !isIdentifier(name) || isKeyword(name) || isTakenInHeader(name) ||
                 llvm::is_contained(llvm::split(kMacros, ' '), name)
             ? "tensor_" + name
             : name;
}

std::string ParameterNames::claim(std::string name) {
  while (!taken.insert(name).second)
    name += '_';
  return name;
}

std::string ParameterNames::get(ArrayRef<std::string> given, StringRef kind,
                                size_t i) {
  return claim(i < given.size() ? makeParameterName(given[i])
                                : (kind + Twine(i)).str());
}

std::string qfft::getCType(Type element) {
  Type part = partType(element);
  if (isF32OrF64(part))
    return part.isF32() ? "float" : "double";
  bool isUnsigned = isHalf(part) || isNarrowStorage(part) ||
                    part.isUnsignedInteger() || part.isInteger(1);
  return llvm::formatv("{0}int{1}_t", isUnsigned ? "u" : "",
                       8 * byteSize(part));
}

/// `findFault` says what is wrong with a symbol, or nothing.
static LogicalResult
checkSymbols(ModuleOp module, StringRef prefix,
             function_ref<StringRef(const std::string &)> findFault) {
  for (auto function : module.getOps<func::FuncOp>()) {
    std::string symbol = (prefix + function.getName()).str();
    if (StringRef fault = function.isPublic() ? findFault(symbol) : "";
        !fault.empty())
      return emitError(function.getLoc())
             << "the symbol '" << symbol << "' is " << fault
             << "; rename the function or give a symbol prefix";
  }
  return success();
}

LogicalResult qfft::checkSymbolsForC(ModuleOp module, StringRef symbolPrefix) {
  return checkSymbols(module, symbolPrefix, [](const std::string &symbol) {
    return !isIdentifier(symbol)  ? "not a C identifier"
           : isKeyword(symbol)    ? "a keyword of C or C++"
           : isInCLibrary(symbol) ? "taken by the C library"
                                  : "";
  });
}

LogicalResult qfft::checkSymbolsForHeader(ModuleOp module,
                                          StringRef symbolPrefix) {
  return checkSymbols(module, symbolPrefix, [](const std::string &symbol) {
    return isTakenInHeader(symbol) ? "reserved in a C or C++ header" : "";
  });
}
