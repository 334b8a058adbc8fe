// A pretend device, with enough memory and properties that libraries such as Thrust reach their launches.
// Functions omit the trailing parameters that they ignore, which lets the synchronous and stream forms be one.
#include <stdlib.h>
#include <string.h>

#include "recorder.h"

static _Thread_local int last_error;

int fail(int error) { return last_error = error; }

int cudaPeekAtLastError(void) { return last_error; }

int cudaGetLastError(void) {
  int error = last_error;
  last_error = kSuccess;
  return error;
}

int cudaGetDeviceCount(int* count) {
  *count = 1;
  return kSuccess;
}

int cudaGetDevice(int* device) {
  *device = 0;
  return kSuccess;
}

int cudaSetDevice(int device) { return device == 0 ? kSuccess : fail(kErrorInvalidValue); }

int cudaDeviceGetAttribute(int* value, int attribute) {
  switch (attribute) {  // The numbers are those of cudaDeviceAttr.
    case 1: *value = 1024; break;                 // MaxThreadsPerBlock
    case 5: *value = 0x7fffffff; break;           // MaxGridDimX
    case 8: *value = 48 << 10; break;             // MaxSharedMemoryPerBlock
    case 10: *value = 32; break;                  // WarpSize
    case 16: *value = 4; break;                   // MultiProcessorCount
    case 39: *value = 2048; break;                // MaxThreadsPerMultiProcessor
    case 41: *value = 1; break;                   // UnifiedAddressing
    case 75: *value = device_arch() / 10; break;  // ComputeCapabilityMajor
    case 76: *value = device_arch() % 10; break;  // ComputeCapabilityMinor
    case 81: *value = 64 << 10; break;            // MaxSharedMemoryPerMultiprocessor
    case 97: *value = 48 << 10; break;            // MaxSharedMemoryPerBlockOptin
    default: *value = 0;
  }
  return kSuccess;
}

int cudaDeviceSynchronize(void) { return kSuccess; }

int cudaStreamSynchronize(void* stream) { return kSuccess; }
ALIAS(cudaStreamSynchronize, _ptsz);

int cudaStreamCreate(void** stream) {
  static char the_stream;
  *stream = &the_stream;
  return kSuccess;
}
ALIAS(cudaStreamCreate, WithFlags);

int cudaStreamDestroy(void* stream) { return kSuccess; }

// Memory is zeroed, since no kernel will write it and the program may read it back.
int cudaMalloc(void** pointer, size_t size) {
  enum { kAlignment = 256 };
  if (posix_memalign(pointer, kAlignment, size) != 0) return fail(kErrorMemoryAllocation);
  memset(*pointer, 0, size);
  return kSuccess;
}
ALIAS(cudaMalloc, Managed);
ALIAS(cudaMalloc, Host);
ALIAS(cudaMalloc, Async);
ALIAS(cudaMalloc, Async_ptsz);

int cudaFree(void* pointer) {
  free(pointer);
  return kSuccess;
}
ALIAS(cudaFree, Host);
ALIAS(cudaFree, Async);
ALIAS(cudaFree, Async_ptsz);

int cudaMemcpy(void* to, const void* from, size_t count) {
  if (count) memmove(to, from, count);
  return kSuccess;
}
ALIAS(cudaMemcpy, _ptds);
ALIAS(cudaMemcpy, Async);
ALIAS(cudaMemcpy, Async_ptsz);

int cudaMemset(void* to, int value, size_t count) {
  if (count) memset(to, value, count);
  return kSuccess;
}
ALIAS(cudaMemset, _ptds);
ALIAS(cudaMemset, Async);
ALIAS(cudaMemset, Async_ptsz);
