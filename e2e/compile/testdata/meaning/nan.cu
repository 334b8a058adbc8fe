extern "C" __global__ void Probe(int* p, float x, float small, float big) {
  p[0] = x != x;
  p[1] = static_cast<int>((small + big) - big);
}
