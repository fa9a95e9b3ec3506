# Owns the trace's memory, and gives it to Python. `trace.py` says what the parts mean.


@cython.final
cdef class Tracer:
    cdef Board board
    cdef uint8_t *marked
    cdef Violation *violations
    cdef Region history[3]  # The call stack, the branches and the writers, which snapshots hold.

    def __init__(self, Board b not None):
        self.board = b
        b.trace.first_data_mark = b.cartridge.external_rom_count * ROM_BANK + 0x8000

    def __dealloc__(self):
        free(self.marked)
        free(self.violations)
        for part in self.history:
            free(part.start)

    def start(self, bint coverage, bint calls, bint branches, bint writers, bint violations):
        cdef Trace *trace = &self.board.trace
        cdef size_t marks = trace.first_data_mark + (trace.first_data_mark >> DATA_MARK_BITS)
        if coverage and not self.marked:
            self.marked = <uint8_t *>zeroed(marks * (1 + sizeof(uint32_t)))
            trace.marks = <uint32_t *>(self.marked + marks)
        if calls:
            trace.stack = <CallStack *>self.keep(0, sizeof(CallStack))
        if branches:
            trace.branches = <Branches *>self.keep(1, sizeof(Branches))
        if writers or violations:
            trace.writers = <uint32_t *>self.keep(2, RAM_SLOTS * sizeof(uint32_t))
        if violations and not self.violations:
            self.violations = <Violation *>zeroed(VIOLATION_SLOTS * sizeof(Violation))
        self.board.native.watching |= calls or branches or writers or violations

    cdef void *keep(self, int part, size_t size) except NULL:
        if not self.history[part].start:
            self.history[part] = Region(<char *>zeroed(size), size)
        return self.history[part].start

    cdef inline void allow_discoveries(self, bint allowed) noexcept nogil:
        self.board.native.marked = self.marked if allowed else NULL
        self.board.trace.violations = self.violations if allowed else NULL

    def take_marks(self):
        cdef Trace *trace = &self.board.trace
        cdef uint32_t index
        taken = PyBytes_FromStringAndSize(<char *>trace.marks, trace.mark_count * sizeof(uint32_t))
        for index in range(trace.mark_count):
            self.marked[trace.marks[index]] = 0
        trace.mark_count = 0
        return taken

    def call_stack(self):
        cdef CallStack *stack = self.board.trace.stack
        return [
            describe(stack.calls[index])
            for index in range(stack.depth if stack else 0)
            if stack.calls[index].sp >= <unsigned>self.board.cpu.SP
        ]

    def last_branches(self):
        cdef Branches *branches = self.board.trace.branches
        cdef uint64_t count = branches.count if branches else 0
        return [
            describe(branches.ring[index % LAST_BRANCHES])
            for index in range(count - min(count, <uint64_t>LAST_BRANCHES), count)
        ]

    def last_writer(self, uint16_t address, uint8_t bank):
        cdef uint32_t *writers = self.board.trace.writers
        if not writers or address < VIDEO_RAM or bank > 7:
            return None
        cdef uint32_t writer = writers[ram_slot(bank or work_bank(self.board), address)]
        return writer - 1 if writer else None

    def take_violations(self):
        if not self.violations:
            return []
        found = [
            (violation.kind, violation.code, violation.address)
            for violation in self.violations[:VIOLATION_SLOTS]
            if violation.kind
        ]
        memset(self.violations, 0, VIOLATION_SLOTS * sizeof(Violation))
        return found


cdef tuple describe(Branch branch):
    return branch.kind, branch.source, branch.target


cdef void *zeroed(size_t size) except NULL:
    cdef void *memory = calloc(size, 1)
    if not memory:
        raise MemoryError
    return memory


def block_length(const uint8_t[::1] code):
    """Bytes from the start of this code to the end of its first branch."""
    cdef Py_ssize_t length = 0
    cdef unsigned opcode
    while length < code.shape[0]:
        opcode = code[length]
        length += max(LENGTHS[opcode], 1)
        if not LENGTHS[opcode] or branch_kind(opcode) != NO_BRANCH:
            break
    return min(length, code.shape[0])
