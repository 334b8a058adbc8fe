// The calls that compilers generate to load and unload device code.
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "recorder.h"

typedef struct {
  int magic;
  int version;
  const char* fatbin;
  const char* const* prelinked;  // In version 2, the relocatable fatbins and then a null.
} Wrapper;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static Symbol* symbols;
static int module_count;
static int first_arch;

// A handle is the module's number, counted from 1.
static int module_of(void** handle) { return (int)(intptr_t)handle; }

// CUB refuses to launch on a device that the program was not built for, so the device takes the arch of the
// first image that is registered.
static void note_arch(const char* fatbin) {
  enum { kEntriesSizeOffset = 8, kFirstArchOffset = 16 + 28 };
  uint64_t entries_size;
  memcpy(&entries_size, fatbin + kEntriesSizeOffset, sizeof entries_size);
  if (!first_arch && entries_size) memcpy(&first_arch, fatbin + kFirstArchOffset, sizeof first_arch);
}

int device_arch(void) { return first_arch ? first_arch : 80; }

void** __cudaRegisterFatBinary(const Wrapper* wrapper) {
  if (wrapper->magic != 0x466243B1) {
    fputs("recorder: __cudaRegisterFatBinary was given something that is not a fatbin wrapper\n", stderr);
    abort();
  }
  pthread_mutex_lock(&mutex);
  int module = ++module_count, prelinked = 0;
  dump_fatbin(wrapper->fatbin, module, 0);
  note_arch(wrapper->fatbin);
  if (wrapper->version == 2 && wrapper->prelinked) {
    for (; wrapper->prelinked[prelinked]; prelinked++) {
      dump_fatbin(wrapper->prelinked[prelinked], module, prelinked + 1);
      note_arch(wrapper->prelinked[prelinked]);
    }
  }
  record("{\"event\":\"module\",\"module\":%d,\"version\":%d,\"prelinked\":%d}", module, wrapper->version, prelinked);
  pthread_mutex_unlock(&mutex);
  return (void**)(intptr_t)module;
}

void __cudaRegisterFatBinaryEnd(void** handle) { record("{\"event\":\"end\",\"module\":%d}", module_of(handle)); }

// After dlclose another library may be mapped at the same addresses, so the module's symbols must go.
void __cudaUnregisterFatBinary(void** handle) {
  pthread_mutex_lock(&mutex);
  for (Symbol* symbol = symbols; symbol; symbol = symbol->next) {
    if (symbol->module == module_of(handle)) symbol->module = 0;
  }
  pthread_mutex_unlock(&mutex);
  record("{\"event\":\"unregister\",\"module\":%d}", module_of(handle));
}

char __cudaInitModule(void** handle) { return handle != NULL; }

static void add_symbol(void** handle, const void* host, const char* name, char* storage, size_t size) {
  Symbol* symbol = malloc(sizeof *symbol);
  if (!symbol) abort();
  pthread_mutex_lock(&mutex);
  *symbol = (Symbol){symbols, host, strdup(name), module_of(handle), storage, size};
  symbols = symbol;
  pthread_mutex_unlock(&mutex);
}

const Symbol* find_symbol(const void* host) {
  pthread_mutex_lock(&mutex);
  const Symbol* symbol = symbols;
  while (symbol && (symbol->host != host || !symbol->module)) symbol = symbol->next;
  pthread_mutex_unlock(&mutex);
  return symbol;
}

// The five pointers that follow thread_limit are null from every compiler.
void __cudaRegisterFunction(void** handle, const void* host, char* device, const char* name, int thread_limit) {
  add_symbol(handle, host, name, NULL, 0);
  record("{\"event\":\"symbol\",\"module\":%d,\"symbol\":{\"kind\":\"kernel\",\"name\":\"%s\",\"threadLimit\":%d}}",
         module_of(handle), name, thread_limit);
}

static void record_variable(const char* kind, void** handle, const char* name, int is_extern, size_t size,
                            int constant, int global) {
  record(
      "{\"event\":\"symbol\",\"module\":%d,\"symbol\":{\"kind\":\"%s\",\"name\":\"%s\",\"extern\":%s,\"size\":%zu,"
      "\"constant\":%s,\"global\":%s}}",
      module_of(handle), kind, name, is_extern ? "true" : "false", size, constant ? "true" : "false",
      global ? "true" : "false");
}

// Storage is a byte larger than the variable, so that one of unknown size has some too.
void __cudaRegisterVar(void** handle, const void* host, char* device, const char* name, int is_extern, size_t size,
                       int constant, int global) {
  add_symbol(handle, host, name, calloc(1, size + 1), size);
  record_variable("variable", handle, name, is_extern, size, constant, global);
}

// Host code reaches a managed variable through a pointer that the runtime fills in.
void __cudaRegisterManagedVar(void** handle, void** host_pointer, char* device, const char* name, int is_extern,
                              size_t size, int constant, int global) {
  *host_pointer = calloc(1, size + 1);
  add_symbol(handle, *host_pointer, name, *host_pointer, size);
  record_variable("managed", handle, name, is_extern, size, constant, global);
}
