// The calls that name a kernel or a variable by its host address.
#include <string.h>

#include "recorder.h"

typedef struct {
  dim3 grid, block;
  size_t shared_bytes;
  void* stream;
} LaunchConfig;  // Also the start of cudaLaunchConfig_t.

// The arguments of a launch may themselves launch, so configurations nest.
enum { kMaxNesting = 16 };
static _Thread_local LaunchConfig configs[kMaxNesting];
static _Thread_local int config_count;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, void* stream) {
  if (config_count == kMaxNesting) return fail(kErrorInvalidValue);
  configs[config_count++] = (LaunchConfig){grid, block, shared_bytes, stream};
  return kSuccess;
}

int __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, void** stream) {
  if (config_count == 0) return fail(kErrorInvalidValue);
  LaunchConfig config = configs[--config_count];
  *grid = config.grid;
  *block = config.block;
  *shared_bytes = config.shared_bytes;
  *stream = config.stream;
  return kSuccess;
}

static const Symbol* find_kernel(const void* host) {
  const Symbol* symbol = find_symbol(host);
  return symbol && !symbol->storage ? symbol : NULL;
}

static const Symbol* find_variable(const void* host) {
  const Symbol* symbol = find_symbol(host);
  return symbol && symbol->storage ? symbol : NULL;
}

int cudaLaunchKernel(const void* host, dim3 grid, dim3 block, void** args, size_t shared_bytes, void* stream) {
  const Symbol* kernel = find_kernel(host);
  record(
      "{\"event\":\"launch\",\"launch\":{\"module\":%d,\"name\":\"%s\",\"grid\":[%u,%u,%u],\"block\":[%u,%u,%u],"
      "\"sharedBytes\":%zu}}",
      kernel ? kernel->module : 0, kernel ? kernel->name : "", grid.x, grid.y, grid.z, block.x, block.y, block.z,
      shared_bytes);
  return kernel ? kSuccess : fail(kErrorInvalidDeviceFunction);
}
ALIAS(cudaLaunchKernel, _ptsz);

// nvcc 13 trades the host address for a handle, and launches that. Here the two are the same.
int __cudaGetKernel(const void** handle, const void* host) {
  *handle = host;
  return kSuccess;
}

extern __typeof__(cudaLaunchKernel) __cudaLaunchKernel __attribute__((alias("cudaLaunchKernel")));
extern __typeof__(cudaLaunchKernel) cudaLaunchCooperativeKernel __attribute__((alias("cudaLaunchKernel")));
ALIAS(__cudaLaunchKernel, _ptsz);
ALIAS(cudaLaunchCooperativeKernel, _ptsz);

int cudaLaunchKernelExC(const LaunchConfig* config, const void* host, void** args) {
  return cudaLaunchKernel(host, config->grid, config->block, args, config->shared_bytes, config->stream);
}
ALIAS(cudaLaunchKernelExC, _ptsz);

static const Symbol* use(const char* call, const Symbol* symbol) {
  record("{\"event\":\"use\",\"use\":{\"call\":\"%s\",\"module\":%d,\"name\":\"%s\"}}", call,
         symbol ? symbol->module : 0, symbol ? symbol->name : "");
  return symbol;
}

// The start of cudaFuncAttributes, which grows with each toolkit.
typedef struct {
  size_t shared_bytes, constant_bytes, local_bytes;
  int max_threads_per_block, registers, ptx_version, binary_version;
} FuncAttributes;

int cudaFuncGetAttributes(FuncAttributes* attributes, const void* host) {
  if (!use(__func__, find_kernel(host))) return fail(kErrorInvalidDeviceFunction);
  *attributes = (FuncAttributes){0, 0, 0, 1024, 32, device_arch(), device_arch()};
  return kSuccess;
}

int cudaFuncSetAttribute(const void* host, int attribute, int value) {
  return use(__func__, find_kernel(host)) ? kSuccess : fail(kErrorInvalidDeviceFunction);
}

int cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* host) {
  *blocks = 2;
  return use(__func__, find_kernel(host)) ? kSuccess : fail(kErrorInvalidDeviceFunction);
}
ALIAS(cudaOccupancyMaxActiveBlocksPerMultiprocessor, WithFlags);

static int check_range(const Symbol* variable, size_t count, size_t offset) {
  if (!variable) return fail(kErrorInvalidSymbol);
  return offset <= variable->size && count <= variable->size - offset ? kSuccess : fail(kErrorInvalidValue);
}

int cudaMemcpyToSymbol(const void* host, const void* from, size_t count, size_t offset) {
  const Symbol* variable = use(__func__, find_variable(host));
  int error = check_range(variable, count, offset);
  if (!error) memmove(variable->storage + offset, from, count);
  return error;
}
ALIAS(cudaMemcpyToSymbol, _ptds);
ALIAS(cudaMemcpyToSymbol, Async);
ALIAS(cudaMemcpyToSymbol, Async_ptsz);

int cudaMemcpyFromSymbol(void* to, const void* host, size_t count, size_t offset) {
  const Symbol* variable = use(__func__, find_variable(host));
  int error = check_range(variable, count, offset);
  if (!error) memmove(to, variable->storage + offset, count);
  return error;
}
ALIAS(cudaMemcpyFromSymbol, _ptds);
ALIAS(cudaMemcpyFromSymbol, Async);
ALIAS(cudaMemcpyFromSymbol, Async_ptsz);

int cudaGetSymbolAddress(void** address, const void* host) {
  const Symbol* variable = use(__func__, find_variable(host));
  if (!variable) return fail(kErrorInvalidSymbol);
  *address = variable->storage;
  return kSuccess;
}

int cudaGetSymbolSize(size_t* size, const void* host) {
  const Symbol* variable = use(__func__, find_variable(host));
  if (!variable) return fail(kErrorInvalidSymbol);
  *size = variable->size;
  return kSuccess;
}
