// Gives each object of the frame a variable: a scalar, an array, or a struct of both.
#include "decompile/lower.h"

// A place in an object that is accessed, or that a pointer starts from.
typedef struct {
    int64_t offset;
    const Type *type;
    bool runs; // more of the type may follow
    bool loaded;
} Piece;
typedef VEC(Piece) Pieces;

static const Type *element_at(const Lowering *l, IrRef pointer, Span span) {
    const Type *type = lower_type(l, pointer);
    const Type *target = type->kind == TYPE_POINTER ? type->target : NULL;
    if (target && target->size && target->kind != TYPE_BOOL)
        return type_unqualified(l->types, target);
    unsigned size = span.sizes & -span.sizes;
    return size == 16 ? type_float(l->types, 10) : size ? lower_int(l, size, true) : NULL;
}

static int by_offset(const void *left, const void *right) {
    const Piece *a = left, *b = right;
    return a->offset != b->offset ? (a->offset > b->offset) - (a->offset < b->offset)
                                  : b->runs - a->runs;
}

// Whether the piece's struct fits in the object, and has a field for each access within it.
static bool explains(const Piece *piece, const Piece *end, Extent object) {
    const Type *type = piece->type;
    const TypeField *field = type->fields, *last = field + type->count;
    for (const Piece *next = piece + 1;
         next != end && next->offset < piece->offset + (int64_t)type->size; next++) {
        uint64_t offset = next->offset - piece->offset;
        while (field != last && field->offset + field->type->size <= offset)
            field++;
        if (!next->runs && (field == last || field->offset > offset))
            return false;
    }
    return piece->offset + (int64_t)type->size <= object.end - object.start;
}

// By object, in order of offset.
static Pieces *find_pieces(const Lowering *l) {
    const IrFunc *f = l->f;
    const Frame *frame = &l->body->frame;
    Pieces *pieces = ARENA_NEW(f->arena, Pieces, frame->objects.count);
    const AddressUse *use = l->body->pointers.at, *end = use + l->body->pointers.count;
    for (IrRef ref = 1; use != end; ref++) {
        if (ir_op(f, ref) != IR_FRAME || f->nodes[ref].imm != use->address)
            continue;
        const Extent *object = frame_object(frame, (int64_t)use->address);
        Span span = use++->span;
        if (span.flags & SPAN_UNBOUNDED || span.high > span.sizes)
            VEC_PUSH(f->arena, pieces[object - frame->objects.at],
                     (Piece){(int64_t)f->nodes[ref].imm - object->start, element_at(l, ref, span),
                             true, false});
    }
    for (uint32_t i = 0; i < frame->objects.count; i++) {
        VEC_EACH (member, l->evidence->objects[i]->members)
            VEC_PUSH(f->arena, pieces[i],
                     (Piece){member->offset, class_type(l->types, member->value), false,
                             member->loaded});
        if (pieces[i].count)
            qsort(pieces[i].at, pieces[i].count, sizeof(Piece), by_offset);
        VEC_EACH (piece, pieces[i])
            if (piece->type && piece->type->kind == TYPE_STRUCT &&
                !explains(piece, piece_end, frame->objects.at[i]))
                piece->type = NULL;
    }
    return pieces;
}

static bool alike(const Type *a, const Type *b) {
    return a->size == b->size && a->kind == b->kind && (a->kind != TYPE_STRUCT || a == b);
}

static const Type *repeated(const Lowering *l, const Type *element, uint64_t count) {
    return count == 1 ? element : type_array(l->types, element, count);
}

// The type that every piece has, or NULL.
static const Type *uniform(const Lowering *l, const Pieces *pieces) {
    const Type *element = NULL;
    VEC_EACH (piece, *pieces)
        if (piece->type && (!element || (piece->runs && piece->type->size < element->size)))
            element = piece->type;
    if (!element)
        return type_char(l->types);
    VEC_EACH (piece, *pieces) {
        // Arrays are often filled several elements at a time.
        bool covers = piece->type && !piece->runs &&
                      !(piece->loaded && l->body->frame.unoptimised) &&
                      piece->type->kind == TYPE_INT && piece->type->size > element->size &&
                      pieces->at[0].runs && pieces->at[0].type == element;
        if (piece->offset % (int64_t)element->size ||
            (piece->type && !alike(piece->type, element) && !covers))
            return NULL;
    }
    return element;
}

static const Type *struct_of(const Lowering *l, const Pieces *pieces, uint32_t index,
                             int64_t size) {
    Arena *arena = l->f->arena;
    VEC(TypeField) fields = {0};
    int64_t end = 0, align = 1;
    VEC_EACH (piece, *pieces) {
        const Type *type = piece->type ? piece->type : type_char(l->types);
        if (piece->offset % type->align || piece->offset + (int64_t)type->size > size)
            type = type_char(l->types);
        if (piece->offset < end || piece->offset >= size)
            continue;
        int64_t limit = piece->runs ? size : piece->offset + (int64_t)type->size;
        for (const Piece *next = piece + 1; next != piece_end && next->offset < limit; next++)
            if (next->offset >= piece->offset + (int64_t)type->size &&
                (next->runs || !alike(next->type, type)))
                limit = next->offset;
        type = repeated(l, type, (limit - piece->offset) / type->size);
        const char *name = arena_printf(arena, "field_%x", (unsigned)piece->offset);
        VEC_PUSH(arena, fields, (TypeField){name, type, piece->offset});
        end = piece->offset + (int64_t)type->size;
        align = MAX(align, type->align);
    }
    if (fields.count == 1 && (int64_t)fields.at->type->size == size)
        return fields.at->type;
    const Type *type =
        type_guessed_struct(l->types, arena_printf(arena, "frame_%" G_GINT64_MODIFIER "x_%u",
                                                   l->f->address, index + 1));
    type_define(l->types, type, fields.at, fields.count, (size + align - 1) / align * align);
    return type;
}

// After a longjmp, only what is in memory has its latest value.
static void keep_in_memory(Lowering *l, CVariable *variable) {
    const CExpr *address = c_unary(l->tree, C_ADDRESS, c_variable(l->tree, variable));
    const CExpr *call = call_builtin(
        l, "keep_in_memory",
        "#define keep_in_memory(object) __asm__ volatile(\"\" : : \"r\"(object) : \"memory\")\n",
        type_void(l->types), &address, 1);
    VEC_PUSH(l->tree->arena, l->first.steps, (CStep){call, l->f->address});
}

void lower_frame(Lowering *l) {
    const Frame *frame = &l->body->frame;
    const Pieces *pieces = find_pieces(l);
    l->objects = ARENA_NEW(l->f->arena, CVariable *, frame->objects.count);
    for (uint32_t i = 0; i < frame->objects.count; i++) {
        int64_t size = frame->objects.at[i].end - frame->objects.at[i].start;
        const Type *element = uniform(l, &pieces[i]);
        const Type *type = element
                               ? repeated(l, element, (size + element->size - 1) / element->size)
                               : struct_of(l, &pieces[i], i, size);
        const Type *result = l->out.function.symbol->type->target;
        if (&frame->objects.at[i] == infer_result_room(l->body) && result->count > 1)
            type = result;
        type = call_list_type(l, i, type);
        const char *stem = type->kind == TYPE_STRUCT  ? "local"
                           : type->kind != TYPE_ARRAY ? "v"
                           : type->target->size == 1  ? "buffer"
                                                      : "array";
        CVariable *variable = l->objects[i] = lower_new_variable(l, type, stem);
        variable->in_memory = true;
        if (frame->frozen)
            keep_in_memory(l, variable);
        if (l->f->frame_alignment > IR_FRAME_ALIGNMENT)
            variable->align = l->f->frame_alignment;
    }
}

static bool is_in_loop(const IrFunc *f, uint32_t block) {
    bool *seen = ARENA_NEW(f->arena, bool, f->blocks.count);
    Indices stack = {0};
    VEC_PUSH(f->arena, stack, block);
    while (stack.count) {
        const IrBlock *next = &f->blocks.at[stack.at[--stack.count]];
        VEC_EACH (to, next->successors) {
            if (!seen[*to])
                VEC_PUSH(f->arena, stack, *to);
            seen[*to] = true;
        }
    }
    return seen[block];
}

// Nothing frees what alloca gives, so an array that a loop declares uses its room again.
const CExpr *lower_allocation(Lowering *l, IrRef ref) {
    const IrNode *node = &l->f->nodes[ref];
    const Type *pointer = type_pointer(l->types, type_void(l->types));
    const CExpr *arguments[3] = {lower_bits(l, node->a).expr};
    if (!node->aux || !is_in_loop(l->f, l->point.block))
        return call_builtin(l, "__builtin_alloca", NULL, pointer, arguments, 1);
    for (unsigned i = 1; i < 3; i++) {
        const Type *type = i == 1 ? pointer : lower_int(l, node->size, false);
        CVariable *variable = lower_new_variable(l, type, i == 1 ? "room" : "capacity");
        variable->in_memory = true;
        arguments[i] = c_variable(l->tree, variable);
        const CExpr *clear =
            c_binary(l->tree, C_ASSIGN, arguments[i], c_integer(l->tree, type, 0, C_ANY_BASE));
        VEC_PUSH(l->tree->arena, l->first.steps, (CStep){clear, l->f->address});
    }
    return call_builtin(l, "alloca_again",
                        "#define alloca_again(size, room, capacity) \\\n"
                        "    ({ unsigned long size_ = (size); \\\n"
                        "       size_ > capacity ? room = __builtin_alloca(capacity = size_ + "
                        "size_ / 4) : room; })\n",
                        pointer, arguments, 3);
}
