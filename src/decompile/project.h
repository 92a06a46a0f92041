// A whole decompilation as a folder of sources that `make` builds into build/NAME.
#pragma once

#include "decompile/decompile.h"

// `name` is a plain file name that does not depend on the binary. Returns false to stop.
typedef bool ProjectWriter(void *context, const char *name, const GString *text);

// Calls `write` for the header, each source and, last, the Makefile. False if `write` stopped it.
bool project_write(const Decompilation *decompilation, ProjectWriter *write, void *context);
