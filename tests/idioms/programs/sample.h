// Comments above a sample say what its decompiled text shows and hides: see test_idioms.c.
#pragma once

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __clang__
#define SAMPLE __attribute__((noinline))
#else
#define SAMPLE __attribute__((noipa))
#endif

#define SHOW(value) printf("%ld\n", (long)(value))
