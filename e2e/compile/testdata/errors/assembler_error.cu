__global__ void kernel() { asm volatile("no_such_instruction;"); }
