// Lists a project's units as the scanner would. It is a file of its own because the scanner and the
// benchmark each have a type called Unit.
#pragma once

#include <glib.h>
#include <jansson.h>

// A compilation database of the folder or database at `path`, whose commands write nothing and name
// no file. With no database, the units are compiled in `path`. NULL on an error.
json_t *project_units(const char *path, const char *const *flags, GError **error);
