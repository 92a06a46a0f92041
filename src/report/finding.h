// The one model of a finding, for every command that reports them. All text may be hostile, and
// lives in the maker's arena.
//
//     Finding finding = finding_of(&rule, arena_printf(arena, "%s is freed twice", name));
//     VEC_PUSH(arena, finding.locations, (Place){.file = "a.c", .line = 12, .function = "main"});
//     finding.fingerprint = finding_fingerprint(arena, &rule, (const char *[]){"main", name,
//     NULL});
#pragma once

#include "base/arena.h"

#include <glib.h>
#include <jansson.h>

typedef enum {
    SEVERITY_INFO,
    SEVERITY_LOW,
    SEVERITY_MEDIUM,
    SEVERITY_HIGH,
    SEVERITY_CRITICAL,
    SEVERITY_COUNT
} Severity;

// Percentages, written as fractions. They rank findings, and are not measured probabilities.
enum { CONFIDENCE_LOW = 40, CONFIDENCE_MEDIUM = 70, CONFIDENCE_HIGH = 90, CONFIDENCE_SURE = 100 };

enum { MOST_RULE_CWES = 6 };

// What all findings of one kind share.
typedef struct {
    const char *id, *category;
    Severity severity;
    uint8_t confidence;
    const char *title;             // a few words
    const char *help;              // what it means and what to do; may be NULL
    const char *attack;            // ATT&CK technique ids between spaces, or NULL
    uint16_t cwes[MOST_RULE_CWES]; // the unused ones are 0
} FindingRule;

// A place in a source file, in a binary, or in both. Whatever is 0, NULL or false is not known.
typedef struct {
    const char *file;      // the source file if there is a line, else the binary
    uint32_t line, column; // from 1; a column counts bytes
    bool has_offset, has_address;
    uint64_t offset, size; // in the binary's file
    uint64_t address;
    const char *function;
    const char *code; // the line of source, or of decompiled C
    const char *note; // what happens here, or what was seen
} Place;
typedef VEC(Place) Places;

typedef struct {
    const FindingRule *rule;
    Severity severity;
    uint8_t confidence;
    const char *message;
    VEC(const char *) evidence; // a line for each fact
    Places locations;           // the first is the main one
    Places trace;               // the steps that lead to it, in order
    const char *fingerprint;
    VEC(const char *) units; // those that it takes to find it; by default its locations' files
    bool is_hidden;          // an option leaves it out of the report, but it is still there
    // Gives a new object, whose members join the finding's in JSON and its properties in SARIF.
    json_t *(*details)(const void *context);
    const void *context;
} Finding;
typedef VEC(Finding) Findings;

// With the rule's severity and confidence.
static inline Finding finding_of(const FindingRule *rule, const char *message) {
    return (Finding){rule, rule->severity, rule->confidence, .message = message};
}

const char *severity_name(Severity severity);
bool severity_parse(const char *name, Severity *severity);

// 32 hexadecimal digits. `parts` ends with NULL, and should leave out lines and addresses, so that
// the fingerprint outlasts edits elsewhere.
const char *finding_fingerprint(Arena *arena, const FindingRule *rule, const char *const *parts);
// Numbers the second and later findings with one fingerprint, so that all differ.
void findings_distinguish(Findings findings, Arena *arena);

// New values, which docs/schemas/finding.schema.json describes.
json_t *place_json(const Place *place);
json_t *finding_json(const Finding *finding);
json_t *findings_json(Findings findings);
