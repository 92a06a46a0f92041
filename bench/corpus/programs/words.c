// Strings, a hash table and a tree on the heap.
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Word {
    struct Word *next, *left, *right;
    unsigned short count;
    char text[];
} Word;

static Word *buckets[13];

static const char passage[] =
    "The tide comes in, the tide goes out; and the boats that lie on "
    "the sand at noon ride at their ropes by six. In and out, out and in.";

unsigned hash(const char *text) {
    unsigned value = 2166136261;
    while (*text)
        value = (value ^ (unsigned char)*text++) * 16777619;
    return value;
}

Word *find(const char *text) {
    Word **link = &buckets[hash(text) % 13];
    while (*link && strcmp((*link)->text, text) != 0)
        link = &(*link)->next;
    if (!*link) {
        *link = calloc(1, sizeof **link + strlen(text) + 1);
        memcpy((*link)->text, text, strlen(text));
    }
    return *link;
}

Word *insert(Word *root, Word *word) {
    if (!root)
        return word;
    int order =
        word->count != root->count ? root->count - word->count : strcmp(word->text, root->text);
    if (order < 0)
        root->left = insert(root->left, word);
    else
        root->right = insert(root->right, word);
    return root;
}

void show(Word *root, int depth) {
    if (!root)
        return;
    show(root->left, depth + 1);
    printf("%*s%s %u\n", depth, "", root->text, root->count);
    show(root->right, depth + 1);
    free(root);
}

int main(void) {
    char word[16];
    size_t length = 0;
    for (const char *c = passage; *c; c++) {
        if (isalpha((unsigned char)*c) && length + 1 < sizeof word) {
            word[length++] = (char)tolower((unsigned char)*c);
        } else if (length) {
            word[length] = '\0';
            find(word)->count++;
            length = 0;
        }
    }
    Word *root = NULL;
    for (int i = 0; i < 13; i++)
        for (Word *each = buckets[i]; each; each = each->next)
            root = insert(root, each);
    show(root, 0);
    return 0;
}
