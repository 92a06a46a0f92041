// Text under a key of one byte. Some key makes almost any bytes printable, so a string must hold a
// telling word, or lie next to one that does. The xor of neighbouring bytes is the same under every
// key, so one pass tries them all.
#include "inspect/inspect.h"

enum { LEAST_LENGTH = 6, LONGEST = 1024, MOST_GAP = 32, CASE_BIT = 0x20, MOST_FOUND = 5000 };

static const FindingRule rule = {"obfuscation/xor-strings",
                                 "obfuscation",
                                 SEVERITY_MEDIUM,
                                 CONFIDENCE_HIGH,
                                 "Text is hidden under a one-byte key",
                                 "That keeps it from a search.",
                                 .attack = "T1027.013"};

static const char *const words[] = {
    "http://",      "https://",    "This program", "kernel32",      "KERNEL32",      "Kernel32",
    "ntdll.",       "cmd.exe",     "powershell",   "PowerShell",    "/bin/sh",       "/bin/bash",
    "/bin/busybox", "/proc/",      "/etc/pass",    "/etc/cron",     "/dev/watchdog", "Software\\",
    "SOFTWARE\\",   "Microsoft",   "Windows",      "Mozilla/",      "User-Agent",    "password",
    "Password",     "LoadLibrary", "VirtualAlloc", "CreateProcess", "APPDATA",       "HTTP/1.",
    ".onion",       "example",     "secret"};

static bool matches(const Inspection *in, size_t offset, const char *word, uint8_t key) {
    for (; *word; word++, offset++)
        if (offset >= in->size || (in->bytes[offset] ^ key) != (uint8_t)*word)
            return false;
    return true;
}

// A byte of 0 is a terminator that was left as it was.
static bool is_text(const Inspection *in, size_t offset, uint8_t key) {
    return offset < in->size && in->bytes[offset] && text_is_printable(in->bytes[offset] ^ key);
}

// Takes the run around `offset` if it is text, and gives its bounds.
static bool take(Inspection *in, size_t offset, uint8_t key, bool is_sure, size_t bounds[2]) {
    size_t start = offset, end = offset;
    while (offset - start < LONGEST && is_text(in, start - 1, key))
        start--;
    while (end - offset < LONGEST && is_text(in, end, key))
        end++;
    bounds[0] = start;
    bounds[1] = end;
    char text[LONGEST * 2 + 1];
    size_t plain = 0;
    for (size_t i = start; i < end; i++) {
        text[i - start] = (char)(in->bytes[i] ^ key);
        plain += g_ascii_isalpha(in->bytes[i]) || in->bytes[i] == ' ';
    }
    text[end - start] = 0;
    if (!is_sure &&
        (end - start < LEAST_LENGTH || !text_is_wordy(text) || plain * 10 >= (end - start) * 9))
        return false;
    Place place = inspect_at_offset(in, start, end - start);
    place.note = arena_printf(&in->arena, "key 0x%02x", key);
    return inspect_recover(in, &rule, "xor", place, text);
}

static bool is_gap(const Inspection *in, size_t offset, uint8_t key) {
    return offset < in->size && (!in->bytes[offset] || in->bytes[offset] == key);
}

// Returns where the last string ends.
static size_t take_table(Inspection *in, size_t offset, uint8_t key) {
    size_t first[2], next[2];
    take(in, offset, key, true, first);
    size_t end = first[1];
    for (int step = -1; step <= 1; step += 2) {
        memcpy(next, first, sizeof next);
        do {
            offset = step < 0 ? next[0] - 1 : next[1];
            for (unsigned gap = 0; gap < MOST_GAP && is_gap(in, offset, key); gap++)
                offset += (size_t)step;
        } while (is_text(in, offset, key) && take(in, offset, key, false, next) &&
                 (end = MAX(end, next[1])));
    }
    return end;
}

static uint16_t pattern_at(const uint8_t *bytes) {
    return (bytes[0] ^ bytes[1]) << 8 | (bytes[1] ^ bytes[2]);
}

AnalyzerStatus inspect_xor_strings(Inspection *in) {
    uint64_t *starts = ARENA_NEW(&in->arena, uint64_t, bitset_words(UINT16_MAX + 1));
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        bitset_add(starts, pattern_at((const uint8_t *)words[i]));
    uint32_t before = in->findings.count, found = 0;
    for (size_t offset = 0; offset + LEAST_LENGTH <= in->size && found < MOST_FOUND; offset++) {
        if (!bitset_has(starts, pattern_at(in->bytes + offset)))
            continue;
        for (size_t i = 0; i < G_N_ELEMENTS(words) && offset < in->size; i++) {
            uint8_t key = in->bytes[offset] ^ (uint8_t)*words[i];
            if (key & ~CASE_BIT && matches(in, offset, words[i], key)) {
                offset = take_table(in, offset, key);
                found++;
            }
        }
    }
    return in->findings.count > before ? ANALYZER_COMPLETED : ANALYZER_NOT_DETECTED;
}
