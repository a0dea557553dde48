//===- Decoder.h - From an audio file to its samples ----------------------===//

#ifndef QFFT_TOOLS_RUN_DECODER_H
#define QFFT_TOOLS_RUN_DECODER_H

#include <cstdint>
#include <string>
#include <vector>

namespace mlir::qfft {

struct Recording {
  int64_t countFrames() const { return samples.size() / channels; }

  /// Interleaved, with the full scale at 1.
  std::vector<double> samples;
  int channels = 1;
  int rate = 1;
  /// Unless it is empty, `error` stands for all the rest.
  std::string error = {}, warning = {};
};

/// Reads a file that can seek to its end, whatever its header says of its
/// length.
class Decoder {
public:
  virtual ~Decoder() = default;
  /// Gives the next `count` frames, or fewer at the end.
  virtual Recording read(int64_t count) = 0;
};

/// The caller owns the result. The Python package loads this function only when
/// it is needed, so nothing here has a type of LLVM's.
extern "C" Decoder *qfftOpenRecording(const char *path);

} // namespace mlir::qfft

#endif // QFFT_TOOLS_RUN_DECODER_H
