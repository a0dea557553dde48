//===- Streaming.cpp - Run a stream on files of any length ----------------===//

#include "Streaming.h"

#include "Files.h"
#include "Outputs.h"
#include "mlir/IR/Builders.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include <chrono>
#include <fstream>

using namespace mlir;
using namespace mlir::qfft;
using llvm::createFileError;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

template <typename Number>
static Array makeScalar(Type type, Number value) {
  Array array = llvm::cantFail(Array::create(type, {}));
  std::memcpy(array.getBytes().data(), &value, sizeof(value));
  return array;
}

namespace {

class Runner {
public:
  Runner(const Jit &jit, StreamJob job)
      : jit(jit), job(std::move(job)), start(jit.getSignatures().front()),
        step(jit.getSignatures().back()), stream(*step.stream) {}

  Error run() {
    if (Error error = open())
      return error;
    // A call's input and its output should both fit the caches.
    constexpr int64_t kSteps = 1 << 15;
    int64_t most =
        job.chunk ? job.chunk
                  : std::clamp<int64_t>(kSteps * stream.period / stream.rate, 1,
                                        kSteps);
    for (int64_t count = most; count == most; position += count) {
      if (Error error = read(most).moveInto(count))
        return error;
      if (Error error = advance(/*ends=*/count < most, count))
        return error;
    }
    for (auto [writer, path] : llvm::zip(writers, job.outputs))
      if (Error error = writer->finish())
        return createFileError(path, std::move(error));
    return writeFiles(files);
  }

  std::chrono::duration<double> spent{};

private:
  Expected<std::string> makeScratch() {
    if (Error error = ScratchFile::create().moveInto(scratch.emplace_back()))
      return error;
    return scratch.back().path;
  }

  /// Formats need to seek, so a pipe goes to a file first.
  Expected<ChunkReader> openInput(std::string path, RankedTensorType type,
                                  int64_t axis, int &sampleRate) {
    bool isNpy = StringRef(path).ends_with(".npy");
    if (path == "-" || !llvm::sys::fs::is_regular_file(path)) {
      std::ifstream pipe(path == "-" ? "/dev/stdin" : path, std::ios::binary);
      if (!pipe)
        return llvm::errorCodeToError(llvm::errnoAsErrorCode());
      if (Error error = makeScratch().moveInto(path))
        return error;
      if (!(std::ofstream(path, std::ios::binary) << pipe.rdbuf()).flush())
        return createStringError(
            "it is empty, or cannot be copied to a temporary file");
    }
    std::string magic(6, 0);
    std::ifstream(path, std::ios::binary).read(magic.data(), magic.size());
    return isNpy || magic == "\x93NUMPY"
               ? openNpy(path, type.getElementType(), axis)
               : openAudio(path, type, axis, sampleRate);
  }

  Error open() {
    int rate = kDefaultSampleRate;
    for (auto [path, type, axis] :
         llvm::zip(job.inputs, step.type.getInputs(), stream.argumentAxes)) {
      ChunkReader &reader = readers.emplace_back();
      if (axis >= 0)
        if (Error error =
                openInput(path, cast<RankedTensorType>(type), axis, rate)
                    .moveInto(reader))
          return createFileError(path, std::move(error));
    }
    for (auto [path, axis] : llvm::zip(job.outputs, stream.resultAxes)) {
      std::string &file = files.emplace_back(OutputFile{path, ""}).source;
      if (Error error = makeScratch().moveInto(file))
        return error;
      if (isAudioPath(path))
        writers.push_back(makeAudioWriter(
            file, path, axis, job.sampleRate ? job.sampleRate : rate));
      else if (Error error =
                   makeNpyWriter(file, axis).moveInto(writers.emplace_back()))
        return error;
    }
    return Error::success();
  }

  /// Puts the next chunk of each signal among the arguments.
  Expected<int64_t> read(int64_t most) {
    std::optional<int64_t> count;
    for (auto [reader, argument, path, type, axis] :
         llvm::zip(readers, job.arguments, job.inputs, step.type.getInputs(),
                   stream.argumentAxes)) {
      if (!reader)
        continue;
      if (Error error = reader(most).moveInto(argument))
        return createFileError(path, std::move(error));
      if (Error error = checkArgument(type, argument))
        return createFileError(path, std::move(error));
      if (count && count != argument.getShape()[axis])
        return createStringError("the signals have different lengths");
      count = argument.getShape()[axis];
    }
    return *count;
  }

  Expected<std::vector<Array>> call(const Signature &function,
                                    std::vector<Array> arguments) {
    Expected<Call> prepared = jit.prepare(function, std::move(arguments));
    auto before = std::chrono::steady_clock::now();
    if (Error error = prepared ? prepared->run() : prepared.takeError())
      return error;
    spent += std::chrono::steady_clock::now() - before;
    return prepared->getResults().vec();
  }

  Error advance(bool ends, int64_t count) {
    if (position == 0)
      if (Error error = call(start, job.arguments).moveInto(states))
        return error;
    Builder b(step.type.getContext());
    std::vector<Array> arguments = job.arguments, results;
    llvm::append_range(arguments, states);
    arguments.push_back(makeScalar(b.getI64Type(), position));
    arguments.push_back(makeScalar(b.getI1Type(), ends));
    if (Error error = call(step, std::move(arguments)).moveInto(results)) {
      std::string cause = toString(std::move(error));
      // A chunk of the same sizes that does not end the signal tells whether
      // the length is to blame.
      if (ends && !llvm::errorToBool(advance(/*ends=*/false, count)))
        return createStringError("the function takes no signal of " +
                                 Twine(position + count) + " steps");
      return createStringError(llvm::formatv("within the first {0} steps: {1}",
                                             position + count, cause));
    }
    states =
        ArrayRef(results).slice(stream.resultAxes.size(), states.size()).vec();
    for (auto [writer, result, path] : llvm::zip(writers, results, job.outputs))
      if (Error error = writer->write(result))
        return createFileError(path, std::move(error));
    return Error::success();
  }

  const Jit &jit;
  StreamJob job;
  const Signature &start, &step;
  const StreamDescription &stream;
  std::vector<ScratchFile> scratch;
  /// Empty for an argument that has no time axis.
  std::vector<ChunkReader> readers;
  std::vector<std::unique_ptr<ChunkWriter>> writers;
  std::vector<OutputFile> files;
  std::vector<Array> states;
  int64_t position = 0;
};

} // namespace

Expected<double> qfft::runStream(const Jit &jit, StreamJob job) {
  Runner runner(jit, std::move(job));
  if (Error error = runner.run())
    return error;
  return runner.spent.count();
}
