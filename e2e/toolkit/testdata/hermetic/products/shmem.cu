// NVSHMEM's headers take long to compile, and declare this variable of its device archive just so.
struct nvshmemi_version_t {
  int major, minor, patch;
};
extern __constant__ nvshmemi_version_t nvshmemi_device_lib_version_d;
extern "C" int nvshmem_my_pe();

__global__ void Version(int* out) { *out = nvshmemi_device_lib_version_d.major; }

int main() {
  Version<<<1, 1>>>(nullptr);
  return nvshmem_my_pe();
}
