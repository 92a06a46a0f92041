// Merging classes, and the layout of what they point to.
#include "decompile/class.h"

#include "decompile/sum.h"

enum { LIBRARY_VOTES = 2, TEXT_VOTES = 64, MOST_VOTES = 1 << 20, WORD = 8 };

Class *class_new(Arena *arena, unsigned size) {
    Class *class = ARENA_NEW(arena, Class, 1);
    class->size = size;
    return class;
}

Class *class_keep(Arena *arena, Class *class) {
    Class *root = class ? class_root(class) : NULL;
    if (!root || root->is_kept)
        return root;
    Class *kept = arena_copy(arena, root, sizeof *root);
    root->parent = kept;
    kept->is_kept = true;
    VEC_COPY(arena, kept->members);
    VEC_EACH (member, kept->members)
        member->value = class_keep(arena, member->value);
    kept->result = class_keep(arena, kept->result);
    kept->lane = class_keep(arena, kept->lane);
    return kept;
}

// The first member that ends after `offset`.
static uint32_t member_after(const Class *class, int64_t offset) {
    uint32_t low = 0, high = class->members.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (class->members.at[middle].offset + class->members.at[middle].size > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static Member *overlapping(const Class *class, int64_t offset, unsigned size) {
    uint32_t i = member_after(class, offset);
    return i < class->members.count && class->members.at[i].offset < offset + size
               ? &class->members.at[i]
               : NULL;
}

static void defer(Unifier *unifier, Class *a, Class *b) {
    if (a && b && a != b)
        VEC_PUSH(unifier->arena, unifier->pending, (ClassPair){a, b});
}

static bool covers(const Member *wide, const Member *narrow) {
    return narrow->offset >= wide->offset &&
           narrow->offset + narrow->size <= wide->offset + wide->size;
}

// Compilers copy and fill several fields at once, and test one byte of a word of flags.
static bool is_computed_with(const Member *member) {
    return member->loaded && !member->indexed && class_find(member->value)->flags & CLASS_KINDS;
}

static void add_member(Unifier *unifier, Class *class, Member member) {
    Member *old = overlapping(class, member.offset, member.size);
    if (!old) {
        uint32_t i = member_after(class, member.offset);
        VEC_PUSH(unifier->arena, class->members, member);
        Member *at = class->members.at + i;
        memmove(at + 1, at, (class->members.count - 1 - i) * sizeof *at);
        *at = member;
    } else if (old->offset == member.offset && old->size == member.size) {
        old->loaded |= member.loaded;
        old->indexed |= member.indexed;
        old->starts_text |= member.starts_text;
        defer(unifier, old->value, member.value);
    } else if (covers(old, &member) && !is_computed_with(old)) {
        *old = member;
    } else if (covers(&member, old) && is_computed_with(&member) && !class->stride) {
        Member *end = class->members.at + class->members.count, *next = old;
        while (next != end && covers(&member, next))
            next++;
        if (next != end && next->offset < member.offset + member.size)
            return;
        *old = member;
        memmove(old + 1, next, (end - next) * sizeof *old);
        class->members.count -= next - old - 1;
    }
}

static int32_t folded(int32_t offset, uint32_t stride) {
    return stride ? (offset % (int32_t)stride + (int32_t)stride) % (int32_t)stride : offset;
}

// Whether the indexed members are only an array within a struct.
static bool has_other_fields(const Class *class) {
    bool whole_elements = false;
    int32_t first_indexed = INT32_MAX;
    VEC_EACH (member, class->members) {
        whole_elements |= member->indexed && member->size == class->stride;
        if (member->indexed)
            first_indexed = MIN(first_indexed, member->offset);
    }
    VEC_EACH (member, class->members) {
        unsigned flags = class_find(member->value)->flags;
        if (member->indexed || class->flags & CLASS_STEPPED)
            continue;
        if (member->size > class->stride
                ? member->loaded && flags & (CLASS_POINTER | CLASS_FLOAT | CLASS_NUMBER)
            : class->stride <= WORD
                ? whole_elements && member->size < class->stride
                : first_indexed != INT32_MAX && member->offset + member->size <= first_indexed &&
                      member->offset + (int32_t) class->stride != first_indexed)
            return true;
    }
    return false;
}

static void settle(Unifier *unifier, Class *class) {
    if (!class->stride || class->flags & CLASS_FRAME)
        return;
    if (has_other_fields(class)) {
        class->stride = 0;
        return;
    }
    // Each member lands at or before the place that it is read from.
    uint32_t count = class->members.count;
    class->members.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        Member member = class->members.at[i];
        member.offset = folded(member.offset, class->stride);
        member.indexed = true;
        if (member.offset + member.size <= (int32_t) class->stride)
            add_member(unifier, class, member);
    }
}

static bool kinds_clash(const Class *a, const Class *b) {
    if ((a->flags ^ b->flags) & CLASS_FLOAT && (a->flags | b->flags) & CLASS_SUMMED)
        return true;
    return a->flags & CLASS_KINDS && b->flags & CLASS_KINDS && !(a->flags & b->flags & CLASS_KINDS);
}

// Whether the members could be elements from the start of an array with this stride.
static bool fits_array(const Class *class, uint32_t stride) {
    if (class->stride || !class->members.count)
        return true;
    const Member *last = &class->members.at[class->members.count - 1];
    return last->offset <
           (int64_t)MAX(stride, 2) * (2 * class->members.count + (stride <= WORD ? 2 : 0));
}

// Above 0 if they have members in common, and below 0 if they conflict.
static int likeness(const Unifier *unifier, const Class *a, const Class *b) {
    enum { MATCHES_FOR_A_CONFLICT = 4 };
    uint32_t stride = common_divisor(a->stride, b->stride);
    if ((a->stride != stride && b->stride != stride) ||
        (stride && unifier->across_functions && !(fits_array(a, stride) && fits_array(b, stride))))
        return -1;
    bool a_is_model = stride ? a->stride == stride : a->members.count > b->members.count;
    const Class *model = a_is_model ? a : b, *other = a_is_model ? b : a;
    int score = 0;
    VEC_EACH (member, other->members) {
        int32_t offset = folded(member->offset, stride);
        const Member *found = overlapping(model, offset, member->size);
        if (!found)
            score -= stride && member->size > stride ? MATCHES_FOR_A_CONFLICT : 0;
        else if (found->offset == offset && found->size == member->size) // perhaps a union
            score += kinds_clash(class_find(found->value), class_find(member->value)) ? -1 : 1;
        else if (found->size == member->size ||
                 (found->size > member->size ? found : member)->loaded)
            score -= MATCHES_FOR_A_CONFLICT;
    }
    return score;
}

static bool agree(const Unifier *unifier, const Class *a, const Class *b) {
    if (a->size != b->size || kinds_clash(a, b))
        return false;
    if (!class_has_shape(a) || !class_has_shape(b))
        return true;
    if ((a->flags ^ b->flags) & CLASS_CODE)
        return false;
    // The library's structs don't come in arrays of scalars.
    const Class *array = a->declared ? b : a;
    if ((a->declared || b->declared) && !array->declared && array->stride && array->stride <= WORD)
        return false;
    if (a->declared && b->declared)
        return a->declared->plain == b->declared->plain;
    return likeness(unifier, a, b) >= 0;
}

bool class_resembles(const Unifier *unifier, const Class *a, const Class *b) {
    return agree(unifier, a, b) &&
           (!a->members.count || !b->members.count || likeness(unifier, a, b) > 0);
}

// A float is surely a whole lane. Of integers, the narrower is more likely one.
static unsigned lane_rank(Class *lane) {
    return !lane ? 0 : (class_root(lane)->flags & CLASS_FLOAT ? 4 * WORD : 2 * WORD) - lane->size;
}

void class_share_lanes(Class *into, const Class *from) {
    into->flags |= from->flags & CLASS_PACKED;
    into->lane_offsets |= from->lane_offsets;
    into->lane = lane_rank(from->lane) > lane_rank(into->lane) ? from->lane : into->lane;
}

static void share_evidence(Class *into, const Class *from) {
    class_share_lanes(into, from);
    into->flags |= from->flags;
    into->example = into->example ? into->example : from->example;
    into->sign = CLAMP(into->sign + from->sign, -MOST_VOTES, MOST_VOTES);
    into->name = into->name ? into->name : from->name;
    if (!into->declared || (from->declared && from->declared->kind == TYPE_POINTER))
        into->declared = from->declared;
}

// A stride that no member shows is only a guess, as from `end = start + size * 2`.
static uint32_t joint_stride(const Class *a, const Class *b) {
    bool fits = b->members.count || !b->stride || fits_array(a, b->stride);
    VEC_EACH (member, a->members)
        fits &= b->members.count || member->size <= b->stride;
    return fits ? common_divisor(a->stride, b->stride) : a->stride;
}

static void merge(Unifier *unifier, Class *a, Class *b) {
    if (unifier->across_functions && !((a->flags | b->flags) & CLASS_POINTER) &&
        (a->size != type_model(unifier->types).pointer_size ||
         (a->flags | b->flags) & (CLASS_NUMBER | CLASS_FLOAT))) {
        class_mark(a, b->flags & CLASS_KINDS);
        class_mark(b, a->flags & CLASS_KINDS);
        a->sign = CLAMP(a->sign + CLAMP(b->sign, -TEXT_VOTES, TEXT_VOTES), -MOST_VOTES, MOST_VOTES);
        return;
    }
    if (a->members.count < b->members.count) {
        Class *larger = b;
        b = a;
        a = larger;
    }
    b->parent = a;
    share_evidence(a, b);
    a->stride = joint_stride(a, b);
    defer(unifier, a->result, b->result);
    a->result = a->result ? a->result : b->result;
    VEC_EACH (member, b->members)
        add_member(unifier, a, *member);
    if (unifier->across_functions)
        settle(unifier, a);
}

static void drain(Unifier *unifier) {
    while (unifier->pending.count) {
        ClassPair pair = unifier->pending.at[--unifier->pending.count];
        Class *a = class_find(pair.a), *b = class_find(pair.b);
        if (a != b && agree(unifier, a, b))
            merge(unifier, a, b);
    }
}

void class_unify(Unifier *unifier, Class *a, Class *b) {
    defer(unifier, a, b);
    drain(unifier);
}

void class_access(Unifier *unifier, Class *pointer, Member member) {
    pointer = class_find(pointer);
    class_mark(pointer, CLASS_POINTER);
    class_find(member.value)->flags |= CLASS_WIDE;
    add_member(unifier, pointer, member);
    drain(unifier);
}

void class_add_text(Unifier *unifier, Class *pointer, int32_t offset, Class *character) {
    uint32_t next = member_after(pointer, offset);
    const Member *old = overlapping(pointer, offset, 1);
    if (pointer->stride || pointer->declared || pointer->flags & CLASS_FRAME ||
        next + (old != NULL) >= pointer->members.count || (old && old->size > 1))
        return;
    add_member(unifier, pointer, (Member){offset, 1, .value = character, .starts_text = true});
    drain(unifier);
}

void class_settle(Unifier *unifier, Class *class) {
    settle(unifier, class_find(class));
    drain(unifier);
}

void class_join_list(Unifier *unifier, Class *class) {
    class = class_find(class);
    VEC_EACH (member, class->members) {
        Class *next = class_find(member->value);
        const Member *link =
            member->offset ? overlapping(next, member->offset, member->size) : NULL;
        if (link && link->offset == member->offset && class_find(link->value) == next &&
            !(class->flags & CLASS_FRAME))
            defer(unifier, class, next);
    }
    drain(unifier);
}

static void declare_pointer(Unifier *unifier, Class *class, const Type *type) {
    const Type *target = type_unqualified(unifier->types, type->target);
    class_mark(class, CLASS_POINTER | (target->kind == TYPE_VOID ? CLASS_GENERIC : 0));
    if (target->kind == TYPE_STRUCT || target->kind == TYPE_FUNCTION) {
        class->declared = type_pointer(unifier->types, target);
    } else if (target->size && target->size <= WORD && target->kind != TYPE_ARRAY) {
        bool text = target->plain == type_char(unifier->types);
        if (text && class->flags & CLASS_TEXT)
            return;
        Class *element = class_new(unifier->arena, target->size);
        class_declare(unifier, element, target);
        element->sign *= text ? TEXT_VOTES : 1;
        class->flags |= text ? CLASS_TEXT : 0;
        class->stride = text ? 1 : class->stride;
        class_access(unifier, class, (Member){0, target->size, true, text, .value = element});
    }
}

void class_declare(Unifier *unifier, Class *class, const Type *type) {
    class = class_find(class);
    if (type->kind == TYPE_POINTER) {
        declare_pointer(unifier, class, type);
    } else if (type->kind == TYPE_FLOAT) {
        class_mark(class, CLASS_FLOAT | (type_is_vector(type) ? 0 : CLASS_SCALAR));
    } else {
        class_mark(class, CLASS_NUMBER);
        class->sign += type->is_signed ? LIBRARY_VOTES : -LIBRARY_VOTES;
        if (type->alias && !class->declared)
            class->declared = type_unqualified(unifier->types, type);
    }
}
