#include "shared.h"

int nothing_is_said_of_this(void) { return from_excluded(); }
