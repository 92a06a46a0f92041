#ifndef LEVEL
#define LEVEL 1
#endif

const int level = LEVEL;
