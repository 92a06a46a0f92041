// What a refinement can be told, by a flag or by a YAML file. Both go through one table.
#pragma once

#include "base/arena.h"
#include "base/error.h"

// An experimental arm is only a set of these.
typedef enum {
    FEATURE_COMPILER = 1 << 0,
    FEATURE_FUZZER = 1 << 1,
    FEATURE_TYPED_DECODE = 1 << 2,
    FEATURE_TYPED_SEEDS = 1 << 3,
    FEATURE_RICH_OBSERVABLES = 1 << 4,
    FEATURE_ADDRESS_FREE = 1 << 5,
    FEATURE_CONTRACT_GATE = 1 << 6,
    FEATURE_MEMORY = 1 << 7,
    FEATURE_KEEP_BEST = 1 << 8,
} Feature;

typedef enum { API_OLLAMA, API_OPENAI } Api;
typedef enum { PROMPT_DETAILED, PROMPT_SIMPLE } PromptStyle;
typedef VEC(const char *) Texts;

typedef struct {
    const char *model, *key_variable;
    Texts endpoints;
    uint32_t api, prompt; // an Api and a PromptStyle
    double temperature;
    uint32_t rounds, context, output_length, timeout, retries;
    uint32_t inputs, steps, seed;
    uint32_t features;
    uint32_t fallback, callees; // booleans
    Arena arena;
} Settings;

typedef struct {
    const char *name, *value, *help; // `value` is a placeholder for the help
} SettingHelp;

Settings settings_new(void);
// NULL past the last.
const SettingHelp *settings_help(unsigned index);
// A list has commas between its items. `_` and `-` are the same in a name.
bool settings_set(Settings *settings, const char *name, const char *value, GError **error);
bool settings_parse(Settings *settings, const char *path, const char *text, size_t size,
                    GError **error);
// Turns on the features that others need, with a line in `notices` for each.
void settings_complete(Settings *settings, Texts *notices);
Texts settings_feature_names(Arena *arena, uint32_t set);
