// What the generated AArch64 drivers share. A driver reads a call's inputs from
// standard input, and writes all that came of the call to standard output.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/// A buffer of NaNs that ends at a guard page.
static void *dirty(size_t size) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  size_t usable = (size / page + 1) * page;
  char *pages = mmap(NULL, usable + 2 * page, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED ||
      mprotect(pages + page, usable, PROT_READ | PROT_WRITE) != 0)
    abort();
  return memset(pages + page + usable - size, DIRTY_BYTE, size);
}

static void *workspace(size_t size) {
  if (size == 0 || size == SIZE_MAX)
    return NULL;
  return dirty((size + WORKSPACE_ALIGNMENT - 1) / WORKSPACE_ALIGNMENT *
               WORKSPACE_ALIGNMENT);
}

static void *receive(size_t size) {
  void *buffer = dirty(size);
  if (fread(buffer, 1, size, stdin) != size)
    abort();
  return buffer;
}

static void reply(const void *buffer, size_t size) {
  if (fwrite(buffer, 1, size, stdout) != size)
    abort();
}

static void reply_word(uint64_t word) { reply(&word, sizeof word); }
