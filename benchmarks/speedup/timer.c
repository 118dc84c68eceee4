// Times one kernel, and prints its least processor time and a digest of the arrays that it leaves.
// kernel.h declares the kernel, and defines CALL and ARRAYS, a list of X(type, name, count, side).
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "kernel.h"

enum { MAX_RUNS = 20 };
static const double ENOUGH_SECONDS = 0.1;

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

// Between 0.5 and 4.5. A square matrix has a dominant diagonal, which keeps solvers finite.
static double input(uint64_t *state, long position, long side) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return 0.5 + (*state >> 54) / 256.0 + (side && position % (side + 1) == 0 ? 5.0 * side : 0);
}

#define ALLOCATE(type, name, count, side) \
  type *name = aligned_alloc(64, (count * sizeof(type) + 63) / 64 * 64);
#define FILL(type, name, count, side) \
  for (long k = 0; k < count; k++) name[k] = input(&state, k, side);
// All NaNs count as one value.
#define DIGEST(type, name, count, side)                              \
  for (long k = 0; k < count; k++) {                                 \
    uint64_t bits = 0;                                               \
    if (name[k] == name[k]) memcpy(&bits, &name[k], sizeof(type));   \
    digest = ((digest << 7 | digest >> 57) ^ bits) * 0x100000001b3u; \
  }

int main(void) {
  ARRAYS(ALLOCATE)
  double least = 1e9, spent = 0;
  for (int run = 0; run < MAX_RUNS && spent < ENOUGH_SECONDS; run++) {
    uint64_t state = 1;
    double before = seconds();
    ARRAYS(FILL)
    double start = seconds();
    CALL;
    double end = seconds();
    if (end - start < least) least = end - start;
    spent += run < 2 ? end - start : end - before;
  }
  uint64_t digest = 0;
  ARRAYS(DIGEST)
  printf("%.9f %016llx\n", least, (unsigned long long)digest);
}
