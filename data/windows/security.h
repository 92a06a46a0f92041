// The registry, tokens, services and cryptography: advapi32.dll, crypt32.dll and bcrypt.dll.

LSTATUS WINAPI RegOpenKey_T(HKEY parent, const TCHAR *path, HKEY *key);
LSTATUS WINAPI RegOpenKeyEx_T(HKEY parent, const TCHAR *path, DWORD options, DWORD access,
                              HKEY *key);
LSTATUS WINAPI RegCreateKey_T(HKEY parent, const TCHAR *path, HKEY *key);
LSTATUS WINAPI RegCreateKeyEx_T(HKEY parent, const TCHAR *path, DWORD reserved, TCHAR *kind,
                                DWORD options, DWORD access, SECURITY_ATTRIBUTES *security,
                                HKEY *key, DWORD *outcome);
LSTATUS WINAPI RegCloseKey(HKEY key);
LSTATUS WINAPI RegFlushKey(HKEY key);
LSTATUS WINAPI RegQueryValueEx_T(HKEY key, const TCHAR *name, DWORD *reserved, DWORD *type,
                                 BYTE *data, DWORD *size);
LSTATUS WINAPI RegGetValue_T(HKEY key, const TCHAR *path, const TCHAR *name, DWORD flags,
                             DWORD *type, void *data, DWORD *size);
LSTATUS WINAPI RegSetValueEx_T(HKEY key, const TCHAR *name, DWORD reserved, DWORD type,
                               const BYTE *data SPAN(size), DWORD size);
LSTATUS WINAPI RegDeleteKey_T(HKEY parent, const TCHAR *path);
LSTATUS WINAPI RegDeleteKeyEx_T(HKEY parent, const TCHAR *path, DWORD access, DWORD reserved);
LSTATUS WINAPI RegDeleteValue_T(HKEY key, const TCHAR *name);
LSTATUS WINAPI RegEnumKey_T(HKEY key, DWORD index, TCHAR *buffer SPAN(size), DWORD size);
LSTATUS WINAPI RegEnumKeyEx_T(HKEY key, DWORD index, TCHAR *name, DWORD *name_size, DWORD *reserved,
                              TCHAR *kind, DWORD *kind_size, FILETIME *written);
LSTATUS WINAPI RegEnumValue_T(HKEY key, DWORD index, TCHAR *name, DWORD *name_size, DWORD *reserved,
                              DWORD *type, BYTE *data, DWORD *size);
LSTATUS WINAPI RegQueryInfoKey_T(HKEY key, TCHAR *kind, DWORD *kind_size, DWORD *reserved,
                                 DWORD *keys, DWORD *longest_key, DWORD *longest_kind,
                                 DWORD *values, DWORD *longest_name, DWORD *largest_value,
                                 DWORD *security_size, FILETIME *written);
LSTATUS WINAPI RegConnectRegistry_T(const TCHAR *machine, HKEY root, HKEY *key);
LSTATUS WINAPI RegLoadKey_T(HKEY parent, const TCHAR *name, const TCHAR *path);
LSTATUS WINAPI RegSaveKey_T(HKEY key, const TCHAR *path, SECURITY_ATTRIBUTES *security);

BOOL WINAPI GetUserName_T(TCHAR *buffer, DWORD *size);
BOOL WINAPI OpenProcessToken(HANDLE process, DWORD access, HANDLE *token);
BOOL WINAPI OpenThreadToken(HANDLE thread, DWORD access, BOOL as_self, HANDLE *token);
BOOL WINAPI GetTokenInformation(HANDLE token, int kind, void *info SPAN(size), DWORD size,
                                DWORD *needed);
BOOL WINAPI DuplicateTokenEx(HANDLE token, DWORD access, SECURITY_ATTRIBUTES *security, int level,
                             int type, HANDLE *copy);
BOOL WINAPI LookupPrivilegeValue_T(const TCHAR *machine, const TCHAR *name, LUID *id);
BOOL WINAPI AdjustTokenPrivileges(HANDLE token, BOOL disable_all,
                                  struct _TOKEN_PRIVILEGES *privileges, DWORD size,
                                  struct _TOKEN_PRIVILEGES *old, DWORD *needed);
BOOL WINAPI ImpersonateLoggedOnUser(HANDLE token);
BOOL WINAPI RevertToSelf(void);
BOOL WINAPI LogonUser_T(const TCHAR *user, const TCHAR *domain, const TCHAR *password, DWORD type,
                        DWORD provider, HANDLE *token);
BOOL WINAPI CreateProcessAsUser_T(HANDLE token, const TCHAR *path, TCHAR *command,
                                  SECURITY_ATTRIBUTES *process_security,
                                  SECURITY_ATTRIBUTES *thread_security, BOOL inherit, DWORD flags,
                                  void *environment, const TCHAR *folder,
                                  STARTUPINFO_T *startup ANY, PROCESS_INFORMATION *info);
BOOL WINAPI AllocateAndInitializeSid(void *authority SPAN(6), BYTE count, DWORD a, DWORD b, DWORD c,
                                     DWORD d, DWORD e, DWORD f, DWORD g, DWORD h, void **sid);
void *WINAPI FreeSid(void *sid);
BOOL WINAPI EqualSid(void *a, void *b);
DWORD WINAPI GetLengthSid(void *sid);
BOOL WINAPI CheckTokenMembership(HANDLE token, void *sid, BOOL *is_member);
BOOL WINAPI LookupAccountSid_T(const TCHAR *machine, void *sid, TCHAR *name, DWORD *name_size,
                               TCHAR *domain, DWORD *domain_size, void *use SPAN(4));
BOOL WINAPI ConvertSidToStringSid_T(void *sid, TCHAR **text);
BOOL WINAPI ConvertStringSecurityDescriptorToSecurityDescriptor_T(const TCHAR *text, DWORD revision,
                                                                  void **descriptor, ULONG *size);
BOOL WINAPI InitializeSecurityDescriptor(void *descriptor SPAN(40), DWORD revision);
BOOL WINAPI SetSecurityDescriptorDacl(void *descriptor SPAN(40), BOOL present, void *list,
                                      BOOL is_default);
ULONG WINAPI LsaNtStatusToWinError(NTSTATUS status);

SC_HANDLE WINAPI OpenSCManager_T(const TCHAR *machine, const TCHAR *database, DWORD access);
SC_HANDLE WINAPI OpenService_T(SC_HANDLE manager, const TCHAR *name, DWORD access);
SC_HANDLE WINAPI CreateService_T(SC_HANDLE manager, const TCHAR *name, const TCHAR *title,
                                 DWORD access, DWORD type, DWORD start, DWORD on_error,
                                 const TCHAR *path, const TCHAR *group, DWORD *tag,
                                 const TCHAR *dependencies ANY, const TCHAR *user,
                                 const TCHAR *password);
BOOL WINAPI StartService_T(SC_HANDLE service, DWORD argc, const TCHAR **argv SPAN(argc));
BOOL WINAPI ControlService(SC_HANDLE service, DWORD control, SERVICE_STATUS *status);
BOOL WINAPI QueryServiceStatus(SC_HANDLE service, SERVICE_STATUS *status);
BOOL WINAPI DeleteService(SC_HANDLE service);
BOOL WINAPI CloseServiceHandle(SC_HANDLE object);
BOOL WINAPI StartServiceCtrlDispatcher_T(const void *table);
HANDLE WINAPI RegisterServiceCtrlHandler_T(const TCHAR *name, void(WINAPI *handler)(DWORD));
BOOL WINAPI SetServiceStatus(HANDLE service, SERVICE_STATUS *status);
HANDLE WINAPI RegisterEventSource_T(const TCHAR *machine, const TCHAR *name);
BOOL WINAPI DeregisterEventSource(HANDLE log);
BOOL WINAPI ReportEvent_T(HANDLE log, WORD type, WORD category, DWORD id, void *sid, WORD count,
                          DWORD size, const TCHAR **strings SPAN(count), void *data SPAN(size));

BOOL WINAPI CryptAcquireContext_T(HCRYPTPROV *provider, const TCHAR *container, const TCHAR *name,
                                  DWORD type, DWORD flags);
BOOL WINAPI CryptReleaseContext(HCRYPTPROV provider, DWORD flags);
BOOL WINAPI CryptGenRandom(HCRYPTPROV provider, DWORD size, BYTE *buffer SPAN(size));
BOOL WINAPI CryptCreateHash(HCRYPTPROV provider, UINT algorithm, HCRYPTKEY key, DWORD flags,
                            HCRYPTHASH *hash);
BOOL WINAPI CryptHashData(HCRYPTHASH hash, const BYTE *data SPAN(size), DWORD size, DWORD flags);
BOOL WINAPI CryptGetHashParam(HCRYPTHASH hash, DWORD parameter, BYTE *data, DWORD *size,
                              DWORD flags);
BOOL WINAPI CryptDestroyHash(HCRYPTHASH hash);
BOOL WINAPI CryptGenKey(HCRYPTPROV provider, UINT algorithm, DWORD flags, HCRYPTKEY *key);
BOOL WINAPI CryptDeriveKey(HCRYPTPROV provider, UINT algorithm, HCRYPTHASH hash, DWORD flags,
                           HCRYPTKEY *key);
BOOL WINAPI CryptImportKey(HCRYPTPROV provider, const BYTE *data SPAN(size), DWORD size,
                           HCRYPTKEY wrapper, DWORD flags, HCRYPTKEY *key);
BOOL WINAPI CryptExportKey(HCRYPTKEY key, HCRYPTKEY wrapper, DWORD type, DWORD flags, BYTE *data,
                           DWORD *size);
BOOL WINAPI CryptSetKeyParam(HCRYPTKEY key, DWORD parameter, const BYTE *data, DWORD flags);
BOOL WINAPI CryptDestroyKey(HCRYPTKEY key);
BOOL WINAPI CryptEncrypt(HCRYPTKEY key, HCRYPTHASH hash, BOOL is_last, DWORD flags,
                         BYTE *data SPAN(room), DWORD *size, DWORD room);
BOOL WINAPI CryptDecrypt(HCRYPTKEY key, HCRYPTHASH hash, BOOL is_last, DWORD flags, BYTE *data,
                         DWORD *size);
BOOLEAN WINAPI SystemFunction036(void *buffer SPAN(size), ULONG size);
BOOL WINAPI CryptProtectData(DATA_BLOB *in, const wchar_t *description, DATA_BLOB *entropy,
                             void *reserved, void *prompt, DWORD flags, DATA_BLOB *out);
BOOL WINAPI CryptUnprotectData(DATA_BLOB *in, wchar_t **description, DATA_BLOB *entropy,
                               void *reserved, void *prompt, DWORD flags, DATA_BLOB *out);
BOOL WINAPI CryptBinaryToString_T(const BYTE *data SPAN(size), DWORD size, DWORD flags,
                                  TCHAR *buffer, DWORD *length);
BOOL WINAPI CryptStringToBinary_T(const TCHAR *text ANY, DWORD length, DWORD flags, BYTE *buffer,
                                  DWORD *size, DWORD *skipped, DWORD *format);
BOOL WINAPI CryptDecodeObjectEx(DWORD encoding, const char *type, const BYTE *data SPAN(size),
                                DWORD size, DWORD flags, void *options, void *result,
                                DWORD *result_size);
HANDLE WINAPI CertOpenStore(const char *provider, DWORD encoding, uintptr_t reserved, DWORD flags,
                            const void *parameter);
HANDLE WINAPI CertOpenSystemStore_T(uintptr_t reserved, const TCHAR *name);
BOOL WINAPI CertCloseStore(HANDLE store, DWORD flags);
BOOL WINAPI CertAddStoreToCollection(HANDLE collection, HANDLE store, DWORD flags, DWORD priority);
const CERT_CONTEXT *WINAPI CertEnumCertificatesInStore(HANDLE store, const CERT_CONTEXT *previous);
const CERT_CONTEXT *WINAPI CertFindCertificateInStore(HANDLE store, DWORD encoding, DWORD flags,
                                                      DWORD type, const void *wanted,
                                                      const CERT_CONTEXT *previous);
const CERT_CONTEXT *WINAPI CertCreateCertificateContext(DWORD encoding, const BYTE *data SPAN(size),
                                                        DWORD size);
const CERT_CONTEXT *WINAPI CertDuplicateCertificateContext(const CERT_CONTEXT *certificate);
BOOL WINAPI CertFreeCertificateContext(const CERT_CONTEXT *certificate);
BOOL WINAPI CertGetEnhancedKeyUsage(const CERT_CONTEXT *certificate, DWORD flags, void *usage,
                                    DWORD *size);
DWORD WINAPI CertGetNameString_T(const CERT_CONTEXT *certificate, DWORD type, DWORD flags,
                                 void *parameter, TCHAR *buffer SPAN(size), DWORD size);
const void *WINAPI CertEnumCRLsInStore(HANDLE store, const void *previous);
BOOL WINAPI CertFreeCRLContext(const void *list);
NTSTATUS WINAPI BCryptGenRandom(HANDLE algorithm, BYTE *buffer SPAN(size), ULONG size, ULONG flags);
NTSTATUS WINAPI BCryptOpenAlgorithmProvider(HANDLE *algorithm, const wchar_t *name,
                                            const wchar_t *provider, ULONG flags);
NTSTATUS WINAPI BCryptCloseAlgorithmProvider(HANDLE algorithm, ULONG flags);
NTSTATUS WINAPI BCryptGetProperty(HANDLE object, const wchar_t *name, BYTE *buffer SPAN(size),
                                  ULONG size, ULONG *count, ULONG flags);
NTSTATUS WINAPI BCryptSetProperty(HANDLE object, const wchar_t *name, BYTE *value SPAN(size),
                                  ULONG size, ULONG flags);
NTSTATUS WINAPI BCryptCreateHash(HANDLE algorithm, HANDLE *hash, BYTE *state, ULONG state_size,
                                 BYTE *secret SPAN(size), ULONG size, ULONG flags);
NTSTATUS WINAPI BCryptHashData(HANDLE hash, BYTE *data SPAN(size), ULONG size, ULONG flags);
NTSTATUS WINAPI BCryptFinishHash(HANDLE hash, BYTE *digest SPAN(size), ULONG size, ULONG flags);
NTSTATUS WINAPI BCryptDestroyHash(HANDLE hash);
NTSTATUS WINAPI BCryptGenerateSymmetricKey(HANDLE algorithm, HANDLE *key, BYTE *state,
                                           ULONG state_size, BYTE *secret SPAN(size), ULONG size,
                                           ULONG flags);
NTSTATUS WINAPI BCryptEncrypt(HANDLE key, BYTE *in SPAN(in_size), ULONG in_size, void *padding,
                              BYTE *iv SPAN(iv_size), ULONG iv_size, BYTE *out SPAN(out_size),
                              ULONG out_size, ULONG *count, ULONG flags);
NTSTATUS WINAPI BCryptDecrypt(HANDLE key, BYTE *in SPAN(in_size), ULONG in_size, void *padding,
                              BYTE *iv SPAN(iv_size), ULONG iv_size, BYTE *out SPAN(out_size),
                              ULONG out_size, ULONG *count, ULONG flags);
NTSTATUS WINAPI BCryptDestroyKey(HANDLE key);
