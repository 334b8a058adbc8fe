void function() {
  (void)[] __device__(){};
}
