//===- Source.cpp - IR from outside ---------------------------------------===//

#include "qfft/Execution/Source.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "qfft/Support/Limits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

/// The first bracket that is too deep for the parser, which recurses; or
/// `npos`.
static size_t findDeepBracket(StringRef text) {
  int64_t depth = 0;
  // `>` also ends `->` and starts `>=`, so it closes only an open `<`.
  int64_t angles = 0;
  int64_t minuses = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    StringRef rest = text.drop_front(i);
    if (rest.starts_with("//")) {
      i +=
          rest.take_until([](char c) { return c == '\n' || c == '\r'; }).size();
    } else if (rest.starts_with("->") || rest.starts_with("<=")) {
      ++i;
    } else if (rest.front() == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i)
        i += text[i] == '\\';
    } else {
      depth += StringRef("([{").contains(rest.front()) -
               (depth > 0 && StringRef(")]}").contains(rest.front()));
      angles += (rest.front() == '<') - (angles > 0 && rest.front() == '>');
      // An affine expression recurses at each minus in a row.
      minuses = rest.front() == '-'     ? minuses + 1
                : isSpace(rest.front()) ? minuses
                                        : 0;
      if (depth + angles + minuses > mlir::qfft::kMaxNesting)
        return i;
    }
  }
  return StringRef::npos;
}

Expected<std::unique_ptr<MemoryBuffer>>
mlir::qfft::prepareSource(MemoryBufferRef source) {
  StringRef text = source.getBuffer(), name = source.getBufferIdentifier();
  text.consume_front("\xef\xbb\xbf");
  size_t bracket = isBytecode(source) ? StringRef::npos : findDeepBracket(text);
  if (bracket == StringRef::npos)
    return MemoryBuffer::getMemBufferCopy(text, name);
  StringRef before = text.take_front(bracket);
  return createStringError(formatv(
      "{0}:{1}:{2}: brackets nest deeper than the limit of {3}", name,
      before.count('\n') + 1, bracket - before.rfind('\n'), kMaxNesting));
}
