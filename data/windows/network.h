// Sockets and HTTP: ws2_32.dll, wininet.dll, winhttp.dll and urlmon.dll.

int WINAPI WSAStartup(WORD version, struct WSAData *info SPAN(408));
int WINAPI WSACleanup(void);
int WINAPI WSAGetLastError(void);
void WINAPI WSASetLastError(int error);
SOCKET WINAPI socket(int domain, int type, int protocol);
SOCKET WINAPI WSASocket_T(int domain, int type, int protocol, void *info, UINT group, DWORD flags);
int WINAPI WSADuplicateSocket_T(SOCKET s, DWORD pid, void *info);
int WINAPI closesocket(SOCKET s);
int WINAPI shutdown(SOCKET s, int how);
int WINAPI bind(SOCKET s, const struct sockaddr *address SPAN(size), int size);
int WINAPI connect(SOCKET s, const struct sockaddr *address SPAN(size), int size);
int WINAPI WSAConnect(SOCKET s, const struct sockaddr *address SPAN(size), int size, WSABUF *out,
                      WSABUF *in, void *quality, void *group_quality);
int WINAPI listen(SOCKET s, int backlog);
SOCKET WINAPI accept(SOCKET s, struct sockaddr *address, int *size);
int WINAPI getsockname(SOCKET s, struct sockaddr *address, int *size);
int WINAPI getpeername(SOCKET s, struct sockaddr *address, int *size);
int WINAPI getsockopt(SOCKET s, int level, int option, char *value, int *size);
int WINAPI setsockopt(SOCKET s, int level, int option, const char *value SPAN(size), int size);
int WINAPI ioctlsocket(SOCKET s, LONG request, ULONG *value);
int WINAPI WSAIoctl(SOCKET s, DWORD code, void *in SPAN(in_size), DWORD in_size,
                    void *out SPAN(out_size), DWORD out_size, DWORD *count, OVERLAPPED *overlapped,
                    void *callback);
int WINAPI send(SOCKET s, const char *buffer SPAN(size), int size, int flags);
int WINAPI sendto(SOCKET s, const char *buffer SPAN(size), int size, int flags,
                  const struct sockaddr *address SPAN(address_size), int address_size);
int WINAPI recv(SOCKET s, char *buffer SPAN(size), int size, int flags);
int WINAPI recvfrom(SOCKET s, char *buffer SPAN(size), int size, int flags,
                    struct sockaddr *address, int *address_size);
int WINAPI WSASend(SOCKET s, WSABUF *parts SPAN(part_count), DWORD part_count, DWORD *count,
                   DWORD flags, OVERLAPPED *overlapped, void *callback);
int WINAPI WSASendTo(SOCKET s, WSABUF *parts SPAN(part_count), DWORD part_count, DWORD *count,
                     DWORD flags, const struct sockaddr *address SPAN(size), int size,
                     OVERLAPPED *overlapped, void *callback);
int WINAPI WSARecv(SOCKET s, WSABUF *parts SPAN(part_count), DWORD part_count, DWORD *count,
                   DWORD *flags, OVERLAPPED *overlapped, void *callback);
int WINAPI WSARecvFrom(SOCKET s, WSABUF *parts SPAN(part_count), DWORD part_count, DWORD *count,
                       DWORD *flags, struct sockaddr *address, int *size ANY,
                       OVERLAPPED *overlapped, void *callback);
int WINAPI select(int count, fd_set *readable, fd_set *writable, fd_set *failed,
                  const struct timeval *timeout);
int WINAPI __WSAFDIsSet(SOCKET s, fd_set *set);
int WINAPI WSAPoll(struct pollfd *fds, ULONG count, int timeout);
HANDLE WINAPI WSACreateEvent(void);
BOOL WINAPI WSACloseEvent(HANDLE event);
int WINAPI WSAEventSelect(SOCKET s, HANDLE event, LONG events);
int WINAPI WSAEnumNetworkEvents(SOCKET s, HANDLE event, void *events SPAN(44));
DWORD WINAPI WSAWaitForMultipleEvents(DWORD count, const HANDLE *events SPAN(count), BOOL all,
                                      DWORD timeout, BOOL alertable);
int WINAPI WSAAsyncSelect(SOCKET s, HWND window, UINT message, LONG events);
WORD WINAPI htons(WORD value);
WORD WINAPI ntohs(WORD value);
ULONG WINAPI htonl(ULONG value);
ULONG WINAPI ntohl(ULONG value);
ULONG WINAPI inet_addr(const char *text);
char *WINAPI inet_ntoa(ULONG address);
int WINAPI inet_pton(int family, const char *text, void *address);
const char *WINAPI inet_ntop(int family, const void *address, char *buffer SPAN(size), size_t size);
int WINAPI WSAStringToAddress_T(TCHAR *text, int family, void *info, struct sockaddr *address,
                                int *size);
int WINAPI WSAAddressToString_T(struct sockaddr *address SPAN(size), DWORD size, void *info,
                                TCHAR *buffer, DWORD *length);
int WINAPI gethostname(char *buffer SPAN(size), int size);
struct hostent *WINAPI gethostbyname(const char *name);
struct hostent *WINAPI gethostbyaddr(const char *address SPAN(size), int size, int family);
struct servent *WINAPI getservbyname(const char *name, const char *protocol);
struct servent *WINAPI getservbyport(int port, const char *protocol);
struct protoent *WINAPI getprotobyname(const char *name);
int WINAPI getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
                       struct addrinfo **list);
void WINAPI freeaddrinfo(struct addrinfo *list ANY);
int WINAPI getnameinfo(const struct sockaddr *address SPAN(size), int size,
                       char *host SPAN(host_size), DWORD host_size,
                       char *service SPAN(service_size), DWORD service_size, int flags);
ULONG WINAPI if_nametoindex(const char *name);
char *WINAPI if_indextoname(ULONG index, char *name);
ULONG WINAPI GetAdaptersInfo(void *adapters, ULONG *size);

HINTERNET WINAPI InternetOpen_T(const TCHAR *agent, DWORD access, const TCHAR *proxy,
                                const TCHAR *bypass, DWORD flags);
HINTERNET WINAPI InternetConnect_T(HINTERNET session, const TCHAR *host, WORD port,
                                   const TCHAR *user, const TCHAR *password, DWORD service,
                                   DWORD flags, uintptr_t context);
HINTERNET WINAPI InternetOpenUrl_T(HINTERNET session, const TCHAR *url, const TCHAR *headers ANY,
                                   DWORD length, DWORD flags, uintptr_t context);
BOOL WINAPI InternetCloseHandle(HINTERNET object);
BOOL WINAPI InternetReadFile(HINTERNET file, void *buffer SPAN(size), DWORD size, DWORD *count);
BOOL WINAPI InternetWriteFile(HINTERNET file, const void *buffer SPAN(size), DWORD size,
                              DWORD *count);
BOOL WINAPI InternetQueryDataAvailable(HINTERNET file, DWORD *count, DWORD flags,
                                       uintptr_t context);
BOOL WINAPI InternetSetOption_T(HINTERNET object, DWORD option, void *value, DWORD size);
BOOL WINAPI InternetQueryOption_T(HINTERNET object, DWORD option, void *value, DWORD *size);
BOOL WINAPI InternetCrackUrl_T(const TCHAR *url ANY, DWORD length, DWORD flags, void *parts);
BOOL WINAPI InternetGetConnectedState(DWORD *flags, DWORD reserved);
HINTERNET WINAPI HttpOpenRequest_T(HINTERNET connection, const TCHAR *verb, const TCHAR *path,
                                   const TCHAR *version, const TCHAR *referrer,
                                   const TCHAR **types ANY, DWORD flags, uintptr_t context);
BOOL WINAPI HttpAddRequestHeaders_T(HINTERNET request, const TCHAR *headers ANY, DWORD length,
                                    DWORD flags);
BOOL WINAPI HttpSendRequest_T(HINTERNET request, const TCHAR *headers ANY, DWORD length,
                              void *body SPAN(size), DWORD size);
BOOL WINAPI HttpQueryInfo_T(HINTERNET request, DWORD kind, void *buffer, DWORD *size, DWORD *index);
HINTERNET WINAPI WinHttpOpen(const wchar_t *agent, DWORD access, const wchar_t *proxy,
                             const wchar_t *bypass, DWORD flags);
HINTERNET WINAPI WinHttpConnect(HINTERNET session, const wchar_t *host, WORD port, DWORD reserved);
HINTERNET WINAPI WinHttpOpenRequest(HINTERNET connection, const wchar_t *verb, const wchar_t *path,
                                    const wchar_t *version, const wchar_t *referrer,
                                    const wchar_t **types ANY, DWORD flags);
BOOL WINAPI WinHttpSendRequest(HINTERNET request, const wchar_t *headers ANY, DWORD length,
                               void *body SPAN(size), DWORD size, DWORD total, uintptr_t context);
BOOL WINAPI WinHttpReceiveResponse(HINTERNET request, void *reserved);
BOOL WINAPI WinHttpQueryHeaders(HINTERNET request, DWORD kind, const wchar_t *name, void *buffer,
                                DWORD *size, DWORD *index);
BOOL WINAPI WinHttpQueryDataAvailable(HINTERNET request, DWORD *count);
BOOL WINAPI WinHttpReadData(HINTERNET request, void *buffer SPAN(size), DWORD size, DWORD *count);
BOOL WINAPI WinHttpSetOption(HINTERNET object, DWORD option, void *value, DWORD size);
BOOL WINAPI WinHttpCloseHandle(HINTERNET object);
HRESULT WINAPI URLDownloadToFile_T(void *caller, const TCHAR *url, const TCHAR *path,
                                   DWORD reserved, void *callback);
