#include "scan/scan.h"
void results_confirm(Scan *scan, const World *world, uint32_t first) {
    (void)scan, (void)world, (void)first;
}
