#include "shared.h"

static int twin(void) { return 1; } // finds: unused-function
int called(void) { return 2; }
int from_other_system(void) { return 3; }
int from_excluded(void) { return 4; }
int declared_only(void) { return 5; } // finds: unused-function
__attribute__((visibility("default"))) int exported(void) { return 6; }
