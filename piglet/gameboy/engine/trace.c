/* The parts of the trace that a play-tester asks for. */

#include "trace.h"

void watch_read(Cpu *cpu, unsigned pc, unsigned address)
{
    const Trace *trace = cpu->trace;
    int random_at_power_on = (address >= 0xC000 && address < 0xFE00) ||
                             address - HIGH_RAM < HIGH_RAM_BYTES;
    if (trace->violations && random_at_power_on &&
        !trace->writers[ram_slot(cpu->banks[address >> PAGE_BITS], address)])
        note_violation(cpu, UNINITIALISED_READ, pc, address);
}

void watch_write(Cpu *cpu, unsigned pc, unsigned address)
{
    Location *writers = cpu->trace->writers;
    if (writers && address >= 0x8000)
        writers[ram_slot(cpu->banks[address >> PAGE_BITS], address)] = locate(cpu, pc) + 1;
}

void watch_branch(Cpu *cpu, BranchKind kind, unsigned source, unsigned target, unsigned sp)
{
    Branch branch = {locate(cpu, source), locate(cpu, target), kind, sp};
    Branches *branches = cpu->trace->branches;
    CallStack *stack = cpu->trace->stack;

    if (branches) {
        /* A loop is listed once, or it would push out all that led to it. */
        const Branch *last = &branches->ring[(branches->count - 1) % LAST_BRANCHES];
        if (!branches->count || last->source != branch.source || last->target != branch.target)
            branches->ring[branches->count++ % LAST_BRANCHES] = branch;
    }
    if (stack && kind != JUMP) {
        /* Games drop return addresses, so a call is over once the stack has shrunk past it. */
        unsigned lowest = kind == RETURN ? sp : sp + 2;
        while (stack->depth && stack->calls[stack->depth - 1].sp < lowest)
            stack->depth--;
        if (kind != RETURN && stack->depth < CALL_DEPTH)
            stack->calls[stack->depth++] = branch;
    }
}
