// A stand-in for libcuda.so.1 on a machine with $CARDS cards. Like the real one it reads CUDA_VISIBLE_DEVICES once, and stops
// at the first item that names no card. The UUID of card 2 starts with the byte 2, and is written GPU-2.
#include <stdlib.h>
#include <string.h>

static int visible[64], count = -1;

int cuInit(unsigned flags) {
  if (count < 0) {
    const int cards = atoi(getenv("CARDS"));
    const char* list = getenv("CUDA_VISIBLE_DEVICES");
    for (count = 0; !list && count < cards; count++) visible[count] = count;
    for (char* item = list ? strtok(strdup(list), ",") : NULL; item; item = strtok(NULL, ",")) {
      const int card = atoi(item + (strncmp(item, "GPU-", 4) == 0 ? 4 : 0));
      if (card < 0 || card >= cards) break;
      visible[count++] = card;
    }
  }
  return count > 0 ? 0 : 100;
}

int cuDeviceGetCount(int* result) {
  *result = count;
  return count < 0 ? 3 : 0;
}

int cuDeviceGet(int* device, int index) {
  *device = index;
  return 0;
}

int cuDeviceGetUuid_v2(unsigned char* uuid, int device) {
  // The rest is the same on one stand-in machine, and differs between two.
  strncpy((char*)uuid + 1, getenv("MACHINE_ID"), 15);
  uuid[0] = visible[device];
  return 0;
}
