#include "inner.h"

#include <shapes/area.h>

static int square(int side) { return side * side; }
int area_of_square(int side) { return square(side); }
int marked(void) { return 1; }
int inner(void) { return 2; } // finds: unused-function
int luaopen_shapes(void) { return 3; }
