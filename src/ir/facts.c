// Reads nodes as forms, and proves a form from the facts by taking its atoms out, last first.
#include "ir/facts.h"

enum { FORM_DEPTH = 8, LARGEST_FACTOR = 1 << 20, PROOF_STEPS = 48, CONDITION_DEPTH = 2 };

Note *facts_note(Facts *facts, IrRef ref) {
    const IrFunc *f = facts->f;
    while (facts->notes.count <= ref) {
        IrRef next = facts->notes.count, latest = 0;
        const IrNode *node = &f->nodes[next];
        if (node->op == IR_PHI || ir_properties(f, node) & IR_PINNED)
            latest = next;
        else
            for (unsigned i = 0; i < ir_ops[node->op].operands; i++)
                latest =
                    MAX(latest, node->in[i] < next ? facts->notes.at[node->in[i]].latest : next);
        VEC_PUSH(f->arena, facts->notes, (Note){.latest = latest});
    }
    return &facts->notes.at[ref];
}

static uint64_t rank(Facts *facts, Atom atom) {
    return (uint64_t)facts_note(facts, atom.ref)->latest << 33 | (uint64_t)atom.ref << 1 |
           atom.is_unsigned;
}

static void add_atom(Facts *facts, Form *form, Atom atom, int64_t factor) {
    unsigned at = 0;
    uint64_t distance = 0;
    for (unsigned i = 0; i < form->count && fold_is_place(ir_op(facts->f, atom.ref)); i++) {
        // Two places that cancel leave their distance.
        if (form->atoms[i].factor == -factor &&
            fold_distance(facts->f, atom.ref, form->atoms[i].ref, &distance)) {
            form->constant += (Int128)(int64_t)distance * factor;
            atom = form->atoms[i];
        }
    }
    while (at < form->count && rank(facts, form->atoms[at]) < rank(facts, atom))
        at++;
    Atom *slot = &form->atoms[at];
    bool known = at < form->count && slot->ref == atom.ref && slot->is_unsigned == atom.is_unsigned;
    factor += known ? slot->factor : 0;
    atom.factor = (int32_t)factor;
    if (llabs(factor) > LARGEST_FACTOR || (!known && form->count == FORM_ATOMS)) {
        form->failed = true;
    } else if (!factor) {
        memmove(slot, slot + 1, (--form->count - at) * sizeof *slot);
    } else {
        if (!known)
            memmove(slot + 1, slot, (form->count++ - at) * sizeof *slot);
        *slot = atom;
    }
}

Form form_plus(Facts *facts, Form form, const Form *other, int64_t factor) {
    const Int128 largest = (Int128)1 << 96;
    form.failed |= other->failed || factor > LARGEST_FACTOR || factor < -LARGEST_FACTOR ||
                   other->constant > largest || other->constant < -largest;
    if (form.failed || !factor)
        return form;
    form.constant += other->constant * factor;
    for (unsigned i = 0; i < other->count; i++)
        add_atom(facts, &form, other->atoms[i], other->atoms[i].factor * factor);
    return form;
}

Form form_divided(Form form, int64_t divisor) {
    form.failed |= form.constant % divisor != 0;
    form.constant /= divisor;
    for (unsigned i = 0; i < form.count; i++) {
        form.failed |= form.atoms[i].factor % divisor != 0;
        form.atoms[i].factor /= divisor;
    }
    return form;
}

// 1 + the newest fact that still holds and ends in `ref`, or 0.
static uint32_t newest_fact(Facts *facts, IrRef ref) {
    Note *note = facts_note(facts, ref);
    while (note->fact && facts->facts.at[note->fact - 1].until <= facts->now)
        note->fact = facts->facts.at[note->fact - 1].next;
    return note->fact;
}

static IrRef current(Facts *facts, IrRef ref) {
    ref = ir_resolve(facts->f, ref);
    const Note *note = facts_note(facts, ref);
    return note->until > facts->now ? ir_resolve(facts->f, note->rewritten) : ref;
}

static Form exact(Facts *facts, IrRef ref, bool is_unsigned, unsigned depth);

// Branches test the low part of a wide value, so that part makes the better atom.
static bool has_wide_atom(Facts *facts, const Form *form, unsigned size) {
    for (unsigned i = 0; i < form->count; i++)
        if (ir_size(facts->f, form->atoms[i].ref) > size &&
            !facts_note(facts, form->atoms[i].ref)->steps)
            return true;
    return false;
}

// d * q <= x < d * q + d, for a natural x and its quotient q
static void learn_quotient(Facts *facts, IrRef q, IrRef dividend, int64_t d, unsigned depth) {
    Form x = exact(facts, dividend, false, depth), quotient = form_atom(q, false);
    if (!facts_prove(facts, &x))
        return;
    Form left = form_plus(facts, x, &quotient, -d);
    Form room = form_plus(facts, (Form){.constant = d - 1}, &left, -1);
    facts_add(facts, &left);
    facts_add(facts, &room);
}

// A maximum is at least both of its operands, and a minimum at most.
static void learn_extreme(Facts *facts, IrRef ref, unsigned depth) {
    IrNode choice = ir_node(facts->f, ref), test = ir_node(facts->f, choice.a);
    bool is_least = choice.b == test.a && choice.c == test.b;
    if ((test.op != IR_SLT && test.op != IR_SLE) ||
        (!is_least && (choice.b != test.b || choice.c != test.a)))
        return;
    for (unsigned i = 0; i < 2; i++) {
        Form operand = exact(facts, test.in[i], false, depth);
        Form above = form_plus(facts, form_atom(ref, false), &operand, -1);
        above = form_plus(facts, (Form){0}, &above, is_least ? -1 : 1);
        facts_add(facts, &above);
    }
}

static Form congruent(Facts *facts, IrRef ref, unsigned size, unsigned depth) {
    const IrFunc *f = facts->f;
    ref = current(facts, ref);
    IrNode node = ir_node(f, ref);
    Form form = {.failed = true}, part;
    uint64_t c = 0;
    switch (depth-- || node.op == IR_CONST ? node.op : IR_NONE) {
    case IR_CONST: return (Form){.constant = bits_signed(node.imm, size)};
    case IR_ADD:
    case IR_SUB:
        form = congruent(facts, node.a, size, depth);
        part = congruent(facts, node.b, size, depth);
        form = form_plus(facts, form, &part, node.op == IR_ADD ? 1 : -1);
        break;
    case IR_NEG:
    case IR_NOT:
        part = congruent(facts, node.a, size, depth);
        form = form_plus(facts, (Form){.constant = -(node.op == IR_NOT)}, &part, -1);
        break;
    case IR_MUL:
        if (!fold_constant(f, node.b, &c))
            break;
        part = congruent(facts, node.a, size, depth);
        form = form_plus(facts, (Form){0}, &part, bits_signed(c, size));
        break;
    case IR_SELECT:
        if (!newest_fact(facts, ref))
            learn_extreme(facts, ref, depth);
        break;
    case IR_SDIV:
        if (fold_constant(f, node.b, &c) && c > 1 && c < LARGEST_FACTOR &&
            c < bits_sign(node.size) && !newest_fact(facts, ref))
            learn_quotient(facts, ref, node.a, (int64_t)c, depth);
        break;
    case IR_ZEXT:
    case IR_SEXT:
        if (ir_size(f, node.a) < size)
            return exact(facts, node.a, node.op == IR_ZEXT, depth);
        return congruent(facts, node.a, size, depth);
    case IR_EXTRACT:
        if (node.aux || ir_size(f, node.a) > 8)
            break;
        form = congruent(facts, node.a, size, depth);
        form.failed |= has_wide_atom(facts, &form, node.size);
        break;
    default: break;
    }
    return form.failed ? form_atom(ref, false) : form;
}

// A test of n - 1, which may wrap, says nothing of n. But n agrees with (n - 1) + 1.
static bool use_stand_in(Facts *facts, Form *form, unsigned size) {
    for (unsigned i = 0; i < form->count; i++) {
        Atom atom = form->atoms[i];
        IrRef sum = facts_note(facts, atom.ref)->stand_in, x = 0;
        uint64_t c = 0;
        if (!fold_match(facts->f, sum, IR_ADD, &x, &c) || ir_size(facts->f, x) != size ||
            !newest_fact(facts, sum))
            continue;
        add_atom(facts, form, atom, -atom.factor);
        add_atom(facts, form, (Atom){.ref = sum}, atom.factor);
        form->constant -= (Int128)bits_signed(c, size) * atom.factor;
        return true;
    }
    return false;
}

static Form exact(Facts *facts, IrRef ref, bool is_unsigned, unsigned depth) {
    ref = current(facts, ref);
    Reading reading = {ir_size(facts->f, ref), is_unsigned};
    if (ir_op(facts->f, ref) == IR_CONST && is_unsigned)
        return (Form){.constant = facts->f->nodes[ref].imm};
    Form form = congruent(facts, ref, reading.size, depth);
    if (facts_fit(facts, &form, reading))
        return form;
    if (use_stand_in(facts, &form, reading.size) && facts_fit(facts, &form, reading))
        return form;
    return form_atom(ref, is_unsigned && !fold_is_natural(facts->f, ref));
}

Form form_congruent(Facts *facts, IrRef ref, unsigned size) {
    return congruent(facts, ref, size, FORM_DEPTH);
}

Form form_exact(Facts *facts, IrRef ref, bool is_unsigned) {
    return exact(facts, ref, is_unsigned, FORM_DEPTH);
}

IrRef form_build(IrFunc *f, const Form *form, unsigned size) {
    IrRef total = ir_const(f, size, 0);
    for (unsigned i = 0; i < form->count; i++) {
        Atom atom = form->atoms[i];
        IrRef value = fold_resize(f, atom.is_unsigned ? IR_ZEXT : IR_SEXT, atom.ref, size);
        total = ir_binary(f, IR_ADD, total, ir_binary_const(f, IR_MUL, value, atom.factor));
    }
    return ir_binary_const(f, IR_ADD, total, (uint64_t)form->constant);
}

// The least that the atom can add to a form, by its size and known bits.
static Int128 least_of(const IrFunc *f, Atom atom) {
    if (atom.is_unsigned || fold_is_natural(f, atom.ref))
        return atom.factor > 0 ? 0 : (Int128)ir_maybe_ones(f, atom.ref) * atom.factor;
    Reading reading = {ir_size(f, atom.ref), false};
    return (atom.factor > 0 ? reading_least(reading) : reading_most(reading)) * atom.factor;
}

static bool prove(Facts *facts, Form form, int *steps) {
    for (; form.count && !form.failed;
         form.constant += least_of(facts->f, form.atoms[--form.count])) {
        Atom last = form.atoms[form.count - 1];
        for (uint32_t at = newest_fact(facts, last.ref); at && --*steps > 0;
             at = facts->facts.at[at - 1].next) {
            const Form *fact = &facts->facts.at[at - 1].form;
            Atom match = fact->atoms[fact->count - 1];
            if (match.is_unsigned != last.is_unsigned || (match.factor > 0) != (last.factor > 0))
                continue;
            // An integer is at least 0 exactly when k times it, plus k - 1, is.
            int k = abs(match.factor);
            Form rest = k == 1 ? form : form_plus(facts, (Form){.constant = k - 1}, &form, k);
            if (prove(facts, form_plus(facts, rest, fact, -abs(last.factor)), steps))
                return true;
        }
    }
    return !form.failed && form.constant >= 0;
}

bool facts_prove(Facts *facts, const Form *form) {
    int steps = PROOF_STEPS;
    return prove(facts, *form, &steps);
}

bool facts_fit(Facts *facts, const Form *form, Reading reading) {
    Form above = form_offset(*form, -reading_least(reading)), below = *form;
    below.constant = reading_most(reading) - form->constant;
    for (unsigned i = 0; i < below.count; i++)
        below.atoms[i].factor = -below.atoms[i].factor;
    return facts_prove(facts, &above) && facts_prove(facts, &below);
}

void facts_add(Facts *facts, const Form *form) {
    if (form->failed || !form->count)
        return;
    IrRef last = form->atoms[form->count - 1].ref;
    VEC_PUSH(facts->f->arena, facts->facts, (Fact){*form, facts->until, newest_fact(facts, last)});
    facts_note(facts, last)->fact = facts->facts.count;
    IrRef x = 0;
    uint64_t c = 0;
    if (!form->atoms[form->count - 1].is_unsigned && fold_match(facts->f, last, IR_ADD, &x, &c))
        facts_note(facts, x)->stand_in = last;
}

// b - a
static Form difference(Facts *facts, IrRef a, IrRef b, bool is_unsigned) {
    Form low = form_exact(facts, a, is_unsigned);
    return form_plus(facts, form_exact(facts, b, is_unsigned), &low, -1);
}

// Being unequal takes the last value off a range that ends there.
static void assume_unequal(Facts *facts, IrRef a, IrRef b) {
    const IrFunc *f = facts->f;
    bool is_plain = ir_op(f, a) > IR_SEXT || ir_op(f, a) < IR_ADD;
    if (ir_is_const(f, b, 0))
        facts_add(facts,
                  &(Form){.constant = -1, .count = 1, .atoms = {{a, 1, !fold_is_natural(f, a)}}});
    if (is_plain && ir_op(f, b) == IR_CONST && !newest_fact(facts, a))
        return;
    Form gap = difference(facts, a, b, false);
    for (int sign = -1; sign <= 1; sign += 2) {
        Form side = form_plus(facts, (Form){0}, &gap, sign);
        if (facts_prove(facts, &side)) {
            side.constant--;
            facts_add(facts, &side);
        }
    }
}

static void assume(Facts *facts, IrRef condition, bool truth, unsigned depth) {
    IrNode node = ir_node(facts->f, ir_resolve(facts->f, condition));
    if (node.op == (truth ? IR_AND : IR_OR) && depth) {
        assume(facts, node.a, truth, depth - 1);
        assume(facts, node.b, truth, depth - 1);
    }
    if (node.op < IR_EQ || node.op > IR_SLE || ir_size(facts->f, node.a) > 8)
        return;
    if (node.op <= IR_NE) {
        if ((node.op == IR_NE) == truth && ir_size(facts->f, node.a) >= 4)
            assume_unequal(facts, node.a, node.b);
        return;
    }
    Form gap = difference(facts, node.in[!truth], node.in[truth], node.op <= IR_ULE);
    gap.constant -= (node.op == IR_ULT || node.op == IR_SLT) == truth;
    facts_add(facts, &gap);
}

void facts_assume(Facts *facts, IrRef condition, bool truth) {
    assume(facts, condition, truth, CONDITION_DEPTH);
}
