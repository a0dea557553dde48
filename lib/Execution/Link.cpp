//===- Link.cpp - Shared libraries from objects ---------------------------===//

#include "Link.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

#include <fstream>

using namespace llvm;
namespace qfft = mlir::qfft;

static Expected<std::string> findLinker(const qfft::Target &target) {
  Triple triple(target.triple);
  SmallVector<std::string> names = {
      (triple.getArchName() + "-linux-gnu-gcc").str()};
  if (triple.getArch() == Triple(sys::getProcessTriple()).getArch())
    names.insert(names.begin(), {"cc", "clang", "clang-22"});
  for (const std::string &name : names)
    if (ErrorOr<std::string> path = sys::findProgramByName(name))
      return *path;
  return createStringError("a shared library needs a C compiler to link it, "
                           "but PATH has none of " +
                           join(names, ", "));
}

static Expected<std::string> readFile(const Twine &path) {
  auto buffer = MemoryBuffer::getFile(path);
  if (!buffer)
    return createFileError(path, buffer.getError());
  return (*buffer)->getBuffer().str();
}

Expected<std::string> qfft::linkSharedLibrary(StringRef object,
                                              const Target &target,
                                              bool withOpenMP,
                                              bool callsUserFunctions) {
  Expected<std::string> linker = findLinker(target);
  if (!linker)
    return linker.takeError();
  // LLVM's temporary files would replace each `%` in the folder's path.
  SmallString<128> folder;
  sys::path::system_temp_directory(/*erasedOnReboot=*/true, folder);
  sys::path::append(folder, "qfft-XXXXXX");
  if (!mkdtemp(const_cast<char *>(folder.c_str())))
    return createStringError("cannot make a temporary folder: " +
                             errnoAsErrorCode().message());
  scope_exit cleanUp(
      [&] { std::ignore = sys::fs::remove_directories(folder); });
  std::string input = (folder + "/code.o").str();
  std::string output = (folder + "/code.so").str();
  std::string log = (folder + "/log").str();
  if (!(std::ofstream(input, std::ios::binary) << std::string_view(object))
           .flush())
    return createFileError(input, errnoAsErrorCode());

  SmallVector<StringRef> command = {*linker, "-shared",         "-o", output,
                                    input,   "-Wl,--as-needed", "-lm"};
  if (!callsUserFunctions)
    command.push_back("-Wl,--no-undefined");
  if (withOpenMP)
    command.append(
        {"-L" QFFT_OPENMP_DIR, "-Wl,-rpath," QFFT_OPENMP_DIR, "-lomp"});
  if (sys::ExecuteAndWait(*linker, command, std::nullopt,
                          {StringRef(), log, log}) == 0)
    return readFile(output);
  return createStringError("linking failed:\n" +
                           expectedToOptional(readFile(log)).value_or(""));
}
