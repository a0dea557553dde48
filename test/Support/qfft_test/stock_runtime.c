//===- stock_runtime.c - Input, output and a strict heap for mlir-runner --===//

// NOLINTBEGIN(readability-identifier-naming)

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { kPage = 4096, kAlignment = 16 };

static _Atomic long liveBlocks;

/// A block ends at a guard page, and its first page holds its length.
void *checked_malloc(size_t size) {
  size_t rounded = (size + kAlignment - 1) / kAlignment * kAlignment;
  size_t length = (rounded + kPage - 1) / kPage * kPage + kPage;
  char *pages =
      mmap(NULL, length + kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages, length, PROT_READ | PROT_WRITE);
  memset(pages, 0xff, length);
  size_t *block = (size_t *)(pages + length - rounded);
  block[-1] = length;
  block[-2] = length - rounded;
  ++liveBlocks;
  return block;
}

/// The addresses are never given out again, so any later use crashes.
void checked_free(size_t *block) {
  (void)mmap((char *)block - block[-2], block[-1], PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  --liveBlocks;
}

__attribute__((destructor)) static void reportLeaks(void) {
  if (liveBlocks == 0)
    return;
  fprintf(stderr, "%ld buffers have leaked\n", liveBlocks);
  _exit(1);
}

// Each takes the fields of a memref of bytes.

void read_input(void *allocated, char *bytes, int64_t offset, int64_t size,
                int64_t stride) {
  if (fread(bytes + offset, 1, size, stdin) != (size_t)size)
    abort();
}

void write_result(void *allocated, char *bytes, int64_t offset, int64_t size,
                  int64_t stride) {
  fwrite(bytes + offset, 1, size, stdout);
}

// NOLINTEND(readability-identifier-naming)
