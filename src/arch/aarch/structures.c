// Loads and stores of lists of vectors, whose lanes may be interleaved in memory: ld1 to ld4 and
// their kin. A load fills the list that starts at v, and a store takes that at b.
#include "arch/aarch/lift.h"

typedef enum { WHOLE, ONE_LANE, REPLICATED } Kind;

// For each of `repeats` and each lane, the `members` of a structure lie in a row in memory.
typedef struct {
    Kind kind;
    unsigned first, width;     // the first register's half, and the halves that are moved of each
    unsigned members, spacing; // in halves
    unsigned repeats, repeat_step; // likewise
    unsigned size, lane;           // 0 is no valid size
} List;

static List a64_list(const Aarch *c, List list) {
    static const uint8_t members[16] = {4, 0, 1, 0, 3, 0, 1, 1, 2, 0, 1};
    static const uint8_t repeats[16] = {1, 0, 4, 0, 1, 0, 3, 1, 1, 0, 2};
    list.width = 1 + field(c, 'q');
    list.spacing = list.repeat_step = 2;
    if (list.kind == WHOLE) {
        list.members = members[field(c, 'o')];
        list.repeats = repeats[field(c, 'o')];
        return list;
    }
    list.members = (field(c, 'j') << 1 | field(c, 'J')) + 1;
    if (list.kind == ONE_LANE) {
        unsigned scale = field(c, 'o') + (field(c, 'o') == 2 && field(c, 'k') & 1);
        list.size = scale < 3 || field(c, 'o') == 2 ? 1 << scale : 0;
        list.lane = field(c, 'k') >> scale;
    }
    return list;
}

static List a32_list(const Aarch *c, List list) {
    static const uint8_t members[16] = {4, 4, 1, 2, 3, 3, 1, 1, 2, 2, 1};
    static const uint8_t repeats[16] = {1, 1, 4, 2, 1, 1, 3, 1, 1, 1, 2};
    static const uint8_t spacings[16] = {1, 2, 1, 2, 1, 2, 1, 1, 1, 2, 1};
    list.width = list.repeat_step = 1;
    list.members = field(c, 'j') + 1;
    if (list.kind == WHOLE) {
        list.members = members[field(c, 'o')];
        list.repeats = repeats[field(c, 'o')];
        list.spacing = spacings[field(c, 'o')];
    } else if (list.kind == ONE_LANE) {
        list.lane = field(c, 'k') / list.size / 2;
        list.spacing = 1 + (list.size > 1 && field(c, 'k') & list.size);
        list.size = list.size < 8 ? list.size : 0;
    } else {
        list.size = MIN(list.size, 4);
        list.spacing = 1 + field(c, 'T');
        list.width = list.members == 1 ? list.spacing : 1;
    }
    return list;
}

static List list_of(const Aarch *c) {
    List list = {.kind = row_op(c),
                 .first = aarch_first_half(c, has(c, 'v') ? 'v' : 'b'),
                 .repeats = 1,
                 .size = 1 << field(c, 'z')};
    return c->set == SET_A64 ? a64_list(c, list) : a32_list(c, list);
}

static unsigned half_of(const List *list, unsigned repeat, unsigned member) {
    return list->first + repeat * list->repeat_step + member * list->spacing;
}

RegisterSet aarch_list(const Aarch *c) {
    List list = list_of(c);
    RegisterSet registers = 0;
    for (unsigned i = 0; i < list.repeats * list.members; i++)
        for (unsigned j = 0; j < (c->set == SET_A64 ? 2 : list.width); j++)
            registers |=
                aarch_half_registers(c, half_of(&list, i / list.members, i % list.members) + j);
    return registers;
}

// Moves one register's lanes. They lie `stride` bytes apart.
static void move_register(Aarch *c, const List *list, unsigned half, IrRef address,
                          unsigned stride) {
    IrFunc *f = c->f;
    unsigned size = list->size, count = list->kind == ONE_LANE ? 1 : list->width * 8 / size;
    IrRef lanes[MAX_LANES] = {0};
    for (unsigned i = 0; i < count; i++) {
        if (has(c, 'b'))
            ir_store(f, plus(f, address, i * stride),
                     aarch_get_lane(c, half, size, list->lane + i));
        else
            lanes[i] = i && list->kind == REPLICATED
                           ? lanes[0]
                           : ir_load(f, size, plus(f, address, i * stride));
    }
    if (has(c, 'v') && list->kind == ONE_LANE)
        aarch_set_lane(c, half, list->lane, lanes[0]);
    else if (has(c, 'v'))
        aarch_set_lanes(c, half, lanes, count);
}

static void transfer(Aarch *c) {
    IrFunc *f = c->f;
    List list = list_of(c);
    unsigned base = field(c, 'n');
    bool wraps = half_of(&list, list.repeats - 1, list.members - 1) + list.width > 32;
    if ((c->failed |= !list.members || !list.size || (c->set != SET_A64 && (base == 15 || wraps))))
        return;
    if (list.kind == WHOLE && list.members == 1)
        list.size = 8;
    IrRef address = lifter_get(c->lifter, base);
    unsigned stride = list.members * list.size;
    unsigned each = list.kind == WHOLE ? list.members * list.width * 8 : stride;
    for (unsigned repeat = 0; repeat < list.repeats; repeat++)
        for (unsigned member = 0; member < list.members; member++)
            move_register(c, &list, half_of(&list, repeat, member),
                          plus(f, address, repeat * each + member * list.size), stride);
    if (!writes_back(c))
        return;
    bool by_size = field(c, 'm') == (c->set == SET_A64 ? 31 : 13);
    lifter_set(c->lifter, base,
               by_size ? plus(f, address, list.repeats * each)
                       : ir_binary(f, IR_ADD, address, aarch_get(c, 'm', f->pointer_size)));
}

// clang-format off
enum { LISTS = IS_LIST | HAS_EFFECT };
#define MOVING(high, low, kind) \
    A32("1111 0100 " high " nnnn " low " 1111", transfer, kind, LISTS), \
    A32("1111 0100 " high " nnnn " low " mmmm", transfer, kind, LISTS | WRITES_BACK)

const Encoding aarch_structures[] = {
    A64("0q 001100 w 1 0 mmmmm oooo zz nnnnn vvvvv", transfer, WHOLE, LISTS),
    A64("0q 001100 w 0 0 mmmmm oooo zz nnnnn bbbbb", transfer, WHOLE, LISTS),
    A64("0q 001101 w 1 J mmmmm 11j 0 zz nnnnn vvvvv", transfer, REPLICATED, LISTS),
    A64("0k 001101 w 1 J mmmmm ooj k kk nnnnn vvvvv", transfer, ONE_LANE, LISTS),
    A64("0k 001101 w 0 J mmmmm ooj k kk nnnnn bbbbb", transfer, ONE_LANE, LISTS),
    MOVING("0V10", "vvvv oooo zz..", WHOLE),
    MOVING("0B00", "bbbb oooo zz..", WHOLE),
    MOVING("1V10", "vvvv 11jj zzT.", REPLICATED),
    MOVING("1V10", "vvvv zzjj kkkk", ONE_LANE),
    MOVING("1B00", "bbbb zzjj kkkk", ONE_LANE),
    {0},
};
// clang-format on
