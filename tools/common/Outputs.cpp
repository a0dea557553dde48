//===- Outputs.cpp - Files that appear whole or not at all ----------------===//

#include "Outputs.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"

#include <filesystem>
#include <fstream>

using namespace llvm;
namespace qfft = mlir::qfft;
namespace fs = llvm::sys::fs;

/// The file that writing to `name` would reach, whether or not it exists.
static std::filesystem::path resolve(const std::string &name) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  std::filesystem::path path = absolute(std::filesystem::path(name), error);
  // `weakly_canonical` stops at a link whose target does not exist yet.
  for (int links = 0; links < kMostLinks && is_symlink(path, error); ++links)
    path = path.parent_path() / read_symlink(path, error);
  std::filesystem::path canonical = weakly_canonical(path, error);
  return error ? path : canonical;
}

/// A device or a pipe is written in place, and takes any number of outputs.
static bool isReplaceable(const std::string &path) {
  return path != "-" &&
         (!fs::exists(path) || fs::is_regular_file(resolve(path).string()));
}

static Error cannotWrite(StringRef path, const Twine &reason) {
  return createStringError("cannot write '" + path + "': " + reason);
}

Error qfft::checkOutputs(ArrayRef<std::string> inputs,
                         ArrayRef<std::string> outputs) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    const std::string &output = outputs[i];
    if (output.empty() || !isReplaceable(output))
      continue;
    for (const std::string &input : inputs)
      if (fs::equivalent(input == "-" ? "/dev/stdin" : input, output))
        return cannotWrite(output, "it is also the input '" + input + "'");
    for (const std::string &other : outputs.take_front(i))
      if (fs::equivalent(other, output) || resolve(other) == resolve(output))
        return cannotWrite(output, "it is also the output '" + other + "'");
  }
  return Error::success();
}

static std::error_code finish(raw_fd_ostream &stream,
                              const qfft::OutputFile &file) {
  stream << file.contents;
  std::ifstream source(file.source, std::ios::binary);
  std::vector<char> block(1 << 16);
  while (source.read(block.data(), block.size()).gcount() > 0)
    stream.write(block.data(), source.gcount());
  stream.flush();
  std::error_code error = stream.error();
  stream.clear_error();
  return error;
}

static std::error_code writeInPlace(const qfft::OutputFile &file) {
  std::error_code error;
  raw_fd_ostream stream(file.path, error);
  return error ? error : finish(stream, file);
}

/// Creates `temporary`, which is to take the place of `file`.
static std::error_code stage(const qfft::OutputFile &file,
                             StringRef temporary) {
  fs::file_status old;
  std::error_code absent = fs::status(file.path, old);
  if (absent && absent != std::errc::no_such_file_or_directory)
    return absent;
  int descriptor = 0;
  if (std::error_code error = fs::openFileForWrite(
          temporary, descriptor, fs::CD_CreateNew, fs::OF_None,
          absent ? fs::all_read | fs::all_write : fs::owner_write))
    return error;
  raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
  if (!absent) {
    // Only root may give a file away, but a member may choose the group.
    if (fs::changeFileOwnership(descriptor, old.getUser(), old.getGroup()))
      std::ignore = fs::changeFileOwnership(descriptor, -1, old.getGroup());
    // A file system without modes has none to keep.
    std::ignore = fs::setPermissions(descriptor, old.permissions());
  }
  return finish(stream, file);
}

Error qfft::writeFiles(ArrayRef<OutputFile> files) {
  std::vector<std::pair<std::string, std::string>> staged;
  scope_exit discard([&] {
    for (const auto &[temporary, target] : staged)
      std::ignore = fs::remove(temporary);
  });
  for (const OutputFile &file : files) {
    std::error_code error;
    if (isReplaceable(file.path)) {
      std::filesystem::path target = resolve(file.path);
      // Not an `fs::TempFile`, which would replace each `%` in the path.
      std::string temporary =
          target.parent_path() /
          (".qfft-" + utohexstr(sys::Process::GetRandomNumber()) + ".tmp");
      sys::RemoveFileOnSignal(temporary);
      staged.emplace_back(temporary, target);
      error = stage(file, temporary);
    } else {
      error = writeInPlace(file);
    }
    if (error)
      return cannotWrite(file.path, error.message());
  }
  for (const auto &[temporary, target] : staged)
    if (std::error_code error = fs::rename(temporary, target))
      return cannotWrite(target, error.message());
  return Error::success();
}
