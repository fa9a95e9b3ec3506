/* Facts about opcodes. The bits xxyyyzzz of one choose its group, and then its operands. */

#ifndef PIGLET_OPCODES_H
#define PIGLET_OPCODES_H

#include "cpu.h"

enum { PREFIX = 0xCB, STOP = 0x10, HALT = 0x76, AT_HL = 6 };

/* Bytes. An illegal opcode has none. */
static const uint8_t LENGTHS[256] = {
    1, 3, 1, 1, 1, 1, 2, 1, 3, 1, 1, 1, 1, 1, 2, 1, /* 0x */
    2, 3, 1, 1, 1, 1, 2, 1, 2, 1, 1, 1, 1, 1, 2, 1, /* 1x */
    2, 3, 1, 1, 1, 1, 2, 1, 2, 1, 1, 1, 1, 1, 2, 1, /* 2x */
    2, 3, 1, 1, 1, 1, 2, 1, 2, 1, 1, 1, 1, 1, 2, 1, /* 3x */
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, /* 4x */
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, /* 5x */
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, /* 6x */
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, /* 7x */
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, /* 8x */
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, /* 9x */
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, /* Ax */
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, /* Bx */
    1, 1, 3, 3, 3, 1, 2, 1, 1, 1, 3, 2, 3, 3, 2, 1, /* Cx */
    1, 1, 3, 0, 3, 1, 2, 1, 1, 1, 3, 0, 3, 0, 2, 1, /* Dx */
    2, 1, 1, 0, 0, 1, 2, 1, 2, 1, 3, 0, 0, 0, 2, 1, /* Ex */
    2, 1, 1, 1, 0, 1, 2, 1, 2, 1, 3, 1, 0, 0, 2, 1, /* Fx */
};

/* Machine cycles, of four clock cycles each. A branch that is taken adds to these. */
static const uint8_t DURATIONS[256] = {
    1, 3, 2, 2, 1, 1, 2, 1, 5, 2, 2, 2, 1, 1, 2, 1, /* 0x */
    1, 3, 2, 2, 1, 1, 2, 1, 2, 2, 2, 2, 1, 1, 2, 1, /* 1x */
    2, 3, 2, 2, 1, 1, 2, 1, 2, 2, 2, 2, 1, 1, 2, 1, /* 2x */
    2, 3, 2, 2, 3, 3, 3, 1, 2, 2, 2, 2, 1, 1, 2, 1, /* 3x */
    1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1, 1, 1, 2, 1, /* 4x */
    1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1, 1, 1, 2, 1, /* 5x */
    1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1, 1, 1, 2, 1, /* 6x */
    2, 2, 2, 2, 2, 2, 1, 2, 1, 1, 1, 1, 1, 1, 2, 1, /* 7x */
    1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1, 1, 1, 2, 1, /* 8x */
    1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1, 1, 1, 2, 1, /* 9x */
    1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1, 1, 1, 2, 1, /* Ax */
    1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1, 1, 1, 2, 1, /* Bx */
    2, 3, 3, 3, 3, 4, 2, 1, 2, 1, 3, 2, 3, 3, 2, 1, /* Cx */
    2, 3, 3, 0, 3, 4, 2, 1, 2, 1, 3, 0, 3, 0, 2, 1, /* Dx */
    3, 3, 2, 0, 0, 4, 2, 1, 4, 1, 4, 0, 0, 0, 2, 1, /* Ex */
    3, 3, 2, 1, 0, 4, 2, 1, 3, 2, 4, 1, 0, 0, 2, 1, /* Fx */
};

typedef enum { NO_BRANCH, JUMP, CALL, RETURN, INTERRUPT } BranchKind;

INLINE BranchKind branch_kind(unsigned op)
{
    if (op == 0x18 || (op & 0xE7) == 0x20 || op == 0xC3 || (op & 0xE7) == 0xC2 || op == 0xE9)
        return JUMP;
    if (op == 0xCD || (op & 0xE7) == 0xC4 || (op & 0xC7) == 0xC7)
        return CALL;
    return op == 0xC9 || op == 0xD9 || (op & 0xE7) == 0xC0 ? RETURN : NO_BRANCH;
}

/* True unless the opcode has a condition that fails. */
INLINE int is_taken(unsigned op, unsigned f)
{
    int conditional = (op & 0xE7) == 0x20 || ((op & 0xE1) == 0xC0 && (op & 7) != 6);
    unsigned flag = f >> (op & 0x10 ? 4 : 7) & 1;
    return !conditional || flag == (op >> 3 & 1);
}

/* The data that an instruction reads or writes: `bytes` of it, from `address` up. */
typedef struct {
    unsigned address, bytes;
    int reads, writes;
} Operand;

static inline Operand operand_of(unsigned op, unsigned immediate, const Registers *r)
{
    unsigned y = op >> 3 & 7, z = op & 7;
    BranchKind taken = is_taken(op, r->f) ? branch_kind(op) : NO_BRANCH;
    Operand none = {0, 0, 0, 0};

    if (op == PREFIX)
        return (immediate & 7) == AT_HL ? (Operand){r->hl, 1, 1, (immediate >> 6 & 3) != 1} : none;
    if (taken == CALL || (op & 0xCF) == 0xC5)
        return (Operand){(r->sp - 2) & 0xFFFF, 2, 0, 1};
    if (taken == RETURN || (op & 0xCF) == 0xC1)
        return (Operand){r->sp, 2, 1, 0};
    if (op == 0x08)
        return (Operand){immediate, 2, 0, 1};
    if ((op & 0xC7) == 0x02)
        return (Operand){y < 2 ? r->bc : y < 4 ? r->de : r->hl, 1, y & 1, !(y & 1)};
    if (op >= 0x34 && op <= 0x36)
        return (Operand){r->hl, 1, op != 0x36, 1};
    if (op >= 0x40 && op < 0xC0 && op != HALT && (z == AT_HL || op >> 3 == 0x70 >> 3))
        return (Operand){r->hl, 1, z == AT_HL, z != AT_HL};
    if ((op & 0xED) == 0xE0 || (op & 0xEF) == 0xEA) {
        unsigned address = op & 8 ? immediate : 0xFF00 | ((z ? r->bc : immediate) & 0xFF);
        return (Operand){address, 1, op >> 4 & 1, !(op >> 4 & 1)};
    }
    return none;
}

#endif
