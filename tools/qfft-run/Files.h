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
/// Whether the file's extension names an audio format.
bool isAudioPath(StringRef path);
/// The contents of a file in the format that `path` names.
llvm::Expected<std::string> printAudio(const Array &array, StringRef path,
                                       int sampleRate);

} // namespace mlir::qfft

#endif // QFFT_TOOLS_RUN_FILES_H
