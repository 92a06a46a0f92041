// Runs one command under limits, and prints how it ended and what it used:
//
//     assay-launch WALL_SECONDS CPU_SECONDS MEGABYTES FOLDER STDOUT STDERR COMMAND...
//     0.012 0.009 1840 exit 0        (wall seconds, CPU seconds, peak kilobytes, the end)
//
// This is a program of its own because Linux counts the memory of the process that forks in the
// child's peak: started from the evaluator, every small tool would seem as large as that.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { WALL = 1, CPU, MEMORY, FOLDER, OUT, LOG, COMMAND };
enum { LARGEST_FILE = 256 << 20, CANNOT_RUN = 127 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void redirect(int descriptor, const char *path, int flags) {
    if (dup2(open(path, flags, 0644), descriptor) < 0)
        _exit(CANNOT_RUN);
}

static void become(char **argv, double cpu) {
    setpgid(0, 0);
    if (chdir(argv[FOLDER]) != 0)
        _exit(CANNOT_RUN);
    redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
    redirect(STDOUT_FILENO, argv[OUT], O_WRONLY | O_CREAT);
    redirect(STDERR_FILENO, argv[LOG], O_WRONLY | O_CREAT);
    closefrom(STDERR_FILENO + 1);
    rlim_t whole = (rlim_t)(cpu + 0.999);
    setrlimit(RLIMIT_CPU, &(struct rlimit){whole, whole + 1});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){LARGEST_FILE, LARGEST_FILE});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    // Wrong code often reads stale pointers. With fixed addresses it fails the same way each time.
    personality(ADDR_NO_RANDOMIZE);
    setenv("LC_ALL", "C", 1);
    // Compilers put this in debug data, where the folder's own name would make each build unique.
    setenv("PWD", "/proc/self/cwd", 1);
    // A compiler that is killed leaves its temporary files.
    setenv("TMPDIR", argv[FOLDER], 1);
    // A sibling that has yet to exec may still hold the program open for writing.
    for (int tries = 0; execvp(argv[COMMAND], argv + COMMAND) && errno == ETXTBSY && tries < 500;) {
        usleep(10000);
        tries++;
    }
    perror(argv[COMMAND]);
    _exit(CANNOT_RUN);
}

static double resident_megabytes(pid_t process) {
    char text[128];
    snprintf(text, sizeof text, "/proc/%d/statm", process);
    FILE *file = fopen(text, "r");
    if (!file)
        return 0;
    double pages = 0;
    char *rest = fgets(text, sizeof text, file);
    if (rest && strtod(text, &rest) > 0)
        pages = strtod(rest, NULL);
    fclose(file);
    return pages * getpagesize() / (1 << 20);
}

int main(int argc, char **argv) {
    if (argc <= COMMAND) {
        fputs("assay-launch: only `assay bench` runs this program\n", stderr);
        return 2;
    }
    double wall = strtod(argv[WALL], NULL), cpu = strtod(argv[CPU], NULL);
    double memory = strtod(argv[MEMORY], NULL);
    sigset_t awaited, before;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGINT);
    sigaddset(&awaited, SIGTERM);
    sigaddset(&awaited, SIGHUP);
    sigprocmask(SIG_BLOCK, &awaited, &before);
    prctl(PR_SET_PDEATHSIG, SIGTERM);

    double start = now();
    pid_t child = fork();
    if (child < 0) {
        perror("assay-launch");
        return 1;
    }
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        become(argv, cpu);
    }
    setpgid(child, child);

    const char *limit = NULL;
    int status = 0;
    struct rusage usage;
    while (wait4(child, &status, WNOHANG, &usage) == 0) {
        int caught = sigtimedwait(&awaited, NULL, &(struct timespec){.tv_nsec = 100000000});
        if (caught > 0 && caught != SIGCHLD) {
            kill(-child, SIGKILL);
            return 1;
        }
        if (caught < 0 && now() - start > wall)
            limit = "wall";
        else if (caught < 0 && resident_megabytes(child) > memory)
            limit = "memory";
        if (limit)
            kill(-child, SIGKILL);
    }
    double elapsed = now() - start, used = seconds(usage.ru_utime) + seconds(usage.ru_stime);
    kill(-child, SIGKILL); // whatever it left running

    if (used > cpu || (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU))
        limit = "CPU";
    else if ((double)usage.ru_maxrss / 1024 > memory)
        limit = "memory";
    printf("%.6f %.6f %ld ", elapsed, used, usage.ru_maxrss);
    if (limit)
        printf("over the %s limit", limit);
    else if (WIFSIGNALED(status))
        printf("signal %d", WTERMSIG(status));
    else
        printf("exit %d", WEXITSTATUS(status));
    return 0;
}
