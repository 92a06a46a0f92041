// The shell, paths, COM and versions: shell32.dll, shlwapi.dll, ole32.dll, oleaut32.dll and others.

HINSTANCE WINAPI ShellExecute_T(HWND owner, const TCHAR *verb, const TCHAR *path,
                                const TCHAR *arguments, const TCHAR *folder, int show);
BOOL WINAPI ShellExecuteEx_T(struct _SHELLEXECUTEINFO_T *info SPAN(112));
wchar_t **WINAPI CommandLineToArgvW(const wchar_t *command, int *argc);
HRESULT WINAPI SHGetFolderPath_T(HWND owner, int folder, HANDLE token, DWORD flags,
                                 TCHAR *buffer SPAN(260));
BOOL WINAPI SHGetSpecialFolderPath_T(HWND owner, TCHAR *buffer SPAN(260), int folder, BOOL create);
HRESULT WINAPI SHGetKnownFolderPath(const GUID *folder, DWORD flags, HANDLE token, wchar_t **path);
int WINAPI SHCreateDirectoryEx_T(HWND owner, const TCHAR *path,
                                 const SECURITY_ATTRIBUTES *security);
int WINAPI SHFileOperation_T(void *operation SPAN(56));
BOOL WINAPI Shell_NotifyIcon_T(DWORD message, void *data);
UINT WINAPI DragQueryFile_T(HANDLE drop, UINT index, TCHAR *buffer SPAN(size), DWORD size);
BOOL WINAPI IsUserAnAdmin(void);
BOOL WINAPI PathFileExists_T(const TCHAR *path);
BOOL WINAPI PathIsDirectory_T(const TCHAR *path);
BOOL WINAPI PathIsRelative_T(const TCHAR *path);
BOOL WINAPI PathMatchSpec_T(const TCHAR *path, const TCHAR *pattern);
TCHAR *WINAPI PathFindFileName_T(const TCHAR *path);
TCHAR *WINAPI PathFindExtension_T(const TCHAR *path);
TCHAR *WINAPI PathCombine_T(TCHAR *buffer SPAN(260), const TCHAR *folder, const TCHAR *name);
BOOL WINAPI PathAppend_T(TCHAR *path, const TCHAR *name);
TCHAR *WINAPI PathAddBackslash_T(TCHAR *path);
BOOL WINAPI PathRemoveFileSpec_T(TCHAR *path);
void WINAPI PathRemoveExtension_T(TCHAR *path);
HRESULT WINAPI PathCchCombineEx(wchar_t *buffer SPAN(size), size_t size, const wchar_t *folder,
                                const wchar_t *name, ULONG flags);
HRESULT WINAPI PathCchSkipRoot(const wchar_t *path, const wchar_t **rest);
TCHAR *WINAPI StrStr_T(const TCHAR *s, const TCHAR *needle);
TCHAR *WINAPI StrStrI_T(const TCHAR *s, const TCHAR *needle);
int WINAPI StrCmpNI_T(const TCHAR *a, const TCHAR *b, int n);
int WINAPI StrToInt_T(const TCHAR *s);
DWORD WINAPI SHDeleteKey_T(HKEY parent, const TCHAR *path);

HRESULT WINAPI CoInitialize(void *reserved);
HRESULT WINAPI CoInitializeEx(void *reserved, DWORD model);
void WINAPI CoUninitialize(void);
HRESULT WINAPI CoInitializeSecurity(void *descriptor, LONG count, void *services, void *reserved,
                                    DWORD authentication, DWORD impersonation, void *list,
                                    DWORD capabilities, void *reserved_too);
HRESULT WINAPI CoSetProxyBlanket(void *proxy, DWORD authentication, DWORD authorization,
                                 wchar_t *principal, DWORD level, DWORD impersonation,
                                 void *identity, DWORD capabilities);
HRESULT WINAPI CoCreateInstance(const GUID *kind, void *outer, DWORD context, const GUID *wanted,
                                void **object);
HRESULT WINAPI CoCreateGuid(GUID *id);
void *WINAPI CoTaskMemAlloc(size_t size);
void *WINAPI CoTaskMemRealloc(void *block, size_t size);
void WINAPI CoTaskMemFree(void *block);
HRESULT WINAPI CLSIDFromString(const wchar_t *text, GUID *id);
HRESULT WINAPI CLSIDFromProgID(const wchar_t *name, GUID *id);
HRESULT WINAPI ProgIDFromCLSID(const GUID *id, wchar_t **name);
int WINAPI StringFromGUID2(const GUID *id, wchar_t *buffer SPAN(size), int size);
HRESULT WINAPI CreateStreamOnHGlobal(HANDLE block, BOOL owned, void *stream);
HRESULT WINAPI OleInitialize(void *reserved);
void WINAPI OleUninitialize(void);
BSTR WINAPI SysAllocString(const wchar_t *text);
BSTR WINAPI SysAllocStringLen(const wchar_t *text SPAN(length), UINT length);
BSTR WINAPI SysAllocStringByteLen(const char *text SPAN(size), UINT size);
void WINAPI SysFreeString(BSTR text);
UINT WINAPI SysStringLen(BSTR text);
UINT WINAPI SysStringByteLen(BSTR text);
void WINAPI VariantInit(VARIANT *value SPAN(24));
HRESULT WINAPI VariantClear(VARIANT *value SPAN(24));
HRESULT WINAPI VariantCopy(VARIANT *to SPAN(24), const VARIANT *from SPAN(24));
HRESULT WINAPI VariantChangeType(VARIANT *to SPAN(24), const VARIANT *from SPAN(24), WORD flags,
                                 WORD type);
HRESULT WINAPI VariantToString(const VARIANT *value SPAN(24), wchar_t *buffer SPAN(size),
                               UINT size);
HRESULT WINAPI GetErrorInfo(ULONG reserved, void *info);
SAFEARRAY *WINAPI SafeArrayCreate(WORD type, UINT dimensions, void *bounds SPAN(dimensions, 8));
HRESULT WINAPI SafeArrayDestroy(SAFEARRAY *array);
HRESULT WINAPI SafeArrayAccessData(SAFEARRAY *array, void **data);
HRESULT WINAPI SafeArrayUnaccessData(SAFEARRAY *array);
LONG WINAPI UuidCreate(GUID *id);
LONG WINAPI UuidCreateSequential(GUID *id);
LONG WINAPI UuidFromString_T(void *text, GUID *id);
LONG WINAPI UuidToString_T(const GUID *id, void *text);
LONG WINAPI RpcStringFree_T(void *text);

DWORD WINAPI GetFileVersionInfoSize_T(const TCHAR *path, DWORD *reserved);
BOOL WINAPI GetFileVersionInfo_T(const TCHAR *path, DWORD reserved, DWORD size,
                                 void *data SPAN(size));
BOOL WINAPI VerQueryValue_T(const void *data, const TCHAR *path, void **value, UINT *size);
BOOL WINAPI EnumProcesses(DWORD *pids ANY, DWORD size, DWORD *needed);
BOOL WINAPI EnumProcessModules(HANDLE process, HMODULE *modules ANY, DWORD size, DWORD *needed);
DWORD WINAPI GetModuleFileNameEx_T(HANDLE process, HMODULE module, TCHAR *buffer SPAN(size),
                                   DWORD size);
DWORD WINAPI timeGetTime(void);
BOOL WINAPI PlaySound_T(const TCHAR *sound ANY, HMODULE module, DWORD flags);
