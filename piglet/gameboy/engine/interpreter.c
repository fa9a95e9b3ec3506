/* Runs instructions on local registers.
 *
 * `execute` decodes an opcode by its bit fields. It is inlined once for each opcode, so the
 * compiler does that decoding, and leaves a switch of short, straight cases.
 */

#include "alu.h"
#include "trace.h"

typedef struct {
    Cpu *cpu;
    Registers r; /* But for `pc`, which `code` stands for. */
    int64_t now;
    const uint8_t *code, *end; /* The present instruction, and the end of its window. */
    unsigned to_address;       /* Added to a pointer into that window. */
    unsigned changed; /* Not 0 if memory has changed since the last backward jump. */
} State;

/* The machine at the last backward jump. */
typedef struct {
    uint64_t values, pointers;
    int64_t cycle;
    uint64_t branches; /* That the trace had listed. */
} Turn;

INLINE unsigned program_counter(const State *s)
{
    return (unsigned)(uintptr_t)s->code + s->to_address;
}

INLINE void go_to(State *s, unsigned pc)
{
    const Window *window = &s->cpu->windows[pc >> PAGE_BITS];
    if (RARELY(pc - window->first >= window->count)) {
        s->code = s->end = s->cpu->high_ram; /* Any empty window will do. */
    } else {
        s->code = window->bytes + (pc - window->first);
        s->end = window->bytes + window->count;
    }
    s->to_address = pc - (unsigned)(uintptr_t)s->code;
}

/* Memory */

INLINE unsigned load(State *s, unsigned address, int delay, int look_ahead)
{
    const uint8_t *byte = readable_byte(s->cpu, address);
    if (RARELY(!byte)) {
        Access access = {address, 0, program_counter(s), s->now, delay, look_ahead};
        return s->cpu->read_device(s->cpu->devices, &access);
    }
    trace_read(s->cpu, program_counter(s), address);
    return *byte;
}

INLINE void store_plain(State *s, uint8_t *byte, unsigned address, unsigned value)
{
    trace_write(s->cpu, program_counter(s), address);
    s->changed |= *byte ^ value;
    *byte = (uint8_t)value;
}

INLINE void store(State *s, unsigned address, unsigned value, int delay, int look_ahead)
{
    uint8_t *byte = writable_byte(s->cpu, address);
    if (RARELY(!byte)) {
        Access access = {address, value, program_counter(s), s->now, delay, look_ahead};
        s->cpu->write_device(s->cpu->devices, &access);
        s->end = s->code; /* The bank may have changed. */
    } else {
        store_plain(s, byte, address, value);
    }
}

/* Two bytes in plain memory. Elsewhere these do nothing, and give 0. */
INLINE int store_word(State *s, unsigned address, unsigned value)
{
    unsigned next = (address + 1) & 0xFFFF;
    uint8_t *low = writable_byte(s->cpu, address), *high = writable_byte(s->cpu, next);
    if (RARELY(!low || !high))
        return 0;
    store_plain(s, low, address, value & 0xFF);
    store_plain(s, high, next, value >> 8);
    return 1;
}

INLINE int push(State *s, unsigned value)
{
    unsigned sp = (s->r.sp - 2) & 0xFFFF;
    if (!store_word(s, sp, value))
        return 0;
    s->r.sp = sp;
    return 1;
}

INLINE int pop(State *s, unsigned *value)
{
    unsigned next = (s->r.sp + 1) & 0xFFFF;
    const uint8_t *low = readable_byte(s->cpu, s->r.sp), *high = readable_byte(s->cpu, next);
    if (RARELY(!low || !high))
        return 0;
    trace_read(s->cpu, program_counter(s), s->r.sp);
    trace_read(s->cpu, program_counter(s), next);
    *value = *low | *high << 8;
    s->r.sp = (next + 1) & 0xFFFF;
    return 1;
}

/* Operands. Pairs are numbered BC, DE, HL, SP, and bytes B, C, D, E, H, L, [HL], A. */

INLINE unsigned *pair(State *s, unsigned number)
{
    return number == 0 ? &s->r.bc : number == 1 ? &s->r.de : number == 2 ? &s->r.hl : &s->r.sp;
}

INLINE unsigned get(State *s, unsigned number, int delay)
{
    if (number >= AT_HL)
        return number == AT_HL ? load(s, s->r.hl, delay, 0) : s->r.a;
    return number & 1 ? *pair(s, number >> 1) & 0xFF : *pair(s, number >> 1) >> 8;
}

INLINE void set(State *s, unsigned number, unsigned value, int delay)
{
    unsigned *both = pair(s, number >> 1);
    if (number == AT_HL)
        store(s, s->r.hl, value, delay, 0);
    else if (number > AT_HL)
        s->r.a = value;
    else
        *both = number & 1 ? (*both & 0xFF00) | value : (*both & 0xFF) | value << 8;
}

INLINE void move_a(State *s, int loading, unsigned address, int delay, int look_ahead)
{
    if (loading)
        s->r.a = load(s, address, delay, look_ahead);
    else
        store(s, address, s->r.a, delay, look_ahead);
}

/* Branches */

/* A loop that comes round to the same machine is waiting, so its further turns are skipped. */
INLINE void skip_wait(State *s, Turn *last, unsigned pc)
{
    Cpu *cpu = s->cpu;
    const Registers *r = &s->r;
    uint64_t values = r->bc | r->de << 16 | (uint64_t)(r->hl | r->a << 16 | r->f << 24) << 32;
    uint64_t pointers = pc | r->sp << 16 | (uint64_t)*cpu->joypad << 32;
    const Branches *listed = cpu->trace->branches;
    uint64_t branches = listed ? listed->count : 0;
    if (RARELY(values == last->values && pointers == last->pointers && !s->changed)) {
        int64_t until = cpu->steady_until < cpu->limit ? cpu->steady_until : cpu->limit;
        if (until > s->now) {
            uint32_t turn = (uint32_t)(s->now - last->cycle);
            uint32_t turns = (uint32_t)(until - s->now - 1) / turn;
            /* Enough are run to leave the last branches and reads as all of them would. */
            uint32_t kept = branches != last->branches || cpu->trace->writers ? LAST_BRANCHES : 0;
            s->now += turns > kept ? (turns - kept) * turn : 0;
        }
    }
    *last = (Turn){values, pointers, s->now, branches};
    s->changed = 0;
    cpu->steady_until = INT64_MAX;
}

INLINE int finish(State *s, unsigned op)
{
    s->code += LENGTHS[op];
    s->now += 4 * DURATIONS[op];
    return 1;
}

INLINE int branch(State *s, Turn *turn, unsigned op, unsigned immediate)
{
    const BranchKind kind = branch_kind(op);
    unsigned source = program_counter(s), next = source + LENGTHS[op], target = immediate;

    if (!is_taken(op, s->r.f)) {
        trace_arrival(s->cpu, next);
        return finish(s, op);
    }
    if (kind == RETURN ? !pop(s, &target) : kind == CALL && !push(s, next))
        return 0;
    if (op < 0x40)
        target = offset_by(next, immediate);
    else if ((op & 7) == 7) /* RST */
        target = op & 0x38;
    else if (op == 0xE9)
        target = s->r.hl;
    if (op == 0xD9) { /* RETI lets a waiting interrupt in at once. */
        *s->cpu->interrupts_on = s->changed = 1;
        if (*s->cpu->requested & *s->cpu->enabled & 0x1F)
            s->cpu->limit = 0;
    }
    s->now += 4 * (DURATIONS[op] + (kind != JUMP ? 3 : op != 0xE9));
    go_to(s, target);
    trace_branch(s->cpu, kind, source, target, s->r.sp);
    if (kind == JUMP && target <= source)
        skip_wait(s, turn, target);
    return 1;
}

/* Instructions. Each gives 0, having changed nothing, if PyBoy must run it. */

INLINE int execute_prefixed(State *s, unsigned op)
{
    enum { SHIFT, BIT, RES, SET };
    const unsigned x = op >> 6, y = op >> 3 & 7, z = op & 7;
    unsigned value = get(s, z, 4);
    if (x == BIT)
        s->r.f = (s->r.f & CARRY) | HALF_CARRY | zero_flag(value & 1u << y);
    else if (x == SHIFT)
        set(s, z, shift(&s->r, y, value), 8);
    else
        set(s, z, x == SET ? value | 1u << y : value & ~(1u << y), 8);
    if (z == AT_HL)
        s->now += x == BIT ? 4 : 8;
    return finish(s, PREFIX);
}

INLINE void adjust_a_or_flags(Registers *r, unsigned y)
{
    enum { DAA = 4, CPL, SCF, CCF };
    if (y < DAA) {
        r->a = shift(r, y, r->a);
        r->f &= CARRY;
    } else if (y == DAA) {
        adjust_decimal(r);
    } else if (y == CPL) {
        r->a ^= 0xFF;
        r->f = (r->f & (ZERO | CARRY)) | NEGATIVE | HALF_CARRY;
    } else {
        r->f = (r->f & ZERO) | (y == SCF ? CARRY : ~r->f & CARRY);
    }
}

/* 00 to 3F */
INLINE int execute_low(State *s, unsigned op, unsigned immediate)
{
    const unsigned y = op >> 3 & 7, z = op & 7, odd = y & 1;
    unsigned *both = pair(s, y >> 1);
    if (z == 0) {
        return op == 0 || (op != STOP && store_word(s, immediate, s->r.sp));
    } else if (z == 1) {
        if (odd)
            add_to_hl(&s->r, *both);
        else
            *both = immediate;
    } else if (z == 2 && y < 4) {
        move_a(s, odd, *both, 0, y >= 2 ? 4 : 0); /* PyBoy looks ahead through DE, but not BC. */
    } else if (z == 2) {
        move_a(s, odd, s->r.hl, 0, 0);
        s->r.hl = (y < 6 ? s->r.hl + 1 : s->r.hl - 1) & 0xFFFF;
    } else if (z == 3) {
        *both = (odd ? *both - 1 : *both + 1) & 0xFFFF;
    } else if (z == 4 || z == 5) {
        set(s, y, count(&s->r, get(s, y, 0), z == 5), 4);
    } else if (z == 6) {
        set(s, y, immediate, 4);
    } else {
        adjust_a_or_flags(&s->r, y);
    }
    return 1;
}

/* C0 to FF */
INLINE int execute_high(State *s, unsigned op, unsigned immediate)
{
    Registers *r = &s->r;
    const int loading = op >= 0xF0;
    unsigned af;
    switch (op) {
    case 0xC1: case 0xD1: case 0xE1: return pop(s, pair(s, op >> 4 & 3));
    case 0xC5: case 0xD5: case 0xE5: return push(s, *pair(s, op >> 4 & 3));
    case 0xF5: return push(s, r->a << 8 | (r->f & 0xF0));
    case 0xF1:
        if (!pop(s, &af))
            return 0;
        r->a = af >> 8;
        r->f = af & 0xF0;
        return 1;
    case 0xE0: case 0xF0: move_a(s, loading, 0xFF00 | immediate, 4, 0); return 1;
    case 0xE2: case 0xF2: move_a(s, loading, 0xFF00 | (r->bc & 0xFF), 0, 0); return 1;
    case 0xEA: case 0xFA: move_a(s, loading, immediate, 8, 0); return 1;
    case 0xE8: r->sp = offset_sp(r, immediate); return 1;
    case 0xF8: r->hl = offset_sp(r, immediate); return 1;
    case 0xF9: r->sp = r->hl; return 1;
    case 0xF3: *s->cpu->interrupts_on = 0; return 1;
    default:
        if ((op & 7) != 6)
            return 0; /* EI, whose effect hangs on where PyBoy's slice ends, or an illegal one. */
        accumulate(r, op >> 3 & 7, immediate);
        return 1;
    }
}

INLINE int execute(State *s, Turn *turn, unsigned op)
{
    const uint8_t *code = s->code;
    const unsigned y = op >> 3 & 7, z = op & 7;
    unsigned immediate = LENGTHS[op] == 3 ? code[1] | code[2] << 8 : code[1];

    if (branch_kind(op) != NO_BRANCH)
        return branch(s, turn, op, immediate);
    if (op < 0x40)
        return execute_low(s, op, immediate) && finish(s, op);
    if (op >= 0xC0)
        return execute_high(s, op, immediate) && finish(s, op);
    if (op == HALT) { /* PyBoy leaves PC on it until the game wakes. */
        *s->cpu->halted = 1;
        s->cpu->limit = 0;
        s->now += 4;
        return 1;
    }
    if (op == 0x7E) /* PyBoy looks ahead when it loads A from [HL], but no other register. */
        move_a(s, 1, s->r.hl, 0, 4);
    else if (op < 0x80)
        set(s, y, get(s, z, 0), 0);
    else
        accumulate(&s->r, y, get(s, z, 0));
    return finish(s, op);
}

#define EACH_IN_ROW(X, row) \
    X(row##0) X(row##1) X(row##2) X(row##3) X(row##4) X(row##5) X(row##6) X(row##7) \
    X(row##8) X(row##9) X(row##A) X(row##B) X(row##C) X(row##D) X(row##E) X(row##F)
#define EACH_OPCODE(X) \
    EACH_IN_ROW(X, 0x0) EACH_IN_ROW(X, 0x1) EACH_IN_ROW(X, 0x2) EACH_IN_ROW(X, 0x3) \
    EACH_IN_ROW(X, 0x4) EACH_IN_ROW(X, 0x5) EACH_IN_ROW(X, 0x6) EACH_IN_ROW(X, 0x7) \
    EACH_IN_ROW(X, 0x8) EACH_IN_ROW(X, 0x9) EACH_IN_ROW(X, 0xA) EACH_IN_ROW(X, 0xB) \
    EACH_IN_ROW(X, 0xC) EACH_IN_ROW(X, 0xD) EACH_IN_ROW(X, 0xE) EACH_IN_ROW(X, 0xF)

/* Where labels have addresses, each case jumps to the next itself, which is easier to predict. */
#if defined(__GNUC__) && !defined(PIGLET_PLAIN_SWITCH)
#define ADDRESS(op) &&opcode_##op,
#define DISPATCH goto *cases[*s.code]
#else
#define JUMP_TO(op) case op: goto opcode_##op;
#define DISPATCH goto dispatch
#endif

#define NEXT \
    log_end(cpu, s.now); \
    if (RARELY(s.now >= cpu->limit)) \
        goto stop; \
    if (RARELY(s.code >= s.end)) \
        goto find_window; \
    DISPATCH;
#define PLAIN(op) \
    opcode_##op: \
    if (op == PREFIX) \
        goto prefixed; \
    if (!execute(&s, &turn, op)) \
        goto stop; \
    NEXT
#define PREFIXED(op) case op: execute_prefixed(&s, op); break;

int interpret(Cpu *cpu)
{
#ifdef ADDRESS
    static const void *const cases[256] = {EACH_OPCODE(ADDRESS)};
#endif
    State s = {cpu, cpu->registers, cpu->now, NULL, NULL, cpu->registers.pc, 1};
    Turn turn = {0, 0, 0, 0};

find_window:
    go_to(&s, program_counter(&s));
    if (s.now >= cpu->limit || s.code >= s.end)
        goto stop;
#ifdef ADDRESS
    DISPATCH;
#else
dispatch:
    switch (*s.code) { EACH_OPCODE(JUMP_TO) }
#endif
    EACH_OPCODE(PLAIN)
prefixed:
    switch (s.code[1]) { EACH_OPCODE(PREFIXED) }
    NEXT
stop:
    s.r.pc = program_counter(&s);
    cpu->registers = s.r;
    cpu->now = s.now;
    return s.now >= cpu->limit;
}
