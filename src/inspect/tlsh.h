// TLSH 4, with 128 buckets and a checksum of one byte (Oliver, Cheng and Chen, 2013). Debian's
// library is version 3, which refuses the inputs of under 256 bytes that telfhash needs.
#pragma once

#include "base/reader.h"

enum { TLSH_SIZE = 73 }; // "T1", 70 digits and a NUL

// False if the bytes are too few or too uniform.
bool tlsh_hash(Reader bytes, char hash[TLSH_SIZE]);
// From 0 for the same; -1 if either is NULL or no hash.
int tlsh_distance(const char *first, const char *second);
