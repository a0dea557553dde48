//===- Audio.cpp - Arrays in audio files ----------------------------------===//

#include "Decoder.h"
#include "Files.h"
#include "qfft/IR/ElementTypes.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <fstream>
#include <sndfile.hh>

using namespace mlir;
using namespace mlir::qfft;
using llvm::createStringError;
using llvm::Expected;
using llvm::formatv;

template <typename Sample>
static MutableArrayRef<Sample> viewAs(const Array &array) {
  return {reinterpret_cast<Sample *>(array.getBytes().data()),
          array.getBytes().size() / sizeof(Sample)};
}

/// Calls `function` with the elements of `array`, in their C++ type.
template <typename Function>
static llvm::Error withSamples(const Array &array, Function function) {
  Type element = array.getElementType();
  if (element.isSignlessInteger(16))
    return function(viewAs<int16_t>(array));
  if (isI32(element))
    return function(viewAs<int32_t>(array));
  if (element.isF32())
    return function(viewAs<float>(array));
  if (element.isF64())
    return function(viewAs<double>(array));
  return createStringError(formatv(
      "audio holds i16, i32, f32 or f64, but the function has {0}", element));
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

/// Calls `function` with the path of an empty file, which then vanishes.
template <typename Function>
static auto withScratchFile(Function function) -> decltype(function("")) {
  std::unique_ptr<FILE, int (*)(FILE *)> file(std::tmpfile(), std::fclose);
  if (!file)
    return createStringError("cannot make a temporary file: " +
                             llvm::errnoAsErrorCode().message());
  return function("/dev/fd/" + std::to_string(fileno(file.get())));
}

static Expected<Recording> decodeAudioFrom(StringRef path, StringRef contents) {
  if (path != "-" && llvm::sys::fs::is_regular_file(path))
    return decodeAudio(path.str());
  return withScratchFile([&](const std::string &copy) -> Expected<Recording> {
    if (!(std::ofstream(copy, std::ios::binary) << std::string_view(contents))
             .flush())
      return llvm::errorCodeToError(llvm::errnoAsErrorCode());
    return decodeAudio(copy);
  });
}

Expected<Array> qfft::readAudio(StringRef path, StringRef contents,
                                Type expected, int64_t rank, int &sampleRate) {
  Expected<Recording> recording = decodeAudioFrom(path, contents);
  if (!recording)
    return recording.takeError();
  sampleRate = recording->rate;
  SmallVector<int64_t> shape = {recording->countFrames()};
  if (recording->channels > 1 || rank == 2)
    shape.push_back(recording->channels);
  Expected<Array> array = Array::create(expected, shape);
  if (!array)
    return array;
  if (llvm::Error error = withSamples(*array, [&](auto samples) {
        llvm::transform(recording->samples, samples.begin(),
                        fromUnitRange<typename decltype(samples)::value_type>);
        return llvm::Error::success();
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

/// The formats' limits that libsndfile would pass over in silence.
template <typename Sample>
static llvm::Error checkSamples(ArrayRef<Sample> samples, int64_t channels,
                                int container) {
  constexpr size_t kMostBytes = (1ULL << 32) - (1 << 16);
  if (container != SF_FORMAT_FLAC)
    return samples.size() * sizeof(Sample) <= kMostBytes
               ? llvm::Error::success()
               : createStringError("WAV and AIFF hold less than 4 GiB");
  if (samples.empty())
    return createStringError("the result has no samples, and FLAC needs one");
  const Sample *nan = llvm::find_if(samples, [](Sample sample) {
    return std::isnan(static_cast<double>(sample));
  });
  if (nan != samples.end())
    return createStringError(
        formatv("sample {0} is NaN, which FLAC cannot hold, but .wav can",
                (nan - samples.begin()) / channels));
  return llvm::Error::success();
}

template <typename Sample>
static llvm::Error encode(const std::string &path, ArrayRef<Sample> samples,
                          int64_t channels, int container, int sampleRate) {
  if (llvm::Error error = checkSamples(samples, channels, container))
    return error;
  int encoding = sizeof(Sample) == 2           ? SF_FORMAT_PCM_16
                 : container == SF_FORMAT_FLAC ? SF_FORMAT_PCM_24
                 : std::is_integral_v<Sample>  ? SF_FORMAT_PCM_32
                 : sizeof(Sample) == 4         ? SF_FORMAT_FLOAT
                                               : SF_FORMAT_DOUBLE;
  if (channels > INT_MAX ||
      !SndfileHandle::formatCheck(container | encoding, channels, sampleRate))
    return createStringError(
        formatv("audio is samples by channels, and this format cannot hold "
                "{0} channels",
                channels));
  {
    SndfileHandle file(path, SFM_WRITE, container | encoding, channels,
                       sampleRate);
    if (!file.error()) {
      file.command(SFC_SET_CLIPPING, nullptr, SF_TRUE);
      file.write(samples.data(), samples.size());
    }
    if (file.error())
      return createStringError(file.strError());
  }
  // An encoder may give up, or round the rate, without an error.
  SndfileHandle written(path);
  if (written.frames() * channels != static_cast<int64_t>(samples.size()) ||
      written.samplerate() != sampleRate)
    return createStringError(
        formatv("this format cannot hold {0} samples at {1} Hz",
                samples.size() / channels, sampleRate));
  return llvm::Error::success();
}

Expected<std::string> qfft::printAudio(const Array &array, StringRef path,
                                       int sampleRate) {
  ArrayRef<int64_t> shape = array.getShape();
  Type element = array.getElementType();
  if (shape.size() != 1 && shape.size() != 2)
    return createStringError(
        formatv("audio is samples by channels, but the result is {0}",
                RankedTensorType::get(shape, element)));
  return withScratchFile([&](const std::string &file) -> Expected<std::string> {
    if (llvm::Error error = withSamples(array, [&](auto samples) {
          return encode(file, ArrayRef(samples.begin(), samples.end()),
                        shape.size() == 2 ? shape[1] : 1, getContainer(path),
                        sampleRate);
        }))
      return error;
    auto contents = llvm::MemoryBuffer::getFile(file);
    if (!contents)
      return llvm::errorCodeToError(contents.getError());
    return (*contents)->getBuffer().str();
  });
}
