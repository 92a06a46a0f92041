// Conditional execution: Thumb's IT blocks, and the condition that any Arm instruction may have.
//
// Where no instruction of a group has an effect, each result is a choice between two values. Else
// the group is real control flow. The `it` is then a branch, and each member goes on to the next
// one that runs:
//
//     itte eq                 if (!eq) goto 1
//     ldreq r0, [r1]          r0 = *r1
//     addeq r0, #1            r0 += 1; goto 2
//     movne r0, #0        1:  r0 = 0
//                         2:
//
// The context of a member is the low byte of its `it`'s address, which is odd and so never 0.
// Arm has no such instruction, so the branch takes the first two bytes of the member itself: at an
// address that is 2 more than a word's, the condition is known to hold.
#include "arch/arm/lift.h"

enum { MAX_MEMBERS = 4, MAX_RUN = 16 };

static bool has_effect(const Aarch *c, const Instruction *outline) {
    bool reads_pool = option(c, IS_LOAD) && base_of(c) == PC && !has(c, 'm');
    return (option(c, HAS_EFFECT) && !reads_pool) || outline->flow != FLOW_NEXT ||
           outline->writes & register_bit(ARM_SP);
}

static bool writes_flags(const Instruction *outline) {
    return outline->writes & register_bit(ARM_FLAGS);
}

static void branch(Planned *plan, unsigned test, uint64_t target) {
    plan->outline.flow = FLOW_BRANCH;
    plan->outline.target = target;
    plan->test = test;
}

static void jump(Planned *plan, uint64_t target) {
    plan->outline.flow = FLOW_JUMP;
    plan->outline.target = target;
}

typedef struct {
    unsigned count;
    uint8_t conditions[MAX_MEMBERS];
    uint64_t addresses[MAX_MEMBERS + 1];
    uint64_t
        exits[2]; // where a branch just after it goes, by the parity of the condition that holds
    bool has_effect;
} Block;

static Block block_of(const Aarch *it) {
    Block block = {.addresses = {it->address + 2}};
    unsigned first = field(it, 'C'), bits = first << 4 | field(it, 'k');
    Aarch member;
    bool keeps_flags = true;
    for (; bits & 15 && arm_read(it->image, block.addresses[block.count], &member); bits <<= 1) {
        Instruction outline;
        arm_outline(&member, &outline);
        block.has_effect |= first < CONDITION_ALWAYS && has_effect(&member, &outline);
        block.conditions[block.count++] = MIN((first & 14) | (bits >> 4 & 1), CONDITION_ALWAYS);
        block.addresses[block.count] = member.address + member.length;
        keeps_flags &= !writes_flags(&outline);
    }
    // A branch on the same condition shows that the block is part of one of its arms.
    if (keeps_flags && first < CONDITION_ALWAYS &&
        arm_read(it->image, block.addresses[block.count], &member) && has(&member, 't') &&
        field_or(&member, 'c', CONDITION_ALWAYS) / 2 == first / 2) {
        Instruction outline;
        arm_outline(&member, &outline);
        block.has_effect = true;
        block.exits[field(&member, 'c') % 2] = outline.target;
        block.exits[!(field(&member, 'c') % 2)] = member.address + member.length;
    }
    return block;
}

// Where control goes if the condition of this member fails.
static uint64_t past_members(const Block *block, unsigned index) {
    unsigned next = index;
    while (next < block->count && block->conditions[next] == block->conditions[index])
        next++;
    return block->addresses[next];
}

static bool find_it(const Image *image, uint64_t address, uint8_t context, Aarch *it) {
    return arm_read(image, address - (uint8_t)(address - context), it) && option(it, IS_IT);
}

static void plan_it(Planned *plan) {
    Block block = block_of(&plan->c);
    plan->outline.context = plan->c.address;
    if (!block.has_effect)
        return;
    unsigned fails = block.conditions[0] ^ 1;
    uint64_t next = past_members(&block, 0), exit = block.exits[fails % 2];
    // Far away, the context could seem to be that of another block.
    Aarch other;
    bool skips = exit && next == block.addresses[block.count] &&
                 (exit - plan->c.address < 256 ||
                  !find_it(plan->c.image, exit, plan->outline.context, &other));
    branch(plan, fails, skips ? exit : next);
}

// False if the instruction lies past the block.
static bool plan_member(Planned *plan, uint8_t context) {
    Aarch *c = &plan->c, it;
    if (!find_it(c->image, c->address, context, &it))
        return false;
    Block block = block_of(&it);
    unsigned index = 0;
    while (index < block.count && block.addresses[index] != c->address)
        index++;
    if (index == block.count)
        return false;
    c->in_block = true;
    arm_outline(c, &plan->outline);
    plan->condition = block.conditions[index];
    plan->role = block.has_effect ? ROLE_PLAIN : ROLE_SELECTED;
    if (++index == block.count)
        return true;
    plan->outline.context = context;
    if (!block.has_effect || plan->outline.flow != FLOW_NEXT)
        return true;
    if (writes_flags(&plan->outline))
        branch(plan, block.conditions[index] ^ 1, past_members(&block, index));
    else if (block.conditions[index] != plan->condition)
        jump(plan, past_members(&block, index));
    return true;
}

static unsigned condition_at(const Image *image, uint64_t address) {
    uint64_t word = 0;
    return image_read(image, address, 4, &word) && word ? MIN(word >> 28, CONDITION_ALWAYS)
                                                        : CONDITION_ALWAYS;
}

// Where control goes if the condition of the Arm instruction at `address` fails.
static uint64_t past_run(const Image *image, uint64_t address) {
    unsigned condition = condition_at(image, address);
    for (unsigned i = 0; i < MAX_RUN && condition_at(image, address) == condition; i++)
        address += 4;
    return address + (condition_at(image, address) == (condition ^ 1) ? 2 : 0);
}

// Whether an effect comes before these flags are last tested.
static bool run_has_effect(const Planned *plan) {
    Aarch c = plan->c;
    Instruction outline = plan->outline;
    for (unsigned i = 0; !has_effect(&c, &outline); i++) {
        if (i == MAX_RUN || writes_flags(&outline) ||
            condition_at(c.image, c.address + 4) / 2 != plan->condition / 2 ||
            !arm_read(c.image, c.address + 4, &c))
            return false;
        arm_outline(&c, &outline);
    }
    return true;
}

static void plan_body(Planned *plan) {
    const Image *image = plan->c.image;
    uint64_t next = start_of(&plan->c) + 4;
    bool keeps_flags = plan->outline.flow == FLOW_NEXT && !writes_flags(&plan->outline);
    unsigned following = keeps_flags ? condition_at(image, next) : CONDITION_ALWAYS;
    plan->outline.length = following == plan->condition ? 4 : 2;
    if (following == (plan->condition ^ 1U))
        jump(plan, past_run(image, next));
}

static void plan_conditional(Planned *plan) {
    const Aarch *c = &plan->c;
    if (c->set == SET_A32 && c->address & 2) {
        plan_body(plan);
    } else if (has(c, 't') && plan->outline.flow == FLOW_JUMP) {
        branch(plan, plan->condition, plan->outline.target);
    } else if (run_has_effect(plan)) {
        plan->role = ROLE_GUARD;
        plan->outline = (Instruction){.length = 2};
        branch(plan, plan->condition ^ 1, past_run(c->image, c->address));
    } else {
        plan->role = ROLE_SELECTED;
    }
}

bool arm_plan(const Image *image, uint64_t address, uint8_t context, Planned *plan) {
    Aarch *c = &plan->c;
    if (!arm_read(image, address, c))
        return false;
    plan->role = ROLE_PLAIN;
    plan->condition = plan->test = CONDITION_ALWAYS;
    if (context && c->set == SET_THUMB && plan_member(plan, context))
        return true;
    arm_outline(c, &plan->outline);
    plan->condition = field_or(c, 'c', CONDITION_ALWAYS);
    if (option(c, IS_IT))
        plan_it(plan);
    else if (plan->condition != CONDITION_ALWAYS)
        plan_conditional(plan);
    return c->set == SET_THUMB || address % 4 == 0 || plan->condition != CONDITION_ALWAYS;
}

// What a value is, given that the condition holds and so that its opposite fails.
static IrRef given(const IrFunc *f, IrRef value, IrRef holds, IrRef fails) {
    const IrNode *node = &f->nodes[value];
    return node->op != IR_SELECT ? value
           : node->a == holds    ? node->b
           : node->a == fails    ? node->c
                                 : value;
}

static void run_selected(Aarch *c, unsigned condition) {
    Lifter *lifter = c->lifter;
    IrFunc *f = c->f;
    IrRef holds = aarch_condition(f, condition, lifter_get(lifter, ARM_FLAGS));
    IrRef fails = ir_negate(f, holds), before[ARM_REGISTER_COUNT];
    for (unsigned reg = 0; reg < ARM_REGISTER_COUNT; reg++) {
        before[reg] = lifter->registers[reg];
        lifter->registers[reg] = given(f, before[reg], holds, fails);
    }
    c->form->encoding->lift(c);
    lifter->read |= lifter->written;
    for (unsigned reg = 0; reg < ARM_REGISTER_COUNT; reg++)
        lifter->registers[reg] =
            lifter->written & register_bit(reg)
                ? ir_select(f, holds, lifter->registers[reg], given(f, before[reg], fails, holds))
                : before[reg];
}

void arm_run(Planned *plan) {
    Aarch *c = &plan->c;
    Lifter *lifter = c->lifter;
    if (plan->role == ROLE_SELECTED)
        run_selected(c, plan->condition);
    else if (plan->role == ROLE_PLAIN)
        c->form->encoding->lift(c);
    if (plan->test != CONDITION_ALWAYS)
        lifter->operand = aarch_condition(c->f, plan->test, lifter_get(lifter, ARM_FLAGS));
    if (plan->outline.flow != FLOW_CALL)
        return;
    if (!plan->outline.indirect)
        lifter->operand = ir_leaf(c->f, IR_ADDR, plan->outline.target);
    lifter_set(lifter, ARM_LR, ir_undef(c->f, 4));
}
