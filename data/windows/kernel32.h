// Files, memory, processes, threads and text: kernel32.dll.

DWORD WINAPI GetLastError(void);
void WINAPI SetLastError(DWORD error);
BOOL WINAPI CloseHandle(HANDLE object);
BOOL WINAPI DuplicateHandle(HANDLE from_process, HANDLE object, HANDLE to_process, HANDLE *copy,
                            DWORD access, BOOL inherit, DWORD options);
BOOL WINAPI GetHandleInformation(HANDLE object, DWORD *flags);
BOOL WINAPI SetHandleInformation(HANDLE object, DWORD mask, DWORD flags);
UINT WINAPI SetHandleCount(UINT count);
UINT WINAPI SetErrorMode(UINT mode);
UINT WINAPI GetErrorMode(void);
DWORD WINAPI FormatMessage_T(DWORD flags, const void *source, DWORD message, DWORD language,
                             TCHAR *buffer, DWORD size, void *args);
void WINAPI OutputDebugString_T(const TCHAR *text);
BOOL WINAPI IsDebuggerPresent(void);
BOOL WINAPI CheckRemoteDebuggerPresent(HANDLE process, BOOL *present);
void WINAPI DebugBreak(void);
BOOL WINAPI Beep(DWORD frequency, DWORD duration);
void WINAPI RaiseException(DWORD code, DWORD flags, DWORD count,
                           const uintptr_t *arguments SPAN(count));
LPTOP_LEVEL_EXCEPTION_FILTER WINAPI
SetUnhandledExceptionFilter(LPTOP_LEVEL_EXCEPTION_FILTER filter);
LONG WINAPI UnhandledExceptionFilter(EXCEPTION_POINTERS *pointers);
void *WINAPI AddVectoredExceptionHandler(ULONG first, LPTOP_LEVEL_EXCEPTION_FILTER handler);
ULONG WINAPI RemoveVectoredExceptionHandler(void *handler);
void *WINAPI EncodePointer(void *pointer);
void *WINAPI DecodePointer(void *pointer);
int WINAPI MulDiv(int number, int multiplier, int divisor);

HANDLE WINAPI CreateFile_T(const TCHAR *path, DWORD access, DWORD sharing,
                           SECURITY_ATTRIBUTES *security, DWORD creation, DWORD flags,
                           HANDLE model);
BOOL WINAPI ReadFile(HANDLE file, void *buffer SPAN(size), DWORD size, DWORD *count,
                     OVERLAPPED *overlapped);
BOOL WINAPI WriteFile(HANDLE file, const void *buffer SPAN(size), DWORD size, DWORD *count,
                      OVERLAPPED *overlapped);
BOOL WINAPI FlushFileBuffers(HANDLE file);
DWORD WINAPI SetFilePointer(HANDLE file, LONG offset, LONG *offset_high, DWORD whence);
BOOL WINAPI SetFilePointerEx(HANDLE file, LARGE_INTEGER offset, LARGE_INTEGER *position,
                             DWORD whence);
BOOL WINAPI SetEndOfFile(HANDLE file);
DWORD WINAPI GetFileSize(HANDLE file, DWORD *size_high);
BOOL WINAPI GetFileSizeEx(HANDLE file, LARGE_INTEGER *size);
DWORD WINAPI GetFileType(HANDLE file);
BOOL WINAPI GetFileTime(HANDLE file, FILETIME *created, FILETIME *accessed, FILETIME *written);
BOOL WINAPI SetFileTime(HANDLE file, const FILETIME *created, const FILETIME *accessed,
                        const FILETIME *written);
BOOL WINAPI GetFileInformationByHandle(HANDLE file, BY_HANDLE_FILE_INFORMATION *info);
BOOL WINAPI GetFileInformationByHandleEx(HANDLE file, int kind, void *info SPAN(size), DWORD size);
BOOL WINAPI SetFileInformationByHandle(HANDLE file, int kind, void *info SPAN(size), DWORD size);
DWORD WINAPI GetFinalPathNameByHandle_T(HANDLE file, TCHAR *buffer SPAN(size), DWORD size,
                                        DWORD flags);
BOOL WINAPI LockFile(HANDLE file, DWORD offset, DWORD offset_high, DWORD size, DWORD size_high);
BOOL WINAPI UnlockFile(HANDLE file, DWORD offset, DWORD offset_high, DWORD size, DWORD size_high);
BOOL WINAPI LockFileEx(HANDLE file, DWORD flags, DWORD reserved, DWORD size, DWORD size_high,
                       OVERLAPPED *overlapped);
BOOL WINAPI UnlockFileEx(HANDLE file, DWORD reserved, DWORD size, DWORD size_high,
                         OVERLAPPED *overlapped);
BOOL WINAPI DeviceIoControl(HANDLE device, DWORD code, void *in SPAN(in_size), DWORD in_size,
                            void *out SPAN(out_size), DWORD out_size, DWORD *count,
                            OVERLAPPED *overlapped);
BOOL WINAPI GetOverlappedResult(HANDLE file, OVERLAPPED *overlapped, DWORD *count, BOOL wait);
BOOL WINAPI CancelIo(HANDLE file);
BOOL WINAPI CancelIoEx(HANDLE file, OVERLAPPED *overlapped);
HANDLE WINAPI CreateIoCompletionPort(HANDLE file, HANDLE port, uintptr_t key, DWORD threads);
BOOL WINAPI GetQueuedCompletionStatus(HANDLE port, DWORD *count, uintptr_t *key,
                                      OVERLAPPED **overlapped, DWORD timeout);
BOOL WINAPI PostQueuedCompletionStatus(HANDLE port, DWORD count, uintptr_t key,
                                       OVERLAPPED *overlapped);
DWORD WINAPI GetFileAttributes_T(const TCHAR *path);
BOOL WINAPI GetFileAttributesEx_T(const TCHAR *path, int level, void *info SPAN(36));
BOOL WINAPI SetFileAttributes_T(const TCHAR *path, DWORD attributes);
BOOL WINAPI DeleteFile_T(const TCHAR *path);
BOOL WINAPI CopyFile_T(const TCHAR *from, const TCHAR *to, BOOL keep_existing);
HRESULT WINAPI CopyFile2(const wchar_t *from, const wchar_t *to, void *options);
BOOL WINAPI MoveFile_T(const TCHAR *from, const TCHAR *to);
BOOL WINAPI MoveFileEx_T(const TCHAR *from, const TCHAR *to, DWORD flags);
BOOL WINAPI CreateHardLink_T(const TCHAR *path, const TCHAR *target, SECURITY_ATTRIBUTES *security);
BOOLEAN WINAPI CreateSymbolicLink_T(const TCHAR *path, const TCHAR *target, DWORD flags);
BOOL WINAPI CreateDirectory_T(const TCHAR *path, SECURITY_ATTRIBUTES *security);
BOOL WINAPI RemoveDirectory_T(const TCHAR *path);
HANDLE WINAPI FindFirstFile_T(const TCHAR *pattern, WIN32_FIND_DATA_T *entry);
HANDLE WINAPI FindFirstFileEx_T(const TCHAR *pattern, int level, void *entry SPAN(592),
                                int operation, void *filter, DWORD flags);
BOOL WINAPI FindNextFile_T(HANDLE search, WIN32_FIND_DATA_T *entry);
BOOL WINAPI FindClose(HANDLE search);
HANDLE WINAPI FindFirstVolume_T(TCHAR *buffer SPAN(size), DWORD size);
BOOL WINAPI FindNextVolume_T(HANDLE search, TCHAR *buffer SPAN(size), DWORD size);
BOOL WINAPI FindVolumeClose(HANDLE search);
DWORD WINAPI GetCurrentDirectory_T(DWORD size, TCHAR *buffer SPAN(size));
BOOL WINAPI SetCurrentDirectory_T(const TCHAR *path);
DWORD WINAPI GetFullPathName_T(const TCHAR *path, DWORD size, TCHAR *buffer SPAN(size),
                               TCHAR **name);
DWORD WINAPI GetLongPathName_T(const TCHAR *path, TCHAR *buffer SPAN(size), DWORD size);
DWORD WINAPI GetShortPathName_T(const TCHAR *path, TCHAR *buffer SPAN(size), DWORD size);
DWORD WINAPI SearchPath_T(const TCHAR *folders, const TCHAR *name, const TCHAR *extension,
                          DWORD size, TCHAR *buffer SPAN(size), TCHAR **found);
BOOL WINAPI NeedCurrentDirectoryForExePath_T(const TCHAR *name);
DWORD WINAPI GetTempPath_T(DWORD size, TCHAR *buffer SPAN(size));
UINT WINAPI GetTempFileName_T(const TCHAR *folder, const TCHAR *prefix, UINT unique,
                              TCHAR *buffer SPAN(260));
UINT WINAPI GetSystemDirectory_T(TCHAR *buffer SPAN(size), DWORD size);
UINT WINAPI GetWindowsDirectory_T(TCHAR *buffer SPAN(size), DWORD size);
UINT WINAPI GetDriveType_T(const TCHAR *root);
DWORD WINAPI GetLogicalDrives(void);
DWORD WINAPI GetLogicalDriveStrings_T(DWORD size, TCHAR *buffer SPAN(size));
BOOL WINAPI GetDiskFreeSpace_T(const TCHAR *root, DWORD *cluster_sectors, DWORD *sector_size,
                               DWORD *free_clusters, DWORD *clusters);
BOOL WINAPI GetDiskFreeSpaceEx_T(const TCHAR *path, ULARGE_INTEGER *available,
                                 ULARGE_INTEGER *total, ULARGE_INTEGER *unused);
BOOL WINAPI GetVolumeInformation_T(const TCHAR *root, TCHAR *name SPAN(name_size), DWORD name_size,
                                   DWORD *serial, DWORD *longest_name, DWORD *flags,
                                   TCHAR *system SPAN(system_size), DWORD system_size);
BOOL WINAPI GetVolumePathName_T(const TCHAR *path, TCHAR *buffer SPAN(size), DWORD size);
BOOL WINAPI GetVolumePathNamesForVolumeName_T(const TCHAR *volume, TCHAR *buffer SPAN(size),
                                              DWORD size, DWORD *needed);
BOOL WINAPI AreFileApisANSI(void);
DWORD WINAPI GetPrivateProfileString_T(const TCHAR *section, const TCHAR *key,
                                       const TCHAR *fallback, TCHAR *buffer SPAN(size), DWORD size,
                                       const TCHAR *path);
UINT WINAPI GetPrivateProfileInt_T(const TCHAR *section, const TCHAR *key, int fallback,
                                   const TCHAR *path);
BOOL WINAPI WritePrivateProfileString_T(const TCHAR *section, const TCHAR *key, const TCHAR *value,
                                        const TCHAR *path);
BOOL WINAPI CreatePipe(HANDLE *reader, HANDLE *writer, SECURITY_ATTRIBUTES *security, DWORD size);
HANDLE WINAPI CreateNamedPipe_T(const TCHAR *name, DWORD open_mode, DWORD pipe_mode,
                                DWORD instances, DWORD out_size, DWORD in_size, DWORD timeout,
                                SECURITY_ATTRIBUTES *security);
BOOL WINAPI ConnectNamedPipe(HANDLE pipe, OVERLAPPED *overlapped);
BOOL WINAPI DisconnectNamedPipe(HANDLE pipe);
BOOL WINAPI PeekNamedPipe(HANDLE pipe, void *buffer SPAN(size), DWORD size, DWORD *count,
                          DWORD *available, DWORD *left);
BOOL WINAPI WaitNamedPipe_T(const TCHAR *name, DWORD timeout);
BOOL WINAPI SetNamedPipeHandleState(HANDLE pipe, DWORD *mode, DWORD *count, DWORD *timeout);
BOOL WINAPI GetNamedPipeHandleState_T(HANDLE pipe, DWORD *mode, DWORD *instances, DWORD *count,
                                      DWORD *timeout, TCHAR *buffer SPAN(size), DWORD size);

HANDLE WINAPI GetStdHandle(DWORD which);
BOOL WINAPI SetStdHandle(DWORD which, HANDLE file);
BOOL WINAPI AllocConsole(void);
BOOL WINAPI FreeConsole(void);
BOOL WINAPI AttachConsole(DWORD pid);
HWND WINAPI GetConsoleWindow(void);
UINT WINAPI GetConsoleCP(void);
UINT WINAPI GetConsoleOutputCP(void);
BOOL WINAPI SetConsoleOutputCP(UINT code_page);
BOOL WINAPI GetConsoleMode(HANDLE console, DWORD *mode);
BOOL WINAPI SetConsoleMode(HANDLE console, DWORD mode);
BOOL WINAPI GetConsoleScreenBufferInfo(HANDLE console,
                                       struct _CONSOLE_SCREEN_BUFFER_INFO *info SPAN(22));
BOOL WINAPI SetConsoleTextAttribute(HANDLE console, WORD attributes);
BOOL WINAPI SetConsoleCursorPosition(HANDLE console, COORD position);
BOOL WINAPI SetConsoleTitle_T(const TCHAR *title);
BOOL WINAPI SetConsoleCtrlHandler(BOOL(WINAPI *handler)(DWORD), BOOL add);
BOOL WINAPI GenerateConsoleCtrlEvent(DWORD event, DWORD group);
BOOL WINAPI GetNumberOfConsoleInputEvents(HANDLE console, DWORD *count);
BOOL WINAPI ReadConsole_T(HANDLE console, void *buffer, DWORD size, DWORD *count, void *control);
BOOL WINAPI WriteConsole_T(HANDLE console, const void *text, DWORD length, DWORD *count,
                           void *reserved);
BOOL WINAPI ReadConsoleInput_T(HANDLE console, void *events SPAN(size, 20), DWORD size,
                               DWORD *count);
BOOL WINAPI WriteConsoleInput_T(HANDLE console, const void *events SPAN(size, 20), DWORD size,
                                DWORD *count);

HANDLE WINAPI GetProcessHeap(void);
HANDLE WINAPI HeapCreate(DWORD options, size_t size, size_t limit);
BOOL WINAPI HeapDestroy(HANDLE heap);
void *WINAPI HeapAlloc(HANDLE heap, DWORD flags, size_t size);
void *WINAPI HeapReAlloc(HANDLE heap, DWORD flags, void *block, size_t size);
BOOL WINAPI HeapFree(HANDLE heap, DWORD flags, void *block);
size_t WINAPI HeapSize(HANDLE heap, DWORD flags, const void *block);
BOOL WINAPI HeapValidate(HANDLE heap, DWORD flags, const void *block);
size_t WINAPI HeapCompact(HANDLE heap, DWORD flags);
BOOL WINAPI HeapSetInformation(HANDLE heap, int kind, void *info SPAN(size), size_t size);
void *WINAPI LocalAlloc(UINT flags, size_t size);
void *WINAPI LocalReAlloc(void *block, size_t size, UINT flags);
void *WINAPI LocalFree(void *block);
HANDLE WINAPI GlobalAlloc(UINT flags, size_t size);
HANDLE WINAPI GlobalFree(HANDLE block);
void *WINAPI GlobalLock(HANDLE block);
BOOL WINAPI GlobalUnlock(HANDLE block);
size_t WINAPI GlobalSize(HANDLE block);
BOOL WINAPI GlobalMemoryStatusEx(MEMORYSTATUSEX *status);
void *WINAPI VirtualAlloc(void *address, size_t size, DWORD type, DWORD protection);
void *WINAPI VirtualAllocEx(HANDLE process, void *address, size_t size, DWORD type,
                            DWORD protection);
BOOL WINAPI VirtualFree(void *address, size_t size, DWORD type);
BOOL WINAPI VirtualFreeEx(HANDLE process, void *address, size_t size, DWORD type);
BOOL WINAPI VirtualProtect(void *address, size_t size, DWORD protection, DWORD *old);
BOOL WINAPI VirtualProtectEx(HANDLE process, void *address, size_t size, DWORD protection,
                             DWORD *old);
size_t WINAPI VirtualQuery(const void *address, MEMORY_BASIC_INFORMATION *info, size_t size);
size_t WINAPI VirtualQueryEx(HANDLE process, const void *address, MEMORY_BASIC_INFORMATION *info,
                             size_t size);
BOOL WINAPI VirtualLock(void *address, size_t size);
BOOL WINAPI VirtualUnlock(void *address, size_t size);
size_t WINAPI GetLargePageMinimum(void);
BOOL WINAPI ReadProcessMemory(HANDLE process, const void *address, void *buffer SPAN(size),
                              size_t size, size_t *count);
BOOL WINAPI WriteProcessMemory(HANDLE process, void *address, const void *buffer SPAN(size),
                               size_t size, size_t *count);
BOOL WINAPI FlushInstructionCache(HANDLE process, const void *address, size_t size);
BOOL WINAPI IsBadReadPtr(const void *address, uintptr_t size);
BOOL WINAPI IsBadWritePtr(void *address, uintptr_t size);
HANDLE WINAPI CreateFileMapping_T(HANDLE file, SECURITY_ATTRIBUTES *security, DWORD protection,
                                  DWORD size_high, DWORD size, const TCHAR *name);
HANDLE WINAPI OpenFileMapping_T(DWORD access, BOOL inherit, const TCHAR *name);
void *WINAPI MapViewOfFile(HANDLE mapping, DWORD access, DWORD offset_high, DWORD offset,
                           size_t size);
BOOL WINAPI UnmapViewOfFile(const void *view);
BOOL WINAPI FlushViewOfFile(const void *view, size_t size);

HMODULE WINAPI LoadLibrary_T(const TCHAR *path);
HMODULE WINAPI LoadLibraryEx_T(const TCHAR *path, HANDLE reserved, DWORD flags);
BOOL WINAPI FreeLibrary(HMODULE module);
_Noreturn void WINAPI FreeLibraryAndExitThread(HMODULE module, DWORD status);
FARPROC WINAPI GetProcAddress(HMODULE module, const char *name);
HMODULE WINAPI GetModuleHandle_T(const TCHAR *name);
BOOL WINAPI GetModuleHandleEx_T(DWORD flags, const TCHAR *name ANY, HMODULE *module);
DWORD WINAPI GetModuleFileName_T(HMODULE module, TCHAR *buffer SPAN(size), DWORD size);
BOOL WINAPI DisableThreadLibraryCalls(HMODULE module);
BOOL WINAPI SetDllDirectory_T(const TCHAR *path);
void *WINAPI AddDllDirectory(const wchar_t *path);
BOOL WINAPI RemoveDllDirectory(void *cookie);
HANDLE WINAPI FindResource_T(HMODULE module, const TCHAR *name, const TCHAR *type);
HANDLE WINAPI LoadResource(HMODULE module, HANDLE resource);
void *WINAPI LockResource(HANDLE data);
DWORD WINAPI SizeofResource(HMODULE module, HANDLE resource);

HANDLE WINAPI GetCurrentProcess(void);
DWORD WINAPI GetCurrentProcessId(void);
DWORD WINAPI GetProcessId(HANDLE process);
HANDLE WINAPI OpenProcess(DWORD access, BOOL inherit, DWORD pid);
BOOL WINAPI CreateProcess_T(const TCHAR *path, TCHAR *command,
                            SECURITY_ATTRIBUTES *process_security,
                            SECURITY_ATTRIBUTES *thread_security, BOOL inherit, DWORD flags,
                            void *environment, const TCHAR *folder, STARTUPINFO_T *startup ANY,
                            PROCESS_INFORMATION *info);
UINT WINAPI WinExec(const char *command, UINT show);
_Noreturn void WINAPI ExitProcess(UINT status);
BOOL WINAPI TerminateProcess(HANDLE process, UINT status);
BOOL WINAPI GetExitCodeProcess(HANDLE process, DWORD *status);
BOOL WINAPI GetProcessTimes(HANDLE process, FILETIME *created, FILETIME *ended, FILETIME *kernel,
                            FILETIME *user);
BOOL WINAPI GetProcessAffinityMask(HANDLE process, uintptr_t *mask, uintptr_t *system_mask);
BOOL WINAPI SetPriorityClass(HANDLE process, DWORD priority);
BOOL WINAPI IsWow64Process(HANDLE process, BOOL *result);
BOOL WINAPI QueryFullProcessImageName_T(HANDLE process, DWORD flags, TCHAR *buffer, DWORD *size);
BOOL WINAPI InitializeProcThreadAttributeList(void *list, DWORD count, DWORD flags, size_t *size);
BOOL WINAPI UpdateProcThreadAttribute(void *list, DWORD flags, uintptr_t attribute, void *value,
                                      size_t size, void *old, size_t *old_size);
void WINAPI DeleteProcThreadAttributeList(void *list);
HANDLE WINAPI CreateJobObject_T(SECURITY_ATTRIBUTES *security, const TCHAR *name);
BOOL WINAPI AssignProcessToJobObject(HANDLE job, HANDLE process);
BOOL WINAPI QueryInformationJobObject(HANDLE job, int kind, void *info SPAN(size), DWORD size,
                                      DWORD *count);
BOOL WINAPI SetInformationJobObject(HANDLE job, int kind, void *info SPAN(size), DWORD size);
HANDLE WINAPI CreateToolhelp32Snapshot(DWORD flags, DWORD pid);
BOOL WINAPI Process32First(HANDLE snapshot, PROCESSENTRY32 *entry);
BOOL WINAPI Process32Next(HANDLE snapshot, PROCESSENTRY32 *entry);
BOOL WINAPI Process32FirstW(HANDLE snapshot, PROCESSENTRY32W *entry);
BOOL WINAPI Process32NextW(HANDLE snapshot, PROCESSENTRY32W *entry);
BOOL WINAPI Module32First(HANDLE snapshot, struct tagMODULEENTRY32 *entry SPAN(568));
BOOL WINAPI Module32Next(HANDLE snapshot, struct tagMODULEENTRY32 *entry SPAN(568));
BOOL WINAPI Module32FirstW(HANDLE snapshot, struct tagMODULEENTRY32W *entry SPAN(1080));
BOOL WINAPI Module32NextW(HANDLE snapshot, struct tagMODULEENTRY32W *entry SPAN(1080));
BOOL WINAPI Thread32First(HANDLE snapshot, struct tagTHREADENTRY32 *entry SPAN(28));
BOOL WINAPI Thread32Next(HANDLE snapshot, struct tagTHREADENTRY32 *entry SPAN(28));
TCHAR *WINAPI GetCommandLine_T(void);
void WINAPI GetStartupInfo_T(STARTUPINFO_T *startup);
DWORD WINAPI GetEnvironmentVariable_T(const TCHAR *name, TCHAR *buffer SPAN(size), DWORD size);
BOOL WINAPI SetEnvironmentVariable_T(const TCHAR *name, const TCHAR *value);
DWORD WINAPI ExpandEnvironmentStrings_T(const TCHAR *text, TCHAR *buffer SPAN(size), DWORD size);
char *WINAPI GetEnvironmentStrings(void);
wchar_t *WINAPI GetEnvironmentStringsW(void);
BOOL WINAPI FreeEnvironmentStrings_T(TCHAR *strings);

HANDLE WINAPI CreateThread(SECURITY_ATTRIBUTES *security, size_t stack_size,
                           LPTHREAD_START_ROUTINE start, void *argument, DWORD flags, DWORD *id);
HANDLE WINAPI CreateRemoteThread(HANDLE process, SECURITY_ATTRIBUTES *security, size_t stack_size,
                                 LPTHREAD_START_ROUTINE start, void *argument, DWORD flags,
                                 DWORD *id);
HANDLE WINAPI OpenThread(DWORD access, BOOL inherit, DWORD id);
HANDLE WINAPI GetCurrentThread(void);
DWORD WINAPI GetCurrentThreadId(void);
_Noreturn void WINAPI ExitThread(DWORD status);
BOOL WINAPI TerminateThread(HANDLE thread, DWORD status);
BOOL WINAPI GetExitCodeThread(HANDLE thread, DWORD *status);
DWORD WINAPI SuspendThread(HANDLE thread);
DWORD WINAPI ResumeThread(HANDLE thread);
BOOL WINAPI SwitchToThread(void);
int WINAPI GetThreadPriority(HANDLE thread);
BOOL WINAPI SetThreadPriority(HANDLE thread, int priority);
BOOL WINAPI GetThreadContext(HANDLE thread, CONTEXT *context);
BOOL WINAPI SetThreadContext(HANDLE thread, const CONTEXT *context);
BOOL WINAPI GetThreadTimes(HANDLE thread, FILETIME *created, FILETIME *ended, FILETIME *kernel,
                           FILETIME *user);
BOOL WINAPI SetThreadStackGuarantee(ULONG *size);
void WINAPI GetCurrentThreadStackLimits(uintptr_t *low, uintptr_t *high);
DWORD WINAPI QueueUserAPC(void(WINAPI *start)(uintptr_t), HANDLE thread, uintptr_t argument);
BOOL WINAPI IsThreadAFiber(void);
DWORD WINAPI TlsAlloc(void);
BOOL WINAPI TlsFree(DWORD key);
void *WINAPI TlsGetValue(DWORD key);
BOOL WINAPI TlsSetValue(DWORD key, void *value);
DWORD WINAPI FlsAlloc(void(WINAPI *release)(void *));
BOOL WINAPI FlsFree(DWORD key);
void *WINAPI FlsGetValue(DWORD key);
BOOL WINAPI FlsSetValue(DWORD key, void *value);
void WINAPI Sleep(DWORD milliseconds);
DWORD WINAPI SleepEx(DWORD milliseconds, BOOL alertable);
DWORD WINAPI WaitForSingleObject(HANDLE object, DWORD timeout);
DWORD WINAPI WaitForSingleObjectEx(HANDLE object, DWORD timeout, BOOL alertable);
DWORD WINAPI WaitForMultipleObjects(DWORD count, const HANDLE *objects SPAN(count), BOOL all,
                                    DWORD timeout);
DWORD WINAPI WaitForMultipleObjectsEx(DWORD count, const HANDLE *objects SPAN(count), BOOL all,
                                      DWORD timeout, BOOL alertable);
BOOL WINAPI RegisterWaitForSingleObject(HANDLE *wait, HANDLE object,
                                        void(WINAPI *callback)(void *, BOOLEAN), void *context,
                                        ULONG timeout, ULONG flags);
BOOL WINAPI UnregisterWait(HANDLE wait);
BOOL WINAPI UnregisterWaitEx(HANDLE wait, HANDLE event);
HANDLE WINAPI CreateEvent_T(SECURITY_ATTRIBUTES *security, BOOL manual, BOOL is_set,
                            const TCHAR *name);
HANDLE WINAPI OpenEvent_T(DWORD access, BOOL inherit, const TCHAR *name);
BOOL WINAPI SetEvent(HANDLE event);
BOOL WINAPI ResetEvent(HANDLE event);
HANDLE WINAPI CreateMutex_T(SECURITY_ATTRIBUTES *security, BOOL owned, const TCHAR *name);
HANDLE WINAPI OpenMutex_T(DWORD access, BOOL inherit, const TCHAR *name);
BOOL WINAPI ReleaseMutex(HANDLE mutex);
HANDLE WINAPI CreateSemaphore_T(SECURITY_ATTRIBUTES *security, LONG count, LONG limit,
                                const TCHAR *name);
BOOL WINAPI ReleaseSemaphore(HANDLE semaphore, LONG count, LONG *old);
HANDLE WINAPI CreateWaitableTimer_T(SECURITY_ATTRIBUTES *security, BOOL manual, const TCHAR *name);
HANDLE WINAPI CreateWaitableTimerEx_T(SECURITY_ATTRIBUTES *security, const TCHAR *name, DWORD flags,
                                      DWORD access);
BOOL WINAPI SetWaitableTimer(HANDLE timer, const LARGE_INTEGER *due, LONG period, void *callback,
                             void *argument, BOOL resume);
BOOL WINAPI SetWaitableTimerEx(HANDLE timer, const LARGE_INTEGER *due, LONG period, void *callback,
                               void *argument, void *reason, ULONG slack);
void WINAPI InitializeCriticalSection(CRITICAL_SECTION *lock);
BOOL WINAPI InitializeCriticalSectionAndSpinCount(CRITICAL_SECTION *lock, DWORD spins);
BOOL WINAPI InitializeCriticalSectionEx(CRITICAL_SECTION *lock, DWORD spins, DWORD flags);
void WINAPI DeleteCriticalSection(CRITICAL_SECTION *lock);
void WINAPI EnterCriticalSection(CRITICAL_SECTION *lock);
BOOL WINAPI TryEnterCriticalSection(CRITICAL_SECTION *lock);
void WINAPI LeaveCriticalSection(CRITICAL_SECTION *lock);
void WINAPI InitializeSRWLock(SRWLOCK *lock);
void WINAPI AcquireSRWLockExclusive(SRWLOCK *lock);
void WINAPI AcquireSRWLockShared(SRWLOCK *lock);
BOOLEAN WINAPI TryAcquireSRWLockExclusive(SRWLOCK *lock);
void WINAPI ReleaseSRWLockExclusive(SRWLOCK *lock);
void WINAPI ReleaseSRWLockShared(SRWLOCK *lock);
void WINAPI InitializeConditionVariable(CONDITION_VARIABLE *condition);
BOOL WINAPI SleepConditionVariableCS(CONDITION_VARIABLE *condition, CRITICAL_SECTION *lock,
                                     DWORD timeout);
BOOL WINAPI SleepConditionVariableSRW(CONDITION_VARIABLE *condition, SRWLOCK *lock, DWORD timeout,
                                      ULONG flags);
void WINAPI WakeConditionVariable(CONDITION_VARIABLE *condition);
void WINAPI WakeAllConditionVariable(CONDITION_VARIABLE *condition);
BOOL WINAPI InitOnceExecuteOnce(void *once, void *start, void *argument, void **context);
BOOL WINAPI InitOnceBeginInitialize(void *once, DWORD flags, BOOL *pending, void **context);
BOOL WINAPI InitOnceComplete(void *once, DWORD flags, void *context);
void WINAPI InitializeSListHead(void *list);
void *WINAPI InterlockedFlushSList(void *list);
void *WINAPI InterlockedPushEntrySList(void *list, void *entry);
void *WINAPI InterlockedPopEntrySList(void *list);
#if NARROW
LONG WINAPI InterlockedIncrement(LONG *value);
LONG WINAPI InterlockedDecrement(LONG *value);
LONG WINAPI InterlockedExchange(LONG *target, LONG value);
LONG WINAPI InterlockedExchangeAdd(LONG *target, LONG value);
LONG WINAPI InterlockedCompareExchange(LONG *target, LONG value, LONG expected);
#endif

DWORD WINAPI GetTickCount(void);
uint64_t WINAPI GetTickCount64(void);
BOOL WINAPI QueryPerformanceCounter(LARGE_INTEGER *count);
BOOL WINAPI QueryPerformanceFrequency(LARGE_INTEGER *frequency);
void WINAPI GetSystemTime(SYSTEMTIME *now);
void WINAPI GetLocalTime(SYSTEMTIME *now);
void WINAPI GetSystemTimeAsFileTime(FILETIME *now);
void WINAPI GetSystemTimePreciseAsFileTime(FILETIME *now);
BOOL WINAPI SystemTimeToFileTime(const SYSTEMTIME *time, FILETIME *result);
BOOL WINAPI FileTimeToSystemTime(const FILETIME *time, SYSTEMTIME *result);
BOOL WINAPI FileTimeToLocalFileTime(const FILETIME *time, FILETIME *result);
BOOL WINAPI LocalFileTimeToFileTime(const FILETIME *time, FILETIME *result);
BOOL WINAPI SystemTimeToTzSpecificLocalTime(const TIME_ZONE_INFORMATION *zone,
                                            const SYSTEMTIME *time, SYSTEMTIME *result);
LONG WINAPI CompareFileTime(const FILETIME *a, const FILETIME *b);
DWORD WINAPI GetTimeZoneInformation(TIME_ZONE_INFORMATION *zone);
void WINAPI GetSystemInfo(SYSTEM_INFO *info);
void WINAPI GetNativeSystemInfo(SYSTEM_INFO *info);
BOOL WINAPI IsProcessorFeaturePresent(DWORD feature);
DWORD WINAPI GetActiveProcessorCount(WORD group);
DWORD WINAPI GetCurrentProcessorNumber(void);
BOOL WINAPI GetNumaHighestNodeNumber(ULONG *node);
BOOL WINAPI GetNumaNodeProcessorMask(BYTE node, uint64_t *mask);
DWORD WINAPI GetVersion(void);
BOOL WINAPI GetVersionEx_T(struct _OSVERSIONINFO_T *info SPAN(284));
uint64_t WINAPI VerSetConditionMask(uint64_t mask, DWORD type, BYTE condition);
BOOL WINAPI VerifyVersionInfo_T(struct _OSVERSIONINFOEX_T *info SPAN(284), DWORD types,
                                uint64_t conditions);
BOOL WINAPI GetComputerName_T(TCHAR *buffer, DWORD *size);
BOOL WINAPI GetComputerNameEx_T(int format, TCHAR *buffer, DWORD *size);

// Text that comes with a length may have no NUL, and a length of -1 says that it has.
int WINAPI MultiByteToWideChar(UINT code_page, DWORD flags, const char *text ANY, int length,
                               wchar_t *buffer SPAN(size), int size);
int WINAPI WideCharToMultiByte(UINT code_page, DWORD flags, const wchar_t *text ANY, int length,
                               char *buffer SPAN(size), int size, const char *fallback SPAN(2),
                               BOOL *used_fallback);
int WINAPI CompareString_T(DWORD locale, DWORD flags, const TCHAR *a ANY, int a_length,
                           const TCHAR *b ANY, int b_length);
int WINAPI CompareStringEx(const wchar_t *locale, DWORD flags, const wchar_t *a ANY, int a_length,
                           const wchar_t *b ANY, int b_length, void *version, void *reserved,
                           LPARAM handle);
int WINAPI CompareStringOrdinal(const wchar_t *a ANY, int a_length, const wchar_t *b ANY,
                                int b_length, BOOL ignore_case);
int WINAPI LCMapString_T(DWORD locale, DWORD flags, const TCHAR *text ANY, int length,
                         TCHAR *buffer SPAN(size), int size);
int WINAPI LCMapStringEx(const wchar_t *locale, DWORD flags, const wchar_t *text ANY, int length,
                         wchar_t *buffer SPAN(size), int size, void *version, void *reserved,
                         LPARAM handle);
BOOL WINAPI GetStringTypeW(DWORD kind, const wchar_t *text ANY, int length, WORD *types ANY);
BOOL WINAPI GetStringTypeA(DWORD locale, DWORD kind, const char *text ANY, int length,
                           WORD *types ANY);
UINT WINAPI GetACP(void);
UINT WINAPI GetOEMCP(void);
BOOL WINAPI GetCPInfo(UINT code_page, CPINFO *info);
BOOL WINAPI IsValidCodePage(UINT code_page);
BOOL WINAPI IsDBCSLeadByte(BYTE c);
BOOL WINAPI IsDBCSLeadByteEx(UINT code_page, BYTE c);
BOOL WINAPI IsValidLocale(DWORD locale, DWORD flags);
DWORD WINAPI GetThreadLocale(void);
DWORD WINAPI GetUserDefaultLCID(void);
WORD WINAPI GetUserDefaultLangID(void);
WORD WINAPI GetUserDefaultUILanguage(void);
int WINAPI GetLocaleInfo_T(DWORD locale, DWORD type, TCHAR *buffer SPAN(size), int size);
int WINAPI GetLocaleInfoEx(const wchar_t *locale, DWORD type, wchar_t *buffer SPAN(size), int size);
BOOL WINAPI EnumSystemLocales_T(void *visit, DWORD flags);
int WINAPI GetDateFormat_T(DWORD locale, DWORD flags, const SYSTEMTIME *time, const TCHAR *format,
                           TCHAR *buffer SPAN(size), int size);
int WINAPI GetTimeFormat_T(DWORD locale, DWORD flags, const SYSTEMTIME *time, const TCHAR *format,
                           TCHAR *buffer SPAN(size), int size);
int WINAPI lstrlen_T(const TCHAR *s);
int WINAPI lstrcmp_T(const TCHAR *a, const TCHAR *b);
int WINAPI lstrcmpi_T(const TCHAR *a, const TCHAR *b);
TCHAR *WINAPI lstrcpy_T(TCHAR *dest, const TCHAR *src);
TCHAR *WINAPI lstrcpyn_T(TCHAR *dest SPAN(size), const TCHAR *src, int size);
TCHAR *WINAPI lstrcat_T(TCHAR *dest, const TCHAR *src);
