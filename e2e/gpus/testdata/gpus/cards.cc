#include "gpus/cards.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>

std::string VisibleCards() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  int count = 0;
  reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"))(0);
  reinterpret_cast<int (*)(int*)>(dlsym(driver, "cuDeviceGetCount"))(&count);
  std::string cards;
  for (int i = 0; i < count; i++) {
    unsigned char uuid[16];
    reinterpret_cast<int (*)(unsigned char*, int)>(dlsym(driver, "cuDeviceGetUuid_v2"))(uuid, i);
    cards += (i ? " " : "") + std::to_string(uuid[0]);
  }
  return cards;
}

int UseCards(const std::string& cards, char** argv) {
  const std::string mode = argv[1] ? argv[1] : "";
  if (mode == "--child") return std::system(argv[0]) != 0;
  if (const char* path = std::getenv("TEST_SHARD_STATUS_FILE")) std::ofstream{path};
  const char* target = std::getenv("TEST_TARGET");
  const std::string use = std::string(target ? target : "outside") + " " + cards + "\n";
  std::ofstream(std::getenv("CARD_LOG"), std::ios::app) << "+ " + use;
  std::fprintf(stderr, "cards: %s\n", cards.c_str());
  if (mode == "--hold") {
    while (std::getchar() != EOF) {
    }
  } else {
    usleep(200000);
  }
  std::ofstream(std::getenv("CARD_LOG"), std::ios::app) << "- " + use;
  return 0;
}
