//===- Link.cpp - Shared libraries and WebAssembly modules from objects ---===//

#include "Link.h"

#include "Toolchain.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/Wasm.h"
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

int qfft::runLinker(StringRef program, ArrayRef<std::string> arguments,
                    StringRef log) {
  SmallVector<StringRef> command = {program};
  append_range(command, arguments);
  return sys::ExecuteAndWait(program, command, std::nullopt,
                             {StringRef(), log, log});
}

/// Has `run` link `object` with `flags`, and returns the file that it makes.
static Expected<std::string>
link(StringRef object, ArrayRef<std::string> flags,
     function_ref<Expected<int>(ArrayRef<std::string> arguments, StringRef log)>
         run) {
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
  std::string output = (folder + "/linked").str();
  if (!(std::ofstream(input, std::ios::binary) << std::string_view(object))
           .flush())
    return createFileError(input, errnoAsErrorCode());

  std::vector<std::string> arguments = {"-o", output, input};
  append_range(arguments, flags);
  std::string log = (folder + "/log").str();
  Expected<int> status = run(arguments, log);
  if (!status)
    return status.takeError();
  if (*status != 0)
    return createStringError("linking failed:\n" +
                             expectedToOptional(readFile(log)).value_or(""));
  return readFile(output);
}

Expected<std::string> qfft::linkSharedLibrary(StringRef object,
                                              const Target &target,
                                              bool withOpenMP,
                                              bool callsUserFunctions) {
  Expected<std::string> linker = findLinker(target);
  if (!linker)
    return linker.takeError();
  SmallVector<std::string> flags = {"-shared", "-Wl,--as-needed", "-lm"};
  if (!callsUserFunctions)
    flags.push_back("-Wl,--no-undefined");
  if (withOpenMP) {
    std::string openMP = getOpenMPLibrary();
    std::string folder = sys::path::parent_path(openMP).str();
    flags.append({"-L" + folder, "-Xlinker", "-rpath=" + folder});
    // A cross linker has its own.
    flags.push_back(target.isX86() == Triple(sys::getProcessTriple()).isX86()
                        ? openMP
                        : "-lomp");
  }
  return link(object, flags,
              [&](ArrayRef<std::string> arguments, StringRef log) {
                return runLinker(*linker, arguments, log);
              });
}

/// No function calls itself, so all frames together are enough.
static uint64_t getStackBytes(const Module &module) {
  constexpr uint64_t kPageBytes = 1 << 16;
  // A page is for the C library, and for vectors that LLVM indexes in memory.
  uint64_t bytes = kPageBytes;
  for (const Function &function : module)
    for (const Instruction &instruction : instructions(function))
      if (const auto *slot = dyn_cast<AllocaInst>(&instruction))
        bytes += slot->getAlign().value() +
                 slot->getAllocationSize(module.getDataLayout())
                     .value_or(TypeSize::getFixed(16 * kPageBytes));
  return alignTo(bytes, kPageBytes);
}

static Error checkNoImports(StringRef contents) {
  auto linked = object::ObjectFile::createWasmObjectFile({contents, ""});
  if (!linked)
    return linked.takeError();
  if ((*linked)->imports().empty())
    return Error::success();
  return createStringError(
      "a .wasm file imports nothing, but a function without a body needs '" +
      (*linked)->imports().front().Field +
      "', itself or through the C library; write an object, and link it "
      "yourself");
}

Expected<std::string> qfft::linkWasmModule(StringRef object,
                                           const Module &module) {
  std::vector<std::string> flags = getWasmLibraries();
  for (const std::string &library : flags)
    if (!sys::fs::exists(library))
      return createStringError("a .wasm file needs " + library +
                               ", from wasi-libc or compiler-rt");
  // With the stack first, an overflow traps.
  append_range(flags,
               ArrayRef<const char *>{"--no-entry", "--import-undefined",
                                      "--fatal-warnings", "--stack-first"});
  flags.push_back("-zstack-size=" + utostr(getStackBytes(module)));
  if (module.debug_compile_units().empty())
    flags.emplace_back("--strip-debug");
  for (const Function &function : module)
    if (!function.isDeclaration() && function.hasExternalLinkage()) {
      if (function.getName() == "memory")
        return createStringError("the symbol 'memory' is taken in WebAssembly; "
                                 "rename the function or give a symbol prefix");
      flags.push_back(("--export=" + function.getName()).str());
    }
  Expected<std::string> linked = link(object, flags, runWasmLinker);
  if (linked)
    if (Error error = checkNoImports(*linked))
      return error;
  return linked;
}
