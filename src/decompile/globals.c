// Runs the stages of globals_parts.h, and turns addresses into expressions.
#include "decompile/globals_parts.h"

typedef VEC(Piece *) Pieces;

static void lay_out_once(Globals *g, Piece *piece, Pieces *done) {
    if (!piece || piece->global.symbol.kind != C_GLOBAL || piece->global.symbol.type)
        return;
    globals_lay_out(g, piece);
    VEC_PUSH(&g->arena, *done, piece);
}

static void lay_out_at(Globals *g, uint64_t address, Pieces *done) {
    lay_out_once(g, globals_piece(g, address), done);
    for (uint32_t i = FIRST_FROM(g->anchors, address);
         i < g->anchors.count && g->anchors.at[i].address == address; i++)
        lay_out_once(g, g->anchors.at[i].piece, done);
}

// What the printed functions use, and what the initialisers of that point to.
static void lay_out_reached(Globals *g, const bool *printed, const DataUse *uses, size_t count) {
    Pieces done = {0};
    for (size_t i = 0; i < count; i++)
        if (printed[uses[i].function])
            lay_out_at(g, uses[i].address, &done);
    for (uint32_t i = 0; i < done.count; i++) {
        uint64_t start = done.at[i]->start, end = done.at[i]->end;
        for (uint32_t j = FIRST_FROM(g->image->pointers, start);
             end - start <= LARGEST_SELECTED_OBJECT && j < g->image->pointers.count &&
             g->image->pointers.at[j].address < end;
             j++)
            lay_out_at(g, g->image->pointers.at[j].target, &done);
    }
}

static void lay_out_rest(Globals *g, Piece *piece, bool is_needed) {
    if (piece->global.symbol.type)
        return;
    if (is_needed)
        globals_lay_out(g, piece);
    else
        globals_lay_out_bytes(g, piece);
}

Globals *globals_new(const Program *program, const CSymbol *functions, const DataUse *uses,
                     size_t count, const bool *printed) {
    enum { MANY_ANCHORS = 50000 };
    Globals *g = g_new0(Globals, 1);
    g->program = program;
    g->image = program->image;
    g->types = program->types;
    g->functions = functions;
    g->imports = g_hash_table_new(NULL, NULL);
    g->named = g_hash_table_new(g_str_hash, g_str_equal);
    g->tags = g_hash_table_new(g_str_hash, g_str_equal);
    g->names = identifiers_new(&g->arena);
    globals_find_anchors(g, uses, count);
    globals_find_literals(g);
    globals_name_imports(g);
    globals_find_regions(g);
    globals_find_pieces(g);
    bool needs_all = !printed || g->anchors.count < MANY_ANCHORS;
    if (!needs_all)
        lay_out_reached(g, printed, uses, count);
    VEC_EACH (region, g->regions)
        if (region->kind == REGION_EXPORTED)
            lay_out_rest(g, region->piece, needs_all);
    VEC_EACH (piece, g->pieces)
        lay_out_rest(g, *piece, needs_all);
    globals_name_pieces(g);
    globals_report_literals(g);
    return g;
}

void globals_free(Globals *globals) {
    if (!globals)
        return;
    g_hash_table_destroy(globals->imports);
    g_hash_table_destroy(globals->named);
    g_hash_table_destroy(globals->tags);
    identifiers_free(&globals->names);
    arena_free(&globals->arena);
    g_free(globals);
}

const TypeField *globals_field(const Type *type, uint64_t offset) {
    uint64_t low = 0, high = type->count;
    while (high - low > 1) {
        uint64_t middle = low + (high - low) / 2;
        if (type->fields[middle].offset <= offset)
            low = middle;
        else
            high = middle;
    }
    return &type->fields[low];
}

static const CExpr *number(CTree *tree, uint64_t value, CStyle style) {
    return c_integer(tree, type_int(tree->types, value >> 31 ? 8 : 4, true), value, style);
}

// The element or member of `a` that holds `*offset`, which becomes an offset into that; or NULL.
static const CExpr *step_in(CTree *tree, const CExpr *a, uint64_t *offset) {
    const Type *type = a->type;
    if (type->kind == TYPE_ARRAY &&
        (*offset < type->size || (!type->count && *offset <= INT32_MAX))) {
        uint64_t index = *offset / type->target->size;
        *offset %= type->target->size;
        return c_binary(tree, C_INDEX, a, number(tree, index, C_ANY_BASE));
    }
    const TypeField *field =
        type->kind == TYPE_STRUCT && type->count ? globals_field(type, *offset) : NULL;
    if (!field || *offset - field->offset >= field->type->size)
        return NULL;
    *offset -= field->offset;
    return c_member(tree, a, field);
}

static const CExpr *address_of(CTree *tree, const CExpr *a) {
    bool decays = a->type->kind == TYPE_ARRAY || a->type->kind == TYPE_FUNCTION;
    return decays ? a : c_unary(tree, C_ADDRESS, a);
}

static const CExpr *offset_from(CTree *tree, const CExpr *pointer, int64_t offset) {
    if (!offset)
        return pointer;
    const Type *target =
        pointer->type->kind == TYPE_FUNCTION ? pointer->type : pointer->type->target;
    int64_t step = (int64_t)target->size;
    if (!step || offset % step) {
        const Type *byte = type_char(tree->types);
        byte = target->is_const ? type_const(tree->types, byte) : byte;
        pointer = c_cast(tree, type_pointer(tree->types, byte), pointer);
        step = 1;
    }
    uint64_t distance = offset < 0 ? -(uint64_t)(offset / step) : (uint64_t)(offset / step);
    return c_binary(tree, offset < 0 ? C_SUBTRACT : C_ADD, pointer,
                    number(tree, distance, C_ANY_BASE));
}

// `address`, spelt from the member that holds `base`.
static const CExpr *address_in(CTree *tree, const Piece *piece, uint64_t base, uint64_t address) {
    const CExpr *a = c_symbol(tree, &piece->global.symbol), *inner;
    uint64_t offset = base - piece->global.symbol.address;
    for (bool first = piece->is_group; first || offset; first = false) {
        if (!(inner = step_in(tree, a, &offset)))
            break;
        a = inner;
    }
    offset += address - base;
    if (a->kind == C_INDEX && offset % a->type->size == 0) {
        offset += (uint64_t)a->b->value * a->type->size;
        a = a->a;
    }
    return offset_from(tree, address_of(tree, a), (int64_t)offset);
}

static const CExpr *literal(const Globals *g, CTree *tree, uint64_t address, uint32_t length) {
    size_t available;
    return c_string(tree, (const char *)image_bytes(g->image, address, &available), length);
}

// Windows code may keep the address of its thread's array, which no C initialiser can fill.
static const CExpr *thread_array(const Globals *globals, CTree *tree, uint64_t address) {
    const Image *image = globals->image;
    const ImagePointer *slot =
        image->system == SYSTEM_WINDOWS ? image_pointer(image, address, 1) : NULL;
    const ImageSection *data = slot ? image_section(image, slot->target) : NULL;
    if (!data || data->kind != SECTION_THREAD)
        return NULL;
    const Type *pointer = type_pointer(tree->types, type_void(tree->types));
    CSymbol *helper = ARENA_NEW(tree->arena, CSymbol, 1);
    *helper = (CSymbol){.kind = C_HELPER,
                        .name = "thread_array",
                        .type = type_function(tree->types, pointer, NULL, 0, true),
                        .definition = "static void *thread_array(void *data) {\n"
                                      "    static __thread void *array[1];\n"
                                      "    array[0] = data;\n"
                                      "    return array;\n"
                                      "}\n"};
    const CExpr *argument = globals_address(globals, tree, slot->target, USE_ESCAPES);
    return c_call(tree, c_symbol(tree, helper), &argument, 1);
}

const CExpr *globals_address(const Globals *globals, CTree *tree, uint64_t address, UseKind kind) {
    const CExpr *array = thread_array(globals, tree, address);
    if (array)
        return array;
    const Anchor *anchor = globals_anchor(globals, address, kind);
    for (UseKind other = USE_COMPARED; !anchor && kind > USE_STORE && other > USE_STORE; other--)
        anchor = globals_anchor(globals, address, other);
    if (anchor && anchor->is_literal)
        return literal(globals, tree, address, anchor->length);
    const Piece *piece = anchor ? anchor->piece : NULL;
    if (!piece) {
        address = program_resolve(globals->program, address);
        const Function *function = program_function_at(globals->program, address);
        if (function)
            return c_symbol(tree, &globals->functions[function - globals->program->functions.at]);
        piece = globals_piece(globals, address);
    }
    uint64_t source = anchor && anchor->is_open ? anchor->source.nearest : 0;
    if (piece)
        return address_in(
            tree, piece, source >= piece->start && source < piece->end ? source : address, address);
    const char *text = image_string(globals->image, address);
    if (text && section_has_data(image_section(globals->image, address)))
        return literal(globals, tree, address, (uint32_t)strlen(text));
    return c_integer(tree, type_int(tree->types, globals->image->pointer_size, true), address,
                     C_HEX);
}

const CExpr *globals_object(const Globals *globals, CTree *tree, uint64_t address, unsigned size) {
    const Piece *piece = globals_piece(globals, address);
    if (!piece)
        return NULL;
    const CExpr *a = c_symbol(tree, &piece->global.symbol);
    uint64_t offset = address - piece->global.symbol.address;
    while (a && (a->type->kind == TYPE_ARRAY || a->type->kind == TYPE_STRUCT))
        a = step_in(tree, a, &offset);
    if (!a || offset)
        return NULL;
    bool is_long_double = a->type->kind == TYPE_FLOAT && a->type->size > 8;
    return size == (is_long_double ? 10 : a->type->size) ? a : NULL;
}
