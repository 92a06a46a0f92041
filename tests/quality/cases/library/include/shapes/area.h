int area_of_square(int side);
static inline int area_of_nothing(void) { return 0; }
