//===- Decoder.h - From an audio file to its samples ----------------------===//

#ifndef QFFT_TOOLS_RUN_DECODER_H
#define QFFT_TOOLS_RUN_DECODER_H

#include "llvm/Support/Error.h"

#include <functional>
#include <vector>

namespace mlir::qfft {

struct Recording {
  int64_t countFrames() const { return samples.size() / channels; }

  /// Interleaved, with the full scale at 1.
  std::vector<double> samples;
  int channels = 1;
  int rate = 1;
};

/// Gives the next `count` frames, or fewer at the end.
using Listener = std::function<llvm::Expected<Recording>(int64_t count)>;

/// Reads a file that can seek to its end, whatever its header says of its
/// length.
llvm::Expected<Listener> openRecording(const std::string &path);

} // namespace mlir::qfft

#endif // QFFT_TOOLS_RUN_DECODER_H
