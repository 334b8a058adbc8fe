#include "gpus/cards.h"

int main(int, char** argv) { return UseCards(VisibleCards(), argv); }
