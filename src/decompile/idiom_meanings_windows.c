// The numbers that the commonest functions of the Win32 API take and give.
#include "decompile/idiom_meanings.h"

// clang-format off
#define IS(name, value) {#name, value, 0, true}

static const Meaning errors = MEANING(false, C_ANY_BASE,
    IS(ERROR_FILE_NOT_FOUND, 2), IS(ERROR_PATH_NOT_FOUND, 3), IS(ERROR_ACCESS_DENIED, 5),
    IS(ERROR_INVALID_HANDLE, 6), IS(ERROR_NOT_ENOUGH_MEMORY, 8), IS(ERROR_NO_MORE_FILES, 18),
    IS(ERROR_SHARING_VIOLATION, 32), IS(ERROR_HANDLE_EOF, 38), IS(ERROR_FILE_EXISTS, 80),
    IS(ERROR_INVALID_PARAMETER, 87), IS(ERROR_BROKEN_PIPE, 109),
    IS(ERROR_CALL_NOT_IMPLEMENTED, 120), IS(ERROR_INSUFFICIENT_BUFFER, 122),
    IS(ERROR_ALREADY_EXISTS, 183), IS(ERROR_MORE_DATA, 234), IS(ERROR_NO_MORE_ITEMS, 259),
    IS(ERROR_OPERATION_ABORTED, 995), IS(ERROR_IO_PENDING, 997));
static const Meaning sharing = MEANING(true, C_ANY_BASE,
    IS(FILE_SHARE_READ, 1), IS(FILE_SHARE_WRITE, 2), IS(FILE_SHARE_DELETE, 4));
static const Meaning creation = MEANING(false, C_ANY_BASE,
    IS(CREATE_NEW, 1), IS(CREATE_ALWAYS, 2), IS(OPEN_EXISTING, 3), IS(OPEN_ALWAYS, 4),
    IS(TRUNCATE_EXISTING, 5));
static const Meaning attributes = MEANING(true, C_HEX,
    IS(FILE_ATTRIBUTE_READONLY, 0x1), IS(FILE_ATTRIBUTE_HIDDEN, 0x2),
    IS(FILE_ATTRIBUTE_SYSTEM, 0x4), IS(FILE_ATTRIBUTE_DIRECTORY, 0x10),
    IS(FILE_ATTRIBUTE_ARCHIVE, 0x20), IS(FILE_ATTRIBUTE_NORMAL, 0x80),
    IS(FILE_ATTRIBUTE_TEMPORARY, 0x100), IS(FILE_ATTRIBUTE_REPARSE_POINT, 0x400),
    IS(FILE_FLAG_OPEN_REPARSE_POINT, 0x200000), IS(FILE_FLAG_BACKUP_SEMANTICS, 0x2000000),
    IS(FILE_FLAG_DELETE_ON_CLOSE, 0x4000000), IS(FILE_FLAG_SEQUENTIAL_SCAN, 0x8000000),
    IS(FILE_FLAG_OVERLAPPED, 0x40000000));
static const Meaning origins = MEANING(false, C_ANY_BASE,
    IS(FILE_BEGIN, 0), IS(FILE_CURRENT, 1), IS(FILE_END, 2));
static const Meaning allocation = MEANING(true, C_HEX,
    IS(MEM_COMMIT, 0x1000), IS(MEM_RESERVE, 0x2000), IS(MEM_DECOMMIT, 0x4000),
    IS(MEM_RELEASE, 0x8000), IS(MEM_RESET, 0x80000), IS(MEM_TOP_DOWN, 0x100000));
static const Meaning protection = MEANING(true, C_HEX,
    IS(PAGE_NOACCESS, 0x1), IS(PAGE_READONLY, 0x2), IS(PAGE_READWRITE, 0x4),
    IS(PAGE_WRITECOPY, 0x8), IS(PAGE_EXECUTE, 0x10), IS(PAGE_EXECUTE_READ, 0x20),
    IS(PAGE_EXECUTE_READWRITE, 0x40), IS(PAGE_GUARD, 0x100));
static const Meaning heap = MEANING(true, C_ANY_BASE,
    IS(HEAP_NO_SERIALIZE, 1), IS(HEAP_GENERATE_EXCEPTIONS, 4), IS(HEAP_ZERO_MEMORY, 8));
static const Meaning process_access = MEANING(true, C_HEX,
    IS(PROCESS_ALL_ACCESS, 0x1fffff), IS(PROCESS_TERMINATE, 0x1), IS(PROCESS_CREATE_THREAD, 0x2),
    IS(PROCESS_VM_OPERATION, 0x8), IS(PROCESS_VM_READ, 0x10), IS(PROCESS_VM_WRITE, 0x20),
    IS(PROCESS_DUP_HANDLE, 0x40), IS(PROCESS_QUERY_INFORMATION, 0x400),
    IS(PROCESS_QUERY_LIMITED_INFORMATION, 0x1000), IS(SYNCHRONIZE, 0x100000));
static const Meaning process_flags = MEANING(true, C_HEX,
    IS(CREATE_SUSPENDED, 0x4), IS(DETACHED_PROCESS, 0x8), IS(CREATE_NEW_CONSOLE, 0x10),
    IS(CREATE_NEW_PROCESS_GROUP, 0x200), IS(CREATE_UNICODE_ENVIRONMENT, 0x400),
    IS(CREATE_NO_WINDOW, 0x8000000));
static const Meaning snapshots = MEANING(true, C_ANY_BASE,
    IS(TH32CS_SNAPPROCESS, 2), IS(TH32CS_SNAPTHREAD, 4), IS(TH32CS_SNAPMODULE, 8),
    IS(TH32CS_SNAPMODULE32, 16));
static const Meaning key_access = MEANING(true, C_HEX,
    IS(KEY_ALL_ACCESS, 0xf003f), IS(KEY_READ, 0x20019), IS(KEY_WRITE, 0x20006),
    IS(KEY_QUERY_VALUE, 0x1), IS(KEY_SET_VALUE, 0x2), IS(KEY_WOW64_64KEY, 0x100),
    IS(KEY_WOW64_32KEY, 0x200));
static const Meaning value_types = MEANING(false, C_ANY_BASE,
    IS(REG_SZ, 1), IS(REG_EXPAND_SZ, 2), IS(REG_BINARY, 3), IS(REG_DWORD, 4), IS(REG_MULTI_SZ, 7),
    IS(REG_QWORD, 11));
static const Meaning code_pages = MEANING(false, C_ANY_BASE,
    IS(CP_ACP, 0), IS(CP_OEMCP, 1), IS(CP_UTF7, 65000), IS(CP_UTF8, 65001));
// clang-format on

const FunctionMeanings idiom_windows_functions[] = {
    {"CreateFile", "file", .parameters = {[2] = &sharing, [4] = &creation, [5] = &attributes}},
    {"CreateFileMapping", "mapping", .parameters = {[2] = &protection}},
    {"CreateProcess", .parameters = {[5] = &process_flags}},
    {"CreateThread", "thread", .parameters = {[4] = &process_flags}},
    {"CreateToolhelp32Snapshot", "snapshot", .parameters = {[0] = &snapshots}},
    {"FindFirstFile", .result_name = "search"},
    {"GetFileAttributes", "attributes", .result = &attributes},
    {"GetLastError", "error", .result = &errors},
    {"GetModuleHandle", .result_name = "module"},
    {"GetProcessHeap", .result_name = "heap"},
    {"HeapAlloc", .parameters = {[1] = &heap}},
    {"HeapReAlloc", .parameters = {[1] = &heap}},
    {"LoadLibrary", .result_name = "module"},
    {"LoadLibraryEx", .result_name = "module"},
    {"MultiByteToWideChar", "len", .parameters = {[0] = &code_pages}},
    {"OpenProcess", "process", .parameters = {[0] = &process_access}},
    {"RegCreateKeyEx", .result = &errors, .parameters = {[5] = &key_access}},
    {"RegOpenKeyEx", .result = &errors, .parameters = {[3] = &key_access}},
    {"RegSetValueEx", .result = &errors, .parameters = {[3] = &value_types}},
    {"SetFileAttributes", .parameters = {[1] = &attributes}},
    {"SetFilePointer", .parameters = {[3] = &origins}},
    {"SetFilePointerEx", .parameters = {[3] = &origins}},
    {"SetLastError", .parameters = {[0] = &errors}},
    {"VirtualAlloc", .parameters = {[2] = &allocation, [3] = &protection}},
    {"VirtualAllocEx", .parameters = {[3] = &allocation, [4] = &protection}},
    {"VirtualFree", .parameters = {[2] = &allocation}},
    {"VirtualProtect", .parameters = {[2] = &protection}},
    {"VirtualProtectEx", .parameters = {[3] = &protection}},
    {"WideCharToMultiByte", "len", .parameters = {[0] = &code_pages}},
};

const unsigned idiom_windows_function_count = G_N_ELEMENTS(idiom_windows_functions);
