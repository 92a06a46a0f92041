// The types of the Win32 API. Structs that a program only passes along are left opaque.

typedef unsigned char BYTE;
typedef unsigned char BOOLEAN;
typedef unsigned short WORD;
typedef unsigned long DWORD;
typedef unsigned long ULONG;
typedef unsigned UINT;
typedef int BOOL;
typedef long LONG;
typedef long HRESULT;
typedef long LSTATUS;
typedef long NTSTATUS;
typedef long long LARGE_INTEGER;
typedef unsigned long long ULARGE_INTEGER;
typedef uintptr_t WPARAM;
typedef intptr_t LPARAM;
typedef intptr_t LRESULT;
typedef uintptr_t SOCKET;
typedef uintptr_t HCRYPTPROV;
typedef uintptr_t HCRYPTKEY;
typedef uintptr_t HCRYPTHASH;
typedef void *HANDLE;
typedef void *HMODULE;
typedef void *HINSTANCE;
typedef void *HKEY;
typedef void *HWND;
typedef void *HDC;
typedef void *HMENU;
typedef void *HINTERNET;
typedef void *SC_HANDLE;
typedef wchar_t *BSTR;
typedef intptr_t(WINAPI *FARPROC)();
typedef DWORD(WINAPI *LPTHREAD_START_ROUTINE)(void *);
typedef LRESULT(WINAPI *WNDPROC)(HWND, UINT, WPARAM, LPARAM);
typedef intptr_t(WINAPI *DLGPROC)(HWND, UINT, WPARAM, LPARAM);
typedef BOOL(WINAPI *WNDENUMPROC)(HWND, LPARAM);
typedef LONG(WINAPI *LPTOP_LEVEL_EXCEPTION_FILTER)(EXCEPTION_POINTERS *);
typedef struct _RTL_CRITICAL_SECTION CRITICAL_SECTION;
typedef struct _RTL_SRWLOCK SRWLOCK;
typedef struct _RTL_CONDITION_VARIABLE CONDITION_VARIABLE;
typedef struct _OVERLAPPED OVERLAPPED;
typedef struct _CONTEXT CONTEXT;
typedef struct _CERT_CONTEXT CERT_CONTEXT;
typedef struct tagVARIANT VARIANT;
typedef struct tagSAFEARRAY SAFEARRAY;
typedef struct fd_set fd_set;
typedef struct _GUID GUID;
typedef struct _LUID LUID;
typedef struct _FILETIME FILETIME;
typedef struct _SYSTEMTIME SYSTEMTIME;
typedef struct _TIME_ZONE_INFORMATION TIME_ZONE_INFORMATION;
typedef struct _SECURITY_ATTRIBUTES SECURITY_ATTRIBUTES;
typedef struct _STARTUPINFO_T STARTUPINFO_T;
typedef struct _PROCESS_INFORMATION PROCESS_INFORMATION;
typedef struct _WIN32_FIND_DATA_T WIN32_FIND_DATA_T;
typedef struct _BY_HANDLE_FILE_INFORMATION BY_HANDLE_FILE_INFORMATION;
typedef struct _SYSTEM_INFO SYSTEM_INFO;
typedef struct _MEMORY_BASIC_INFORMATION MEMORY_BASIC_INFORMATION;
typedef struct _MEMORYSTATUSEX MEMORYSTATUSEX;
typedef struct _EXCEPTION_RECORD EXCEPTION_RECORD;
typedef struct _EXCEPTION_POINTERS EXCEPTION_POINTERS;
typedef struct _cpinfo CPINFO;
typedef struct _COORD COORD;
typedef struct tagPROCESSENTRY32 PROCESSENTRY32;
typedef struct tagPROCESSENTRY32W PROCESSENTRY32W;
typedef struct _SERVICE_STATUS SERVICE_STATUS;
typedef struct _UNICODE_STRING UNICODE_STRING;
typedef struct _CRYPTOAPI_BLOB DATA_BLOB;
typedef struct tagPOINT POINT;
typedef struct tagRECT RECT;
typedef struct tagMSG MSG;
typedef struct tagPAINTSTRUCT PAINTSTRUCT;
typedef struct tagWNDCLASS_T WNDCLASS_T;
typedef struct tagWNDCLASSEX_T WNDCLASSEX_T;
typedef struct _WSABUF WSABUF;

struct _GUID {
    DWORD Data1;
    WORD Data2, Data3;
    BYTE Data4[8];
};

struct _LUID {
    DWORD LowPart;
    LONG HighPart;
};

struct _FILETIME {
    DWORD dwLowDateTime, dwHighDateTime;
};

struct _SYSTEMTIME {
    WORD wYear, wMonth, wDayOfWeek, wDay, wHour, wMinute, wSecond, wMilliseconds;
};

struct _TIME_ZONE_INFORMATION {
    LONG Bias;
    wchar_t StandardName[32];
    SYSTEMTIME StandardDate;
    LONG StandardBias;
    wchar_t DaylightName[32];
    SYSTEMTIME DaylightDate;
    LONG DaylightBias;
};

struct _SECURITY_ATTRIBUTES {
    DWORD nLength;
    void *lpSecurityDescriptor;
    BOOL bInheritHandle;
};

struct _STARTUPINFO_T {
    DWORD cb;
    TCHAR *lpReserved, *lpDesktop, *lpTitle;
    DWORD dwX, dwY, dwXSize, dwYSize, dwXCountChars, dwYCountChars, dwFillAttribute, dwFlags;
    WORD wShowWindow, cbReserved2;
    BYTE *lpReserved2;
    HANDLE hStdInput, hStdOutput, hStdError;
};

struct _PROCESS_INFORMATION {
    HANDLE hProcess, hThread;
    DWORD dwProcessId, dwThreadId;
};

struct _WIN32_FIND_DATA_T {
    DWORD dwFileAttributes;
    FILETIME ftCreationTime, ftLastAccessTime, ftLastWriteTime;
    DWORD nFileSizeHigh, nFileSizeLow, dwReserved0, dwReserved1;
    TCHAR cFileName[260], cAlternateFileName[14];
};

struct _BY_HANDLE_FILE_INFORMATION {
    DWORD dwFileAttributes;
    FILETIME ftCreationTime, ftLastAccessTime, ftLastWriteTime;
    DWORD dwVolumeSerialNumber, nFileSizeHigh, nFileSizeLow, nNumberOfLinks;
    DWORD nFileIndexHigh, nFileIndexLow;
};

struct _SYSTEM_INFO {
    WORD wProcessorArchitecture, wReserved;
    DWORD dwPageSize;
    void *lpMinimumApplicationAddress, *lpMaximumApplicationAddress;
    uintptr_t dwActiveProcessorMask;
    DWORD dwNumberOfProcessors, dwProcessorType, dwAllocationGranularity;
    WORD wProcessorLevel, wProcessorRevision;
};

struct _MEMORY_BASIC_INFORMATION {
    void *BaseAddress, *AllocationBase;
    DWORD AllocationProtect;
    size_t RegionSize;
    DWORD State, Protect, Type;
};

struct _MEMORYSTATUSEX {
    DWORD dwLength, dwMemoryLoad;
    uint64_t ullTotalPhys, ullAvailPhys, ullTotalPageFile, ullAvailPageFile;
    uint64_t ullTotalVirtual, ullAvailVirtual, ullAvailExtendedVirtual;
};

struct _EXCEPTION_RECORD {
    DWORD ExceptionCode, ExceptionFlags;
    struct _EXCEPTION_RECORD *ExceptionRecord;
    void *ExceptionAddress;
    DWORD NumberParameters;
    uintptr_t ExceptionInformation[15];
};

struct _EXCEPTION_POINTERS {
    EXCEPTION_RECORD *ExceptionRecord;
    CONTEXT *ContextRecord;
};

struct _cpinfo {
    UINT MaxCharSize;
    BYTE DefaultChar[2], LeadByte[12];
};

struct _COORD {
    short X, Y;
};

struct tagPROCESSENTRY32 {
    DWORD dwSize, cntUsage, th32ProcessID;
    uintptr_t th32DefaultHeapID;
    DWORD th32ModuleID, cntThreads, th32ParentProcessID;
    LONG pcPriClassBase;
    DWORD dwFlags;
    char szExeFile[260];
};

struct tagPROCESSENTRY32W {
    DWORD dwSize, cntUsage, th32ProcessID;
    uintptr_t th32DefaultHeapID;
    DWORD th32ModuleID, cntThreads, th32ParentProcessID;
    LONG pcPriClassBase;
    DWORD dwFlags;
    wchar_t szExeFile[260];
};

struct _SERVICE_STATUS {
    DWORD dwServiceType, dwCurrentState, dwControlsAccepted, dwWin32ExitCode;
    DWORD dwServiceSpecificExitCode, dwCheckPoint, dwWaitHint;
};

struct _UNICODE_STRING {
    WORD Length, MaximumLength;
    wchar_t *Buffer;
};

struct _CRYPTOAPI_BLOB {
    DWORD cbData;
    BYTE *pbData;
};

struct tagPOINT {
    LONG x, y;
};

struct tagRECT {
    LONG left, top, right, bottom;
};

struct tagMSG {
    HWND hwnd;
    UINT message;
    WPARAM wParam;
    LPARAM lParam;
    DWORD time;
    POINT pt;
};

struct tagPAINTSTRUCT {
    HDC hdc;
    BOOL fErase;
    RECT rcPaint;
    BOOL fRestore, fIncUpdate;
    BYTE rgbReserved[32];
};

struct tagWNDCLASS_T {
    UINT style;
    WNDPROC lpfnWndProc;
    int cbClsExtra, cbWndExtra;
    HINSTANCE hInstance;
    HANDLE hIcon, hCursor, hbrBackground;
    const TCHAR *lpszMenuName, *lpszClassName;
};

struct tagWNDCLASSEX_T {
    UINT cbSize, style;
    WNDPROC lpfnWndProc;
    int cbClsExtra, cbWndExtra;
    HINSTANCE hInstance;
    HANDLE hIcon, hCursor, hbrBackground;
    const TCHAR *lpszMenuName, *lpszClassName;
    HANDLE hIconSm;
};

struct _WSABUF {
    ULONG len;
    char *buf;
};

struct addrinfo {
    int ai_flags, ai_family, ai_socktype, ai_protocol;
    size_t ai_addrlen;
    char *ai_canonname;
    struct sockaddr *ai_addr;
    struct addrinfo *ai_next;
};

struct hostent {
    char *h_name, **h_aliases;
    short h_addrtype, h_length;
    char **h_addr_list;
};

struct timeval {
    long tv_sec, tv_usec;
};
