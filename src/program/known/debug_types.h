// Shared by the files that read DWARF.
#pragma once

#include "image/debug.h"
#include "program/known/shape.h"

#include <dwarf.h>

// Loops over the children of a DIE.
#define DIE_EACH(child, parent)                                                                    \
    for (Dwarf_Die child, *more_ = dwarf_child(parent, &child) == 0 ? &child : NULL; more_;        \
         more_ = dwarf_siblingof(&child, &child) == 0 ? more_ : NULL)

// The DIE's type, or that of the DIE that it is an instance of.
ShapeHandle die_type(Dwarf_Die *die);
// Whether the DIE refers to another by this attribute, which is then put in `result`.
bool die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *result);
// Of a function's type, or of its definition.
Shape die_function_shape(ShapeReader *reader, Dwarf_Die *die);
Shape die_describe(ShapeReader *reader, ShapeHandle handle);
