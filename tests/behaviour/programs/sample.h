// Keeps the functions under test apart from their callers, and their arguments unknown.
#pragma once

#include <stdio.h>

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noinline, noclone))
#endif

#define HIDE(x) (*(volatile __typeof__(x) *)&(__typeof__(x)){x})
#define COUNT(array) (int)(sizeof(array) / sizeof *(array))
