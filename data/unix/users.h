// Users, groups, logins and terminals.

struct passwd {
    char *pw_name, *pw_passwd;
    uid_t pw_uid;
    gid_t pw_gid;
    char *pw_gecos, *pw_dir, *pw_shell;
};

struct group {
    char *gr_name, *gr_passwd;
    gid_t gr_gid;
    char **gr_mem;
};

struct termios {
    unsigned c_iflag, c_oflag, c_cflag, c_lflag;
    unsigned char c_line, c_cc[32];
    unsigned c_ispeed, c_ospeed;
};

struct passwd *getpwnam(const char *name);
struct passwd *getpwuid(uid_t user);
int getpwnam_r(const char *name, struct passwd *entry, char *buffer, size_t size,
               struct passwd **result);
int getpwuid_r(uid_t user, struct passwd *entry, char *buffer, size_t size, struct passwd **result);
struct passwd *getpwent(void);
struct passwd *fgetpwent(FILE *stream);
int putpwent(const struct passwd *entry, FILE *stream);
void setpwent(void);
void endpwent(void);
struct group *getgrnam(const char *name);
struct group *getgrgid(gid_t group);
int getgrnam_r(const char *name, struct group *entry, char *buffer, size_t size,
               struct group **result);
int getgrgid_r(gid_t group, struct group *entry, char *buffer, size_t size, struct group **result);
struct group *getgrent(void);
struct group *fgetgrent(FILE *stream);
int putgrent(const struct group *entry, FILE *stream);
void setgrent(void);
void endgrent(void);
int getgrouplist(const char *user, gid_t group, gid_t groups[], int *count);
int initgroups(const char *user, gid_t group);
int setgroups(size_t count, const gid_t *groups SPAN(count));
struct spwd *getspnam(const char *name);
struct spwd *getspent(void);
struct spwd *sgetspent(const char *line);
struct spwd *fgetspent(FILE *stream);
int putspent(const struct spwd *entry, FILE *stream);
void setspent(void);
void endspent(void);
int lckpwdf(void);
int ulckpwdf(void);

int utmpxname(const char *path);
struct utmpx *getutxent(void);
struct utmpx *getutxid(const struct utmpx *entry);
struct utmpx *pututxline(const struct utmpx *entry);
void updwtmpx(const char *path, const struct utmpx *entry);
void setutxent(void);
void endutxent(void);
int utmpname(const char *path);
struct utmp *getutent(void);
void setutent(void);
void endutent(void);

int tcgetattr(int fd, struct termios *settings);
int tcsetattr(int fd, int when, const struct termios *settings);
int tcdrain(int fd);
int tcflow(int fd, int action);
int tcflush(int fd, int queue);
int tcsendbreak(int fd, int duration);
pid_t tcgetsid(int fd);
void cfmakeraw(struct termios *settings);
unsigned cfgetispeed(const struct termios *settings);
unsigned cfgetospeed(const struct termios *settings);
int cfsetispeed(struct termios *settings, unsigned speed);
int cfsetospeed(struct termios *settings, unsigned speed);
int cfsetspeed(struct termios *settings, unsigned speed);
int openpty(int *master, int *slave, char *name, const struct termios *settings,
            const struct winsize *size SPAN(8));
int forkpty(int *master, char *name, const struct termios *settings,
            const struct winsize *size SPAN(8));
