// Structs by pointer and by value, linked memory, variadic functions and globals.
#include <stdarg.h>

typedef struct {
    double x, y;
} Point;

typedef struct {
    long left, top, right, bottom;
} Box;

typedef struct {
    unsigned kind : 3, urgent : 1;
    int offset : 12;
} Header;

typedef struct Node {
    int key;
    struct Node *left, *right;
} Node;

unsigned long state = 88172645463325252;
int histogram[8];
static const short weights[] = {3, -1, 4, -1, 5, -9, 2, -6};

Point midpoint(Point a, Point b) {
    return (Point){(a.x + b.x) / 2, (a.y + b.y) / 2};
}

Box grow(Box box, int margin) {
    return (Box){box.left - margin, box.top - margin, box.right + margin, box.bottom + margin};
}

long area(const Box *box) {
    return (box->right - box->left) * (box->bottom - box->top);
}

int advance(Header *header, int amount) {
    header->offset += amount;
    header->urgent = header->offset < 0;
    return header->kind;
}

void insert(Node **root, Node *node) {
    while (*root)
        root = node->key < (*root)->key ? &(*root)->left : &(*root)->right;
    *root = node;
}

int height(const Node *node) {
    if (!node)
        return 0;
    int left = height(node->left), right = height(node->right);
    return 1 + (left > right ? left : right);
}

long sum_all(int count, ...) {
    va_list arguments;
    va_start(arguments, count);
    long sum = 0;
    while (count--)
        sum += va_arg(arguments, int);
    va_end(arguments);
    return sum;
}

unsigned next_random(void) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state >> 32;
}

void record(unsigned value) {
    histogram[value % 8] += weights[value / 8 % 8];
}
