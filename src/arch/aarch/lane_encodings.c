// The encodings of arithmetic on lanes. AArch64 kept most of Arm's opcodes, so most rows give both.
#include "arch/aarch/lanes.h"

// clang-format off
enum { LONG = WIDENS | TO_QUAD, NARROW = NARROWS | TO_DOUBLE, AT_LEAST = IR_GREATER | IR_EQUAL };

#define SAME64(u, size, opcode, ...) \
    A64("0q" u "l1110" size "1 mmmmm" opcode "1 nnnnn vvvvv", __VA_ARGS__)
#define SAME32(u, size, high, low, ...) \
    A32("1111 001" u "0V" size "nnnn vvvv" high "NqM" low "mmmm", __VA_ARGS__)
#define SIZED(u, size, high, low, ...) \
    SAME64(u, size, high low, lanes_integers, __VA_ARGS__), \
    SAME32(u, size, high, low, lanes_integers, __VA_ARGS__)
#define SAME(u, high, low, ...) SIZED(u, "zz", high, low, __VA_ARGS__)
#define FLOATS(u, a, high, low, ...) \
    SAME64(u, a "y", high low, __VA_ARGS__), SAME32(u, a "0", high, low, __VA_ARGS__)

#define MIXED(u, opcode, ...) \
    A64("0q" u "l1110 zz1 mmmmm" opcode "00 nnnnn vvvvv", lanes_integers, __VA_ARGS__), \
    A32("1111 001" u "1Vzz nnnn vvvv" opcode "N0M0 mmmm", lanes_integers, __VA_ARGS__)

#define ELEMENT64(u, size, opcode, lift, op, options) \
    A64("0q" u "l1111" size "k mmmmm" opcode "K0 nnnnn vvvvv", lift, op, options | BY_ELEMENT)
#define ELEMENT32(q, size, opcode, lift, op, options) \
    A32("1111 001" q "1V" size "nnnn vvvv" opcode "N1M0 mmmm", lift, op, options | BY_ELEMENT)
#define ELEMENT(u, q, opcode, op, options) \
    ELEMENT64(u, "zz", opcode, lanes_integers, op, options), \
    ELEMENT32(q, "zz", opcode, lanes_integers, op, options)

#define SHIFTS(u, opcode, last, q, ...) \
    A64("0q" u "l11110 iiiiiii" opcode last "1 nnnnn vvvvv", __VA_ARGS__), \
    A32("1111 001" u "1Vii iiii vvvv" opcode q "N1 nnnn", __VA_ARGS__)
#define SHIFT(u, opcode, ...) SHIFTS(u, opcode, "0", "Lq", lanes_integers, __VA_ARGS__)

#define ONE64(u, size, opcode, ...) \
    A64("0q" u "l1110" size "10000" opcode "10 nnnnn vvvvv", __VA_ARGS__)
#define ONE32(high, low, ...) A32("1111 0011 1V11" high "vvvv 0" low "N0 nnnn", __VA_ARGS__)
#define ONE(u, opcode, high, low, ...) \
    ONE64(u, "zz", opcode, lanes_integers, __VA_ARGS__), \
    ONE32("zz" high, low, lanes_integers, __VA_ARGS__)
#define ONE_FLOAT(u, a, opcode, high, low, ...) \
    ONE64(u, a "y", opcode, __VA_ARGS__), ONE32("10" high, low "q", __VA_ARGS__)
#define ALL(u, size, opcode, lift, op, options) \
    A64("0q" u "l1110" size "11000" opcode "10 nnnnn vvvvv", lift, op, options | ACROSS)

const Encoding aarch_arithmetic[] = {
    SIZED("0", "00", "0001", "1", LANE_AND),
    SIZED("0", "01", "0001", "1", LANE_CLEAR),
    SIZED("0", "10", "0001", "1", LANE_OR),
    SIZED("0", "11", "0001", "1", LANE_OR_NOT),
    SIZED("1", "00", "0001", "1", LANE_XOR),
    SIZED("1", "01", "0001", "1", LANE_SELECT),
    SIZED("1", "10", "0001", "1", LANE_IF_SET),
    SIZED("1", "11", "0001", "1", LANE_IF_CLEAR),
    SAME("u", "0011", "0", LANE_GREATER),
    SAME("u", "0011", "1", LANE_NOT_LESS),
    SAME("u", "00or", "0", LANE_HALVE),
    SAME("u", "00o0", "1", LANE_ADD, SATURATES),
    SAME("u", "010r", "0", LANE_SHIFT),
    SAME("u", "010r", "1", LANE_SHIFT, SATURATES),
    SAME("u", "0110", "0", LANE_MAX),
    SAME("u", "0110", "1", LANE_MIN),
    SAME("u", "0111", "0", LANE_DISTANCE),
    SAME("u", "0111", "1", LANE_DISTANCE, ACCUMULATES),
    SAME("o", "1000", "0", LANE_ADD),
    SAME("0", "1000", "1", LANE_TEST),
    SAME("1", "1000", "1", LANE_EQUAL),
    SAME("o", "1001", "0", LANE_MULTIPLY, ACCUMULATES),
    SAME("0", "1001", "1", LANE_MULTIPLY),
    SAME("1", "1001", "1", LANE_POLYNOMIAL),
    SAME("u", "1010", "0", LANE_MAX, PAIRS),
    SAME("u", "1010", "1", LANE_MIN, PAIRS),
    SAME("r", "1011", "0", LANE_DOUBLED_HIGH),
    SAME("0", "1011", "1", LANE_ADD, PAIRS),
    A64("0qu01110 100 mmmmm 100101 nnnnn vvvvv", lanes_integers, LANE_DOT, ACCUMULATES),

    FLOATS("0", "o", "1100", "1", lanes_floats, FLOAT_MULTIPLY, IS_FUSED),
    FLOATS("0", "0", "1101", "0", lanes_floats, FLOAT_ADD),
    FLOATS("0", "1", "1101", "0", lanes_floats, FLOAT_SUBTRACT),
    FLOATS("1", "0", "1101", "0", lanes_floats, FLOAT_ADD, PAIRS),
    FLOATS("1", "1", "1101", "0", lanes_floats, FLOAT_DISTANCE),
    FLOATS("1", "0", "1101", "1", lanes_floats, FLOAT_MULTIPLY),
    FLOATS("0", "0", "1110", "0", lanes_compare, IR_EQUAL),
    FLOATS("1", "0", "1110", "0", lanes_compare, AT_LEAST),
    FLOATS("1", "1", "1110", "0", lanes_compare, IR_GREATER),
    FLOATS("1", "0", "1110", "1", lanes_compare, AT_LEAST, ON_MAGNITUDES),
    FLOATS("1", "1", "1110", "1", lanes_compare, IR_GREATER, ON_MAGNITUDES),
    FLOATS("0", "0", "1111", "0", lanes_floats, FLOAT_MAX),
    FLOATS("0", "1", "1111", "0", lanes_floats, FLOAT_MIN),
    FLOATS("1", "0", "1111", "0", lanes_floats, FLOAT_MAX, PAIRS),
    FLOATS("1", "1", "1111", "0", lanes_floats, FLOAT_MIN, PAIRS),
    FLOATS("0", "0", "1111", "1", lanes_floats, FLOAT_INVERSE_STEP),
    FLOATS("0", "1", "1111", "1", lanes_floats, FLOAT_ROOT_STEP),
    SAME64("0", "0y", "11000", lanes_floats, FLOAT_MAX_NUMBER),
    SAME64("0", "1y", "11000", lanes_floats, FLOAT_MIN_NUMBER),
    SAME64("1", "0y", "11000", lanes_floats, FLOAT_MAX_NUMBER, PAIRS),
    SAME64("1", "1y", "11000", lanes_floats, FLOAT_MIN_NUMBER, PAIRS),
    SAME64("0", "0y", "11011", lanes_floats, FLOAT_EXTENDED_PRODUCT),
    SAME64("1", "0y", "11111", lanes_floats, FLOAT_DIVIDE),
    SAME32("0", "o0", "1101", "1", lanes_floats, FLOAT_MULTIPLY, ACCUMULATES),
    SAME32("1", "00", "1111", "1", lanes_floats, FLOAT_MAX_NUMBER),
    SAME32("1", "10", "1111", "1", lanes_floats, FLOAT_MIN_NUMBER),

    ONE("u", "00010", "00", "010uq", LANE_ADD, PAIRS | WIDENS),
    ONE("u", "00110", "00", "110uq", LANE_ADD, PAIRS | WIDENS | ACCUMULATES),
    ONE("0", "00100", "00", "1000q", LANE_LEADING_SIGNS),
    ONE("1", "00100", "00", "1001q", LANE_LEADING_ZEROS),
    ONE("0", "00101", "00", "1010q", LANE_COUNT),
    ONE("0", "00111", "00", "1110q", LANE_ABSOLUTE, SATURATES),
    ONE("1", "00111", "00", "1111q", LANE_NEGATE, SATURATES),
    ONE("0", "01000", "01", "0000q", LANE_GREATER),
    ONE("1", "01000", "01", "0001q", LANE_NOT_LESS),
    ONE("0", "01001", "01", "0010q", LANE_EQUAL),
    ONE("1", "01001", "01", "0011q", LANE_NOT_LESS, REVERSED),
    ONE("0", "01010", "01", "0100q", LANE_GREATER, REVERSED),
    ONE("0", "01011", "01", "0110q", LANE_ABSOLUTE),
    ONE("1", "01011", "01", "0111q", LANE_NEGATE),
    ONE("0", "10010", "10", "01000", LANE_MOVE, NARROW),
    ONE("1", "10010", "10", "01001", LANE_MOVE, NARROW | SATURATES | TO_UNSIGNED),
    ONE("u", "10100", "10", "0101u", LANE_MOVE, NARROW | SATURATES),
    ONE("1", "10011", "10", "01100", LANE_LEFT, LONG),
    ONE64("1", "00", "00101", lanes_integers, LANE_NOT),
    ONE64("1", "01", "00101", lanes_integers, LANE_REVERSE),
    ONE32("0000", "1011q", lanes_integers, LANE_NOT),

    ONE_FLOAT("0", "1", "01100", "01", "1000", lanes_compare, IR_GREATER),
    ONE_FLOAT("1", "1", "01100", "01", "1001", lanes_compare, AT_LEAST),
    ONE_FLOAT("0", "1", "01101", "01", "1010", lanes_compare, IR_EQUAL),
    ONE_FLOAT("1", "1", "01101", "01", "1011", lanes_compare, IR_LESS | IR_EQUAL),
    ONE_FLOAT("0", "1", "01110", "01", "1100", lanes_compare, IR_LESS),
    ONE_FLOAT("0", "1", "01111", "01", "1110", lanes_floats, FLOAT_ABSOLUTE),
    ONE_FLOAT("1", "1", "01111", "01", "1111", lanes_floats, FLOAT_NEGATE),
    ONE_FLOAT("0", "0", "11000", "10", "1000", lanes_round, ROUND_NEAREST),
    ONE_FLOAT("1", ".", "11001", "10", "1001", lanes_round, ROUND_NEAREST),
    ONE_FLOAT("1", "0", "11000", "10", "1010", lanes_round, ROUND_AWAY),
    ONE_FLOAT("0", "1", "11001", "10", "1011", lanes_round, ROUND_TO_ZERO),
    ONE_FLOAT("0", "0", "11001", "10", "1101", lanes_round, ROUND_DOWN),
    ONE_FLOAT("0", "1", "11000", "10", "1111", lanes_round, ROUND_UP),
    ONE_FLOAT("u", "0", "11100", "11", "000u", lanes_to_integers, ROUND_AWAY),
    ONE_FLOAT("u", "0", "11010", "11", "001u", lanes_to_integers, ROUND_NEAREST),
    ONE_FLOAT("u", "1", "11010", "11", "010u", lanes_to_integers, ROUND_UP),
    ONE_FLOAT("u", "0", "11011", "11", "011u", lanes_to_integers, ROUND_DOWN),
    ONE_FLOAT("u", "1", "11011", "11", "111u", lanes_to_integers, ROUND_TO_ZERO),
    ONE_FLOAT("u", "0", "11101", "11", "110u", lanes_to_floats),
    ONE_FLOAT("0", "1", "11101", "11", "1010", lanes_floats, FLOAT_INVERSE),
    ONE_FLOAT("1", "1", "11101", "11", "1011", lanes_floats, FLOAT_INVERSE_ROOT),
    ONE64("1", "1y", "11111", lanes_floats, FLOAT_ROOT),
    ONE64("0", "0y", "10110", lanes_resize_floats, 0, NARROW),
    ONE64("0", "0y", "10111", lanes_resize_floats, 0, LONG),
    ONE32("0110", "11000", lanes_resize_floats, 0, NARROW),
    ONE32("0110", "11100", lanes_resize_floats, 0, LONG),
    A32("1111 001. 1.11 .... .... .... ...0 ....", NULL),

    ALL("u", "zz", "00011", lanes_integers, LANE_ADD, WIDENS),
    ALL("u", "zz", "01010", lanes_integers, LANE_MAX, 0),
    ALL("u", "zz", "11010", lanes_integers, LANE_MIN, 0),
    ALL("0", "zz", "11011", lanes_integers, LANE_ADD, 0),
    ALL("1", "0y", "01100", lanes_floats, FLOAT_MAX_NUMBER, 0),
    ALL("1", "1y", "01100", lanes_floats, FLOAT_MIN_NUMBER, 0),
    ALL("1", "0y", "01101", lanes_floats, FLOAT_ADD, 0),
    ALL("1", "0y", "01111", lanes_floats, FLOAT_MAX, 0),
    ALL("1", "1y", "01111", lanes_floats, FLOAT_MIN, 0),

    MIXED("u", "00o0", LANE_ADD, LONG),
    MIXED("u", "00o1", LANE_ADD, LONG | FIRST_IS_WIDE),
    MIXED("r", "01o0", LANE_HIGH_HALF, NARROW),
    MIXED("u", "0101", LANE_DISTANCE, LONG | ACCUMULATES),
    MIXED("u", "0111", LANE_DISTANCE, LONG),
    MIXED("u", "10o0", LANE_MULTIPLY, LONG | ACCUMULATES),
    MIXED("0", "10o1", LANE_DOUBLED, LONG | ACCUMULATES | SATURATES),
    MIXED("u", "1100", LANE_MULTIPLY, LONG),
    MIXED("0", "1101", LANE_DOUBLED, LONG | SATURATES),
    MIXED("0", "1110", LANE_POLYNOMIAL, LONG),

    ELEMENT("1", "q", "0o00", LANE_MULTIPLY, ACCUMULATES),
    ELEMENT("0", "q", "1000", LANE_MULTIPLY, 0),
    ELEMENT("0", "q", "110r", LANE_DOUBLED_HIGH, 0),
    ELEMENT("u", "u", "0o10", LANE_MULTIPLY, LONG | ACCUMULATES),
    ELEMENT("0", "0", "0o11", LANE_DOUBLED, LONG | ACCUMULATES | SATURATES),
    ELEMENT("u", "u", "1010", LANE_MULTIPLY, LONG),
    ELEMENT("0", "0", "1011", LANE_DOUBLED, LONG | SATURATES),
    ELEMENT64("u", "10", "1110", lanes_integers, LANE_DOT, ACCUMULATES),
    ELEMENT64("0", "1y", "0o01", lanes_floats, FLOAT_MULTIPLY, IS_FUSED),
    ELEMENT64("0", "1y", "1001", lanes_floats, FLOAT_MULTIPLY, 0),
    ELEMENT64("1", "1y", "1001", lanes_floats, FLOAT_EXTENDED_PRODUCT, 0),
    ELEMENT32("q", "10", "0o01", lanes_floats, FLOAT_MULTIPLY, ACCUMULATES),
    ELEMENT32("q", "10", "1001", lanes_floats, FLOAT_MULTIPLY, 0),

    SHIFT("u", "00r0", LANE_RIGHT),
    SHIFT("u", "00r1", LANE_RIGHT, ACCUMULATES),
    SHIFT("1", "0100", LANE_INSERT_RIGHT),
    SHIFT("0", "0101", LANE_LEFT),
    SHIFT("1", "0101", LANE_INSERT_LEFT),
    SHIFT("1", "0110", LANE_LEFT, SATURATES | TO_UNSIGNED),
    SHIFT("u", "0111", LANE_LEFT, SATURATES),
    SHIFTS("0", "1000", "r", "0r", lanes_integers, LANE_RIGHT, NARROW),
    SHIFTS("1", "1000", "r", "0r", lanes_integers, LANE_RIGHT, NARROW | SATURATES | TO_UNSIGNED),
    SHIFTS("u", "1001", "r", "0r", lanes_integers, LANE_RIGHT, NARROW | SATURATES),
    SHIFTS("u", "1010", "0", "00", lanes_integers, LANE_LEFT, LONG),
    SHIFTS("u", "1110", "0", "0q", lanes_to_floats),
    SHIFTS("u", "1111", "1", "0q", lanes_to_integers, ROUND_TO_ZERO),
    {0},
};
// clang-format on
