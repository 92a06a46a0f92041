// The functions of Rust's library that are modelled. A name is OWNER::METHOD, where the owner is a
// type, a trait, a module or `*`, and the method may end in `*`.
#include "scan/managed/weak.h"
#include "scan/rust/library.h"

enum {
    GIVES = MODEL_GIVES,
    FOLLOWS = MODEL_FOLLOWS,
    ANYWHERE = MODEL_IN_ANY_CRATE,
    ITERATES = MODEL_ITERATES
};

const Model rust_models[] = {
    {"env::args env::args_os", takes_input, "", GIVES, SOURCE_ARGUMENT},
    {"env::var env::var_os env::vars env::vars_os", takes_input, "", GIVES, SOURCE_ENVIRONMENT},
    {"Parser::parse StructOpt::from_args ArgMatches::get_one ArgMatches::value_of", takes_options,
     "", GIVES | ANYWHERE, SOURCE_ARGUMENT},
    {"de::from_* bincode::deserialize*", deserialises, "", GIVES | ANYWHERE, 0},
    {"Read::read Read::read_exact FileExt::read_at FileExt::read_exact_at *::recv *::recv_from "
     "TcpStream::peek",
     reads_into, "", GIVES | ANYWHERE, 0},
    {"Read::read_to_string Read::read_to_end *::read_line BufRead::read_until", reads_all, "",
     GIVES | ANYWHERE, 0},
    {"BufRead::lines Stdin::lines BufRead::split BufRead::fill_buf Read::bytes io::read_to_string",
     reads_lazily, "", GIVES, 0},

    {"fs::read fs::read_to_string", opens_path, "p", GIVES, SOURCE_FILE},
    {"File::open File::create File::create_new fs::write fs::remove_* fs::create_dir* fs::read_dir "
     "fs::set_permissions env::set_current_dir",
     opens_path, "p", GIVES, 0},
    {"fs::copy fs::rename fs::hard_link fs::symlink", opens_path, "ppp", GIVES, 0},
    {"OpenOptions::open", opens_path, "-p", GIVES, 0},
    {"Command::new", starts_command, "", GIVES, 0},
    {"Command::arg Command::args", adds_words, "", 0, 0},
    {"Command::env* Command::current_dir Command::std*", keeps_command, "", 0, 0},
    {"*::danger_accept_invalid_certs *::danger_accept_invalid_hostnames", stops_verifying, "",
     ANYWHERE, 0},

    {"str::parse FromStr::from_str *::from_str_radix", parses, "", GIVES, 0},
    {"str::split_once str::rsplit_once", halves, "", GIVES, 0},
    {"str::trim* str::split* str::rsplit* str::lines str::strip_* str::to_owned str::get "
     "str::to_string "
     "slice::to_vec slice::to_owned slice::split slice::splitn converts::from_utf8 str::from_utf8 "
     "String::from_utf8 "
     "String::from_utf8_lossy String::from String::clone Vec::clone Cow::into_owned *::into_string "
     "*::to_string_lossy *::to_str Path::to_path_buf Path::to_owned PathBuf::from PathBuf::clone "
     "Args::next ArgsOs::next Split*::next Lines::next CString::new",
     derives, "", GIVES, TEXT_EXACT},
    {"Iterator::nth Iterator::last Skip::next", takes_item, "", GIVES | ITERATES, TEXT_EXACT},
    {"Iterator::collect", collects, "", GIVES | ITERATES, TEXT_EXACT},
    // Following these would take the text for any bytes, and it is UTF-8.
    {"Chars::next* CharIndices::next*", derives, "", GIVES, 0},
    {"str::find str::rfind str::matches", finds_part, "", GIVES, 0},
    {"str::starts_with str::ends_with", matches_end, "", 0, 0},
    {"ToString::to_string", spells, "", GIVES, 0},
    {"Index::index IndexMut::index_mut str::split_at *::drain", checks_range, "", 0, 0},
    {"Vec::remove Vec::swap_remove", checks_position, "", 0, IR_ULE},
    {"Vec::insert Vec::split_off slice::split_at slice::split_at_mut", checks_position, "", 0,
     IR_ULT},
    {"str::replace str::replacen", replaces, "", GIVES, 0},
    {"Path::file_name Path::file_stem Path::extension str::escape_*", cleans, "", GIVES, 0},
    {"str::contains str::chars str::bytes Path::starts_with "
     "Path::is_absolute Path::is_relative String::retain Iterator::all Iterator::any",
     examines, "", 0, 0},
    {"Path::components Path::strip_prefix", examines, "", GIVES, 0},
    {"slice::contains slice::binary_search *::contains_key HashSet::contains BTreeSet::contains",
     examines_all, "", 0, 0},
    {"PartialEq::eq PartialEq::ne str::eq_ignore_ascii_case", equates, "", 0, 0},
    {"Argument::new_* ArgumentV1::new_*", wraps_argument, "", GIVES, 0},
    {"fmt::format", formats, "", GIVES, 0},
    {"slice::join slice::concat", formats, "l", GIVES, 0},
    {"String::write_fmt", appends_format, "", 0, 0},
    {"Path::join", joins, "/", GIVES, 0},
    {"String::add", joins, "", GIVES, 0},
    {"PathBuf::push PathBuf::set_file_name", appends_text, "/", 0, 0},
    {"String::push_str String::add_assign OsString::push Vec::extend_from_slice", appends_text, "",
     0, 0},
    {"HashMap::insert BTreeMap::insert", inserts_entry, "", GIVES, 0},
    {"stdio::_print stdio::_eprint *::__rust_no_alloc_shim*", does_nothing, "", 0, 0},

    {"*::__rust_alloc", allocates_block, "", 0, false},
    {"*::__rust_alloc_zeroed", allocates_block, "", 0, true},
    {"*::__rust_realloc", moves_block, "", 0, 0},
    {"*::__rust_dealloc", frees_block, "", 0, 0},
    {"ptr::drop_in_place ptr::drop_glue", drops, "", FOLLOWS, 0},
    {"*::grow_one *::reserve_for_push *::do_reserve_and_handle", grows, "", 0, 0},
    {"*::from_elem", NULL, "", FOLLOWS, 0},
    {"slice::get_unchecked* str::get_unchecked*", skips_check, "", FOLLOWS, 0},
    {"raw::from_raw_parts*", makes_slice, "", FOLLOWS, 0},
    {"Vec::set_len", sets_length, "", FOLLOWS, 0},
    {"*::from_utf8_unchecked*", trusts_text, "", FOLLOWS, 0},
    {NULL, NULL, NULL, 0, 0},
};

// `pattern` has this length, and may end in `*`.
static bool is_like(const char *pattern, size_t length, const char *word) {
    bool is_open = pattern[length - 1] == '*';
    return (is_open || *word == *pattern) && strncmp(pattern, word, length - is_open) == 0 &&
           (is_open || !word[length]);
}

static bool is_among(const char *names, const RustName *name) {
    for (const char *at = names; *at; at += *at == ' ') {
        size_t owner = strcspn(at, ":");
        const char *method = at + owner + strlen("::");
        size_t length = strcspn(method, " ");
        if (is_like(method, length, name->method) &&
            (is_like(at, owner, name->owner) || is_like(at, owner, name->trait)))
            return true;
        at = method + length;
    }
    return false;
}

uint16_t rust_model_for(const RustName *name) {
    for (const Model *model = rust_models; model->names; model++)
        if ((name->is_standard || model->flags & ANYWHERE) && is_among(model->names, name))
            return (uint16_t)(model - rust_models + 1);
    return 0;
}

Trap rust_trap_for(const RustName *name) {
    if (!name->is_standard)
        return TRAP_NONE;
    if (is_among("*::panic_bounds_check *::slice_index_fail *::slice_start_index_len_fail* "
                 "*::slice_end_index_len_fail* *::slice_index_order_fail*",
                 name))
        return TRAP_INDEX;
    return is_among("panicking::* panic_const::* *::unwrap_failed *::expect_failed "
                    "*::handle_alloc_error *::handle_error "
                    "*::capacity_overflow *::slice_error_fail* *::len_mismatch_fail *::panic_* "
                    "*::assert_failed "
                    "*::unreachable_unchecked *::slice_end_index_overflow_fail "
                    "*::slice_start_index_overflow_fail",
                    name)
               ? TRAP_OTHER
               : TRAP_NONE;
}

bool rust_starts_algorithm(const RustName *name) {
    return is_among("*::new* *::default *::digest *::compute *::hash *::from *::encrypt*", name) ||
           weak_algorithm(name->method);
}
