// Any bytes as a binary, through the whole engine.
#include "scan/fault.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Image *image = image_parse("input", bytes, size, NULL);
    Unit *unit = image ? unit_load(image, "input", false, (Addresses){0}, 1, NULL) : NULL;
    World world = {0};
    Arena arena = {0};
    ScanProfile profile;
    if (unit && scan_profile("fast", NULL, &profile, NULL)) {
        VEC_PUSH(&world.arena, world.units, unit);
        world_link(&world);
        world_explore(&world, &profile, NULL, 1, &arena, &(ScanCounts){0});
    }
    world_clear(&world);
    unit_unload(unit);
    arena_free(&arena);
    return 0;
}
