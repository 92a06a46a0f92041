// Go's own convention, which it uses on every system. Its goroutine is always in one register, and
// each function starts by comparing the stack pointer with the limit that the goroutine holds.
#pragma once

#include "arch/arch.h"

// `plain` is the image's target, as C uses it. It is returned if Go has no such convention there.
const Arch *go_arch(const Arch *plain);
