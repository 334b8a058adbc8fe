#pragma once

#include <array>
#include <string>
#include <vector>

namespace rules_fatbin {

using Uuid = std::array<unsigned char, 16>;

// What the driver shows to a program with this environment.
struct Gpus {
  // In the driver's order.
  std::vector<Uuid> uuids;
  // The driver's library.
  std::string library;
  // Why there are none, if the driver could not be asked.
  std::string problem;
};

// Only the driver knows what CUDA_VISIBLE_DEVICES and CUDA_DEVICE_ORDER select. It reads them once in a process, so a child asks it.
Gpus ListGpus();

// Whether this process has made the driver read those variables already.
bool DriverIsInitialised();

}  // namespace rules_fatbin
