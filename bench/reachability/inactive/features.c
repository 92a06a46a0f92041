#ifndef LEGACY
#define LEGACY 0
#endif

// function: production main -> has_legacy
int has_legacy(void) {
    return LEGACY;
}
