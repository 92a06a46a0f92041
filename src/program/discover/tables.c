// Finds where indirect jumps go.
//
// The form of a table jump is sought in the chain of instructions before the jump, and then with
// the addresses that the function loaded earlier. A check in the chain bounds the table; with or
// without one, it ends at the next table or the first implausible entry.
#include "program/discover/shape.h"
#include "program/discover/trace.h"

enum { MAX_HOLE = 256, LABEL_DISTANCE = 64 };

static Shape shape_along(Trace *t, Path path) {
    Values v;
    trace_evaluate(t, path, &v);
    Shape shape = shape_find(&v);
    if (!shape.is_indexed || shape.address || path.from_entry)
        return shape;
    path.from_entry = true;
    trace_evaluate(t, path, &v);
    shape = shape_find(&v);
    if (!shape.address && t->d->image->anchor)
        shape = shape_find_anchored(&v);
    shape.is_hoisted = true;
    return shape;
}

static bool is_label(Trace *t, uint64_t address) {
    const Extent *extent = trace_is_home(t, address) ? NULL : map_extent(t->d, address);
    return extent ? extent->is_part && !trace_is_foreign(t, extent)
                  : trace_is_home(t, address) && address != t->routine->function.address;
}

// The address of a label is taken without the mode bit.
static uint64_t in_mode(const Trace *t, uint64_t address) {
    return address | (t->routine->function.address & t->d->image->mode_bit);
}

static bool names_label(Trace *t, uint64_t address) {
    return is_label(t, in_mode(t, address));
}

// Whether decoding the home from its start comes to `address`.
static bool starts_instruction(Trace *t, uint64_t address) {
    if (!t->swept.count)
        VEC_PUSH(t->arena, t->swept, t->routine->function.address);
    Instruction instruction;
    for (uint64_t at = t->swept.at[t->swept.count - 1];
         at < address && t->d->arch->decode(t->d->image, at, &instruction);)
        VEC_PUSH(t->arena, t->swept, at += instruction.length);
    return SORTED_FIND(t->swept, address) != NULL;
}

// Past the end of an unchecked table of pointers may lie another function's labels.
static bool is_others_label(Trace *t, uint64_t target, const Extent *extent) {
    if (extent)
        return extent->address != target && (extent->is_part || trace_has_computed_jump(t, extent));
    uint32_t rank = SORTED_RANK(t->d->starts, target);
    const Start *start = rank ? &t->d->starts.at[rank - 1] : NULL;
    return start && start->address != target && start->routine->evidence & EVIDENCE_SURE &&
           image_section(t->d->image, start->address) == image_section(t->d->image, target);
}

// Beside its labels, an entry may name the function's end, or one other extent: a cold part with
// no frame looks like any function.
static bool is_plausible(Trace *t, const Shape *shape, uint64_t target, const Extent **cold) {
    if (map_byte(t->d, target) % t->d->arch->code_alignment)
        return false;
    // Any small numbers after a table of distances between labels would lead into code.
    if (shape->is_relative && shape->base != shape->address && !shape->is_checked &&
        shape->base != t->d->image->anchor && !map_is_code(t->d, shape->address))
        return trace_is_home(t, target) ? starts_instruction(t, target) : is_label(t, target);
    if (is_label(t, target) || target == t->routine->function.address || target == t->routine->end)
        return true;
    const Extent *extent = map_extent(t->d, target);
    const Extent *before = map_extent(t->d, map_before(t->d, target));
    if (before && before->end == target && (before->is_part || before == *cold))
        return true;
    if (extent && (extent == *cold || (extent->is_part && extent->address == target)))
        return true;
    if (!shape->is_checked && !shape->is_relative && is_others_label(t, target, extent))
        return false;
    if (!extent)
        return map_is_code(t->d, target) || map_is_code(t->d, target - 1);
    const Routine *owner = map_routine_at(t->d, extent->address);
    if (*cold || (!shape->is_checked && owner && owner->evidence & EVIDENCE_SURE))
        return target == extent->address && !shape->is_relative;
    *cold = extent;
    return true;
}

// Pointers to functions may follow an unchecked table. So an entry that looks like one counts only
// if a label comes after it.
static bool is_doubtful(const Trace *t, const Shape *shape, uint64_t target) {
    const Routine *routine = map_routine_at(t->d, target);
    return routine && !shape->is_checked && !shape->is_relative &&
           (map_is_aligned(t->d, target) || routine->evidence & EVIDENCE_SURE);
}

static bool code_names(const Trace *t, uint64_t from, uint64_t to, uint64_t address) {
    Instruction instruction;
    for (; from < to && t->d->arch->decode(t->d->image, from, &instruction);
         from += instruction.length)
        if (instruction.reference_count && instruction.references[0].address == address)
            return true;
    return false;
}

// How many entries fit before the next of `addresses`.
static uint64_t room_before(Addresses addresses, const Shape *shape) {
    uint32_t next = SORTED_RANK(addresses, shape->address);
    return next < addresses.count ? (addresses.at[next] - shape->address) / shape->size
                                  : MAX_ENTRIES;
}

// A table among the code ends with the function that holds it.
static uint64_t room_in_function(const Discovery *d, const Shape *shape) {
    if (!map_is_code(d, shape->address))
        return UINT64_MAX;
    const Extent *extent = map_extent(d, shape->address);
    uint32_t next = SORTED_RANK(d->starts, shape->address);
    uint64_t end = extent ? map_byte(d, extent->end) : UINT64_MAX;
    if (next < d->starts.count && d->starts.at[next].routine->evidence & EVIDENCE_SURE)
        end = MIN(end, map_byte(d, d->starts.at[next].address));
    return (end - shape->address) / shape->size;
}

// Padding or constants may follow a table among the code, and then its entries lead into them.
static bool leads_to_data(const Discovery *d, const Shape *shape, uint64_t target) {
    Instruction instruction;
    return !shape->is_checked && map_is_code(d, shape->address) && target > shape->address &&
           !d->arch->decode(d->image, target, &instruction);
}

// The targets of the table's entries, with 0 for the holes in a table of pointers.
static Addresses read_entries(Trace *t, const Shape *shape) {
    const Discovery *d = t->d;
    const ImageSection *section = shape->address ? image_section(d->image, shape->address) : NULL;
    // Free Pascal's tables are among its variables, but no program writes distances to its labels.
    bool is_switch = shape->is_relative && shape->base == shape->address;
    if (!section || !(section->constant || is_switch))
        return (Addresses){0};
    uint64_t bound =
        MIN(shape->bound, MIN(room_before(d->table_starts, shape), room_before(t->cuts, shape)));
    bound = MIN(bound, room_in_function(d, shape));
    Addresses targets = {0};
    uint32_t count = 0;
    const Extent *cold = NULL;
    uint64_t highest = 0;
    uint64_t target;
    while (targets.count < bound && targets.count - count < MAX_HOLE &&
           shape_target(d->image, shape, targets.count, &target)) {
        if (target && (leads_to_data(d, shape, target) || !is_plausible(t, shape, target, &cold)))
            break;
        // A table among the code ends before the first of its cases that follows it.
        if (section->kind == SECTION_CODE && map_byte(d, target) >= shape->address) {
            bound = MIN(bound, (map_byte(d, target) - shape->address) / shape->size);
            if (bound <= targets.count)
                break;
        }
        // A home with no known end may hold the next function, whose table follows this one. Its
        // code names that table after all of this one's labels, and before its own.
        if (!t->routine->bounded && !shape->is_checked && trace_is_home(t, target) &&
            section->kind != SECTION_CODE) {
            if (highest && code_names(t, highest, target,
                                      shape->address + (uint64_t)targets.count * shape->size))
                break;
            highest = MAX(highest, target);
        }
        VEC_PUSH(t->arena, targets, target);
        count = target && !is_doubtful(t, shape, target) ? targets.count : count;
    }
    targets.count = count;
    return targets;
}

// Whether a table of pointers holds this function's labels, rather than functions to tail-call.
static bool holds_labels(Trace *t, uint32_t step, Addresses targets) {
    bool any = false;
    bool all_aligned = true;
    bool any_start = false;
    VEC_EACH (target, targets) {
        any |= is_label(t, *target);
        all_aligned &= map_is_aligned(t->d, *target);
        any_start |= *target != t->routine->end && map_routine_at(t->d, *target);
    }
    if (!any || t->routine->bounded)
        return any;
    // With no extent, the home may hold functions that are still unknown.
    if (t->steps.at[step].framed)
        return !trace_is_balanced(t, step);
    return !any_start && (t->d->image->fixed || !all_aligned);
}

// The labels whose addresses the function takes, itself or through the data that it names.
typedef struct {
    Addresses all;
    bool any_free; // one is taken elsewhere than in a resolved table
} Labels;

static bool is_in_table(const Trace *t, uint64_t address) {
    VEC_EACH (site, t->sites)
        if (site->table && address - site->table < (uint64_t)site->targets.count * site->entry_size)
            return true;
    return false;
}

// The run of pointers to labels that starts at or soon after `address`. Returns its end.
static uint64_t add_label_run(Trace *t, Labels *labels, uint64_t address) {
    const Image *image = t->d->image;
    const ImagePointer *pointer = image_pointer(image, address, LABEL_DISTANCE);
    if (!pointer || !names_label(t, pointer->target) || map_is_code(t->d, pointer->address))
        return address;
    while (pointer > image->pointers.at && names_label(t, pointer[-1].target))
        pointer--;
    const ImagePointer *first = pointer;
    bool any_at_home = false;
    for (; pointer < image->pointers.at + image->pointers.count && names_label(t, pointer->target);
         pointer++)
        any_at_home |= trace_is_home(t, in_mode(t, pointer->target));
    for (; any_at_home && first < pointer; first++) {
        VEC_PUSH(t->arena, labels->all, in_mode(t, first->target));
        labels->any_free = labels->any_free || !is_in_table(t, first->address);
    }
    return pointer[-1].address + 1;
}

static Labels find_labels(Trace *t) {
    Labels labels = {0};
    uint64_t done = 0;
    SORTED_UNIQUE(t->references);
    VEC_EACH (reference, t->references) {
        if (names_label(t, *reference)) {
            VEC_PUSH(t->arena, labels.all, in_mode(t, *reference));
            labels.any_free = true;
        } else if (*reference >= done) {
            done = add_label_run(t, &labels, *reference);
        }
    }
    SORTED_UNIQUE(labels.all);
    return labels;
}

static void add_targets(Trace *t, Site *site, Addresses targets, uint32_t first) {
    for (uint32_t i = first; i < targets.count; i++) {
        uint32_t step = i > first && targets.at[i] == targets.at[i - 1]
                            ? site->targets.at[site->targets.count - 1]
                            : trace_follow(t, site->step, EDGE_ENTRY, targets.at[i]);
        VEC_PUSH(t->arena, site->targets, step);
    }
    t->steps.at[site->step].exit = EXIT_TABLE;
}

static void loosen(Site *site) {
    site->loose = true;
    site->table = 0;
}

// The address of the first instruction from `at` on that leaves for good.
static uint64_t end_of_row(const Trace *t, uint64_t at) {
    Instruction instruction;
    while (trace_is_home(t, at) && t->d->arch->decode(t->d->image, at, &instruction) &&
           instruction.flow != FLOW_RETURN && !instruction.indirect)
        at += instruction.length;
    return at;
}

// Arm code may jump into a row of branches, or of the steps of an unrolled loop, just after it.
static bool resolve_row(Trace *t, Site *site, bool is_indexed) {
    Values v;
    trace_evaluate(t, trace_path_to(site->step), &v);
    Shape row = shape_find_row(&v);
    // What was loaded is the index, and no table's entry, if it is itself checked.
    if (is_indexed && !row.is_checked)
        return false;
    uint64_t jump = t->steps.at[site->step].address;
    uint64_t last = row.is_checked || !row.scale ? UINT64_MAX : end_of_row(t, row.base);
    Addresses targets = {0};
    for (uint64_t at = row.base; ABS((int64_t)row.scale) > 1 && targets.count < row.bound &&
                                 at > jump && at <= last && trace_is_home(t, at);
         at += row.scale)
        VEC_PUSH(t->arena, targets, at);
    if (targets.count > 1)
        add_targets(t, site, targets, site->targets.count);
    return targets.count > 1;
}

static bool leads_to(const Step *step, uint32_t to) {
    return (step->exit == EXIT_BRANCH && step->taken == to) ||
           ((step->exit == EXIT_BRANCH || step->exit == EXIT_NEXT) && step->next == to);
}

// Any byte after a table of short distances leads into the code, so only a check ends it. Each way
// into the jump's chain may have its own.
static void check_ways_into(Trace *t, Site *site, Shape *shape) {
    uint32_t head = trace_chain_head(t, site->step), checked = 0;
    uint64_t bound = 0;
    Path path = trace_path_to(site->step);
    path.count++;
    for (uint32_t from = 0; head && from < t->steps.count; from++) {
        if (!leads_to(&t->steps.at[from], head))
            continue;
        path.ends[1] = from;
        Shape way = shape_along(t, path);
        checked += way.is_checked && way.address == shape->address;
        bound = MAX(bound, way.bound);
    }
    site->ways = t->steps.at[head].predecessors;
    shape->is_checked = checked && checked == site->ways;
    shape->bound = shape->is_checked ? bound : shape->bound;
}

void tables_resolve(Trace *t, uint32_t index) {
    Site *site = &t->sites.at[index];
    if (site->loose)
        return;
    Shape shape = shape_along(t, trace_path_to(site->step));
    if (!shape.address && t->d->arch->code_alignment > 1 && resolve_row(t, site, shape.is_indexed))
        return;
    if (shape.address && !shape.is_checked && shape.size < 4 && !map_is_code(t->d, shape.address))
        check_ways_into(t, site, &shape);
    site->relative |= shape.is_relative;
    Addresses targets = read_entries(t, &shape);
    if (!targets.count || (site->table && site->table != shape.address) ||
        (!shape.is_relative && !holds_labels(t, site->step, targets))) {
        loosen(site);
        return;
    }
    site->table = shape.address;
    site->entry_size = shape.size;
    site->hoisted = shape.is_hoisted;
    site->checked = shape.is_checked;
    if (shape.cases)
        VEC_PUSH(t->arena, t->shared,
                 (ByteRange){shape.cases, shape_cases_size(t->d->image, &shape, targets.count)});
    add_targets(t, site, targets, site->targets.count);
}

// Not every address that code names is where something starts: `array[i - 1]` names one before.
static bool may_start_table(Trace *t, uint64_t address, unsigned entry_size) {
    uint64_t entry;
    return image_read(t->d->image, address, entry_size, &entry) &&
           is_label(t, address + bits_signed(entry, entry_size));
}

bool tables_add_cuts(Trace *t) {
    uint32_t known = t->cuts.count;
    VEC_EACH (site, t->sites) {
        // Code may well name a later entry in a table of labels.
        if (!site->table || site->checked || !site->relative)
            continue;
        uint64_t size = (uint64_t)site->targets.count * site->entry_size;
        VEC_EACH (reference, t->references)
            if (*reference > site->table && *reference - site->table < size &&
                may_start_table(t, *reference, site->entry_size))
                VEC_PUSH(t->arena, t->cuts, *reference);
    }
    SORTED_UNIQUE(t->cuts);
    return t->cuts.count > known;
}

// The tables that the ways into a jump use.
typedef struct {
    Shape last;
    Addresses entries; // of the last
    Addresses targets; // of all
    bool several;
} Ways;

static bool add_way(Trace *t, Path path, Ways *ways) {
    Shape shape = shape_along(t, path);
    Addresses entries = read_entries(t, &shape);
    if (!entries.count)
        return false;
    ways->several |= ways->last.address && ways->last.address != shape.address;
    if (ways->several || entries.count > ways->entries.count) {
        ways->last = shape;
        ways->entries = entries;
    }
    VEC_EACH (entry, entries)
        VEC_PUSH(t->arena, ways->targets, *entry);
    VEC_PUSH(t->arena, t->shared, (ByteRange){shape.address, (uint64_t)entries.count * shape.size});
    return true;
}

// Adds each way into `path`. False if some way has no table in sight.
static bool add_ways_into(Trace *t, Path path, Ways *ways) {
    uint32_t head = trace_chain_head(t, path.ends[path.count - 1]);
    if (!head || path.count++ == MAX_PATH_CHAINS || t->routine->function.failure)
        return false;
    for (uint32_t from = 0; from < t->steps.count; from++) {
        path.ends[path.count - 1] = from;
        if (leads_to(&t->steps.at[from], head) && !add_way(t, path, ways) &&
            !add_ways_into(t, path, ways))
            return false;
    }
    return true;
}

// A jump whose entry was loaded before paths joined. Either all of a function's computed gotos
// share it, each with its own table, or it is a switch in a loop that does not change its index.
// Returns whether it gained targets.
static bool resolve_shared(Trace *t, Site *site) {
    Ways ways = {0};
    bool all_found = add_ways_into(t, trace_path_to(site->step), &ways);
    bool one_found = all_found || add_way(t, trace_whole_path(site->step), &ways);
    if (!one_found) {
        trace_prefer_straight(t);
        one_found = add_way(t, trace_whole_path(site->step), &ways);
    }
    if (!all_found && (!one_found || ways.several)) {
        trace_fail(t, "can't find the entries of the jump table used",
                   t->steps.at[site->step].address);
        return false;
    }
    uint32_t before = site->targets.count;
    if (!ways.several && ways.last.base == ways.last.address) {
        site->table = ways.last.address;
        site->entry_size = ways.last.size;
        add_targets(t, site, ways.entries, before);
        return site->targets.count > before;
    }
    site->table = 0;
    Addresses known = {0}, fresh = {0};
    VEC_EACH (target, site->targets)
        VEC_PUSH(t->arena, known, t->steps.at[*target].address);
    SORTED_SORT(known);
    SORTED_UNIQUE(ways.targets);
    VEC_EACH (target, ways.targets)
        if (!SORTED_FIND(known, *target))
            VEC_PUSH(t->arena, fresh, *target);
    add_targets(t, site, fresh, 0);
    return fresh.count > 0;
}

// Whether a loose jump stays in the function. It fails if it must, and has nowhere to go.
static bool stays_inside(Trace *t, const Site *site, const Labels *labels) {
    const Step *step = &t->steps.at[site->step];
    if (site->targets.count)
        return true;
    if (!labels->all.count && !step->framed)
        return false;
    int64_t depth;
    bool known = trace_depth(t, site->step, &depth);
    if (known && depth < 0 && !labels->all.count)
        trace_fail(t, "can't find the targets of the jump", step->address);
    if (!labels->all.count || (known && step->framed))
        return labels->all.count && depth < 0;
    // The stack tells nothing, so look at where this one path goes.
    Values v;
    trace_evaluate(t, trace_whole_path(site->step), &v);
    Shape shape = shape_find(&v);
    IrNode target = ir_node(v.lifter.f, v.lifter.operand);
    if (shape.address)
        return holds_labels(t, site->step, read_entries(t, &shape)) ||
               (t->routine->bounded && labels->any_free);
    if (target.op == IR_ADDR && names_label(t, target.imm))
        return t->routine->bounded || !map_is_aligned(t->d, target.imm);
    return t->routine->bounded && labels->any_free;
}

bool tables_resolve_loose(Trace *t) {
    bool needed = false;
    VEC_EACH (site, t->sites)
        needed |= site->loose || (site->hoisted && !site->relative);
    if (!needed)
        return false;
    t->routine->seeks_labels = true;
    VEC_EACH (address, t->routine->built)
        VEC_PUSH(t->arena, t->references, *address);
    Labels labels = find_labels(t);
    bool grew = false;
    VEC_EACH (site, t->sites) {
        // Another path may bring the address of another table of labels.
        if (site->hoisted && !site->relative && labels.any_free)
            loosen(site);
        uint32_t facts = 1 + (site->relative ? t->steps.count : labels.all.count);
        if (!site->loose || site->judged == facts)
            continue;
        if (!site->judged && !site->relative)
            site->relative = shape_along(t, trace_whole_path(site->step)).is_relative;
        site->judged = facts;
        if (site->relative) {
            grew |= resolve_shared(t, site);
        } else if (stays_inside(t, site, &labels)) {
            add_targets(t, site, labels.all, 0);
            grew = true;
        }
        t->routine->keeps_tables |= site->targets.count > 0;
    }
    t->routine->keeps_tables |= labels.any_free;
    return grew;
}
