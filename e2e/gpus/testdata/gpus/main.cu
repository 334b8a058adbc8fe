#include "gpus/cards.h"

__global__ void Kernel() {}

// Tests often count their GPUs before main.
static const std::string cards = VisibleCards();

int main(int, char** argv) { return UseCards(cards, argv); }
