// The layer below the API: ntdll.dll.

void WINAPI RtlCaptureContext(CONTEXT *context SPAN(1232));
void WINAPI RtlUnwind(void *frame, void *target, EXCEPTION_RECORD *record, void *result);
void *WINAPI RtlPcToFileHeader(void *address, void **base);
WORD WINAPI RtlCaptureStackBackTrace(DWORD skipped, DWORD count, void **frames SPAN(count),
                                     DWORD *hash);
#if WIDE
void *WINAPI RtlLookupFunctionEntry(uint64_t address, uint64_t *base, void *history);
void *WINAPI RtlVirtualUnwind(DWORD type, uint64_t base, uint64_t address, void *function,
                              CONTEXT *context SPAN(1232), void **handler_data, uint64_t *frame,
                              void *pointers);
void WINAPI RtlUnwindEx(void *frame, void *target, EXCEPTION_RECORD *record, void *result,
                        CONTEXT *context, void *history);
BOOLEAN WINAPI RtlAddFunctionTable(void *table, DWORD count, uint64_t base);
#endif
void *WINAPI RtlAllocateHeap(HANDLE heap, ULONG flags, size_t size);
BOOLEAN WINAPI RtlFreeHeap(HANDLE heap, ULONG flags, void *block);
void WINAPI RtlMoveMemory(void *dest SPAN(n), const void *src SPAN(n), size_t n);
void WINAPI RtlZeroMemory(void *s SPAN(n), size_t n);
void WINAPI RtlInitUnicodeString(UNICODE_STRING *string, const wchar_t *text ANY);
void WINAPI RtlFreeUnicodeString(UNICODE_STRING *string);
ULONG WINAPI RtlNtStatusToDosError(NTSTATUS status);
NTSTATUS WINAPI RtlGetVersion(void *info SPAN(284));
NTSTATUS WINAPI RtlAdjustPrivilege(ULONG privilege, BOOLEAN enable, BOOLEAN for_thread,
                                   BOOLEAN *old SPAN(1));
NTSTATUS WINAPI RtlDecompressBuffer(WORD format, BYTE *buffer SPAN(size), ULONG size,
                                    BYTE *data SPAN(data_size), ULONG data_size, ULONG *count);
NTSTATUS WINAPI LdrLoadDll(const wchar_t *folders, ULONG *flags, UNICODE_STRING *name,
                           HMODULE *module);
NTSTATUS WINAPI LdrGetProcedureAddress(HMODULE module, void *name, ULONG ordinal, void **address);
NTSTATUS WINAPI NtClose(HANDLE object);
NTSTATUS WINAPI NtCreateFile(HANDLE *file, DWORD access, void *attributes, void *status,
                             LARGE_INTEGER *size, ULONG file_attributes, ULONG sharing,
                             ULONG creation, ULONG options, void *extra, ULONG extra_size);
NTSTATUS WINAPI NtOpenFile(HANDLE *file, DWORD access, void *attributes, void *status,
                           ULONG sharing, ULONG options);
NTSTATUS WINAPI NtReadFile(HANDLE file, HANDLE event, void *callback, void *context, void *status,
                           void *buffer SPAN(size), ULONG size, LARGE_INTEGER *offset, ULONG *key);
NTSTATUS WINAPI NtWriteFile(HANDLE file, HANDLE event, void *callback, void *context, void *status,
                            const void *buffer SPAN(size), ULONG size, LARGE_INTEGER *offset,
                            ULONG *key);
NTSTATUS WINAPI NtDeviceIoControlFile(HANDLE file, HANDLE event, void *callback, void *context,
                                      void *status, ULONG code, void *in, ULONG in_size, void *out,
                                      ULONG out_size);
NTSTATUS WINAPI NtQueryInformationFile(HANDLE file, void *status, void *info SPAN(size), ULONG size,
                                       int kind);
NTSTATUS WINAPI NtQueryInformationProcess(HANDLE process, int kind, void *info SPAN(size),
                                          ULONG size, ULONG *count);
NTSTATUS WINAPI NtQueryInformationThread(HANDLE thread, int kind, void *info SPAN(size), ULONG size,
                                         ULONG *count);
NTSTATUS WINAPI NtSetInformationThread(HANDLE thread, int kind, void *info SPAN(size), ULONG size);
NTSTATUS WINAPI NtQuerySystemInformation(int kind, void *info SPAN(size), ULONG size, ULONG *count);
NTSTATUS WINAPI NtQueryObject(HANDLE object, int kind, void *info SPAN(size), ULONG size,
                              ULONG *count);
NTSTATUS WINAPI NtAllocateVirtualMemory(HANDLE process, void **address, uintptr_t zero_bits,
                                        size_t *size, ULONG type, ULONG protection);
NTSTATUS WINAPI NtFreeVirtualMemory(HANDLE process, void **address, size_t *size, ULONG type);
NTSTATUS WINAPI NtProtectVirtualMemory(HANDLE process, void **address, size_t *size,
                                       ULONG protection, ULONG *old);
NTSTATUS WINAPI NtReadVirtualMemory(HANDLE process, void *address, void *buffer SPAN(size),
                                    size_t size, size_t *count);
NTSTATUS WINAPI NtWriteVirtualMemory(HANDLE process, void *address, const void *buffer SPAN(size),
                                     size_t size, size_t *count);
NTSTATUS WINAPI NtCreateSection(HANDLE *section, DWORD access, void *attributes,
                                LARGE_INTEGER *size, ULONG protection, ULONG flags, HANDLE file);
NTSTATUS WINAPI NtMapViewOfSection(HANDLE section, HANDLE process, void **address,
                                   uintptr_t zero_bits, size_t committed, LARGE_INTEGER *offset,
                                   size_t *size, int inherit, ULONG type, ULONG protection);
NTSTATUS WINAPI NtUnmapViewOfSection(HANDLE process, void *address);
NTSTATUS WINAPI NtWaitForSingleObject(HANDLE object, BOOLEAN alertable, LARGE_INTEGER *timeout);
NTSTATUS WINAPI NtDelayExecution(BOOLEAN alertable, LARGE_INTEGER *duration);
NTSTATUS WINAPI NtResumeThread(HANDLE thread, ULONG *count);
NTSTATUS WINAPI NtTerminateProcess(HANDLE process, NTSTATUS status);
