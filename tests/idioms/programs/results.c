// Structs that are returned in memory, where C hides the address of the room.
#include "sample.h"

typedef struct {
    int left, top, right, bottom;
} Box;

// shows: local.field_c =
// shows: return local;
SAMPLE Box square(int at, int side) {
    return (Box){at, at + 1, at + side, at * side};
}

// hides: struct result
SAMPLE int width(int side) {
    Box box = square(3, side);
    return box.right - box.left + box.bottom;
}

int main(void) {
    SHOW(width(5));
}
