// Each file here is a faulty program and, with -DFIXED, its mended twin. docs/bench.md explains the
// lines at its top.
#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#ifdef FIXED
#define EITHER(faulty, mended) mended
#define FIX(...) __VA_ARGS__
#else
#define EITHER(faulty, mended) faulty
#define FIX(...)
#endif
