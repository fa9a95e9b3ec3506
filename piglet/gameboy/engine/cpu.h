/* What the interpreter knows of the machine. It includes nothing of PyBoy's or Python's. */

#ifndef PIGLET_CPU_H
#define PIGLET_CPU_H

#include <stddef.h>
#include <stdint.h>

#if defined(_MSC_VER)
#define INLINE static __forceinline
#define NEVER_INLINE static __declspec(noinline)
#define RARELY(condition) (condition)
#else
#define INLINE static inline __attribute__((always_inline))
#define NEVER_INLINE static __attribute__((noinline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)
#endif

enum {
    PAGE_BITS = 12,
    PAGE_BYTES = 1 << PAGE_BITS,
    HIGH_RAM = 0xFF80,
    HIGH_RAM_BYTES = 0x7F,
    LOGGED_ENDS = 256, /* 1,024 cycles: more than a line of the screen at double speed. */
    NESTED_INTERRUPTS = 8
};

typedef struct {
    unsigned a, f, bc, de, hl, sp, pc;
} Registers;

/* A read or write that is not of plain memory. */
typedef struct {
    unsigned address, value;
    unsigned pc;    /* Of the instruction, */
    int64_t began;  /* and its first cycle. */
    int delay;      /* Cycles from then to the access. */
    int look_ahead; /* Cycles beyond that to which PyBoy ticks the screen, for three opcodes. */
} Access;

/* Where each unfinished interrupt returns to, as SP and PC. */
typedef struct {
    uint32_t returns[NESTED_INTERRUPTS];
    uint32_t top;
} Interrupts;

/* Addresses whose instructions lie whole in one piece of plain memory. */
typedef struct {
    const uint8_t *bytes;
    unsigned first, count;
} Window;

typedef struct Trace Trace;

typedef struct Cpu {
    Registers registers;
    int64_t now;          /* In cycles. */
    int64_t limit;        /* No instruction begins at or after this. A device may lower it. */
    int64_t steady_until; /* Until then, devices would answer as they have in this loop's turn. */

    /* Plain memory, which has no effects and no timing. Other pages are NULL. */
    uint8_t *readable[16], *writable[16], *high_ram;
    Window windows[16];      /* For the code in each page. */
    uint32_t banks[16];      /* The bank that each page shows. */
    uint32_t rom_offsets[4]; /* For each 16 KB: add an address to get its place in the marks. */

    /* Fields of PyBoy's own. */
    int *interrupts_on, *halted;
    uint8_t *requested, *enabled, *joypad;

    void *devices;
    unsigned (*read_device)(void *devices, const Access *access);
    void (*write_device)(void *devices, const Access *access);

    Interrupts interrupts;
    Trace *trace;
    uint8_t *marked; /* The trace's, or NULL while coverage is off. */
    int watching;    /* Whether any other part of the trace is on. */

    /* When recent instructions ended. PyBoy ticks its devices only at such times. */
    int64_t ends[LOGGED_ENDS];
} Cpu;

/* Runs up to `limit` and gives 1, or gives 0 before an instruction that PyBoy must run. */
int interpret(Cpu *cpu);

INLINE uint8_t *plain_byte(uint8_t *const *pages, uint8_t *high_ram, unsigned address)
{
    uint8_t *page = pages[address >> PAGE_BITS];
    if (page)
        return page + address % PAGE_BYTES;
    return address - HIGH_RAM < HIGH_RAM_BYTES ? high_ram + (address - HIGH_RAM) : NULL;
}

INLINE uint8_t *readable_byte(const Cpu *cpu, unsigned address)
{
    return plain_byte(cpu->readable, cpu->high_ram, address);
}

INLINE uint8_t *writable_byte(const Cpu *cpu, unsigned address)
{
    return plain_byte(cpu->writable, cpu->high_ram, address);
}

INLINE void log_end(Cpu *cpu, int64_t cycle)
{
    cpu->ends[((uint64_t)cycle >> 2) % LOGGED_ENDS] = cycle;
}

/* The first end of an instruction at or after a cycle; or that cycle, if the game slept there. */
static inline int64_t first_end_from(const Cpu *cpu, int64_t cycle)
{
    const int64_t longest = 24;
    for (int64_t probe = cycle; probe <= cycle + longest; probe += 4) {
        int64_t end = cpu->ends[((uint64_t)probe >> 2) % LOGGED_ENDS];
        if (end >= cycle && end <= cycle + longest)
            return end;
    }
    return cycle;
}

#endif
