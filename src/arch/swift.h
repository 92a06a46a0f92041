// Swift's own convention: `self` and the room for a result have registers of their own, and a
// result may fill four.
#pragma once

#include "arch/x86/x86.h"

enum { SWIFT_SELF = X86_R8 + 5, SWIFT_RESULT = X86_RAX };

// Whether the image is an object that Swift's compiler made for x86-64 Linux.
bool swift_is_object(const Image *image);
// `plain` is the image's target, as C uses it.
const Arch *swift_arch(const Arch *plain);
