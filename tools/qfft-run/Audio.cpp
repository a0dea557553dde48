//===- Audio.cpp - Arrays in audio files ----------------------------------===//

#include "Decoder.h"
#include "Files.h"
#include "qfft/IR/ElementTypes.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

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

static Expected<Array> toArray(const Recording &recording, Type element,
                               ArrayRef<int64_t> shape) {
  Expected<Array> array = Array::create(element, shape);
  if (!array)
    return array;
  if (llvm::Error error = withSamples(*array, [&](auto samples) {
        llvm::transform(recording.samples, samples.begin(),
                        fromUnitRange<typename decltype(samples)::value_type>);
        return llvm::Error::success();
      }))
    return error;
  return array;
}

static Expected<Recording> listen(Decoder &decoder, int64_t count) {
  Recording part = decoder.read(count);
  if (!part.error.empty())
    return createStringError(part.error);
  if (!part.warning.empty())
    llvm::WithColor::warning() << part.warning << "\n";
  return part;
}

static Expected<Recording> decodeAudio(const std::string &path) {
  return listen(*std::unique_ptr<Decoder>(qfftOpenRecording(path.c_str())),
                INT64_MAX);
}

static Expected<Recording> decodeAudioFrom(StringRef path, StringRef contents) {
  if (path != "-" && llvm::sys::fs::is_regular_file(path))
    return decodeAudio(path.str());
  Expected<ScratchFile> copy = ScratchFile::create();
  if (!copy)
    return copy.takeError();
  if (!(std::ofstream(copy->path, std::ios::binary)
        << std::string_view(contents))
           .flush())
    return llvm::errorCodeToError(llvm::errnoAsErrorCode());
  return decodeAudio(copy->path);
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
  return toArray(*recording, expected, shape);
}

Expected<ChunkReader> qfft::openAudio(const std::string &path,
                                      RankedTensorType expected, int64_t axis,
                                      int &sampleRate) {
  std::shared_ptr<Decoder> decoder(qfftOpenRecording(path.c_str()));
  Expected<Recording> head = listen(*decoder, 0);
  if (!head)
    return head.takeError();
  sampleRate = head->rate;
  // The channels follow the time axis, and any other axis has the size 1.
  SmallVector<int64_t> shape(expected.getRank(), 1);
  shape.resize(std::max<size_t>(shape.size(), axis + 1 + (head->channels > 1)));
  shape.back() = head->channels;
  return [=](int64_t count) mutable -> Expected<Array> {
    Expected<Recording> part = listen(*decoder, count);
    if (!part)
      return part.takeError();
    shape[axis] = part->countFrames();
    return toArray(*part, expected.getElementType(), shape);
  };
}

static int getContainer(StringRef path) {
  return llvm::StringSwitch<int>(llvm::sys::path::extension(path))
      .CaseLower(".wav", SF_FORMAT_WAV)
      .CaseLower(".flac", SF_FORMAT_FLAC)
      .CaseLower(".aiff", SF_FORMAT_AIFF)
      .Default(0);
}

bool qfft::isAudioPath(StringRef path) { return getContainer(path) != 0; }

namespace {

/// Checks the formats' limits that libsndfile would pass over in silence.
class AudioWriter final : public ChunkWriter {
public:
  AudioWriter(std::string path, int container, int64_t axis, int sampleRate)
      : path(std::move(path)), container(container), sampleRate(sampleRate),
        axis(axis) {}

  llvm::Error write(const Array &chunk) override {
    ArrayRef<int64_t> shape = chunk.getShape();
    if (llvm::product_of(shape.take_front(axis)) != 1 ||
        shape.size() - axis > 2)
      return refuseShape(chunk);
    int64_t channels = llvm::product_of(shape.drop_front(axis + 1));
    return withSamples(chunk, [&](auto samples) {
      return encode(ArrayRef(samples.begin(), samples.end()), channels);
    });
  }

  llvm::Error finish() override {
    if (container == SF_FORMAT_FLAC && frames == 0)
      return createStringError("the result has no samples, and FLAC needs one");
    file = SndfileHandle();
    // An encoder may give up, or round the rate, without an error.
    SndfileHandle written(path);
    if (written.frames() != frames || written.samplerate() != sampleRate)
      return createStringError(formatv(
          "this format cannot hold {0} samples at {1} Hz", frames, sampleRate));
    return llvm::Error::success();
  }

  static llvm::Error refuseShape(const Array &array) {
    return createStringError(formatv(
        "audio is samples by channels, but the result is {0}",
        RankedTensorType::get(array.getShape(), array.getElementType())));
  }

private:
  template <typename Sample>
  llvm::Error check(ArrayRef<Sample> samples, int64_t channels) const {
    constexpr size_t kMostBytes = (1ULL << 32) - (1 << 16);
    if (container != SF_FORMAT_FLAC)
      return (frames * channels + samples.size()) * sizeof(Sample) <= kMostBytes
                 ? llvm::Error::success()
                 : createStringError("WAV and AIFF hold less than 4 GiB");
    const Sample *nan = llvm::find_if(samples, [](Sample sample) {
      return std::isnan(static_cast<double>(sample));
    });
    if (nan != samples.end())
      return createStringError(
          formatv("sample {0} is NaN, which FLAC cannot hold, but .wav can",
                  frames + (nan - samples.begin()) / channels));
    return llvm::Error::success();
  }

  template <typename Sample>
  llvm::Error encode(ArrayRef<Sample> samples, int64_t channels) {
    if (llvm::Error error = check(samples, channels))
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
    if (!file)
      file = SndfileHandle(path, SFM_WRITE, container | encoding, channels,
                           sampleRate);
    if (!file.error()) {
      file.command(SFC_SET_CLIPPING, nullptr, SF_TRUE);
      file.write(samples.data(), samples.size());
    }
    frames += samples.size() / channels;
    return file.error() ? createStringError(file.strError())
                        : llvm::Error::success();
  }

  std::string path;
  SndfileHandle file;
  int container, sampleRate;
  int64_t axis, frames = 0;
};

} // namespace

std::unique_ptr<ChunkWriter> qfft::makeAudioWriter(const std::string &file,
                                                   StringRef name, int64_t axis,
                                                   int sampleRate) {
  return std::make_unique<AudioWriter>(file, getContainer(name), axis,
                                       sampleRate);
}

Expected<std::string> qfft::printAudio(const Array &array, StringRef path,
                                       int sampleRate) {
  if (array.getShape().empty())
    return AudioWriter::refuseShape(array);
  Expected<ScratchFile> file = ScratchFile::create();
  if (!file)
    return file.takeError();
  AudioWriter writer(file->path, getContainer(path), 0, sampleRate);
  if (llvm::Error error = writer.write(array))
    return error;
  if (llvm::Error error = writer.finish())
    return error;
  auto contents = llvm::MemoryBuffer::getFile(file->path);
  if (!contents)
    return llvm::errorCodeToError(contents.getError());
  return (*contents)->getBuffer().str();
}
