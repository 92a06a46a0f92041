// The library functions that are modelled. behaviour.h explains the roles.
#include "scan/library/behaviour.h"

static const Behaviour table[] = {
    {"malloc valloc", allocates, "n", 0, FAMILY_MALLOC},
    {"calloc", allocates, "nz", CLEARS, FAMILY_MALLOC},
    {"aligned_alloc memalign", allocates, "-n", 0, FAMILY_MALLOC},
    {"_Znwm _Znwj _Znwy", allocates, "n", NEVER_FAILS, FAMILY_NEW},
    {"_Znam _Znaj _Znay", allocates, "n", NEVER_FAILS, FAMILY_NEW_ARRAY},
    {"_ZnwmRKSt9nothrow_t _ZnwjRKSt9nothrow_t", allocates, "n", 0, FAMILY_NEW},
    {"_ZnamRKSt9nothrow_t _ZnajRKSt9nothrow_t", allocates, "n", 0, FAMILY_NEW_ARRAY},
    {"alloca __assay_alloca", allocates_stack, "n", 0, 0},
    {"realloc", reallocates, "xn", 0, FAMILY_MALLOC},
    {"reallocarray", reallocates, "xnz", 0, FAMILY_MALLOC},
    {"free", releases, "x", 0, FAMILY_MALLOC},
    {"_ZdlPv _ZdlPvm _ZdlPvj _ZdlPvy", releases, "x", 0, FAMILY_NEW},
    {"_ZdaPv _ZdaPvm _ZdaPvj _ZdaPvy", releases, "x", 0, FAMILY_NEW_ARRAY},
    // std::allocator's constructors and destructors do nothing to the string that it starts.
    {"_ZNSaIcEC1Ev _ZNSaIcEC2Ev _ZNSaIcEC1ERKS_ _ZNSaIcEC2ERKS_ _ZNSaIcED1Ev _ZNSaIcED2Ev "
     "_ZNSaIwEC1Ev _ZNSaIwEC2Ev _ZNSaIwEC1ERKS_ _ZNSaIwEC2ERKS_ _ZNSaIwED1Ev _ZNSaIwED2Ev",
     gives_anything, "", 0, 0},
    {"strdup __strdup _strdup", duplicates, "s", 0, FAMILY_MALLOC},
    {"strndup __strndup", duplicates, "sn", 0, FAMILY_MALLOC},
    {"wcsdup _wcsdup", duplicates, "s", IS_WIDE, FAMILY_MALLOC},
    {"fopen", opens, "pr", 0, FAMILY_STREAM},
    {"_wfopen", opens, "pr", IS_WIDE, FAMILY_STREAM},
    {"fdopen _fdopen", opens, "-r", 0, FAMILY_STREAM},
    {"tmpfile", opens, "", 0, FAMILY_STREAM},
    {"popen _popen", opens, "cr", 0, FAMILY_STREAM},
    {"_wpopen", opens, "cr", IS_WIDE, FAMILY_STREAM},
    {"opendir", opens, "p", 0, FAMILY_FOLDER},
    {"fclose pclose _pclose", releases, "x", 0, FAMILY_STREAM},
    {"closedir", releases, "x", 0, FAMILY_FOLDER},

    {"strlen", measures, "s", 0, 0},
    {"strnlen", measures, "sn", 0, 0},
    {"wcslen", measures, "s", IS_WIDE, 0},
    {"wcsnlen", measures, "sn", IS_WIDE, 0},
    {"memcpy memmove", copies_bytes, "dsn", 0, 0},
    {"__memcpy_chk __memmove_chk", copies_bytes, "dsnl", 0, 0},
    {"mempcpy __mempcpy", copies_bytes, "dsn", GIVES_END, 0},
    {"__mempcpy_chk", copies_bytes, "dsnl", GIVES_END, 0},
    {"bcopy", copies_bytes, "sdn", 0, 0},
    {"wmemcpy wmemmove", copies_bytes, "dsn", IS_WIDE, 0},
    {"__wmemcpy_chk __wmemmove_chk", copies_bytes, "dsnl", IS_WIDE, 0},
    {"memset", fills, "dhn", 0, 0},
    {"__memset_chk", fills, "dhnl", 0, 0},
    {"bzero explicit_bzero", fills, "dn", 0, 0},
    {"__explicit_bzero_chk", fills, "dnl", 0, 0},
    {"wmemset", fills, "dhn", IS_WIDE, 0},
    {"__wmemset_chk", fills, "dhnl", IS_WIDE, 0},
    {"strcpy", copies_text, "ds", 0, 0},
    {"__strcpy_chk", copies_text, "dsl", 0, 0},
    {"stpcpy", copies_text, "ds", GIVES_END, 0},
    {"__stpcpy_chk", copies_text, "dsl", GIVES_END, 0},
    {"wcscpy", copies_text, "ds", IS_WIDE, 0},
    {"__wcscpy_chk", copies_text, "dsl", IS_WIDE, 0},
    {"strncpy", copies_padded, "dsn", 0, 0},
    {"__strncpy_chk", copies_padded, "dsnl", 0, 0},
    {"wcsncpy", copies_padded, "dsn", IS_WIDE, 0},
    {"__wcsncpy_chk", copies_padded, "dsnl", IS_WIDE, 0},
    {"strlcpy", copies_bounded, "dsn", 0, 0},
    {"strcat", appends, "ds", 0, 0},
    {"__strcat_chk", appends, "dsl", 0, 0},
    {"strncat", appends, "dsn", 0, 0},
    {"__strncat_chk", appends, "dsnl", 0, 0},
    {"wcscat", appends, "ds", IS_WIDE, 0},
    {"__wcscat_chk", appends, "dsl", IS_WIDE, 0},
    {"wcsncat", appends, "dsn", IS_WIDE, 0},
    {"__wcsncat_chk", appends, "dsnl", IS_WIDE, 0},

    {"strcmp strcasecmp strcoll _stricmp", compares, "st", 0, 0},
    {"strncmp strncasecmp _strnicmp", compares, "stn", 0, 0},
    {"wcscmp wcscasecmp", compares, "st", IS_WIDE, 0},
    {"wcsncmp", compares, "stn", IS_WIDE, 0},
    {"memcmp bcmp", compares_bytes, "stn", 0, 0},
    {"strchr index", searches, "sh", 0, 0},
    {"strrchr rindex", searches, "sh", IS_REVERSED, 0},
    {"strstr strcasestr", searches, "st", 0, 0},
    {"strpbrk", searches, "st", IS_SET, 0},
    {"wcschr", searches, "sh", IS_WIDE, 0},
    {"wcsrchr", searches, "sh", IS_WIDE | IS_REVERSED, 0},
    {"wcsstr", searches, "st", IS_WIDE, 0},
    {"wcspbrk", searches, "st", IS_WIDE | IS_SET, 0},
    {"memchr memrchr", searches_bytes, "shn", 0, 0},
    {"strspn", spans, "st", 0, 0},
    {"strcspn", spans, "st", IS_REVERSED, 0},
    {"wcsspn", spans, "st", IS_WIDE, 0},
    {"wcscspn", spans, "st", IS_WIDE | IS_REVERSED, 0},
    {"strtok", splits, "sr", 0, 0},
    {"strtok_r", splits, "sre", 0, 0},
    {"regexec fnmatch", NULL, "-T", 0, 0},

    {"read pread _read", reads_bytes, "-dn", 0, SOURCE_FILE},
    {"readlink", reads_bytes, "rdn", 0, SOURCE_FILE},
    {"__readlink_chk", reads_bytes, "rdnl", 0, SOURCE_FILE},
    {"readlinkat", reads_bytes, "-rdn", 0, SOURCE_FILE},
    {"__read_chk", reads_bytes, "-dnl", 0, SOURCE_FILE},
    {"__pread_chk __pread64_chk", reads_bytes, "-dn-l", 0, SOURCE_FILE},
    {"recv recvfrom SSL_read", reads_bytes, "-dn", 0, SOURCE_SOCKET},
    {"__recv_chk __recvfrom_chk", reads_bytes, "-dnl", 0, SOURCE_SOCKET},
    {"fread", reads_bytes, "dznF", IS_UNSIGNED, SOURCE_FILE},
    {"__fread_chk __fread_unlocked_chk", reads_bytes, "dlznF", IS_UNSIGNED, SOURCE_FILE},
    {"fgets", reads_line, "dnF", 0, SOURCE_FILE},
    {"__fgets_chk __fgets_unlocked_chk", reads_line, "dlnF", 0, SOURCE_FILE},
    {"fgetws", reads_line, "dnF", IS_WIDE, SOURCE_FILE},
    {"__fgetws_chk", reads_line, "dlnF", IS_WIDE, SOURCE_FILE},
    {"gets", reads_line, "d", 0, SOURCE_FILE},
    {"getline", reads_new_line, "edF", 0, SOURCE_FILE},
    {"getdelim __getdelim", reads_new_line, "ed-F", 0, SOURCE_FILE},
    {"fgetc getc _IO_getc", reads_character, "F", 0, SOURCE_FILE},
    {"getchar", reads_character, "", 0, SOURCE_FILE},
    {"getenv secure_getenv", reads_environment, "s", 0, SOURCE_ENVIRONMENT},
    {"getpass", reads_environment, "s", NEVER_FAILS, SOURCE_FILE},
    {"getopt getopt_long getopt_long_only __posix_getopt", reads_options, "", 0, 0},
    {"rand random lrand48", draws, "", 0, SOURCE_CHANCE},
    {"atoi atol atoll", converts, "s", IS_SIGNED, 0},
    {"strtol strtoll strtoimax", converts, "se", IS_SIGNED, 0},
    {"strtoul strtoull strtoumax", converts, "se", IS_UNSIGNED, 0},
    {"wcstol wcstoll", converts, "se", IS_SIGNED | IS_WIDE, 0},
    {"atof", converts, "s", 0, 0},
    {"strtod strtof", converts, "se", 0, 0},
    {"scanf", scans, "f", 0, SOURCE_FILE},
    {"fscanf", scans, "Ff", 0, SOURCE_FILE},
    {"sscanf", scans, "sf", 0, 0},
    {"wscanf", scans, "f", IS_WIDE, SOURCE_FILE},
    {"fwscanf", scans, "Ff", IS_WIDE, SOURCE_FILE},
    {"swscanf", scans, "sf", IS_WIDE, 0},

    {"printf warn warnx", prints, "f", 0, 0},
    {"fprintf", prints, "Ff", 0, 0},
    {"dprintf syslog err errx __printf_chk", prints, "-f", 0, 0},
    {"error __syslog_chk __dprintf_chk", prints, "--f", 0, 0},
    {"__fprintf_chk", prints, "F-f", 0, 0},
    {"sprintf", prints, "df", 0, 0},
    {"__sprintf_chk", prints, "d-lf", 0, 0},
    {"snprintf _snprintf", prints, "dnf", 0, 0},
    {"__snprintf_chk", prints, "dn-lf", 0, 0},
    {"asprintf", prints, "ef", 0, FAMILY_MALLOC},
    {"__asprintf_chk", prints, "e-f", 0, FAMILY_MALLOC},
    {"vprintf vwarn vwarnx", prints, "fv", 0, 0},
    {"vfprintf", prints, "Ffv", 0, 0},
    {"vdprintf vsyslog __vprintf_chk", prints, "-fv", 0, 0},
    {"__vfprintf_chk", prints, "F-fv", 0, 0},
    {"vsprintf", prints, "dfv", 0, 0},
    {"__vsprintf_chk", prints, "d-lfv", 0, 0},
    {"vsnprintf _vsnprintf", prints, "dnfv", 0, 0},
    {"__vsnprintf_chk", prints, "dn-lfv", 0, 0},
    {"vasprintf", prints, "efv", 0, FAMILY_MALLOC},
    {"wprintf", prints, "f", IS_WIDE, 0},
    {"fwprintf", prints, "Ff", IS_WIDE, 0},
    {"swprintf _snwprintf", prints, "dnf", IS_WIDE, 0},
    {"__swprintf_chk", prints, "dn-lf", IS_WIDE, 0},
    {"vwprintf", prints, "fv", IS_WIDE, 0},
    {"vfwprintf", prints, "Ffv", IS_WIDE, 0},
    {"vswprintf", prints, "dnfv", IS_WIDE, 0},
    {"puts", gives_anything, "r", 0, 0},
    {"fputs", gives_anything, "rF", 0, 0},
    {"fputws", gives_anything, "rF", IS_WIDE, 0},
    {"fputc putc _IO_putc ungetc", gives_anything, "hF", 0, 0},
    {"putchar", gives_anything, "h", 0, 0},
    {"fwrite", gives_anything, "sznF", 0, 0},
    {"write _write pwrite send sendto", gives_anything, "-sn", 0, 0},
    {"feof ferror fileno ftell ftello rewind clearerr fseek fseeko readdir", gives_anything, "F", 0,
     0},
    {"fflush __errno_location _errno __error", gives_anything, "", 0, 0},

    {"system", gives_anything, "c", 0, 0},
    {"_wsystem", gives_anything, "c", IS_WIDE, 0},
    {"WinExec", NULL, "c", 0, 0},
    {"execl execlp execle execv execvp execve", runs_program, "s", 0, 0},
    {"open creat unlink remove rmdir mkdir chmod chown truncate chdir dlopen", gives_anything, "p",
     0, 0},
    {"_open _creat _unlink _rmdir _mkdir _chmod _chdir", gives_anything, "p", 0, 0},
    {"_wopen _wunlink _wremove _wrmdir _wmkdir _wchdir", gives_anything, "p", IS_WIDE, 0},
    {"openat unlinkat", gives_anything, "-p", 0, 0},
    {"rename link symlink", gives_anything, "pp", 0, 0},
    {"sqlite3_exec sqlite3_prepare sqlite3_prepare_v2 sqlite3_prepare_v3 sqlite3_get_table "
     "mysql_query mysql_real_query PQexec PQsendQuery SQLExecDirect SQLExecDirectA",
     NULL, "-q", 0, 0},
    {"crypt crypt_r AES_set_encrypt_key AES_set_decrypt_key PKCS5_PBKDF2_HMAC", NULL, "k", 0, 0},
    {"sqlite3_key HMAC", NULL, "-k", 0, 0},
    {"ldap_simple_bind ldap_simple_bind_s LogonUserA", NULL, "--k", 0, 0},
    {"mysql_real_connect", NULL, "---k", 0, 0},
    {"PQsetdbLogin", NULL, "------k", 0, 0},

    {"gettext", passes_on, "s", 0, 0},
    {"dgettext dcgettext", passes_on, "-s", 0, 0},
    {"abs labs llabs imaxabs", computes, "h", 0, IR_NEG},
    {"fabs fabsf", computes, "h", 0, IR_FABS},
    {"sqrt sqrtf sqrtl", computes, "h", 0, IR_FSQRT},
    {"ntohs htons ntohl htonl", computes, "h", 0, IR_BSWAP},
    {"__ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc", classifies, "", 0, 0},
    {"setjmp _setjmp sigsetjmp __sigsetjmp", gives_zero, "", 0, 0},
};

static const Behaviour checker = {"", reports_check, "", 0, 0};

static const Behaviour *row_for(const char *name, size_t length) {
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        for (const char *each = table[i].names; *each;
             each += strcspn(each, " "), each += *each == ' ')
            if (strncmp(each, name, length) == 0 && (each[length] == ' ' || !each[length]))
                return &table[i];
    return NULL;
}

const Behaviour *behaviour_find(const char *name) {
    static const char *const suffixes[] = {"", "_unlocked", "64"};
    if (g_str_has_prefix(name, "__ubsan_handle_"))
        return &checker;
    if (g_str_has_prefix(name, "__isoc99_") || g_str_has_prefix(name, "__isoc23_"))
        name += strlen("__isoc99_");
    else if (g_str_has_prefix(name, "__mingw_"))
        name += strlen("__mingw_");
    const Behaviour *found = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes) && !found && !strchr(name, ' '); i++)
        if (g_str_has_suffix(name, suffixes[i]))
            found = row_for(name, strlen(name) - strlen(suffixes[i]));
    return found;
}

uint8_t behaviour_effects(const Entity *import) {
    const Behaviour *row = import->behaviour;
    if (!row || !row->run)
        return import->declaration &&
                       (import->declaration->is_pure || import->declaration->no_return)
                   ? 0
                   : EFFECT_WRITES;
    Behave *run = row->run;
    bool uses_heap = run == allocates || run == reallocates || run == releases ||
                     run == duplicates || run == opens || run == reads_new_line;
    bool reads = run == reads_bytes || run == reads_line || run == reads_new_line ||
                 run == reads_character || run == reads_environment || run == draws || run == scans;
    return (uses_heap ? EFFECT_HEAP : 0) | (reads ? EFFECT_INPUT : 0) |
           (strpbrk(row->roles, "dex") || run == scans || run == reads_options || run == splits
                ? EFFECT_WRITES
                : 0);
}
