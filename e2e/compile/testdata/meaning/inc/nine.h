#define NINE 9
