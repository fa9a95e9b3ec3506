/* Arithmetic and its flags. */

#ifndef PIGLET_ALU_H
#define PIGLET_ALU_H

#include "cpu.h"

enum { ZERO = 0x80, NEGATIVE = 0x40, HALF_CARRY = 0x20, CARRY = 0x10 };

INLINE unsigned zero_flag(unsigned result) { return result & 0xFF ? 0 : ZERO; }

/* Bits 4 and 8 of the three numbers' XOR are the carries into those bits, or the borrows. */
INLINE unsigned carry_flags(unsigned left, unsigned right, unsigned result)
{
    unsigned carries = left ^ right ^ result;
    return (carries << 1 & HALF_CARRY) | (carries >> 4 & CARRY);
}

INLINE void accumulate(Registers *r, unsigned operation, unsigned value)
{
    enum { ADD, ADC, SUB, SBC, AND, XOR, OR, CP };
    unsigned carry = operation == ADC || operation == SBC ? r->f >> 4 & 1 : 0, result;
    if (operation == ADD || operation == ADC) {
        result = r->a + value + carry;
        r->f = carry_flags(r->a, value, result);
    } else if (operation == SUB || operation == SBC || operation == CP) {
        result = r->a - value - carry;
        r->f = NEGATIVE | carry_flags(r->a, value, result);
    } else {
        result = operation == AND ? r->a & value : operation == XOR ? r->a ^ value : r->a | value;
        r->f = operation == AND ? HALF_CARRY : 0;
    }
    r->f |= zero_flag(result);
    if (operation != CP)
        r->a = result & 0xFF;
}

INLINE unsigned count(Registers *r, unsigned value, int down)
{
    unsigned result = down ? value - 1 : value + 1;
    r->f = (r->f & CARRY) | zero_flag(result) | (down ? NEGATIVE : 0) |
           (carry_flags(value, 1, result) & HALF_CARRY);
    return result & 0xFF;
}

INLINE unsigned shift(Registers *r, unsigned operation, unsigned value)
{
    enum { RLC, RRC, RL, RR, SLA, SRA, SWAP, SRL };
    unsigned carry = r->f >> 4 & 1, top = value >> 7, bottom = value & 1, result;
    if (operation == SWAP) {
        result = value << 4 | value >> 4;
        carry = 0;
    } else if (operation == RLC || operation == RL || operation == SLA) {
        result = value << 1 | (operation == RLC ? top : operation == RL ? carry : 0);
        carry = top;
    } else {
        unsigned in = operation == RRC ? bottom : operation == RR ? carry : operation == SRA && top;
        result = value >> 1 | in << 7;
        carry = bottom;
    }
    r->f = zero_flag(result) | carry << 4;
    return result & 0xFF;
}

INLINE void add_to_hl(Registers *r, unsigned value)
{
    unsigned result = r->hl + value;
    r->f = (r->f & ZERO) | carry_flags(r->hl >> 8, value >> 8, result >> 8);
    r->hl = result & 0xFFFF;
}

INLINE unsigned offset_by(unsigned address, unsigned signed_byte)
{
    return (address + (signed_byte ^ 0x80) - 0x80) & 0xFFFF;
}

INLINE unsigned offset_sp(Registers *r, unsigned signed_byte)
{
    r->f = carry_flags(r->sp & 0xFF, signed_byte, (r->sp & 0xFF) + signed_byte);
    return offset_by(r->sp, signed_byte);
}

INLINE void adjust_decimal(Registers *r)
{
    int added = !(r->f & NEGATIVE);
    int low = r->f & HALF_CARRY || (added && (r->a & 15) > 9);
    int high = r->f & CARRY || (added && r->a > 0x99);
    unsigned adjustment = (low ? 0x06 : 0) | (high ? 0x60 : 0);
    r->a = (added ? r->a + adjustment : r->a - adjustment) & 0xFF;
    r->f = (r->f & NEGATIVE) | zero_flag(r->a) | (high ? CARRY : 0);
}

#endif
