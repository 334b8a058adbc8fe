#include "gpus/cards.h"

std::string early_cards = VisibleCards();
