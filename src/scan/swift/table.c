// The functions of Swift's library that are modelled, by patterns of their mangled names.
//
// Roles give the words of a call, in order:
//
//     d  is written   s  is read   n  a count   o  an offset in bytes   T  the elements' type
//     v  points to a value         r  is returned   e  a buffer's end   -  anything else
#include "scan/swift/library.h"

#include <fnmatch.h>

const Model swift_models[] = {
    {"*SeAAWl *SesWl *SesSeR*Wl", gives_decodable, "", 0, 0},
    {"$s*17JSONSerializationC10jsonObject*FZ", decodes, "", 0, 0},
    {"$sypWOc $sypSgWOc", copies_any, "sd", 0, 0},
    {"swift_dynamicCast", casts, "ds--n", 0, 0},
    {"swift_retain* swift_bridgeObjectRetain* swift_unknownObjectRetain "
     "$ss27_finalizeUninitializedArray* __swift_instantiateConcreteType*",
     gives_first, "", 0, 0},
    {"swift_release* swift_bridgeObjectRelease* swift_unknownObjectRelease swift_beginAccess "
     "swift_endAccess "
     "__swift_instantiate* *WO[hey] *Wl *Ma $sSa12_endMutation* $ss5print_* "
     "$ss26DefaultStringInterpolationV* $sSS10describing* "
     "$sSSySSxcs25LosslessStringConvertible* $sSzsE11description*",
     does_nothing, "", 0, 0},
    {"swift_once", runs_once, "", 0, 0},
    {"swift_willThrow*", throws_error, "", 0, 0},
    {"swift_allocObject swift_initStackObject", makes_object, "", 0, 0},
    {"$sSS21_builtinStringLiteral*", makes_literal, "", 0, 0},

    {"$ss8readLine*tF", gives_input, "?", 0, SOURCE_FILE},
    {"$ss11CommandLineO9arguments*vgZ $s*11ProcessInfoC9arguments*vg", gives_arguments, "", 0,
     false},
    {"$ss11CommandLineO4argc*vgZ", gives_arguments, "", 0, true},
    {"$s*11ProcessInfoC11environment*vg", gives_input, "", 0, SOURCE_ENVIRONMENT},
    {"$sSS*E1[04]contentsOf*fC $s*4DataV10contentsOf*fC $s*10FileHandleC13standardInput*vgZ "
     "$s*10FileHandleC*forReading*fC",
     gives_input, "", 0, SOURCE_FILE},
    {"$s*11FileManagerC7default*vgZ", gives_files, "", 0, 0},
    {"$sSaySayxGqd__c7Element*fC $sSS4utf8*vg $s*4DataVyACx*fC $s*10FileHandleC9readToEnd*F "
     "$s*4DataV12makeIterator*F",
     keeps_bytes, "", 0, 0},
    {"$sS*5split9separator*F $sSy*E10components11separatedBy*F", splits_text, "", 0, 0},

    {"$ss17FixedWidthIntegerPsEyxSgSScfC", parses_integer, "s-T", 0, 0},
    {"$ss17FixedWidthIntegerPsE_5radix*fC", parses_integer, "s-T", 0, 0},
    {"$sS[UZ]ss17FixedWidthIntegerRzrlEyxqd__cSzRd__lufC", converts_integer, "vTS", 0, 0},
    {"$ss3minyxx_xt*F", picks_integer, "vsT", 0, false},
    {"$ss3maxyxx_xt*F", picks_integer, "vsT", 0, true},
    {"$sS[df]yS[df]Sg*fC $sSbySbSgSScfC $s*3URLV6stringACSg*fC $sSS*E4data8encodingSSSg*fC "
     "$sSS*E5bytes8encodingSSSg*fC $s*4DataV13base64Encoded*fC $s*4UUIDV10uuidString*fC",
     may_give_nil, "", 0, 0},
    {"$ss21_findStringSwitchCase*", may_give_nil, "", 0, 0},
    {"$sSlsE5first7ElementQzSgvg* $sSKsE4last7ElementQzSgvg*", takes_end, "T", 0, TEXT_MEASURED},
    {"$sS[lK]s*E*[tl]Index2of*F", may_give_nil, "", 0, TEXT_MEASURED},
    {"$sSDyq_Sgxcig*", looks_up, "", 0, 0},
    {"$sS[Ssl]*5countSivg* $sS[Ssl]*7isEmptySbvg*", measures_text, "", 0, 0},
    {"$s*4DataV5countSivg", counts_data, "", 0, 0},
    {"$sS*10allSatisfy*F* $sS*8contains*F* $sS*2eeoi*FZ $sSJ*is*Sbvg", tests_text, "", 0, 0},
    {"$sS*5range2of*F", finds_range, "", 0, 0},
    {"$sSS11withCString*F", lends_text, "--s", 0, 0},
    {"$sS*9hasPrefix*F $sS*9hasSuffix*F", tests_end, "", 0, 0},
    {"$sS[lT]sE3map*F $sSTsE10compactMap*F", runs_on_elements, "", 0, true},
    {"$sSTsE7forEach*F $sS*6filter*F $ss14_ArrayProtocolPsE6filter*F", runs_on_elements, "", 0,
     false},
    {"$sSTsE6reducey*F", reduces, "---ST", 0, 0},
    {"$sST*E6sorted*F $sS[KT]sE8reversed*F $sS[lT]sE9dropFirst*F $sS[KlT]sE8dropLast*F",
     keeps_elements, "", 0, 0},
    {"$sST*E3max*F $sST*E3min*F", picks_element, "", 0, 0},
    {"$sSq3map*F $sSq7flatMap*F", runs_on_value, "", 0, 0},
    {"$sSlss16IndexingIterator*makeB0*", starts_range, "", 0, 0},
    {"$ss16IndexingIteratorV4next* $s*4DataV8IteratorV4next*", steps_range, "", 0, 0},

    {"$ss27_allocateUninitializedArray*", makes_array, "nT", 0, 0},
    {"$sSa9repeating5count*", makes_array, "vnT", 0, 0},
    {"$sSa5countSivg*", counts_array, "", 0, 0},
    {"$sSayxSicig*", reads_element, "", 0, 0},
    {"$sSayxSiciM*", changes_element, "", 0, 0},
    {"$s*4DataVys5UInt8VSicig", reads_byte, "", 0, 0},
    {"$sSa23withUnsafeBufferPointer*F", lends_array, "--sT", 0, 0},
    {"$sSa15withUnsafeBytes*F", lends_array, "--sT", 0, true},
    {"$s*4DataV15withUnsafeBytesyxxSW*F", lends_data, "--s", 0, 0},
    {"$sS[wW]4load14fromByteOffset*F $sS[wW]13loadUnaligned14fromByteOffset*F", loads_from_buffer,
     "o-seT", 0, 0},
    {"$sSa30withUnsafeMutableBufferPointer*F", lends_array, "", 0, 0},

    {"$sS[pr]8allocate8capacity*FZ", allocates_memory, "nT", 0, 0},
    {"$sS[vw]8allocate9byteCount*FZ", allocates_memory, "n", 0, 0},
    {"$sS[pPvVrRwW]10deallocateyyF", deallocates, "", 0, 0},
    {"$sSp10initialize9repeating5count* $sSp6assign9repeating5count* $sSp6update9repeating5count*",
     accesses_memory, "vndT", 0, 0},
    {"$sSp10initialize4from5count* $sSp6assign4from5count* $sSp6update4from5count* "
     "$sSp14moveInitialize4from5count*",
     accesses_memory, "sndT", 0, 0},
    {"$sSp*10initialize2to*", accesses_memory, "vdT", 0, 0},
    {"$sSp12deinitialize5count*", accesses_memory, "nsT", 0, 0},
    {"$sSv10copyMemory4from9byteCount*", accesses_memory, "snd", 0, 0},
    {"$sSv10storeBytes2of12toByteOffset*F", accesses_memory, "vo-dT", 0, 0},
    {"$sS[vV]4load14fromByteOffset*F $sS[vV]13loadUnaligned14fromByteOffset*F", accesses_memory,
     "o-sT", 0, 0},
    {"$sS[rR]5start5count*fC", makes_buffer, "snT", 0, 0},
    {"$sS[rR]8endIndexSivg $sS[rR]5countSivg", gives_role, "-r", 0, 0},
    {"$sS[rR]11baseAddress*vg", gives_role, "r", 0, 0},
    {"$sS[vV]19assumingMemoryBound*F", gives_role, "-r", 0, 0},
    {"$sS[vV]10bindMemory*F", gives_role, "--r", 0, 0},
    {NULL, NULL, NULL, 0, 0},
};

static bool is_among(const char *patterns, const char *symbol) {
    char pattern[128];
    for (const char *at = patterns; *at; at += *at == ' ') {
        size_t length = strcspn(at, " ");
        g_strlcpy(pattern, at, MIN(length + 1, sizeof pattern));
        if (fnmatch(pattern, symbol, 0) == 0)
            return true;
        at += length;
    }
    return false;
}

// The library's own module is `s`, and its commonest types start with `S`.
bool swift_is_standard(const char *symbol) {
    return is_among("$s[sS]* $s10Foundation* $s20FoundationEssentials* swift_* __swift_*", symbol);
}

// `Sg` makes a type optional. A result's comes before the parameters', which end in `_`, `t` or
// `F`.
bool swift_may_fail(const char *symbol) {
    return g_regex_match_simple("Sg[^_tF]", symbol, G_REGEX_RAW, 0) &&
           !is_among("*4data5using* *7cString5using* *11baseAddress* *21addingPercentEncoding* "
                     "*8CalendarV* *4next*",
                     symbol);
}

// The function that gives an argument's default is named after the one that takes it.
uint16_t swift_model_for(const char *symbol) {
    bool is_helper = is_among("*WO[chey] *Wl *Ma", symbol);
    for (const Model *model = swift_models; model->names && !is_among("*fA_ *fA[0-9]_", symbol);
         model++)
        if ((is_helper || swift_is_standard(symbol)) && is_among(model->names, symbol))
            return (uint16_t)(model - swift_models + 1);
    return 0;
}

bool swift_is_failure(const char *symbol) {
    return is_among("$ss17_assertionFailure* $ss18_fatalErrorMessage* swift_unexpectedError",
                    symbol);
}

// By its message, or by the library's file that it names.
Trap swift_trap_for(const IrFunc *f, const IrBlock *block, IrRef call) {
    VEC_EACH (ref, block->pinned) {
        const IrNode *pushed = ir_op(f, *ref) == IR_STORE ? &f->nodes[f->nodes[*ref].b] : NULL;
        if (pushed && pushed->op == IR_ADDR &&
            g_strcmp0(image_string(f->image, pushed->imm), "Swift/UnsafeBufferPointer.swift") == 0)
            return TRAP_DEBUG_INDEX;
    }
    for (uint32_t i = 0; i < f->nodes[call].c; i++) {
        const IrNode *argument = &f->nodes[ir_list(f, call)[i]];
        const char *text = argument->op == IR_ADDR ? image_string(f->image, argument->imm) : NULL;
        if (text && g_str_has_prefix(text, "Unexpectedly found nil"))
            return TRAP_UNWRAP;
        if (text && g_str_has_prefix(text, "Division by zero"))
            return TRAP_DIVISION;
        if (text && (g_str_has_prefix(text, "Not enough bits") ||
                     g_str_has_prefix(text, "Negative value is not")))
            return TRAP_OVERFLOW;
    }
    return TRAP_OTHER;
}

const char *swift_title(const char *symbol, Arena *arena) {
    const char *title = NULL;
    for (const char *at = symbol; *at;) {
        char *word;
        size_t length = g_ascii_isdigit(*at) ? strtoul(at, &word, 10) : 0;
        if (!length || length > strlen(word)) {
            at++;
            continue;
        }
        if (!g_str_has_prefix(word, "Foundation"))
            title = arena_printf(arena, "%s%s%.*s", title ? title : "", title ? "." : "",
                                 (int)length, word);
        if (title && g_ascii_islower(*word))
            break;
        at = word + length;
    }
    return title ? title : symbol;
}
