/* What the game did. The interpreter and the instructions that PyBoy runs both report here. */

#ifndef PIGLET_TRACE_H
#define PIGLET_TRACE_H

#include "opcodes.h"

enum {
    DATA_MARK_BITS = 3, /* One mark stands for 8 bytes of data. */
    CALL_DEPTH = 1024,
    LAST_BRANCHES = 64,
    LAST_READS = 64,
    LOOP_RUNS = 48,
    LOGGED_VIOLATIONS = 512,
    LOGGED_CALLS = 12,
    RAM_SLOTS = 0x8000 + 6 * PAGE_BYTES, /* 8000 to FFFF, then banks 2 to 7 of work RAM. */
    VIOLATION_SLOTS = 4096
};

typedef uint32_t Location; /* The bank, then 16 bits of address. */

typedef struct {
    Location source, target;
    uint32_t kind, sp;
} Branch;

typedef struct {
    uint64_t depth;
    Branch calls[CALL_DEPTH];
} CallStack;

typedef struct {
    uint64_t count;
    Branch ring[LAST_BRANCHES];
    uint32_t polls; /* Of the joypad, by the main program. */
    uint32_t drew;  /* Whether the picture was changed since the last of them. */
} Branches;

typedef struct {
    uint32_t address, value;
    Location writer; /* Plus one. */
} Read;

typedef struct {
    uint64_t count;
    Read ring[LAST_READS];
} Reads;

typedef enum {
    UNINITIALISED_READ = 1,
    UNUSABLE_WRITE,
    CARTRIDGE_RAM_OFF,
    VIDEO_LOCKED,
    BUS_BUSY,
    SCREEN_OFF_EARLY,
    CARTRIDGE_RAM_READ
} ViolationKind;

typedef struct {
    uint32_t kind;
    Location code;
    uint32_t address;
} Violation;

typedef struct {
    Violation violation;
    uint32_t depth;
    Branch calls[LOGGED_CALLS]; /* The innermost. */
} LoggedViolation;

typedef enum { RST_38 = 1, NO_CODE, RESTART } TrapKind;

/* Code that ran straight from `start` to a branch. */
typedef struct {
    Location start, source, target;
    uint32_t depth;
} Run;

/* What a play-tester asks for beyond the history. A restore changes none of it. */
typedef struct {
    uint32_t handler; /* Trapped with 0038, or 0 for neither. */
    uint32_t trap;    /* The kind of the first since it was cleared, and the history at it. */
    CallStack trap_stack;
    Branches trap_branches;
    Reads trap_reads;
    Reads reads; /* Kept only with the writers. */

    uint32_t watched; /* An address, and the calls at its last write before any trap. */
    CallStack write_stack;

    uint32_t looping, run_count; /* The main program's distinct runs. One more is too many. */
    uint64_t loop_base;          /* Interrupts at lesser depths count as the main program. */
    Location run_start;
    Run runs[LOOP_RUNS];
    uint32_t reads_joypad; /* Whether those runs did. */

    uint32_t logged;
    LoggedViolation log[LOGGED_VIOLATIONS];
} Sentry;

/* A part that is off is NULL. */
struct Trace {
    /* Marks are numbered: code by ROM offset, code in RAM by address, then data by ROM offset. */
    uint32_t *marks, mark_count, first_data_mark;
    CallStack *stack;
    Branches *branches;
    uint8_t *written;      /* A bit for each slot. It is on with any part but the marks. */
    Location *writers;     /* Each plus one, so that 0 means never written. */
    Violation *violations; /* A hash table. */
    Sentry *sentry;        /* It needs the stack and the branches. */
};

INLINE Location locate(const Cpu *cpu, unsigned address)
{
    return cpu->banks[address >> PAGE_BITS] << 16 | address;
}

static inline unsigned ram_slot(unsigned bank, unsigned address)
{
    if (address >= 0xE000 && address < 0xFE00)
        address -= 0x2000;
    if (address >> PAGE_BITS == 0xD && bank > 1)
        return 0x8000 + (bank - 2) * PAGE_BYTES + address % PAGE_BYTES;
    return address - 0x8000;
}

INLINE void mark(Cpu *cpu, uint32_t number)
{
    if (RARELY(!cpu->marked[number])) {
        cpu->marked[number] = 1;
        cpu->trace->marks[cpu->trace->mark_count++] = number;
    }
}

INLINE void trace_arrival(Cpu *cpu, unsigned pc)
{
    if (cpu->marked)
        mark(cpu, cpu->rom_offsets[pc >> 14] + pc);
}

void log_violation(Trace *trace, Violation violation);

/* Keeps the first of each kind at each place in the code. */
static inline void note_violation(Cpu *cpu, ViolationKind kind, unsigned pc, unsigned address)
{
    Violation found = {kind, locate(cpu, pc), address};
    uint32_t hash = (found.code * 8 + kind) * 2654435761u >> 16;
    for (unsigned probe = 0; probe < 16; probe++) {
        Violation *slot = &cpu->trace->violations[(hash + probe) % VIOLATION_SLOTS];
        if (!slot->kind) {
            *slot = found;
            log_violation(cpu->trace, found);
        }
        if (slot->kind == found.kind && slot->code == found.code)
            return;
    }
}

void watch_read(Cpu *cpu, unsigned pc, unsigned address);
void watch_write(Cpu *cpu, unsigned pc, unsigned address);
void watch_branch(Cpu *cpu, BranchKind kind, unsigned source, unsigned target, unsigned sp);

INLINE int is_written(const Trace *trace, unsigned slot)
{
    return trace->written[slot / 8] >> slot % 8 & 1;
}

/* Most accesses are of work RAM that has been written before. Only the writers record those. */
INLINE int is_routine(const Cpu *cpu, unsigned address)
{
    return address - 0xC000 < 0x2000 && cpu->banks[address >> PAGE_BITS] <= 1 &&
           !cpu->trace->writers && is_written(cpu->trace, address - 0x8000);
}

INLINE void trace_read(Cpu *cpu, unsigned pc, unsigned address)
{
    if (address >= 0x8000) {
        if (RARELY(cpu->watching) && !is_routine(cpu, address))
            watch_read(cpu, pc, address);
    } else if (cpu->marked) {
        uint32_t offset = cpu->rom_offsets[address >> 14] + address;
        mark(cpu, cpu->trace->first_data_mark + (offset >> DATA_MARK_BITS));
    }
}

INLINE void trace_write(Cpu *cpu, unsigned pc, unsigned address)
{
    if (RARELY(cpu->watching) && !is_routine(cpu, address))
        watch_write(cpu, pc, address);
}

/* A branch was taken, and has left the stack pointer at `sp`. */
INLINE void trace_branch(Cpu *cpu, BranchKind kind, unsigned source, unsigned target, unsigned sp)
{
    Interrupts *nested = &cpu->interrupts;
    if (kind == INTERRUPT) {
        nested->top = (nested->top + 1) % NESTED_INTERRUPTS;
        nested->returns[nested->top] = ((sp + 2) & 0xFFFF) << 16 | source;
    }
    /* An interrupt returns to wherever it struck, which would look like new code each time. */
    if (kind == RETURN && nested->returns[nested->top] == (sp << 16 | target)) {
        nested->returns[nested->top] = 0;
        nested->top = (nested->top + NESTED_INTERRUPTS - 1) % NESTED_INTERRUPTS;
    } else {
        trace_arrival(cpu, target);
    }
    if (RARELY(cpu->watching))
        watch_branch(cpu, kind, source, target, sp);
}

#endif
