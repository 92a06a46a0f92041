// Gathers the evidence of one function: which values are of a kind, and what is done with them.
#include "decompile/infer.h"

#include "decompile/sum.h"

enum { FARTHEST_MEMBER = 1 << 20 };

typedef struct {
    const Program *program;
    const Body *bodies, *body;
    const IrFunc *f;
    Evidence evidence;
    Unifier unifier;
    const uint32_t *uses;
    uint32_t *address_uses; // by node: as the address of a load or store
} Inference;

// A constant belongs to no class, since it may mean something else at each use.
static Class *class_of(Inference *in, IrRef ref) {
    const IrNode *node = &in->f->nodes[ref];
    if (node->op == IR_CONST || node->op == IR_UNDEF || !node->size)
        return NULL;
    if (!in->evidence.nodes[ref])
        in->evidence.nodes[ref] = class_new(in->unifier.arena, node->size);
    return in->evidence.nodes[ref] = class_root(in->evidence.nodes[ref]);
}

static unsigned flags_of(const Inference *in, IrRef ref) {
    Class *class = in->evidence.nodes[ref];
    return class ? class_root(class)->flags : 0;
}

static void mark(Inference *in, IrRef ref, unsigned flags, int sign) {
    Class *class = class_of(in, ref);
    if (class) {
        class_mark(class, flags);
        class->sign += sign;
    }
}

static void unify(Inference *in, IrRef a, IrRef b) {
    if (ir_op(in->f, b) != IR_CONST)
        class_unify(&in->unifier, class_of(in, a), class_of(in, b));
}

// `ref` is one of the values of `class`.
static void flows_into(Inference *in, Class *class, IrRef ref) {
    const IrNode *node = &in->f->nodes[ref];
    if (node->op == IR_CONST)
        class_root(class)->flags |=
            CLASS_CONSTANT | (node->imm > 1 ? CLASS_WIDE : 0) | (node->imm ? CLASS_COMPUTED : 0);
    class_unify(&in->unifier, class, class_of(in, ref));
}

static void note_location(Inference *in, Class *class, const Location *location, const char *name) {
    if (!class)
        return;
    if (location->type)
        class_declare(&in->unifier, class, location->type);
    class = class_root(class);
    class_mark(class, location->is_float ? CLASS_FLOAT : 0);
    class->name = class->name ? class->name : name;
}

static void add_link(Inference *in, IrRef ref, int32_t callee, int32_t parameter) {
    Class *value = class_of(in, ref);
    const IrNode *node = &in->f->nodes[ref];
    if (callee >= 0 && node->op == IR_CONST && node->imm && node->size == in->f->pointer_size) {
        value = class_new(in->unifier.arena, node->size);
        value->flags = CLASS_COMPUTED;
    }
    if (value && callee >= 0)
        VEC_PUSH(in->unifier.arena, in->evidence.links, (Link){value, callee, parameter});
}

static void note_call(Inference *in, IrRef ref, const IrNode *node) {
    const Site *site = site_of(in->body, node);
    const Prototype *prototype = &site->prototype;
    for (uint32_t i = 0; i < node->c; i++) {
        IrRef argument = ir_list(in->f, ref)[i];
        bool named = i < prototype->named;
        const char *name =
            named && site->library && !site->raw ? site->library->type->fields[i].name : NULL;
        note_location(in, class_of(in, argument), &prototype->parameters.at[i], name);
        if (named)
            add_link(in, argument, site->callee, (int32_t)i);
        // Where the width of an argument is only a guess, its extension says nothing.
        if (!named && ir_op(in->f, argument) == IR_ZEXT &&
            ir_size(in->f, in->f->nodes[argument].a) == 4)
            mark(in, in->f->nodes[argument].a, 0, 1);
    }
    if (node->size) {
        note_location(in, class_of(in, ref), &prototype->results.at[0], NULL);
        add_link(in, ref, site->callee, -1);
    }
    Class *callee = site->target ? NULL : class_of(in, node->a);
    if (!callee)
        return;
    class_mark(callee, CLASS_POINTER | CLASS_CODE);
    if (callee->result)
        class_unify(&in->unifier, callee->result, class_of(in, ref));
    else
        callee->result = class_of(in, ref);
}

static void note_return(Inference *in, IrRef ref, const IrNode *node) {
    for (uint32_t i = 0; i < node->c; i++) {
        note_location(in, class_of(in, ir_list(in->f, ref)[i]), &in->body->prototype.results.at[i],
                      NULL);
        flows_into(in, in->evidence.results[i], ir_list(in->f, ref)[i]);
    }
}

static void note_address(Inference *in, IrRef ref, const IrNode *node) {
    const Program *program = in->program;
    mark(in, ref, CLASS_POINTER, 0);
    const char *text = image_string(program->image, node->imm);
    if (text && in->uses[ref] > in->address_uses[ref] && g_ascii_isprint(text[0]) && text[1] &&
        image_section(program->image, node->imm)->kind == SECTION_DATA &&
        !image_pointer(program->image, node->imm, 1))
        class_declare(&in->unifier, class_of(in, ref),
                      type_pointer(program->types, type_char(program->types)));
}

static void note_arithmetic(Inference *in, IrRef ref, const IrNode *node, int sign) {
    mark(in, ref, CLASS_NUMBER, sign);
    unify(in, ref, node->a);
    if (ir_ops[node->op].operands == 2 && (node->op < IR_SHL || node->op > IR_ROTL))
        unify(in, ref, node->b);
}

static void note_choice(Inference *in, IrRef ref, const IrNode *node) {
    for (uint32_t i = node->op == IR_SELECT; i < ir_operand_count(node); i++) {
        IrRef input = ir_operand(in->f, node, i);
        flows_into(in, class_of(in, ref), input);
        if (node->op == IR_PHI && ir_place(in->f, input).base == ref && input != ref)
            mark(in, ref, CLASS_STEPPED, 0);
    }
}

// Whether the operands are taken as bits or as quantities.
static void note_manner(Inference *in, IrRef ref, const IrNode *node) {
    if (node->size < 4 || (node->op != IR_MUL && (node->op < IR_AND || node->op > IR_ROTL)))
        return;
    const IrNode *b = &in->f->nodes[node->b];
    unsigned flags = 0;
    if (node->op == IR_MUL)
        flags = b->op == IR_CONST && bits_is_power_of_two(b->imm) ? 0 : CLASS_RECKONED;
    else if (b->op != IR_CONST || node->op == IR_OR || node->op == IR_XOR || node->op == IR_ROTL)
        flags = CLASS_BITS;
    mark(in, ref, flags, 0);
    mark(in, node->a, flags, 0);
    if (node->op <= IR_XOR)
        mark(in, node->b, flags, 0);
}

static void note_node(Inference *in, IrRef ref) {
    const IrFunc *f = in->f;
    const IrNode *node = &f->nodes[ref];
    unsigned properties = ir_properties(f, node);
    bool is_word = node->size == f->pointer_size;
    for (unsigned i = 0; properties & IR_FLOAT_IN && i < ir_ops[node->op].operands; i++)
        mark(in, node->in[i], CLASS_FLOAT, 0);
    if (properties & IR_FLOAT_OUT)
        mark(in, ref, CLASS_FLOAT, 0);
    if (node->size == 1 && node->op != IR_PHI && node->op != IR_SELECT &&
        (ir_maybe_ones(f, ref) > 1 || node->op == IR_PARAM))
        mark(in, ref, CLASS_WIDE, 0);
    if (is_word && (node->op == IR_ADD || node->op == IR_SUB))
        mark(in, ref, CLASS_COMPUTED | CLASS_SUMMED, 0);
    bool computes = !(properties & (IR_PINNED | IR_EXIT)) && node->op != IR_SELECT &&
                    node->op != IR_EQ && node->op != IR_NE;
    for (unsigned i = 0; computes && i < ir_ops[node->op].operands; i++)
        mark(in, node->in[i], CLASS_COMPUTED, 0);
    note_manner(in, ref, node);
    switch (node->op) {
    case IR_PARAM:
        class_unify(&in->unifier, in->evidence.parameters[node->imm - 1], class_of(in, ref));
        break;
    case IR_ADDR: note_address(in, ref, node); break;
    case IR_FRAME:
    case IR_ALLOCA: mark(in, ref, CLASS_POINTER, 0); break;
    case IR_PHI:
    case IR_SELECT: note_choice(in, ref, node); break;
    case IR_CALL: note_call(in, ref, node); break;
    case IR_RETURN: note_return(in, ref, node); break;
    case IR_RESULT:
        note_location(in, class_of(in, ref),
                      &site_of(in->body, &f->nodes[node->a])->prototype.results.at[node->imm - 1],
                      NULL);
        add_link(in, ref, site_of(in->body, &f->nodes[node->a])->callee, -(int32_t)node->imm);
        break;
    case IR_ADD:
    case IR_SUB:
        if (node->op == IR_SUB && flags_of(in, node->a) & flags_of(in, node->b) & CLASS_POINTER)
            mark(in, ref, CLASS_NUMBER, 0);
        else if (!is_word ||
                 (flags_of(in, node->a) & CLASS_NUMBER &&
                  (ir_op(f, node->b) == IR_CONST || flags_of(in, node->b) & CLASS_NUMBER)))
            note_arithmetic(in, ref, node, 0);
        break;
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_NOT:
    case IR_NEG:
        // Pointers are masked and negated too.
        if (is_word)
            mark(in, ref, CLASS_NUMBER, 0);
        else
            note_arithmetic(in, ref, node, 0);
        break;
    case IR_MUL:
    case IR_SHL: note_arithmetic(in, ref, node, 0); break;
    case IR_UDIV:
    case IR_UREM:
    case IR_UMULH:
    case IR_LSHR:
    case IR_ROTL: note_arithmetic(in, ref, node, -1); break;
    case IR_SDIV:
    case IR_SREM:
    case IR_SMULH:
    case IR_ASHR: note_arithmetic(in, ref, node, 1); break;
    case IR_ZEXT:
    case IR_UTOF:
    case IR_SEXT:
    case IR_STOF:
        mark(in, node->a, 0, node->op == IR_SEXT || node->op == IR_STOF ? 1 : -1);
        mark(in, ref, properties & IR_FLOAT_OUT ? 0 : CLASS_NUMBER, 0);
        break;
    case IR_FTOS:
    case IR_FTOU:
    case IR_POPCNT:
    case IR_CLZ:
    case IR_CTZ: mark(in, ref, CLASS_NUMBER, 0); break;
    case IR_BSWAP: note_arithmetic(in, ref, node, -1); break;
    case IR_EXTRACT:
        // What is cut from an unsigned number is most likely unsigned too.
        if (node->size == 4 && in->evidence.nodes[node->a] &&
            class_root(in->evidence.nodes[node->a])->sign < 0 && ir_op(f, node->a) != IR_CALL)
            mark(in, ref, 0, -1);
        break;
    case IR_SLT:
    case IR_SLE:
        mark(in, node->a, CLASS_NUMBER, 1);
        mark(in, node->b, CLASS_NUMBER, 1);
        break;
    case IR_ULT:
    case IR_ULE:
        // A range test says nothing of its subject.
        if (ir_op(f, node->a) != IR_ADD || ir_op(f, node->b) != IR_CONST) {
            mark(in, node->a, 0, -1);
            mark(in, node->b, 0, -1);
        }
        break;
    case IR_SWITCH: mark(in, node->a, CLASS_NUMBER, 0); break;
    case IR_INTRINSIC: mark(in, ref, 0, node->size > f->pointer_size ? -1 : 0); break;
    case IR_COPY: mark(in, node->b, CLASS_POINTER, 0); // fallthrough
    case IR_FILL:
    case IR_ATOMIC:
    case IR_CAS: mark(in, node->a, CLASS_POINTER, 0); break;
    default: break;
    }
}

// How likely a term is to be the pointer in its sum; 0 if it is not.
static int pointer_rank(const Inference *in, Term term) {
    IrOp op = ir_op(in->f, term.ref);
    unsigned flags = flags_of(in, term.ref);
    if (term.scale != 1 || op == IR_CONST || op == IR_UNDEF)
        return 0;
    if (flags & CLASS_POINTER)
        return op == IR_ADDR || op == IR_FRAME ? 4 : 3;
    return flags & CLASS_NUMBER ? 0 : flags & CLASS_CONSTANT ? 1 : 2;
}

// Takes the pointer out of the sum. Unless `guess`, there must be just one best candidate.
static IrRef take_base(const Inference *in, Sum *sum, bool guess) {
    unsigned best = 0, ties = 0;
    int best_rank = 0;
    for (unsigned i = 0; i < sum->count; i++) {
        int rank = pointer_rank(in, sum->terms[i]);
        ties = rank > best_rank ? 0 : ties + (rank == best_rank);
        best = rank > best_rank ? i : best;
        best_rank = MAX(best_rank, rank);
    }
    if (!best_rank && guess && sum->count == 1 && sum->terms[0].scale == 1 &&
        class_of((Inference *)in, sum->terms[0].ref))
        return sum_remove(sum, 0);
    return best_rank && (guess || !ties) ? sum_remove(sum, best) : 0;
}

// Returns whether it found the pointer.
static bool note_access(Inference *in, IrRef ref, bool guess) {
    const IrFunc *f = in->f;
    const IrNode *node = &f->nodes[ref];
    Sum sum = sum_split(f, node->a, NULL, NULL);
    IrRef base = take_base(in, &sum, guess), value = node->op == IR_LOAD ? ref : node->b;
    if (!base)
        return false;
    uint64_t stride = sum_stride(&sum);
    Member member = {0, ir_size(f, value), node->op == IR_LOAD, .value = class_of(in, value)};
    member.value = member.value ? member.value : class_new(in->unifier.arena, member.size);
    if (base != node->a && in->uses[node->a] > 1)
        class_access(&in->unifier, class_of(in, node->a), member);
    for (unsigned i = 0; i < sum.count; i++)
        if (!(flags_of(in, sum.terms[i].ref) & CLASS_POINTER))
            mark(in, sum.terms[i].ref, CLASS_NUMBER, 0);
    Class *pointer = class_of(in, base);
    class_mark(pointer, CLASS_POINTER);
    if (magnitude(sum.offset) >= FARTHEST_MEMBER || stride >= FARTHEST_MEMBER)
        return true;
    if (ir_op(f, base) == IR_FRAME && !stride) {
        const Frame *frame = &in->body->frame;
        const Extent *object = frame_object(frame, (int64_t)f->nodes[base].imm);
        Member slot = member;
        slot.offset = (int32_t)((int64_t)f->nodes[base].imm - object->start);
        class_access(&in->unifier, in->evidence.objects[object - frame->objects.at], slot);
        pointer = class_of(in, base);
    }
    // An index that counts bytes, over wider elements, has no scale.
    pointer->stride = common_divisor(pointer->stride, stride ? MAX(stride, member.size) : 0);
    member.offset = (int32_t)sum.offset;
    member.indexed = stride;
    class_access(&in->unifier, pointer, member);
    return true;
}

static void note_sum(Inference *in, IrRef ref) {
    Sum sum = sum_split(in->f, ref, NULL, NULL);
    int added = 0, subtracted = 0;
    for (unsigned i = 0; i < sum.count; i++)
        *(sum.terms[i].scale > 0 ? &added : &subtracted) +=
            flags_of(in, sum.terms[i].ref) & CLASS_POINTER;
    if (subtracted && added <= subtracted)
        mark(in, ref, CLASS_NUMBER, 0);
    IrRef base = take_base(in, &sum, false);
    for (unsigned i = 0; i < sum.count; i++) {
        Term term = sum.terms[i];
        if (term.scale != -1 || (flags_of(in, term.ref) & CLASS_NUMBER) ||
            (flags_of(in, ref) & CLASS_POINTER && !(flags_of(in, term.ref) & CLASS_POINTER)))
            continue;
        // The distance between two pointers.
        if (base && sum.count == 1 && (flags_of(in, term.ref) | flags_of(in, ref)) & CLASS_KINDS)
            unify(in, base, term.ref);
        else if (base && sum.count == 1 && class_of(in, term.ref))
            VEC_PUSH(in->unifier.arena, in->evidence.differences,
                     (Difference){class_of(in, ref), class_of(in, base), class_of(in, term.ref)});
        if (sum.count == 1)
            return;
    }
    uint64_t stride = sum_stride(&sum);
    if (base && stride < FARTHEST_MEMBER && magnitude(sum.offset) < FARTHEST_MEMBER)
        VEC_PUSH(in->unifier.arena, in->evidence.derivations,
                 (Derivation){class_of(in, ref), class_of(in, base), stride, (int32_t)sum.offset});
}

// `to` is the address of a member.
static void add_pointed_member(Unifier *unifier, Class *from, const Class *to, int32_t offset) {
    Member member = to->members.at[0];
    member.offset = offset;
    member.indexed = false;
    if (!from->declared)
        class_access(unifier, from, member);
}

static void derive(Unifier *unifier, Derivation derivation) {
    Class *to = class_root(derivation.to), *from = class_root(derivation.from);
    uint32_t step = common_divisor(derivation.stride, magnitude(derivation.offset));
    if (!((to->flags | from->flags) & CLASS_POINTER)) {
        if ((to->flags | from->flags) & CLASS_NUMBER)
            class_unify(unifier, to, from);
        return;
    }
    if ((to->flags | from->flags) & (CLASS_NUMBER | CLASS_FLOAT))
        return;
    to->flags |= CLASS_POINTER;
    from->flags |= CLASS_POINTER | CLASS_MOVED;
    // A step in bytes over wider elements says nothing of them.
    bool settled = unifier->across_functions && to->members.count;
    if (to == from && !settled && (step > 1 || !derivation.stride || !to->members.count))
        to->stride = common_divisor(to->stride, step);
    else if (!from->members.count && !from->stride && derivation.stride > 1)
        from->stride = derivation.stride;
    class_settle(unifier, to);
    class_settle(unifier, from);
    to = class_root(to);
    from = class_root(from);
    const Class *array = from->stride ? from : to;
    uint32_t element = array->members.count ? array->members.at[0].size : array->stride;
    if (array->stride && (step % array->stride == 0 ||
                          (step % element == 0 && array->members.count * element == array->stride)))
        class_unify(unifier, from, to);
    else if (!derivation.stride && derivation.offset > 0 && !from->stride && to != from &&
             to->members.count == 1 && !to->members.at[0].offset && !(from->flags & CLASS_FRAME))
        add_pointed_member(unifier, from, to, derivation.offset);
    if (unifier->across_functions && to->flags & CLASS_TEXT && to->members.count &&
        !derivation.stride && derivation.offset > 0)
        class_add_text(unifier, class_root(from), derivation.offset, to->members.at->value);
}

void infer_derive(Unifier *unifier, const Evidence *evidence) {
    for (uint32_t i = evidence->derivations.count; i-- > 0;)
        derive(unifier, evidence->derivations.at[i]);
    VEC_EACH (derivation, evidence->derivations)
        derive(unifier, *derivation);
}

void infer_differences(Unifier *unifier, const Evidence *evidence) {
    VEC_EACH (each, evidence->differences) {
        Class *result = class_root(each->result), *less = class_root(each->less);
        if (less->flags & CLASS_POINTER ||
            !(less->flags & CLASS_NUMBER || result->flags & CLASS_POINTER)) {
            class_unify(unifier, each->base, less);
            continue;
        }
        class_mark(less, CLASS_NUMBER);
        derive(unifier, (Derivation){result, each->base, 1, 0});
    }
}

static void add_mention(Inference *in, IrRef ref, UseKind kind, uint64_t extent, Class *value) {
    const IrNode *node = &in->f->nodes[ref];
    if (node->aux) {
        kind = USE_INDEXED;
        extent = 0;
    }
    VEC_PUSH(in->unifier.arena, in->evidence.mentions,
             (Mention){ir_base(node), extent, kind, class_of(in, ref), value, 0, false});
}

// The address from which a loop steps `ref`, or 0.
static uint64_t stepped_from(const IrFunc *f, IrRef ref, bool stepped, unsigned depth) {
    const IrNode *node = &f->nodes[ref];
    if (node->op == IR_ADDR || !depth)
        return node->op == IR_ADDR && stepped ? ir_base(node) : 0;
    if (node->op == IR_ADD)
        return stepped_from(f, node->a, true, depth - 1);
    if (node->op != IR_PHI || node->c != 2)
        return 0;
    const IrRef *inputs = ir_list(f, ref);
    for (unsigned i = 0; i < 2; i++)
        if (ir_place(f, inputs[i]).base == ref)
            return stepped_from(f, inputs[!i], true, depth - 1);
    return 0;
}

// How many bytes a library function reads of a constant string that it is given, or 0.
static uint64_t text_extent(const Inference *in, const IrNode *call, uint32_t argument,
                            uint64_t address) {
    const Site *site = site_of(in->body, call);
    const LibraryEntry *library = site->raw ? NULL : site->library;
    const char *text = library ? image_string(in->f->image, address) : NULL;
    const Type *type = text ? site->prototype.parameters.at[argument].type : NULL;
    if (!type || type->kind != TYPE_POINTER || type->target->size != 1)
        return 0;
    const LibraryReach *reach =
        argument < site->prototype.named ? &library->reaches[argument] : NULL;
    bool is_text = reach ? reach->kind == REACH_STRING && (!reach->returned || library->translates)
                         : library->format == FORMAT_PRINTF;
    return is_text ? strlen(text) + 1 : 0;
}

// Whether a loop steps the phi by more than a character.
static bool strides(const IrFunc *f, IrRef phi) {
    for (uint32_t i = 0; ir_op(f, phi) == IR_PHI && i < f->nodes[phi].c; i++) {
        IrPlace next = ir_place(f, ir_list(f, phi)[i]);
        if (next.base == phi && next.offset > 1)
            return true;
    }
    return false;
}

// Whether the operand is only compared, or read below. `span` is that of all its uses together.
static bool is_end(const Inference *in, const IrNode *user, uint32_t operand, Span span) {
    const Site *site = user->op == IR_CALL ? site_of(in->body, user) : NULL;
    if (user->op == IR_ADD || user->op == IR_SUB || (site && !operand))
        return false;
    if (site && site->callee >= 0 && operand <= site->prototype.named)
        span = in->bodies[site->callee].parameter_spans[operand - 1];
    return span.high <= 0 && (span.low < 0 || span.flags & SPAN_COMPARED);
}

// `spans` gives, by node, 1 + its place among the body's addresses.
static void note_mention(Inference *in, IrRef user, uint32_t operand, const uint32_t *spans) {
    const IrFunc *f = in->f;
    const IrNode *node = &f->nodes[user];
    IrRef ref = ir_operand(f, node, operand);
    Span span = in->body->addresses.at[spans[ref] - 1].span;
    uint64_t text =
        node->op == IR_CALL && operand ? text_extent(in, node, operand - 1, f->nodes[ref].imm) : 0;
    if (operand == 0 && (node->op == IR_LOAD || node->op == IR_STORE)) {
        IrRef value = node->op == IR_LOAD ? user : node->b;
        Class *class = class_of(in, value);
        class = class ? class : class_new(in->unifier.arena, ir_size(f, value));
        class->flags |= CLASS_WIDE;
        add_mention(in, ref, node->op == IR_LOAD ? USE_LOAD : USE_STORE, ir_size(f, value), class);
    } else if (operand == 0 && (node->op == IR_ATOMIC || node->op == IR_CAS)) {
        add_mention(in, ref, USE_STORE, node->size, NULL);
    } else if (ir_ops[node->op].properties & IR_BOOLEAN || (node->op == IR_SUB && operand == 1)) {
        add_mention(in, ref, USE_COMPARED, 0, NULL);
        in->evidence.mentions.at[in->evidence.mentions.count - 1].partner =
            operand < 2 && !f->nodes[ref].aux ? stepped_from(f, node->in[!operand], false, 6) : 0;
    } else if (text) {
        add_mention(in, ref, USE_ESCAPES, text, NULL);
    } else if (!f->nodes[ref].aux && is_end(in, node, operand, span)) {
        add_mention(in, ref, USE_ESCAPES, 0, NULL);
        in->evidence.mentions.at[in->evidence.mentions.count - 1].is_end = true;
    } else if (node->op != IR_CALL || operand) {
        bool sums = node->op == IR_ADD || node->op == IR_SUB;
        bool bounded = !(span.flags & SPAN_UNBOUNDED) && span.low >= 0;
        // Code that steps back from a string's start has first stepped forward.
        const char *string = image_string(f->image, f->nodes[ref].imm);
        bool backward = (span.low < 0 || span.flags & SPAN_BACKWARD) &&
                        !(string && globals_is_text(string) && (*string || span.sizes <= 1));
        if (sums || backward || strides(f, user)) {
            add_mention(in, ref, USE_INDEXED, 0, NULL);
            in->evidence.mentions.at[in->evidence.mentions.count - 1].is_end =
                sums && span.flags & SPAN_BACKWARD;
        }
        if (!sums || span.flags & SPAN_ESCAPES)
            add_mention(in, ref, USE_ESCAPES, bounded ? (uint64_t)span.high : 0, NULL);
    }
}

static void find_mentions(Inference *in, Arena *scratch) {
    const IrFunc *f = in->f;
    uint32_t *spans = ARENA_NEW(scratch, uint32_t, f->count), seen = 0;
    for (IrRef ref = 1; ref < f->count; ref++)
        if (in->uses[ref] && ir_op(f, ref) == IR_ADDR)
            spans[ref] = ++seen;
    for (IrRef ref = 1; seen && ref < f->count; ref++)
        for (uint32_t i = 0; in->uses[ref] && i < ir_operand_count(&f->nodes[ref]); i++)
            if (spans[ir_operand(f, &f->nodes[ref], i)])
                note_mention(in, ref, i, spans);
}

static void add_outer_classes(Inference *in) {
    Arena *arena = in->unifier.arena;
    Evidence *evidence = &in->evidence;
    const Prototype *prototype = &in->body->prototype;
    evidence->nodes = ARENA_NEW(arena, Class *, in->f->count);
    evidence->parameters = ARENA_NEW(arena, Class *, prototype->parameters.count);
    evidence->objects = ARENA_NEW(arena, Class *, in->body->frame.objects.count);
    for (uint32_t i = 0; i < prototype->parameters.count; i++) {
        evidence->parameters[i] = class_new(arena, prototype->parameters.at[i].size);
        evidence->parameters[i]->flags = CLASS_WIDE;
        note_location(in, evidence->parameters[i], &prototype->parameters.at[i], NULL);
    }
    evidence->results = ARENA_NEW(arena, Class *, prototype->results.count);
    for (uint32_t i = 0; i < prototype->results.count; i++) {
        evidence->results[i] = class_new(arena, prototype->results.at[i].size);
        note_location(in, evidence->results[i], &prototype->results.at[i], NULL);
    }
    for (uint32_t i = 0; i < in->body->frame.objects.count; i++) {
        evidence->objects[i] = class_new(arena, in->f->pointer_size);
        evidence->objects[i]->flags = CLASS_FRAME;
    }
}

// The hidden parameter, which callers join with their room, points to what the function builds.
static void describe_result(Inference *in) {
    const Extent *room = infer_result_room(in->body);
    if (!room)
        return;
    Class *pointer = in->evidence.parameters[in->body->prototype.hidden - 1];
    class_mark(class_root(pointer), CLASS_POINTER);
    VEC_EACH (member, in->evidence.objects[room - in->body->frame.objects.at]->members)
        class_access(&in->unifier, pointer, *member);
}

const Extent *infer_result_room(const Body *body) {
    const IrFunc *f = body->f;
    for (uint32_t i = 0; body->prototype.hidden && i < f->blocks.count; i++) {
        IrRef exit = f->blocks.at[i].exit;
        if (ir_op(f, exit) != IR_RETURN || ir_op(f, ir_list(f, exit)[0]) != IR_FRAME)
            continue;
        int64_t start = (int64_t)f->nodes[ir_list(f, exit)[0]].imm;
        const Extent *room = frame_object(&body->frame, start);
        bool is_whole = room->start == start && room->end == start + body->prototype.result_bytes;
        return is_whole ? room : NULL;
    }
    return NULL;
}

static Class **keep_classes(Arena *arena, Class **classes, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        classes[i] = class_keep(arena, classes[i]);
    return arena_copy(arena, classes, count * sizeof(Class *));
}

// Most classes have been merged into others by now, and need not outlive the function's scratch.
static void keep_evidence(Evidence *e, const Body *body, Arena *arena) {
    e->parameters = keep_classes(arena, e->parameters, body->prototype.parameters.count);
    e->results = keep_classes(arena, e->results, body->prototype.results.count);
    e->objects = keep_classes(arena, e->objects, body->frame.objects.count);
    e->nodes = keep_classes(arena, e->nodes, body->f->count);
    VEC_EACH (derivation, e->derivations) {
        derivation->to = class_keep(arena, derivation->to);
        derivation->from = class_keep(arena, derivation->from);
    }
    VEC_EACH (difference, e->differences) {
        difference->result = class_keep(arena, difference->result);
        difference->base = class_keep(arena, difference->base);
        difference->less = class_keep(arena, difference->less);
    }
    VEC_EACH (link, e->links)
        link->value = class_keep(arena, link->value);
    VEC_EACH (mention, e->mentions) {
        mention->pointer = class_keep(arena, mention->pointer);
        mention->value = class_keep(arena, mention->value);
    }
    VEC_COPY(arena, e->derivations);
    VEC_COPY(arena, e->differences);
    VEC_COPY(arena, e->links);
    VEC_COPY(arena, e->mentions);
}

Evidence infer_function(const Analysis *analysis, const Body *body, Arena *arena, Arena *scratch) {
    const Program *program = analysis->program;
    IrFunc view = *body->f;
    const IrFunc *f = &view;
    view.arena = scratch;
    Inference *in = &(Inference){.program = program,
                                 .bodies = analysis->bodies,
                                 .body = body,
                                 .f = f,
                                 .unifier = {.arena = scratch, .types = program->types},
                                 .uses = ir_count_uses(f),
                                 .address_uses = ARENA_NEW(scratch, uint32_t, f->count)};
    IrRefs accesses = {0}, unclear = {0};
    add_outer_classes(in);
    for (IrRef ref = 1; ref < f->count; ref++) {
        if (in->uses[ref] && (ir_op(f, ref) == IR_LOAD || ir_op(f, ref) == IR_STORE)) {
            in->address_uses[f->nodes[ref].a]++;
            VEC_PUSH(scratch, accesses, ref);
        }
    }
    for (IrRef ref = 1; ref < f->count; ref++)
        if (in->uses[ref])
            note_node(in, ref);
    VEC_EACH (ref, accesses)
        if (!note_access(in, *ref, false))
            VEC_PUSH(scratch, unclear, *ref);
    VEC_EACH (ref, unclear)
        note_access(in, *ref, true);
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        if (!in->uses[ref])
            continue;
        if (node->op >= IR_EQ && node->op <= IR_ULE && ir_size(f, node->a) == f->pointer_size)
            unify(in, node->a, node->b);
        if ((node->op == IR_ADD || node->op == IR_SUB) && node->size == f->pointer_size &&
            in->uses[ref] > in->address_uses[ref])
            note_sum(in, ref);
    }
    if (analysis->convention->passes_vectors)
        infer_vectors(f, in->uses, &in->evidence);
    describe_result(in);
    infer_derive(&in->unifier, &in->evidence);
    for (IrRef ref = 1; ref < f->count; ref++)
        if (in->evidence.nodes[ref])
            class_settle(&in->unifier, in->evidence.nodes[ref]);
    find_mentions(in, scratch);
    keep_evidence(&in->evidence, body, arena);
    return in->evidence;
}
