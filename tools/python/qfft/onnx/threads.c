//===- threads.c - The kernels' parallel loops, on ONNX Runtime's threads -===//
//
// Compiled code asks OpenMP's runtime for a team, and each member for its part
// of one loop. These functions stand in for that runtime, so that no second
// pool competes with the session's.
//
//===----------------------------------------------------------------------===//

#include "custom_ops.h"

#include <pthread.h>
#include <stdarg.h>

typedef struct {
  void (*body)(int32_t *, int32_t *, void *);
  void *shared;
  size_t part;
} Member;

static _Thread_local Pool pool;
static _Thread_local size_t ownPart;

void usePool(Pool given) { pool = given; }

static void runPart(void *team, size_t part) {
  const Member *member = team;
  int32_t unused = 0;
  ownPart = part;
  member->body(&unused, &unused, member->shared);
}

static void *runMember(void *member) {
  runPart(member, ((Member *)member)->part);
  return NULL;
}

/// ONNX Runtime 1.16 lends no threads.
static void runOnNewThreads(Member member) {
  pthread_t thread;
  Member next = {member.body, member.shared, member.part + 1};
  if (next.part == qfftThreads) {
    runMember(&member);
  } else if (pthread_create(&thread, NULL, runMember, &member) == 0) {
    runOnNewThreads(next);
    pthread_join(thread, NULL);
  } else {
    runMember(&member);
    runOnNewThreads(next);
  }
}

// NOLINTBEGIN(readability-identifier-naming,
// clang-diagnostic-reserved-identifier)
void __kmpc_fork_call(void *location, int32_t count,
                      void (*body)(int32_t *, int32_t *, void *), ...) {
  va_list arguments;
  va_start(arguments, body);
  Member team = {body, count ? va_arg(arguments, void *) : NULL, 0};
  va_end(arguments);
#if ORT_API_VERSION >= 17
  if (pool.api) {
    // It fails only if the task throws.
    pool.api->ReleaseStatus(pool.api->KernelContext_ParallelFor(
        pool.context, runPart, qfftThreads, 0, &team));
    return;
  }
#endif
  runOnNewThreads(team);
}

/// The bounds are inclusive.
void __kmpc_for_static_init_8u(void *location, int32_t thread, int32_t schedule,
                               int32_t *isLast, uint64_t *first, uint64_t *last,
                               int64_t *stride, int64_t step, int64_t chunk) {
  uint64_t begin = *first, count = *last + 1 - begin;
  *first = begin + count * ownPart / qfftThreads;
  *last = begin + count * (ownPart + 1) / qfftThreads - 1;
  *isLast = ownPart + 1 == qfftThreads;
}

int32_t __kmpc_global_thread_num(void *location) { return 0; }
void __kmpc_for_static_fini(void *location, int32_t thread) {}
/// The only barrier ends the team's work, for which the fork waits anyway.
void __kmpc_barrier(void *location, int32_t thread) {}
void __kmpc_push_num_threads(void *location, int32_t thread, int32_t count) {}
// NOLINTEND(readability-identifier-naming,
// clang-diagnostic-reserved-identifier)
