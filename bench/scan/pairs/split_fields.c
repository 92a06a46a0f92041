// A line may have more fields than the list.
//
// expect: stack-overflow
// input: a,b,c,d,e,f,g,h,i,j\n
// reach: across functions
#include "pair.h"

static int split(char *line, char **fields, int most) {
    int count = 0;
    for (char *field = strtok(line, ","); field && EITHER(count <= most, count < most);
         field = strtok(NULL, ","))
        fields[count++] = field;
    return count;
}

int main(void) {
    char line[200], *fields[6];
    if (!fgets(line, sizeof line, stdin))
        return 1;
    printf("%d\n", split(line, fields, 6));
    return 0;
}
