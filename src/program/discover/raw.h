// A raw image does not say which of its bytes are code.
#pragma once

#include "program/program.h"

// Marks as data the long stretches that no function covers, and discovers the image again with the
// pointers that they hold. `program` is freed.
Program *program_separate_data(Program *program, Image *image, unsigned jobs);
