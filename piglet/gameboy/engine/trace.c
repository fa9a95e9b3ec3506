/* The parts of the trace that a play-tester asks for. */

#include <string.h>

#include "trace.h"

enum {
    JP_HL = 0xE9,
    RST_38_TARGET = 0x38,
    JOYPAD = 0xFF00,
    ENTRY = 0x100,
    ENTRY_BYTES = 4,
    HEADER_END = 0x150,
    EMPTY_BYTES = 16,   /* So many zeros in RAM are no code. */
    ARGUMENT_BYTES = 16 /* That a routine may take off the stack as it leaves. */
};

static void copy_stack(CallStack *copy, const CallStack *stack)
{
    copy->depth = stack->depth;
    memcpy(copy->calls, stack->calls, stack->depth * sizeof(Branch));
}

static int is_interrupted(const CallStack *stack, uint64_t base)
{
    for (uint64_t depth = base; depth < stack->depth; depth++)
        if (stack->calls[depth].kind == INTERRUPT)
            return 1;
    return 0;
}

static unsigned slot_of(const Cpu *cpu, unsigned address)
{
    return ram_slot(cpu->banks[address >> PAGE_BITS], address);
}

void watch_read(Cpu *cpu, unsigned pc, unsigned address)
{
    const Trace *trace = cpu->trace;
    int random_at_power_on = (address >= 0xC000 && address < 0xFE00) ||
                             address - HIGH_RAM < HIGH_RAM_BYTES;
    if (!random_at_power_on) {
        Sentry *sentry = trace->sentry;
        if (address == JOYPAD && sentry && !is_interrupted(trace->stack, sentry->loop_base))
            sentry->reads_joypad = 1;
        return;
    }
    unsigned slot = slot_of(cpu, address);
    const uint8_t *byte = trace->writers && trace->sentry ? readable_byte(cpu, address) : NULL;
    if (byte) {
        Reads *reads = &trace->sentry->reads;
        reads->ring[reads->count++ % LAST_READS] = (Read){address, *byte, trace->writers[slot]};
    }
    if (!is_written(trace, slot) && trace->violations)
        note_violation(cpu, UNINITIALISED_READ, pc, address);
}

/* An ending draws itself after the game's last look at the joypad, and a hang does not. */
static void watch_devices(Trace *trace, unsigned address)
{
    /* The screen's control, its palettes and the transfer of tiles. */
    int shows = address == 0xFF40 || address == 0xFF47 || address == 0xFF55 || address == 0xFF69;
    if (address < 0xA000) {
        trace->branches->drew = 1;
    } else if ((shows || address == JOYPAD) && !is_interrupted(trace->stack, 0)) {
        trace->branches->polls += !shows;
        trace->branches->drew = shows;
    }
}

void watch_write(Cpu *cpu, unsigned pc, unsigned address)
{
    Trace *trace = cpu->trace;
    Sentry *sentry = trace->sentry;
    if (address < 0x8000)
        return;
    unsigned slot = slot_of(cpu, address);
    trace->written[slot / 8] |= 1 << slot % 8;
    if (trace->writers)
        trace->writers[slot] = locate(cpu, pc) + 1;
    if (sentry) {
        watch_devices(trace, address);
        if (address == sentry->watched && !sentry->trap)
            copy_stack(&sentry->write_stack, trace->stack);
    }
}

void log_violation(Trace *trace, Violation violation)
{
    Sentry *sentry = trace->sentry;
    if (!sentry || sentry->logged == LOGGED_VIOLATIONS)
        return;
    LoggedViolation *entry = &sentry->log[sentry->logged++];
    const CallStack *stack = trace->stack;
    entry->violation = violation;
    entry->depth = stack->depth < LOGGED_CALLS ? (uint32_t)stack->depth : LOGGED_CALLS;
    memcpy(entry->calls, stack->calls + stack->depth - entry->depth, entry->depth * sizeof(Branch));
}

/* Video RAM, echo RAM, the sprites and the registers. */
static int is_not_for_code(unsigned address)
{
    return address - 0x8000 < 0x2000 || (address >= 0xE000 && address - HIGH_RAM >= HIGH_RAM_BYTES);
}

static int is_empty(const Cpu *cpu, unsigned address)
{
    for (unsigned offset = 0; offset < EMPTY_BYTES; offset++) {
        const uint8_t *byte = readable_byte(cpu, (address + offset) & 0xFFFF);
        if (!byte || *byte)
            return 0;
    }
    return 1;
}

static int is_computed(const Cpu *cpu, const Branch *branch)
{
    const uint8_t *opcode = readable_byte(cpu, branch->source & 0xFFFF);
    return branch->kind == RETURN || (branch->kind == JUMP && opcode && *opcode == JP_HL);
}

/* The call that a return goes back to, or NULL. */
static const Branch *call_of(const CallStack *stack, const Branch *branch)
{
    const Branch *call = stack->depth ? &stack->calls[stack->depth - 1] : NULL;
    int fits = call && branch->kind == RETURN && ((branch->target - call->source) & 0xFFFF) <= 3;
    return fits ? call : NULL;
}

/* The stack and the branches are still as they were before this branch. */
static uint32_t trap_at(const Cpu *cpu, const Branch *branch)
{
    const Trace *trace = cpu->trace;
    unsigned source = branch->source & 0xFFFF, target = branch->target & 0xFFFF;
    unsigned handler = trace->sentry->handler;
    if (handler && (target == RST_38_TARGET || target == handler))
        return RST_38;
    if (source - ENTRY < ENTRY_BYTES && branch->kind != INTERRUPT && trace->branches->count)
        return RESTART;
    if (target < 0x8000 || call_of(trace->stack, branch))
        return 0;
    if (is_empty(cpu, target))
        return NO_CODE;
    /* A few programs copy code to such places, and call it by its address. */
    int meant = branch->kind == CALL && is_written(trace, slot_of(cpu, target));
    return is_not_for_code(target) && !is_not_for_code(source) && !meant ? NO_CODE : 0;
}

/* Many games use `rst $38` as an ordinary call, which gives the stack back. */
static int leaves_rst_38(const Cpu *cpu, const Branch *branch)
{
    const Branches *before = &cpu->trace->sentry->trap_branches;
    const Branch *entry = &before->ring[(before->count - 1) % LAST_BRANCHES];
    if (branch->sp - entry->sp - 2 >= ARGUMENT_BYTES || !is_computed(cpu, branch))
        return 0;
    /* A handler may move the stack, and then return from calls of its own. */
    const Branch *call = call_of(cpu->trace->stack, branch);
    return !call || entry->kind != CALL || call->source == entry->source;
}

static void watch_loop(Sentry *sentry, const CallStack *stack, const Branch *branch)
{
    if (stack->depth < sentry->loop_base)
        sentry->loop_base = stack->depth;
    if (branch->kind == INTERRUPT || is_interrupted(stack, sentry->loop_base))
        return;
    Run run = {sentry->run_start, branch->source, branch->target, (uint32_t)stack->depth};
    sentry->run_start = branch->target;
    if (!run.start || sentry->run_count > LOOP_RUNS)
        return;
    for (uint32_t index = 0; index < sentry->run_count; index++)
        if (!memcmp(&sentry->runs[index], &run, sizeof(Run)))
            return;
    if (sentry->run_count < LOOP_RUNS)
        sentry->runs[sentry->run_count] = run;
    sentry->run_count++;
}

/* A loop is listed once, or it would push out all that led to it. */
INLINE void list_branch(Branches *branches, Branch branch)
{
    const Branch *last = &branches->ring[(branches->count - 1) % LAST_BRANCHES];
    if (!branches->count || last->source != branch.source || last->target != branch.target)
        branches->ring[branches->count++ % LAST_BRANCHES] = branch;
}

INLINE void follow_calls(CallStack *stack, Branch branch)
{
    /* Games drop return addresses, so a call is over once the stack has shrunk past it. */
    unsigned lowest = branch.kind == RETURN ? branch.sp : branch.sp + 2;
    while (stack->depth && stack->calls[stack->depth - 1].sp < lowest)
        stack->depth--;
    if (branch.kind != RETURN && stack->depth < CALL_DEPTH)
        stack->calls[stack->depth++] = branch;
}

INLINE void add_to_history(Trace *trace, Branch branch)
{
    if (trace->branches)
        list_branch(trace->branches, branch);
    if (trace->stack && branch.kind != JUMP)
        follow_calls(trace->stack, branch);
}

/* It is a function of its own so that the common case saves no registers for it. */
NEVER_INLINE void guard_branch(Cpu *cpu, Branch branch)
{
    Trace *trace = cpu->trace;
    Sentry *sentry = trace->sentry;
    if (sentry->looping)
        watch_loop(sentry, trace->stack, &branch);
    if (sentry->trap == RST_38 && leaves_rst_38(cpu, &branch))
        sentry->trap = 0;
    uint32_t trap = sentry->trap ? 0 : trap_at(cpu, &branch);
    add_to_history(trace, branch);
    if (trap) {
        sentry->trap = trap;
        copy_stack(&sentry->trap_stack, trace->stack);
        sentry->trap_branches = *trace->branches;
        sentry->trap_reads = sentry->reads;
    }
}

void watch_branch(Cpu *cpu, BranchKind kind, unsigned source, unsigned target, unsigned sp)
{
    Branch branch = {locate(cpu, source), locate(cpu, target), kind, sp};
    const Sentry *sentry = cpu->trace->sentry;
    /* No trap can spring on a branch from the program's own code to a place among it. */
    int is_plain = source >= HEADER_END && target - HEADER_END < 0x8000 - HEADER_END;
    if (sentry && (!is_plain || target == sentry->handler || sentry->trap || sentry->looping))
        guard_branch(cpu, branch);
    else
        add_to_history(cpu->trace, branch);
}
