//===- Decoder.cpp - From an audio file to its samples --------------------===//
//
// FFmpeg reads to the end of a file. libsndfile stops where the first header
// says, which may be a guess or was never written.
//
//===----------------------------------------------------------------------===//

#include "Decoder.h"

#include <algorithm>
#include <tuple>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/intreadwrite.h>
#include <libswresample/swresample.h>
}

using namespace mlir::qfft;

// Among FFmpeg's other formats are playlists, which open further files.
static constexpr const char *kFormats =
    "aac,aiff,au,avr,caf,epaf,flac,iff,ircam,matroska,mov,mp3,nistsphere,ogg,"
    "pvf,sds,voc,w64,wav,wv,wve";

static std::string describe(int status) {
  char text[AV_ERROR_MAX_STRING_SIZE];
  return av_make_error_string(text, sizeof(text), status);
}

/// FFmpeg skips a damaged page or frame, and says so only in its log.
static bool hasLoggedError = false;

static void noteError(void *, int level, const char *, va_list) {
  hasLoggedError |= level <= AV_LOG_ERROR;
}

/// Opus always decodes at 48 kHz, and notes the rate that it was recorded at.
static int getRecordedRate(const AVCodecContext &decoder) {
  constexpr int kRateOffset = 12;
  if (decoder.codec_id == AV_CODEC_ID_OPUS &&
      decoder.extradata_size >= kRateOffset + 4)
    if (int rate = AV_RL32(decoder.extradata + kRateOffset);
        rate >= 8000 && rate <= 24000)
      return rate;
  return decoder.sample_rate;
}

namespace {

class FFmpegDecoder final : public Decoder {
public:
  explicit FFmpegDecoder(const std::string &path) {
    openingStatus = open(path);
  }
  FFmpegDecoder(const FFmpegDecoder &) = delete;
  ~FFmpegDecoder() override {
    swr_free(&converter);
    av_frame_free(&frame);
    av_packet_free(&packet);
    avcodec_free_context(&codec);
    avformat_close_input(&file);
  }

  Recording read(int64_t count) override;

private:
  /// These return FFmpeg's status.
  int open(const std::string &path);
  int decode(int64_t count);
  int64_t countFrames() const { return given + recording.countFrames(); }
  /// Of an uncompressed file.
  int64_t countUnreadBytes() const {
    return av_get_exact_bits_per_sample(codec->codec_id)
               ? avio_size(file->pb) - readBytes
               : 0;
  }

  bool isOggVorbis() const {
    return codec->codec_id == AV_CODEC_ID_VORBIS &&
           file->iformat == av_find_input_format("ogg");
  }
  int append();
  int finish();
  int convert(uint8_t **planes, int count);

  AVFormatContext *file = avformat_alloc_context();
  AVCodecContext *codec = avcodec_alloc_context3(nullptr);
  AVPacket *packet = av_packet_alloc();
  AVFrame *frame = av_frame_alloc();
  SwrContext *converter = nullptr;
  std::string name;
  /// What has been decoded, and not yet given.
  Recording recording;
  int openingStatus = 0, stream = 0, lastCount = 0;
  int64_t readBytes = 0, given = 0;
  bool hasEnded = false;
  std::tuple<int, int, int> encoding;
};

} // namespace

int FFmpegDecoder::open(const std::string &path) {
  name = path;
  file->format_whitelist = av_strdup(kFormats);
  if (int status = avformat_open_input(&file, ("file:" + path).c_str(), nullptr,
                                       nullptr))
    return status;
  avformat_find_stream_info(file, nullptr);
  const AVCodec *kind = nullptr;
  stream = av_find_best_stream(file, AVMEDIA_TYPE_AUDIO, -1, -1, &kind, 0);
  if (stream < 0)
    return stream;
  avcodec_parameters_to_context(codec, file->streams[stream]->codecpar);
  // Without the time base, the encoder's padding would stay.
  codec->pkt_timebase = file->streams[stream]->time_base;
  codec->err_recognition = AV_EF_CRCCHECK;
  if (int status = avcodec_open2(codec, kind, nullptr))
    return status;
  recording = {{}, codec->ch_layout.nb_channels, getRecordedRate(*codec)};
  encoding = {codec->sample_rate, recording.channels, codec->sample_fmt};
  swr_alloc_set_opts2(&converter, &codec->ch_layout, AV_SAMPLE_FMT_DBL,
                      recording.rate, &codec->ch_layout, codec->sample_fmt,
                      codec->sample_rate, 0, nullptr);
  return converter ? swr_init(converter) : AVERROR_INVALIDDATA;
}

/// Stays a packet ahead, since the end may trim the last.
int FFmpegDecoder::decode(int64_t count) {
  for (; !hasEnded && recording.countFrames() - lastCount < count;
       av_packet_unref(packet)) {
    int status = av_read_frame(file, packet);
    if (status >= 0 && packet->stream_index != stream)
      continue;
    readBytes = std::max(readBytes, packet->pos + packet->size);
    if (isOggVorbis())
      av_packet_shrink_side_data(packet, AV_PKT_DATA_SKIP_SAMPLES, 0);
    // The empty packet at the end drains the codec.
    if (status >= 0 || status == AVERROR_EOF)
      status = avcodec_send_packet(codec, packet);
    while (status >= 0)
      if (status = avcodec_receive_frame(codec, frame); status >= 0)
        status = append();
    if (status != AVERROR(EAGAIN))
      return status == AVERROR_EOF ? finish() : status;
  }
  return 0;
}

int FFmpegDecoder::finish() {
  hasEnded = true;
  // FFmpeg's own trimming cuts a Vorbis stream of one page in the wrong place.
  int64_t length = file->streams[stream]->duration;
  if (isOggVorbis() && length > countFrames() - lastCount &&
      length < countFrames())
    recording.samples.resize((length - given) * recording.channels);
  return convert(nullptr, 0);
}

int FFmpegDecoder::append() {
  if (encoding != std::tuple(frame->sample_rate, frame->ch_layout.nb_channels,
                             frame->format))
    return AVERROR_INPUT_CHANGED;
  lastCount = frame->nb_samples;
  return convert(frame->extended_data, frame->nb_samples);
}

int FFmpegDecoder::convert(uint8_t **planes, int count) {
  std::vector<double> &samples = recording.samples;
  size_t filled = samples.size(), channels = recording.channels;
  int room = swr_get_out_samples(converter, count);
  samples.resize(filled + room * channels);
  auto *end = reinterpret_cast<uint8_t *>(samples.data() + filled);
  int made = swr_convert(converter, &end, room,
                         const_cast<const uint8_t **>(planes), count);
  samples.resize(filled + std::max(made, 0) * channels);
  return made;
}

static Recording refuse(std::string cause) {
  Recording refusal;
  refusal.error = std::move(cause);
  return refusal;
}

Recording FFmpegDecoder::read(int64_t count) {
  if (openingStatus < 0)
    return refuse("this is neither a .npy file nor audio: " +
                  describe(openingStatus));
  bool hadEnded = hasEnded;
  if (int status = decode(count); status < 0)
    return refuse(
        "after " + std::to_string(countFrames()) + " samples, " +
        (status == AVERROR_INPUT_CHANGED
             ? "the sample rate or the number of channels changes"
             : "the audio is damaged, or another stream is joined to it: " +
                   describe(status)));
  if (hasLoggedError)
    return refuse("the audio is damaged: a part of it fails its "
                  "checksum or cannot be decoded");
  // Tags take less than this.
  constexpr int64_t kMostTrailingBytes = 4096;
  if (hasEnded && !hadEnded && countUnreadBytes() > kMostTrailingBytes)
    recording.warning =
        "'" + name + "': " + std::to_string(countUnreadBytes()) +
        " bytes follow the length that the header gives, and are not read";
  count = std::min(count, recording.countFrames());
  given += count;
  Recording part = std::move(recording);
  auto rest = part.samples.begin() + count * part.channels;
  recording = {{rest, part.samples.end()}, part.channels, part.rate};
  part.samples.erase(rest, part.samples.end());
  return part;
}

Decoder *mlir::qfft::qfftOpenRecording(const char *path) {
  hasLoggedError = false;
  av_log_set_callback(noteError);
  return new FFmpegDecoder(path);
}
