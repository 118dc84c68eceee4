// Times one compiled kernel, and hashes what it leaves in its arguments, globals and results.
//
//     driver LIBRARY DESCRIPTION REPORT cpu|wall SECONDS CALL_LIMIT MEMORY_LIMIT check|time
//
// It knows no MLIR types: buffers.py describes each buffer, and gives the bytes to fill it from.
// The report has the least time of a call, the hashes of two runs, and any cells that are asked for.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { ARGUMENT, GLOBAL, RETURNED };
enum { MAX_AXES = 32, PAGE = 4096, LINE = 64, MAX_BATCH = 1 << 16 };
static const double SHORTEST_SAMPLE = 50e-6;  // Quicker calls are timed in batches.
static const uintptr_t NOT_ALLOCATED = 0xdeadbeef;  // MLIR puts this in a global's descriptor.

typedef struct { int64_t rank, offset, sizes[MAX_AXES], strides[MAX_AXES]; } Layout;
typedef struct { int64_t size; unsigned char *bytes; } Blob;
typedef struct {
  int64_t place, is_result, is_reported;
  int64_t bits, exponent_bits, number_bytes, lanes, padded_lanes, rows, low, high;
  Layout passed, view;
  Blob values[2], diagonal, name;
  unsigned char *data;  // This is position 0.
  unsigned char *initial;  // A global that is not filled is put back from this copy.
  int64_t *descriptor;
  uint64_t filled_hash;
  int is_written;
} Buffer;

static Buffer *buffers;
static int64_t buffer_count;
static void **slots;  // The arguments of the entry function.
static void (*entry)(void **);
static clockid_t timer;
static double call_limit;

static void fail(const char *message) {
  fprintf(stderr, "error: %s\n", message);
  exit(1);
}

static void *zeroed(size_t size) {
  void *memory = calloc(size + 1, 1);
  if (!memory) fail("there is not enough memory for the inputs");
  return memory;
}

static double now(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static int64_t read_number(FILE *file) {
  long long number;
  if (fscanf(file, "%lld", &number) != 1) fail("the description is malformed");
  return number;
}

static void read_layout(FILE *file, Layout *layout) {
  layout->rank = read_number(file);
  layout->offset = read_number(file);
  for (int axis = 0; axis < layout->rank; axis++) layout->sizes[axis] = read_number(file);
  for (int axis = 0; axis < layout->rank; axis++) layout->strides[axis] = read_number(file);
}

static void read_blob(FILE *file, Blob *blob) {
  blob->size = read_number(file);
  blob->bytes = zeroed(blob->size);
  for (int64_t k = 0; k < blob->size; k++)
    if (fscanf(file, "%2hhx", blob->bytes + k) != 1) fail("the description is malformed");
}

static void read_buffer(FILE *file, Buffer *b) {
  int64_t *fields[] = {&b->place, &b->is_result, &b->is_reported, &b->bits, &b->exponent_bits,
                       &b->number_bytes, &b->lanes, &b->padded_lanes, &b->rows, &b->low, &b->high};
  for (size_t k = 0; k < sizeof fields / sizeof *fields; k++) *fields[k] = read_number(file);
  read_layout(file, &b->passed);
  read_layout(file, &b->view);
  read_blob(file, &b->values[0]);
  read_blob(file, &b->values[1]);
  read_blob(file, &b->diagonal);
  read_blob(file, &b->name);
}

static int64_t element_bytes(const Buffer *b) { return b->number_bytes * b->padded_lanes * b->rows; }

static uint64_t mix(uint64_t value) {
  value = (value ^ value >> 31) * 0x9e3779b97f4a7c15u;
  return value ^ value >> 29;
}

// Padding does not count, and all NaNs are one value, since the hardware chooses among them.
static inline uint64_t hash_number(const Buffer *b, const unsigned char *at, int64_t size) {
  uint64_t hash = 0;
  for (int64_t done = 0; done < size && 8 * done < b->bits; done += 16) {
    unsigned __int128 bits = 0, one = 1;
    memcpy(&bits, at + done, size < 16 ? size : 16);
    if (b->bits - 8 * done < 128) bits &= (one << (b->bits - 8 * done)) - 1;
    if (b->exponent_bits && b->bits >= 16) {
      int fraction_bits = b->bits - 1 - b->exponent_bits;
      unsigned __int128 infinity = ((one << b->exponent_bits) - 1) << fraction_bits;
      if (b->bits == 80) infinity |= one << 63;
      if ((bits & ((one << (b->bits - 1)) - 1)) > infinity) return ~(uint64_t)0;
    }
    hash = mix(hash + (uint64_t)(bits >> 64)) ^ (uint64_t)bits;
  }
  return hash;
}

// Visits `count` numbers that lie `step` bytes apart. They are filled if there are values.
static inline uint64_t visit_row(const Buffer *b, unsigned char *at, int64_t count, int64_t step,
                                 const Blob *values, uint64_t state, int64_t size) {
  uint64_t choices = values ? values->size / size : 0;
  for (int64_t k = 0; k < count; k++, at += step)
    if (values) memcpy(at, values->bytes + ((mix(++state) >> 32) * choices >> 32) * size, size);
    else state = mix(state + 1) ^ hash_number(b, at, size);
  return state;
}

// Visits the numbers in the order of their subscripts, whatever the layout.
static uint64_t visit(const Buffer *b, const Layout *layout, int axis, unsigned char *at,
                      const Blob *values, uint64_t state) {
  int64_t count = layout->sizes[axis], step = layout->strides[axis] * b->number_bytes;
  if (axis + 1 < layout->rank) {
    for (int64_t k = 0; k < count; k++)
      state = visit(b, layout, axis + 1, at + k * step, values, state);
    return state;
  }
  switch (b->number_bytes) {  // With a constant size, the copies are single moves.
    case 4: return visit_row(b, at, count, step, values, state, 4);
    case 8: return visit_row(b, at, count, step, values, state, 8);
    default: return visit_row(b, at, count, step, values, state, b->number_bytes);
  }
}

static uint64_t visit_buffer(const Buffer *b, const Blob *values) {
  Layout numbers = b->view;
  for (int axis = 0; axis < numbers.rank; axis++) numbers.strides[axis] *= b->padded_lanes * b->rows;
  if (!numbers.rank || b->lanes * b->rows > 1) {
    numbers.sizes[numbers.rank] = b->rows, numbers.strides[numbers.rank++] = b->padded_lanes;
    numbers.sizes[numbers.rank] = b->lanes, numbers.strides[numbers.rank++] = 1;
  }
  return visit(b, &numbers, 0, b->data + b->view.offset * element_bytes(b), values, 0);
}

static void fill(Buffer *b, int has_signs) {
  if (b->initial) memcpy(b->data, b->initial, b->high * element_bytes(b));
  if (b->values[has_signs].size) visit_buffer(b, &b->values[has_signs]);
  for (int64_t k = 0; b->diagonal.size && k < b->view.sizes[0]; k++) {
    int64_t position = b->view.offset + k * (b->view.strides[0] + b->view.strides[1]);
    memcpy(b->data + position * element_bytes(b), b->diagonal.bytes, b->diagonal.size);
  }
}

// A page of zeros on each side keeps a slight overrun from making results differ between runs.
static void allocate_argument(Buffer *b) {
  int64_t size = element_bytes(b), rank = b->passed.rank;
  unsigned char *memory = zeroed((b->high - b->low) * size + 4 * PAGE);
  uintptr_t first = (uintptr_t)memory + PAGE - b->low * size, alignment = size < LINE ? LINE : PAGE;
  b->data = (unsigned char *)((first + alignment - 1) / alignment * alignment);
  b->descriptor = zeroed((3 + 2 * rank) * sizeof(int64_t));
  b->descriptor[0] = b->descriptor[1] = (intptr_t)b->data;
  b->descriptor[2] = b->passed.offset;
  memcpy(b->descriptor + 3, b->passed.sizes, rank * sizeof(int64_t));
  memcpy(b->descriptor + 3 + rank, b->passed.strides, rank * sizeof(int64_t));
}

static void find_global(Buffer *b, void *library) {
  if (!(b->data = dlsym(library, (char *)b->name.bytes))) fail(dlerror());
  size_t size = b->high * element_bytes(b);
  if (!b->values[0].size) b->initial = memcpy(zeroed(size), b->data, size);
}

// The descriptors of the returned memrefs follow one another, behind the first slot.
static void prepare(void *library) {
  int64_t words = 0, slot_count = 0;
  for (Buffer *b = buffers; b < buffers + buffer_count; b++)
    if (b->place == RETURNED) words += 3 + 2 * b->view.rank;
  int64_t *result = zeroed(words * sizeof(int64_t));
  slots = zeroed((buffer_count + 1) * sizeof(void *));
  if (words) slots[slot_count++] = result;
  for (Buffer *b = buffers; b < buffers + buffer_count; b++) {
    if (b->place == ARGUMENT) allocate_argument(b), slots[slot_count++] = b->descriptor;
    if (b->place == GLOBAL) find_global(b, library);
    if (b->place == RETURNED) b->descriptor = result, result += 3 + 2 * b->view.rank;
  }
}

static void free_results(void) {
  for (Buffer *b = buffers + buffer_count; b-- > buffers && b->place == RETURNED;) {
    int is_owned = (uintptr_t)b->descriptor[0] != NOT_ALLOCATED;
    for (Buffer *earlier = buffers; earlier < b; earlier++)
      is_owned &= !earlier->descriptor || earlier->descriptor[0] != b->descriptor[0];
    if (is_owned) free((void *)(intptr_t)b->descriptor[0]);
  }
}

static void set_alarm(double seconds) {
  struct itimerval alarm = {{0, 0}, {(time_t)seconds, (seconds - (time_t)seconds) * 1e6}};
  setitimer(ITIMER_REAL, &alarm, NULL);
}

// Returns the time of one call. The results of the last call are not freed.
static double time_calls(int count) {
  set_alarm(call_limit);
  double start = now(timer);
  for (int call = 1; call < count; call++) entry(slots), free_results();
  entry(slots);
  double seconds = now(timer) - start;
  set_alarm(0);
  return seconds / count;
}

static uint64_t hash_results(void) {
  uint64_t hash = 0;
  for (Buffer *b = buffers; b < buffers + buffer_count; b++) {
    if (b->place == RETURNED) {
      b->data = (unsigned char *)(intptr_t)b->descriptor[1];
      b->view.offset = b->descriptor[2];
      memcpy(b->view.sizes, b->descriptor + 3, b->view.rank * sizeof(int64_t));
      memcpy(b->view.strides, b->descriptor + 3 + b->view.rank, b->view.rank * sizeof(int64_t));
      for (int axis = 0; axis < b->view.rank; axis++) hash = mix(hash + b->view.sizes[axis]);
    }
    if (!b->is_result) continue;
    uint64_t own = visit_buffer(b, NULL);
    b->is_written = b->place != RETURNED && own != b->filled_hash;
    hash = mix(hash + 1) ^ own;
  }
  return hash;
}

// Calls the kernel once on new inputs, and learns which of them it writes.
static uint64_t checked_run(int has_signs, double *seconds) {
  for (Buffer *b = buffers; b < buffers + buffer_count; b++) {
    if (b->place == RETURNED) continue;
    fill(b, has_signs);
    if (b->is_result) b->filled_hash = visit_buffer(b, NULL);
  }
  *seconds = time_calls(1);
  uint64_t hash = hash_results();
  free_results();
  return hash;
}

static int64_t peak_memory(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
  return usage.ru_maxrss;
#else
  return usage.ru_maxrss * 1024;
#endif
}

// A kernel that never frees its temporaries is not called again once it has used much memory.
static double least_time(double first, double seconds, int64_t memory_limit) {
  double least = first, deadline = now(CLOCK_MONOTONIC) + seconds;
  int batch = 1, has_time = first < 10 * seconds;  // A long call needs no warming up.
  while (has_time && peak_memory() < memory_limit / 4) {
    for (Buffer *b = buffers; b < buffers + buffer_count; b++)
      if (b->is_written) fill(b, 0);
    double took = time_calls(batch);
    free_results();
    if (took < least) least = took;
    if (took * batch < SHORTEST_SAMPLE && batch < MAX_BATCH) batch *= 2;
    has_time = now(CLOCK_MONOTONIC) < deadline;
  }
  return least;
}

int main(int count, char **words) {
  if (count != 9) fail("the driver takes eight arguments");
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_DUMPABLE, 0);
#endif
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  void *library = dlopen(words[1], RTLD_NOW);
  if (!library || !(entry = (void (*)(void **))dlsym(library, "affine_lsp_call"))) fail(dlerror());
  FILE *description = fopen(words[2], "r"), *report = fopen(words[3], "w");
  if (!description || !report) fail("the driver cannot open its files");
  timer = strcmp(words[4], "wall") ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC;
  call_limit = atof(words[6]);
  buffer_count = read_number(description);
  buffers = zeroed(buffer_count * sizeof(Buffer));
  for (int64_t k = 0; k < buffer_count; k++) read_buffer(description, buffers + k);
  prepare(library);

  // Negative inputs test branches that positive ones miss, but their NaNs would distort the time.
  double first, unused;
  uint64_t signed_hash = strcmp(words[8], "check") ? 0 : checked_run(1, &unused);
  uint64_t hash = checked_run(0, &first);
  double least = least_time(first, atof(words[5]), atoll(words[7]));
  fprintf(report, "%.6e %llx %llx\n", least, (unsigned long long)hash,
          (unsigned long long)signed_hash);
  for (Buffer *b = buffers; b < buffers + buffer_count; b++)
    for (int64_t k = 0; b->is_reported && k < b->high; k++)
      fprintf(report, "%lld\n", (long long)((int64_t *)b->data)[k]);
  return fclose(report);
}
