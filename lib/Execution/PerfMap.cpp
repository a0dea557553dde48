//===- PerfMap.cpp - Names for the JIT's code in a profile ----------------===//

#include "PerfMap.h"

#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/SymbolSize.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <map>

using namespace llvm;

/// The name of the code from each offset on, in a function of `size` bytes.
static std::map<uint64_t, std::string> nameLines(DWARFContext &lines,
                                                 object::SectionedAddress start,
                                                 uint64_t size,
                                                 StringRef function) {
  std::map<uint64_t, std::string> names = {{start.Address, function.str()}};
  for (const auto &[offset, line] :
       lines.getLineInfoForAddressRange(start, size)) {
    std::string name = formatv("{0} {1}:{2}", function,
                               sys::path::filename(line.FileName), line.Line);
    // Line 0 is code that LLVM has moved or merged.
    if (line.Line != 0 && name != names.rbegin()->second)
      names[offset] = name;
  }
  return names;
}

void mlir::qfft::nameCodeForPerf(const object::ObjectFile &object,
                                 StringRef known, uint64_t address,
                                 StringRef prefix) {
  if (!object.hasDebugInfo() && !std::getenv("PERF_BUILDID_DIR") &&
      !std::getenv("QFFT_PERF_MAP"))
    return;
  std::unique_ptr<DWARFContext> lines = DWARFContext::create(object);
  auto functions = object::computeSymbolSizes(object);
  erase_if(functions, [](const auto &entry) {
    return expectedToOptional(entry.first.getType()) !=
           object::SymbolRef::ST_Function;
  });
  auto nameOf = [](const object::SymbolRef &symbol) {
    return expectedToOptional(symbol.getName()).value_or("");
  };
  auto placeOf = [](const object::SymbolRef &symbol) {
    return object::SectionedAddress{cantFail(symbol.getValue()),
                                    cantFail(symbol.getSection())->getIndex()};
  };
  auto anchor = find_if(functions, [&](const auto &entry) {
    return nameOf(entry.first) == known;
  });
  if (anchor == functions.end())
    return;
  object::SectionedAddress origin = placeOf(anchor->first);

  std::string entries;
  for (const auto &[symbol, size] : functions) {
    object::SectionedAddress start = placeOf(symbol);
    StringRef function = nameOf(symbol);
    function.consume_front(prefix);
    if (start.SectionIndex != origin.SectionIndex)
      continue;
    auto names = nameLines(*lines, start, size, function);
    for (auto entry = names.begin(); entry != names.end(); ++entry) {
      uint64_t end = std::next(entry) == names.end() ? start.Address + size
                                                     : std::next(entry)->first;
      entries += formatv("{0:x-} {1:x-} {2}\n",
                         address - origin.Address + entry->first,
                         end - entry->first, entry->second);
    }
  }
  // A profile without names is no reason to fail a call.
  std::error_code error;
  raw_fd_ostream map(
      formatv("/tmp/perf-{0}.map", sys::Process::getProcessId()).str(), error,
      sys::fs::OF_Append);
  if (!error)
    (map << entries).flush();
  map.clear_error();
}
