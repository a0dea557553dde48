//===- Decoders.cpp - From an audio file to its samples -------------------===//
//
// libsndfile is exact, but ends where the first header says, which may be a
// guess or was never written. FFmpeg goes on to the end of the file, but trims
// short Vorbis streams and gives all Opus at 48 kHz. So FFmpeg's samples count
// only where it finds more.
//
//===----------------------------------------------------------------------===//

#include "Decoders.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FormatVariadic.h"

#include <sndfile.hh>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswresample/swresample.h>
}

using namespace mlir::qfft;
using llvm::createStringError;
using llvm::Expected;

static Expected<Recording> decodeDeclaredLength(const std::string &path) {
  SndfileHandle file(path);
  if (file.error())
    return createStringError(
        llvm::Twine("this is neither a .npy file nor audio: ") +
        file.strError());
  Recording recording{{}, file.channels(), file.samplerate()};
  std::vector<double> &samples = recording.samples;
  constexpr int64_t kBlock = 1 << 14;
  for (int64_t count = kBlock; count > 0;) {
    size_t filled = samples.size();
    samples.resize(filled + kBlock * file.channels());
    count = file.readf(&samples[filled], kBlock);
    samples.resize(filled + count * file.channels());
    if (file.error())
      return createStringError(file.strError());
  }
  return recording;
}

/// Returns FFmpeg's status.
static int append(AVFrame &frame, Recording &recording) {
  SwrContext *converter = nullptr;
  llvm::scope_exit release([&] { swr_free(&converter); });
  int status = swr_alloc_set_opts2(
      &converter, &frame.ch_layout, AV_SAMPLE_FMT_DBL, frame.sample_rate,
      &frame.ch_layout, static_cast<AVSampleFormat>(frame.format),
      frame.sample_rate, 0, nullptr);
  if (status >= 0)
    status = swr_init(converter);
  if (status < 0)
    return status;
  size_t filled = recording.samples.size();
  recording.channels = frame.ch_layout.nb_channels;
  recording.rate = frame.sample_rate;
  recording.samples.resize(filled + static_cast<size_t>(frame.nb_samples) *
                                        recording.channels);
  auto *end = reinterpret_cast<uint8_t *>(recording.samples.data() + filled);
  return swr_convert(converter, &end, frame.nb_samples,
                     const_cast<const uint8_t **>(frame.extended_data),
                     frame.nb_samples);
}

/// Goes on after a flaw, and describes one in `flaw`. A file that FFmpeg cannot
/// open has no samples.
static Recording decodeToTheEnd(const std::string &path, std::string &flaw) {
  AVDictionary *options = nullptr;
  AVFormatContext *file = nullptr;
  AVCodecContext *decoder = avcodec_alloc_context3(nullptr);
  AVPacket *packet = av_packet_alloc();
  AVFrame *frame = av_frame_alloc();
  llvm::scope_exit release([&] {
    av_frame_free(&frame);
    av_packet_free(&packet);
    avcodec_free_context(&decoder);
    avformat_close_input(&file);
    av_dict_free(&options);
  });
  av_log_set_level(AV_LOG_QUIET);
  // Among FFmpeg's other formats are playlists, which open further files.
  av_dict_set(&options, "format_whitelist", "aiff,au,caf,flac,mp3,ogg,w64,wav",
              0);
  if (avformat_open_input(&file, ("file:" + path).c_str(), nullptr, &options))
    return {};
  avformat_find_stream_info(file, nullptr);
  const AVCodec *codec = nullptr;
  int stream = av_find_best_stream(file, AVMEDIA_TYPE_AUDIO, -1, -1, &codec, 0);
  if (stream < 0 ||
      avcodec_parameters_to_context(decoder, file->streams[stream]->codecpar) ||
      avcodec_open2(decoder, codec, nullptr))
    return {};

  Recording recording;
  auto succeeds = [&](int status) {
    char text[AV_ERROR_MAX_STRING_SIZE];
    if (status < 0 && status != AVERROR_EOF && status != AVERROR(EAGAIN))
      flaw = av_make_error_string(text, sizeof(text), status);
    return status >= 0;
  };
  for (bool hasPacket = true; hasPacket; av_packet_unref(packet)) {
    hasPacket = succeeds(av_read_frame(file, packet));
    if (hasPacket && packet->stream_index != stream)
      continue;
    succeeds(avcodec_send_packet(decoder, hasPacket ? packet : nullptr));
    while (succeeds(avcodec_receive_frame(decoder, frame))) {
      bool differs = !recording.samples.empty() &&
                     (frame->sample_rate != recording.rate ||
                      frame->ch_layout.nb_channels != recording.channels);
      if (differs)
        flaw = "the sample rate or the number of channels changes";
      succeeds(append(*frame, recording));
    }
  }
  return recording;
}

Expected<Recording> mlir::qfft::decodeAudio(const std::string &path) {
  Expected<Recording> declared = decodeDeclaredLength(path);
  if (!declared)
    return declared;
  std::string flaw;
  Recording whole = decodeToTheEnd(path, flaw);
  if (whole.countFrames() * declared->rate / whole.rate <=
      declared->countFrames())
    return declared;
  if (flaw.empty())
    return whole;
  return createStringError(llvm::formatv(
      "the audio goes on after the {0} samples that its header gives, as when "
      "streams are joined, but cannot be read as one: {1}",
      declared->countFrames(), flaw));
}
