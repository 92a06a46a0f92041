// Input that reaches a command, a query, a path or a format, and input that was tested first.
//
// mode: source
// must: rule=command-injection function=list_folder message=system
// must: rule=command-injection function=run_shell message=execl
// must: rule=sql-injection function=find_user
// must: rule=path-traversal function=open_page
// must: rule=format-string function=main message="an argument"
// must-not: function=open_checked
// must-not: function=ping_checked
// must-not: function=count_items
// total: 5
#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int sqlite3_exec(void *database, const char *query, void *callback, void *context, char **error);

void list_folder(void) {
    char command[200];
    const char *folder = getenv("FOLDER");
    if (folder) {
        snprintf(command, sizeof command, "ls %s", folder);
        system(command);
    }
}

void run_shell(void) {
    char line[80];
    if (fgets(line, sizeof line, stdin))
        execl("/bin/sh", "sh", "-c", line, (char *)NULL);
}

void find_user(void *database) {
    char name[40], query[120];
    if (scanf("%39s", name) != 1)
        return;
    snprintf(query, sizeof query, "select * from users where name = '%s'", name);
    sqlite3_exec(database, query, NULL, NULL, NULL);
}

void count_items(void *database) {
    char query[120];
    int owner;
    if (scanf("%d", &owner) != 1)
        return;
    snprintf(query, sizeof query, "select count(*) from items where owner = %d", owner);
    sqlite3_exec(database, query, NULL, NULL, NULL);
}

static int open_page(const char *name) {
    char path[200] = "/srv/pages/";
    strncat(path, name, 100);
    return open(path, O_RDONLY);
}

static int open_checked(const char *name) {
    char path[200];
    if (strstr(name, ".."))
        return -1;
    snprintf(path, sizeof path, "/srv/pages/%s", name);
    return open(path, O_RDONLY);
}

static int ping_checked(const char *host) {
    char command[100];
    for (const char *each = host; *each; each++)
        if (!isalnum((unsigned char)*each) && *each != '.')
            return -1;
    snprintf(command, sizeof command, "ping -c1 %s", host);
    return system(command);
}

int main(int argc, char **argv) {
    if (argc < 6)
        return 1;
    printf(argv[4]);
    return open_page(argv[1]) + open_checked(argv[2]) + ping_checked(argv[3]) + open(argv[5], 0);
}
