int called(void), from_other_system(void), from_excluded(void);
int declared_only(void);

static inline int inline_used(void) { return 1; }
static inline int inline_unused(void) { return 2; } // finds: unused-function
