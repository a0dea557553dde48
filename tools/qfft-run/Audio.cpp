//===- Audio.cpp - Audio files through libsndfile -------------------------===//

#include "Files.h"
#include "qfft/IR/ElementTypes.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <sndfile.hh>

using namespace mlir;
using namespace mlir::qfft;
using llvm::createStringError;
using llvm::Expected;
using llvm::formatv;

/// Calls `function` with a null pointer to the C++ type of a sample.
template <typename Function>
static llvm::Error withSampleType(Type element, Function function) {
  if (element.isSignlessInteger(16))
    function(static_cast<int16_t *>(nullptr));
  else if (isI32(element))
    function(static_cast<int32_t *>(nullptr));
  else if (element.isF32())
    function(static_cast<float *>(nullptr));
  else if (element.isF64())
    function(static_cast<double *>(nullptr));
  else
    return createStringError(formatv(
        "audio holds i16, i32, f32 or f64, but the function has {0}", element));
  return llvm::Error::success();
}

/// libsndfile's own conversion of floats to integers rescales by the peak.
template <typename Sample>
static Sample fromUnitRange(double value) {
  if constexpr (std::is_integral_v<Sample>) {
    constexpr double kLow = std::numeric_limits<Sample>::min();
    return std::isnan(value)
               ? 0
               : std::clamp(std::rint(value * -kLow), kLow, -kLow - 1);
  }
  return value;
}

Expected<Array> qfft::readAudio(StringRef path, Type expected, int64_t rank,
                                int &sampleRate) {
  SndfileHandle file(path.str());
  if (file.error())
    return createStringError(Twine("this is neither a .npy file nor audio: ") +
                             file.strError());
  sampleRate = file.samplerate();
  // The length in the header may be wrong or unknown.
  constexpr int64_t kBlock = 1 << 14;
  std::vector<double> samples;
  for (int64_t count = kBlock; count > 0;) {
    size_t filled = samples.size();
    samples.resize(filled + kBlock * file.channels());
    count = file.readf(&samples[filled], kBlock);
    samples.resize(filled + count * file.channels());
    if (file.error())
      return createStringError(file.strError());
  }
  SmallVector<int64_t> shape = {static_cast<int64_t>(samples.size()) /
                                file.channels()};
  if (file.channels() > 1 || rank == 2)
    shape.push_back(file.channels());
  Expected<Array> array = Array::create(expected, shape);
  if (!array)
    return array;
  if (llvm::Error error = withSampleType(expected, [&](auto *type) {
        llvm::transform(
            samples, reinterpret_cast<decltype(type)>(array->getBytes().data()),
            fromUnitRange<std::remove_pointer_t<decltype(type)>>);
      }))
    return error;
  return array;
}

static int getContainer(StringRef path) {
  return llvm::StringSwitch<int>(llvm::sys::path::extension(path))
      .CaseLower(".wav", SF_FORMAT_WAV)
      .CaseLower(".flac", SF_FORMAT_FLAC)
      .CaseLower(".aiff", SF_FORMAT_AIFF)
      .Default(0);
}

bool qfft::isAudioPath(StringRef path) { return getContainer(path) != 0; }

Expected<std::string> qfft::printAudio(const Array &array, StringRef path,
                                       int sampleRate) {
  ArrayRef<int64_t> shape = array.getShape();
  Type element = array.getElementType();
  if (shape.size() != 1 && shape.size() != 2)
    return createStringError(
        formatv("audio is samples by channels, but the result is {0}",
                RankedTensorType::get(shape, element)));
  int container = getContainer(path);
  int encoding = element.isInteger(16)         ? SF_FORMAT_PCM_16
                 : container == SF_FORMAT_FLAC ? SF_FORMAT_PCM_24
                 : element.isInteger()         ? SF_FORMAT_PCM_32
                 : element.isF32()             ? SF_FORMAT_FLOAT
                                               : SF_FORMAT_DOUBLE;
  SmallString<128> temporary;
  if (std::error_code error =
          llvm::sys::fs::createTemporaryFile("qfft", "audio", temporary))
    return llvm::errorCodeToError(error);
  llvm::FileRemover remover(temporary);
  {
    SndfileHandle file(temporary.c_str(), SFM_WRITE, container | encoding,
                       shape.size() == 2 ? shape[1] : 1, sampleRate);
    if (!file.error()) {
      file.command(SFC_SET_CLIPPING, nullptr, SF_TRUE);
      if (llvm::Error error = withSampleType(element, [&](auto *type) {
            file.writef(
                reinterpret_cast<decltype(type)>(array.getBytes().data()),
                shape[0]);
          }))
        return error;
    }
    if (file.error())
      return createStringError(file.strError());
  }
  auto contents = llvm::MemoryBuffer::getFile(temporary);
  if (!contents)
    return llvm::errorCodeToError(contents.getError());
  return (*contents)->getBuffer().str();
}
