// Finds the workers and modules that come with Assay.
#pragma once

// Looks beside the running program. For other users of the library it then looks where the build
// put the file, and beside the `assay` that is on the PATH. Release the path with g_free.
char *home_path(const char *name);
