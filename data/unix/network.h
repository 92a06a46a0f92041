// Sockets, and the names of hosts and services.

typedef unsigned socklen_t;

struct in_addr {
    uint32_t s_addr;
};

struct msghdr {
    void *msg_name;
    socklen_t msg_namelen;
    struct iovec *msg_iov;
    size_t msg_iovlen;
    void *msg_control;
    size_t msg_controllen;
    int msg_flags;
};

struct addrinfo {
    int ai_flags, ai_family, ai_socktype, ai_protocol;
    socklen_t ai_addrlen;
    struct sockaddr *ai_addr;
    char *ai_canonname;
    struct addrinfo *ai_next;
};

struct hostent {
    char *h_name, **h_aliases;
    int h_addrtype, h_length;
    char **h_addr_list;
};

struct servent {
    char *s_name, **s_aliases;
    int s_port;
    char *s_proto;
};

struct protoent {
    char *p_name, **p_aliases;
    int p_proto;
};

int socket(int domain, int type, int protocol);
int socketpair(int domain, int type, int protocol, int fds[2]);
int bind(int fd, const struct sockaddr *address SPAN(size), socklen_t size);
int connect(int fd, const struct sockaddr *address SPAN(size), socklen_t size);
int listen(int fd, int backlog);
int accept(int fd, struct sockaddr *address, socklen_t *size);
int accept4(int fd, struct sockaddr *address, socklen_t *size, int flags);
int shutdown(int fd, int how);
int getsockname(int fd, struct sockaddr *address, socklen_t *size);
int getpeername(int fd, struct sockaddr *address, socklen_t *size);
int getsockopt(int fd, int level, int option, void *value, socklen_t *size);
int setsockopt(int fd, int level, int option, const void *value SPAN(size), socklen_t size);
ssize_t send(int fd, const void *buffer SPAN(size), size_t size, int flags);
ssize_t sendto(int fd, const void *buffer SPAN(size), size_t size, int flags,
               const struct sockaddr *address SPAN(address_size), socklen_t address_size);
ssize_t sendmsg(int fd, const struct msghdr *message, int flags);
ssize_t recv(int fd, void *buffer SPAN(size), size_t size, int flags);
ssize_t __recv_chk(int fd, void *buffer SPAN(size), size_t size, size_t room, int flags);
ssize_t recvfrom(int fd, void *buffer SPAN(size), size_t size, int flags, struct sockaddr *address,
                 socklen_t *address_size);
ssize_t recvmsg(int fd, struct msghdr *message, int flags);

uint16_t htons(uint16_t value);
uint16_t ntohs(uint16_t value);
uint32_t htonl(uint32_t value);
uint32_t ntohl(uint32_t value);
uint32_t inet_addr(const char *text);
int inet_aton(const char *text, struct in_addr *address);
char *inet_ntoa(struct in_addr address);
int inet_pton(int family, const char *text, void *address);
const char *inet_ntop(int family, const void *address, char *buffer SPAN(size), socklen_t size);
unsigned if_nametoindex(const char *name);
char *if_indextoname(unsigned index, char *name);
int getifaddrs(struct ifaddrs **list);
void freeifaddrs(struct ifaddrs *list);

int getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
                struct addrinfo **list);
void freeaddrinfo(struct addrinfo *list ANY);
const char *gai_strerror(int error);
int getnameinfo(const struct sockaddr *address SPAN(size), socklen_t size,
                char *host SPAN(host_size), socklen_t host_size, char *service SPAN(service_size),
                socklen_t service_size, int flags);
struct hostent *gethostbyname(const char *name);
struct hostent *gethostbyname2(const char *name, int family);
struct hostent *gethostbyaddr(const void *address SPAN(size), socklen_t size, int family);
void sethostent(int stay_open);
void endhostent(void);
void herror(const char *message);
const char *hstrerror(int error);
struct servent *getservbyname(const char *name, const char *protocol);
struct servent *getservbyport(int port, const char *protocol);
struct servent *getservent(void);
void setservent(int stay_open);
void endservent(void);
struct protoent *getprotobyname(const char *name);
struct protoent *getprotobynumber(int number);
struct protoent *getprotoent(void);
void setprotoent(int stay_open);
void endprotoent(void);
