#include "gpus/cards.h"

extern std::string early_cards;

int main(int, char** argv) { return UseCards(early_cards, argv); }
