void LaunchHopper();
__global__ void Everywhere() {}
int main() {
  Everywhere<<<1, 1>>>();
  LaunchHopper();
}
