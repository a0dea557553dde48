//===- Files.h - Arrays in .npy and audio files ---------------------------===//

#ifndef QFFT_TOOLS_RUN_FILES_H
#define QFFT_TOOLS_RUN_FILES_H

#include "qfft/Execution/Jit.h"

namespace mlir::qfft {

/// NumPy has no bf16, so two bytes of `void` or `uint16` stand for it when that
/// is the `expected` element type.
llvm::Expected<Array> parseNpy(StringRef contents, Type expected);
std::string printNpy(const Array &array);

/// Reads samples by channels as `expected`: integers at their full scale, and
/// floats in [-1, 1]. Mono has rank 1, unless `rank` is 2. Sets `sampleRate`.
/// `contents` were read from `path`, which may have been a pipe.
llvm::Expected<Array> readAudio(StringRef path, StringRef contents,
                                Type expected, int64_t rank, int &sampleRate);
inline constexpr int kDefaultSampleRate = 16000;
/// Whether the file's extension names an audio format.
bool isAudioPath(StringRef path);
/// The contents of a file in the format that `path` names.
llvm::Expected<std::string> printAudio(const Array &array, StringRef path,
                                       int sampleRate);

/// An empty file that vanishes with the last copy of this.
struct ScratchFile {
  static llvm::Expected<ScratchFile> create();
  std::string path;
  std::shared_ptr<FILE> file;
};

/// Gives the next `count` steps along the time axis, or fewer at the end.
using ChunkReader = std::function<llvm::Expected<Array>(int64_t count)>;
/// These take a file that can seek.
llvm::Expected<ChunkReader> openNpy(const std::string &path, Type expected,
                                    int64_t axis);
llvm::Expected<ChunkReader> openAudio(const std::string &path,
                                      RankedTensorType expected, int64_t axis,
                                      int &sampleRate);

/// Joins chunks along their time axis, in a file that can seek.
class ChunkWriter {
public:
  virtual ~ChunkWriter() = default;
  virtual llvm::Error write(const Array &chunk) = 0;
  /// Needs at least one chunk, which may have no steps.
  virtual llvm::Error finish() = 0;
};
llvm::Expected<std::unique_ptr<ChunkWriter>>
makeNpyWriter(const std::string &file, int64_t axis);
/// The format is the one that `name` ends in.
std::unique_ptr<ChunkWriter> makeAudioWriter(const std::string &file,
                                             StringRef name, int64_t axis,
                                             int sampleRate);

inline llvm::Expected<ScratchFile> ScratchFile::create() {
  FILE *file = std::tmpfile();
  if (!file)
    return llvm::createStringError("cannot make a temporary file: " +
                                   llvm::errnoAsErrorCode().message());
  return ScratchFile{"/dev/fd/" + std::to_string(fileno(file)),
                     {file, std::fclose}};
}

} // namespace mlir::qfft

#endif // QFFT_TOOLS_RUN_FILES_H
