// Keeps an editable decompilation up to date with the user's notes.
#pragma once

#include "decompile/decompile.h"

// Takes in what has changed in the program's `known`, and drops the functions' text. False if the
// program must be decompiled anew; then only another call may use this one, once that change is
// undone.
bool edit_follow(Decompilation *decompilation);
// Prints a selected function, unless its text is up to date.
void edit_print(Decompilation *decompilation, uint32_t function);
