#pragma once

#include <string>

// Initialises the driver, and returns the numbers of the cards that it shows, such as "0 2".
std::string VisibleCards();

// Appends to $CARD_LOG that the cards are in use, for a while or with `--hold` until standard input ends.
int UseCards(const std::string& cards, char** argv);
