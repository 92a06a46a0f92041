// Loops over arrays of doubles, floats, shorts and bytes, which compilers like to vectorise.
#include <math.h>
#include <stdio.h>

enum { SIZE = 6, SAMPLES = 64 };

int solve(int n, double rows[][SIZE + 1], double *answer) {
    for (int i = 0; i < n; i++) {
        int best = i;
        for (int j = i + 1; j < n; j++)
            best = fabs(rows[j][i]) > fabs(rows[best][i]) ? j : best;
        if (fabs(rows[best][i]) < 1e-12)
            return 0;
        for (int k = 0; k <= n; k++) {
            double held = rows[i][k];
            rows[i][k] = rows[best][k];
            rows[best][k] = held;
        }
        for (int j = 0; j < n; j++) {
            double factor = rows[j][i] / rows[i][i];
            for (int k = i; j != i && k <= n; k++)
                rows[j][k] -= factor * rows[i][k];
        }
    }
    for (int i = 0; i < n; i++)
        answer[i] = rows[i][n] / rows[i][i];
    return 1;
}

void smooth(float *restrict to, const short *restrict from, float gain) {
    for (int i = 0; i < SAMPLES; i++)
        to[i] = (float)(from[i] + from[i + 1]) * gain;
}

void brighten(unsigned char *pixels, int by) {
    for (int i = 0; i < SAMPLES; i++)
        pixels[i] = pixels[i] + by > 255 ? 255 : pixels[i] + by;
}

int main(int argc, char **argv) {
    (void)argv;
    double rows[SIZE][SIZE + 1], answer[SIZE];
    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j <= SIZE; j++)
            rows[i][j] = (i * 7 + j * j * 3 + argc) % 11 + (i == j ? 9.5 : 0);
    for (int i = solve(SIZE - 1 + argc, rows, answer) ? 0 : SIZE; i < SIZE; i++)
        printf("%.4f\n", answer[i]);
    short wave[SAMPLES + 1];
    float level[SAMPLES];
    unsigned char pixels[SAMPLES];
    for (int i = 0; i <= SAMPLES; i++)
        wave[i] = (short)((i * i * 37 * argc) % 2001 - 1000);
    smooth(level, wave, 0.0625F * (float)argc);
    for (int i = 0; i < SAMPLES; i++)
        pixels[i] = (unsigned char)floorf(level[i] + 128);
    brighten(pixels, 60 * argc);
    for (int i = 0; i < SAMPLES; i++)
        printf("%02x%s", pixels[i], i % 16 == 15 ? "\n" : "");
    return 0;
}
