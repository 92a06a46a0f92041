// Small structs of floats, passed and returned by value.
#include <math.h>
#include <stdio.h>

typedef struct {
    float x, y;
} Point;

typedef struct {
    double x, y, z;
} Vector;

typedef struct {
    Vector centre;
    double radius;
    int colour;
} Sphere;

Point turn(Point p, float angle) {
    return (Point){p.x * cosf(angle) - p.y * sinf(angle), p.x * sinf(angle) + p.y * cosf(angle)};
}

float area(const Point *corners, int count) {
    float sum = 0;
    for (int i = 0; i < count; i++) {
        Point a = corners[i], b = corners[(i + 1) % count];
        sum += a.x * b.y - a.y * b.x;
    }
    return fabsf(sum) / 2;
}

Vector minus(Vector a, Vector b) {
    return (Vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

double dot(Vector a, Vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

double distance_to(Sphere sphere, Vector from, Vector way) {
    Vector offset = minus(from, sphere.centre);
    double b = dot(offset, way), a = dot(way, way);
    double square = b * b - a * (dot(offset, offset) - sphere.radius * sphere.radius);
    return square < 0 ? -1 : (-b - sqrt(square)) / a;
}

int main(int argc, char **argv) {
    (void)argv;
    Point corners[7];
    for (int i = 0; i < 7; i++)
        corners[i] = turn((Point){3.0F * (float)argc, 0.5F}, (float)i * 0.8F);
    printf("%.2f\n", area(corners, 6 + argc));
    Sphere spheres[] = {{{0, 0, 9}, 2.1, '#'}, {{3.1, 1, 7}, 1.3, 'o'}};
    for (int row = -4; row <= 4; row++) {
        for (int column = -9; column <= 9; column++) {
            int colour = '.';
            for (int i = 0; i < 1 + argc; i++)
                if (distance_to(spheres[i], (Vector){0}, (Vector){column / 16.0, row / 9.0, 1}) > 0)
                    colour = spheres[i].colour;
            putchar(colour);
        }
        putchar('\n');
    }
    return 0;
}
