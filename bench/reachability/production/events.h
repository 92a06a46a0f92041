typedef void Listener(const char *line);

void events_listen(Listener *listener);
int events_run(const char *line);

void on_line(const char *line);
int by_size(const void *left, const void *right);
void say_goodbye(void);
void *work(void *unused);
int run_help(const char *line);
