#define SHAPES_API

SHAPES_API int marked(void);
int inner(void);
