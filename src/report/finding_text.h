// A finding as a compiler would print it, so that editors can jump to it.
//
//     parse.c:12:5: error: strcpy writes 101 bytes, past the end of 'name' (16 bytes)
//     [stack-overflow]
//        12 |     strcpy(name, line);
//           |     ^
//     parse.c:9:9: note: fgets reads input
#pragma once

#include "report/finding.h"

void finding_text(GString *out, const Finding *finding, bool colour);
