# The C files' declarations, for Cython. The comments are in the headers.

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t


cdef extern from "trace.h" nogil:
    enum:
        PAGE_BYTES, PAGE_BITS, HIGH_RAM, HIGH_RAM_BYTES, DATA_MARK_BITS
        LAST_BRANCHES, LAST_READS, LOOP_RUNS, RAM_SLOTS, VIOLATION_SLOTS, STOP

    ctypedef enum BranchKind:
        NO_BRANCH, JUMP, CALL, RETURN, INTERRUPT

    ctypedef enum ViolationKind:
        UNINITIALISED_READ, UNUSABLE_WRITE, CARTRIDGE_RAM_OFF, VIDEO_LOCKED, BUS_BUSY
        SCREEN_OFF_EARLY, CARTRIDGE_RAM_READ

    ctypedef struct Registers:
        unsigned a, f, bc, de, hl, sp, pc

    ctypedef struct Access:
        unsigned address, value, pc
        int64_t began
        int delay, look_ahead

    ctypedef struct Operand:
        unsigned address, bytes
        bint reads, writes

    ctypedef struct Window:
        const uint8_t *bytes
        unsigned first, count

    ctypedef struct Interrupts:
        pass

    ctypedef struct Branch:
        uint32_t source, target, kind, sp

    ctypedef struct CallStack:
        uint64_t depth
        Branch *calls

    ctypedef struct Branches:
        uint64_t count
        Branch *ring
        uint32_t polls, drew

    ctypedef struct Read:
        uint32_t address, value, writer

    ctypedef struct Reads:
        uint64_t count
        Read *ring

    ctypedef struct Violation:
        uint32_t kind, code, address

    ctypedef struct LoggedViolation:
        Violation violation
        uint32_t depth
        Branch *calls

    ctypedef struct Run:
        uint32_t start, source, target, depth

    ctypedef struct Sentry:
        uint32_t handler, trap, watched, looping, run_count, run_start, reads_joypad, logged
        uint64_t loop_base
        CallStack trap_stack, write_stack
        Branches trap_branches
        Reads trap_reads, reads
        Run *runs
        LoggedViolation *log

    ctypedef struct Trace:
        uint32_t *marks
        uint32_t mark_count, first_data_mark
        CallStack *stack
        Branches *branches
        uint8_t *written
        uint32_t *writers
        Violation *violations
        Sentry *sentry

    ctypedef struct Cpu:
        Registers registers
        int64_t now, limit, steady_until
        uint8_t *readable[16]
        uint8_t *writable[16]
        uint8_t *high_ram
        Window windows[16]
        uint32_t banks[16]
        uint32_t rom_offsets[4]
        int *interrupts_on
        int *halted
        uint8_t *requested
        uint8_t *enabled
        uint8_t *joypad
        void *devices
        unsigned (*read_device)(void *, const Access *) noexcept nogil
        void (*write_device)(void *, const Access *) noexcept nogil
        Interrupts interrupts
        Trace *trace
        uint8_t *marked
        bint watching
        int64_t ends[256]

    const uint8_t LENGTHS[256]

    bint interpret(Cpu *cpu)
    uint8_t *readable_byte(const Cpu *cpu, unsigned address)
    uint8_t *writable_byte(const Cpu *cpu, unsigned address)
    void log_end(Cpu *cpu, int64_t cycle)
    int64_t first_end_from(const Cpu *cpu, int64_t cycle)

    BranchKind branch_kind(unsigned op)
    bint is_taken(unsigned op, unsigned f)
    Operand operand_of(unsigned op, unsigned immediate, const Registers *r)

    unsigned ram_slot(unsigned bank, unsigned address)
    void note_violation(Cpu *cpu, ViolationKind kind, unsigned pc, unsigned address)
    void trace_arrival(Cpu *cpu, unsigned pc)
    void trace_read(Cpu *cpu, unsigned pc, unsigned address)
    void trace_write(Cpu *cpu, unsigned pc, unsigned address)
    void trace_branch(Cpu *cpu, BranchKind kind, unsigned source, unsigned target, unsigned sp)
