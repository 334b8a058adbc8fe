// A stand-in for libcudart that runs no device code. It is preloaded over the real library, which still
// answers whatever is not defined here. The types repeat the runtime's ABI, so one build serves every toolkit.
#ifndef RECORDER_H_
#define RECORDER_H_

#include <stddef.h>

enum {
  kSuccess = 0,
  kErrorInvalidValue = 1,
  kErrorMemoryAllocation = 2,
  kErrorInvalidSymbol = 13,
  kErrorInvalidDeviceFunction = 98,
};

typedef struct {
  unsigned x, y, z;
} dim3;

// A registered kernel or variable.
typedef struct Symbol {
  struct Symbol* next;
  const void* host;  // The address by which the program refers to it.
  char* name;
  int module;
  char* storage;  // Null for a kernel.
  size_t size;
} Symbol;

#define INTERNAL __attribute__((visibility("hidden")))

// Appends one line, a JSON object, to the log.
INTERNAL void record(const char* format, ...) __attribute__((format(printf, 1, 2)));

// Copies a fatbin into a file of the recording.
INTERNAL void dump_fatbin(const void* fatbin, int module, int index);

// Finds a symbol of a module that is still loaded. Returns null if there is none.
INTERNAL const Symbol* find_symbol(const void* host);

// The compute capability that the pretend device reports, such as 80.
INTERNAL int device_arch(void);

// Returns `error`, and keeps it for cudaGetLastError.
INTERNAL int fail(int error);

// Code compiled for per-thread default streams calls the same function under a suffix.
#define ALIAS(function, suffix) extern __typeof__(function) function##suffix __attribute__((alias(#function)))

#endif  // RECORDER_H_
