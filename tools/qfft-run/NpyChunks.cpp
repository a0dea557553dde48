//===- NpyChunks.cpp - A .npy file, a few steps of one axis at a time -----===//

#include "Files.h"
#include "Npy.h"
#include "qfft/IR/ElementTypes.h"

#include <fstream>

using namespace mlir;
using namespace mlir::qfft;
using llvm::Error;
using llvm::Expected;

static Error check(const std::ios &file) {
  return file ? Error::success()
              : llvm::createStringError("cannot read or write all of it: " +
                                        llvm::errnoAsErrorCode().message());
}

Expected<ChunkReader> qfft::openNpy(const std::string &path, Type expected,
                                    int64_t axis) {
  constexpr int64_t kLongestHeader = 1 << 17;
  auto file =
      std::make_shared<std::ifstream>(path, std::ios::binary | std::ios::ate);
  int64_t size = file->tellg();
  std::string head(std::clamp<int64_t>(size, 0, kLongestHeader), 0);
  if (Error error = check(file->seekg(0).read(head.data(), head.size())))
    return error;
  StringRef rest = head;
  Expected<NpyHeader> header = NpyHeader::consume(rest, size, expected);
  if (!header)
    return header.takeError();
  ArrayRef<int64_t> shape = header->shape;
  if (axis >= static_cast<int64_t>(shape.size()))
    return llvm::createStringError("the array has no axis " + Twine(axis));
  int64_t outer = llvm::product_of(shape.take_front(axis)),
          inner = llvm::product_of(shape.drop_front(axis + 1));
  if (header->isFortran)
    std::swap(outer, inner);
  inner *= byteSize(header->element);
  return [=, part = *header, start = head.size() - rest.size(),
          steps = shape[axis],
          done = int64_t{0}](int64_t count) mutable -> Expected<Array> {
    part.shape[axis] = count = std::min(count, steps - done);
    std::string bytes(outer * count * inner, 0);
    for (int64_t line : llvm::seq(outer))
      file->seekg(start + (line * steps + done) * inner)
          .read(&bytes[line * count * inner], count * inner);
    done += count;
    if (Error error = check(*file))
      return error;
    return part.decode(bytes);
  };
}

namespace {

/// Where a chunk's lines belong is known only at the end, so they wait in a
/// spool.
class NpyWriter final : public ChunkWriter {
public:
  NpyWriter(std::string path, ScratchFile scratch, int64_t axis)
      : path(std::move(path)), scratch(std::move(scratch)),
        spool(this->scratch.path,
              std::ios::in | std::ios::out | std::ios::binary),
        axis(axis) {}

  Error write(const Array &chunk) override {
    element = chunk.getElementType();
    shape.assign(chunk.getShape().begin(), chunk.getShape().end());
    steps += shape[axis];
    std::string bytes(reinterpret_cast<const char *>(&shape[axis]),
                      sizeof(int64_t));
    appendNpyElements(chunk, bytes);
    return check(spool << bytes);
  }

  Error finish() override {
    shape[axis] = steps;
    int64_t outer = llvm::product_of(ArrayRef(shape).take_front(axis)),
            inner = llvm::product_of(ArrayRef(shape).drop_front(axis + 1)) *
                    byteSize(element);
    std::string header = printNpyHeader(element, shape), bytes;
    std::ofstream file(path, std::ios::binary);
    file << header;
    spool.seekg(0);
    for (int64_t done = 0, count = 0; done < steps && spool; done += count) {
      spool.read(reinterpret_cast<char *>(&count), sizeof(count));
      bytes.resize(count * inner);
      for (int64_t line : llvm::seq(outer)) {
        spool.read(bytes.data(), bytes.size());
        file.seekp(header.size() + (line * steps + done) * inner) << bytes;
      }
    }
    return check(spool ? static_cast<std::ios &>(file.flush()) : spool);
  }

private:
  std::string path;
  ScratchFile scratch;
  std::fstream spool;
  Type element;
  SmallVector<int64_t> shape;
  int64_t axis, steps = 0;
};

} // namespace

Expected<std::unique_ptr<ChunkWriter>>
qfft::makeNpyWriter(const std::string &file, int64_t axis) {
  Expected<ScratchFile> spool = ScratchFile::create();
  if (!spool)
    return spool.takeError();
  return std::make_unique<NpyWriter>(file, std::move(*spool), axis);
}
