//===- Bundled.cpp - What the package has in place of the system's --------===//

#include "Execution/Toolchain.h"
#include "lld/Common/Driver.h"
#include "qfft-run/Decoder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

#include <dlfcn.h>
#include <random>
#include <unistd.h>

LLD_HAS_DRIVER(wasm)

using namespace llvm;
namespace qfft = mlir::qfft;

static std::string findBundled(StringRef name) {
  Dl_info module;
  dladdr(reinterpret_cast<void *>(&findBundled), &module);
  return (sys::path::parent_path(module.dli_fname) + "/support/" + name).str();
}

std::string qfft::getOpenMPLibrary() { return findBundled("libomp.so.5"); }

std::vector<std::string> qfft::getWasmLibraries() {
  return {findBundled("wasm-libc.a"), findBundled("wasm-builtins.a")};
}

/// LLD resets all of LLVM's flags, the tool's too, so it gets a process of its
/// own.
Expected<int> qfft::runWasmLinker(ArrayRef<std::string> arguments,
                                  StringRef log) {
  SmallVector<const char *> command = {"wasm-ld", "--threads=1"};
  for (const std::string &argument : arguments)
    command.push_back(argument.c_str());
  sys::ProcessInfo child;
  child.Pid = child.Process = fork();
  if (child.Pid < 0)
    return createStringError("cannot start the linker: " +
                             errnoAsErrorCode().message());
  if (child.Pid > 0)
    return sys::Wait(child, std::nullopt).ReturnCode;
  cl::ResetCommandLineParser();
  std::error_code error;
  raw_fd_ostream said(log, error);
  said.SetUnbuffered();
  _exit(error ||
        lld::lldMain(command, said, said, {{lld::Wasm, &lld::wasm::link}})
            .retCode);
}

/// LLVM names its temporary files by this, which alone would need glibc 2.36.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" uint32_t arc4random() noexcept { return std::random_device()(); }

namespace {

struct MissingDecoder final : qfft::Decoder {
  qfft::Recording read(int64_t) override {
    qfft::Recording refusal;
    refusal.error = "this is no .npy file, and audio needs FFmpeg: " + cause;
    return refusal;
  }

  std::string cause = dlerror();
};

} // namespace

qfft::Decoder *qfft::qfftOpenRecording(const char *path) {
  void *library = dlopen(findBundled("decoder.so").c_str(), RTLD_NOW);
  void *open = library ? dlsym(library, "qfftOpenRecording") : nullptr;
  return open ? reinterpret_cast<decltype(&qfftOpenRecording)>(open)(path)
              : new MissingDecoder;
}
