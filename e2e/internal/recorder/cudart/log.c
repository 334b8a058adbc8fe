// Writes the recording into the directory that RECORDER_DIR names.
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

#include "recorder.h"

static FILE* log_file;

// Refuses a file that exists, so that two processes cannot mix their recordings.
static FILE* create(const char* name) {
  char path[4096];
  const char* dir = getenv("RECORDER_DIR");
  snprintf(path, sizeof path, "%s/%s", dir ? dir : ".", name);
  FILE* file = fopen(path, "wx");
  if (!file) {
    perror(path);
    abort();
  }
  return file;
}

static void open_log(void) { log_file = create("events.jsonl"); }

void record(const char* format, ...) {
  static once_flag once = ONCE_FLAG_INIT;
  call_once(&once, open_log);
  va_list args;
  va_start(args, format);
  flockfile(log_file);
  vfprintf(log_file, format, args);
  fputc('\n', log_file);
  fflush(log_file);  // A crash must not lose what led to it.
  funlockfile(log_file);
  va_end(args);
}

void dump_fatbin(const void* fatbin, int module, int index) {
  struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t entries_size;
  } header;
  memcpy(&header, fatbin, sizeof header);
  if (header.magic != 0xBA55ED50) {
    fprintf(stderr, "recorder: module %d points at something that is not a fatbin\n", module);
    abort();
  }
  char name[64];
  snprintf(name, sizeof name, "%d.%d.fatbin", module, index);
  FILE* file = create(name);
  size_t size = header.header_size + header.entries_size;
  if (fwrite(fatbin, 1, size, file) != size || fclose(file) != 0) {
    perror(name);
    abort();
  }
}
