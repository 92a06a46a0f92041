// Arrays and strings, in the caller's memory and on the stack.
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

long total(const int *values, int count) {
    long sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

void insertion_sort(int *values, int count) {
    for (int i = 1; i < count; i++) {
        int value = values[i], k = i;
        for (; k > 0 && values[k - 1] > value; k--)
            values[k] = values[k - 1];
        values[k] = value;
    }
}

int search(const long *sorted, int count, long wanted) {
    int low = 0, high = count - 1;
    while (low <= high) {
        int middle = low + (high - low) / 2;
        if (sorted[middle] == wanted)
            return middle;
        if (sorted[middle] < wanted)
            low = middle + 1;
        else
            high = middle - 1;
    }
    return -1;
}

void transpose(int cells[3][3]) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < row; column++) {
            int kept = cells[row][column];
            cells[row][column] = cells[column][row];
            cells[column][row] = kept;
        }
}

int primes_below(int limit) {
    char crossed[200] = {0};
    int count = 0;
    for (int i = 2; i < limit && i < 200; i++) {
        if (crossed[i])
            continue;
        count++;
        for (int k = i * 2; k < 200; k += i)
            crossed[k] = 1;
    }
    return count;
}

int edit_distance(const char *a, const char *b) {
    int length = strlen(b), row[length + 1];
    for (int k = 0; k <= length; k++)
        row[k] = k;
    for (; *a; a++) {
        int diagonal = row[0]++;
        for (int k = 1; k <= length; k++) {
            int above = row[k], nearest = above < row[k - 1] ? above : row[k - 1];
            diagonal += *a != b[k - 1];
            row[k] = diagonal <= nearest ? diagonal : nearest + 1;
            diagonal = above;
        }
    }
    return row[length];
}

unsigned checksum(const unsigned char *bytes, unsigned long size) {
    unsigned sum = 0xffffffff;
    while (size--) {
        sum ^= *bytes++;
        for (int bit = 0; bit < 8; bit++)
            sum = sum >> 1 ^ (sum & 1 ? 0xedb88320 : 0);
    }
    return ~sum;
}

void capitalise(char *text) {
    for (int start = 1; *text; text++) {
        *text = start ? toupper(*text) : tolower(*text);
        start = isspace(*text);
    }
}

int parse_number(const char *text) {
    int negative = *text == '-', number = 0;
    for (text += negative; *text >= '0' && *text <= '9'; text++)
        number = number * 10 + (*text - '0');
    return negative ? -number : number;
}

char *run_lengths(const char *text) {
    char *coded = malloc(strlen(text) * 2 + 1), *end = coded;
    *end = '\0';
    while (*text) {
        int count = 1;
        while (text[count] == *text)
            count++;
        end += sprintf(end, "%d%c", count, *text);
        text += count;
    }
    return coded;
}
