// Each access of a device counts, though it would not in plain memory.
#define PORT(offset) (*(volatile unsigned *)(0x40004000 + (offset)))

void pulse(void) {
    PORT(4) = 1;
    PORT(4) = 0;
    (void)PORT(8);
}

void clear_when_ready(void) {
    while (!(PORT(24) & 1))
        ;
    (void)PORT(28);
}

int low_byte(void) {
    while (!(PORT(16) & 1))
        ;
    return PORT(20) & 0xff;
}
