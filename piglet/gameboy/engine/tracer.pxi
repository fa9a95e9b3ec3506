# Owns the trace's memory, and gives it to Python. `trace.py` says what the parts mean.

cdef enum:
    HISTORY_PARTS = 4  # That snapshots hold: calls, branches, writers, and what was written at all.


@cython.final
cdef class Tracer:
    cdef Board board
    cdef uint8_t *marked
    cdef uint8_t *ever_marked
    cdef uint32_t *all_marks  # In the order in which they were first made.
    cdef uint32_t all_count, gathered  # The second counts marks that are not yet taken.
    cdef Violation *violations
    cdef Sentry *sentry
    cdef Region history[HISTORY_PARTS]

    def __init__(self, Board b not None):
        self.board = b
        b.trace.first_data_mark = b.cartridge.external_rom_count * ROM_BANK + 0x8000

    def __dealloc__(self):
        free(self.marked)
        free(self.ever_marked)
        free(self.violations)
        free(self.sentry)
        for part in self.history:
            free(part.start)

    def start(self, bint coverage, bint calls, bint branches, bint writers, bint violations):
        cdef Trace *trace = &self.board.trace
        cdef size_t marks = trace.first_data_mark + (trace.first_data_mark >> DATA_MARK_BITS)
        if coverage and not self.marked:
            self.marked = <uint8_t *>zeroed(marks * (1 + sizeof(uint32_t)))
            trace.marks = <uint32_t *>(self.marked + marks)
            self.ever_marked = <uint8_t *>zeroed(marks * (1 + sizeof(uint32_t)))
            self.all_marks = <uint32_t *>(self.ever_marked + marks)
        if calls:
            trace.stack = <CallStack *>self.keep(0, sizeof(CallStack))
        if branches:
            trace.branches = <Branches *>self.keep(1, sizeof(Branches))
        if writers:
            trace.writers = <uint32_t *>self.keep(2, RAM_SLOTS * sizeof(uint32_t))
        if violations and not self.violations:
            self.violations = <Violation *>zeroed(VIOLATION_SLOTS * sizeof(Violation))
        if calls or branches or writers or violations:
            trace.written = <uint8_t *>self.keep(3, RAM_SLOTS // 8)
            self.board.native.watching = True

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
        self.gather()
        taken = PyBytes_FromStringAndSize(<char *>trace.marks, trace.mark_count * sizeof(uint32_t))
        for index in range(trace.mark_count):
            self.marked[trace.marks[index]] = 0
        trace.mark_count = self.gathered = 0
        return taken

    cdef void gather(self) noexcept:
        cdef Trace *trace = &self.board.trace
        cdef uint32_t mark
        while self.gathered < trace.mark_count:
            mark = trace.marks[self.gathered]
            self.gathered += 1
            if not self.ever_marked[mark]:
                self.ever_marked[mark] = 1
                self.all_marks[self.all_count] = mark
                self.all_count += 1

    def marks_from(self, uint32_t first):
        self.gather()
        return [self.all_marks[index] for index in range(first, self.all_count)]

    def call_stack(self):
        cdef CallStack *stack = self.board.trace.stack
        return [
            describe(stack.calls[index])
            for index in range(stack.depth if stack else 0)
            if stack.calls[index].sp >= <unsigned>self.board.cpu.SP
        ]

    def last_branches(self):
        return list_branches(self.board.trace.branches)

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

    cdef Sentry *posted(self) except NULL:
        if not self.sentry:
            self.start(False, True, True, False, False)
            self.sentry = self.board.trace.sentry = <Sentry *>zeroed(sizeof(Sentry))
        return self.sentry

    def set_traps(self, uint16_t handler):
        self.posted().handler = handler

    def clear_trap(self):
        self.posted().trap = 0

    def trap(self):
        cdef Sentry *sentry = self.posted()
        if not sentry.trap:
            return None
        calls, branches = list_calls(&sentry.trap_stack), list_branches(&sentry.trap_branches)
        return sentry.trap, calls, branches, list_reads(&sentry.trap_reads)

    def last_reads(self):
        return list_reads(&self.posted().reads)

    def watch_writes(self, uint16_t address):
        self.start(False, False, False, True, False)  # Without the writers, most writes go unseen.
        self.posted().watched = address
        self.sentry.write_stack.depth = 0

    def calls_at_write(self):
        return list_calls(&self.posted().write_stack)

    def watch_loop(self):
        cdef Sentry *sentry = self.posted()
        if not sentry.looping:
            sentry.loop_base = self.board.trace.stack.depth
        sentry.looping, sentry.run_count, sentry.run_start = True, 0, 0
        sentry.reads_joypad = False

    def loop_reads_joypad(self):
        return bool(self.posted().reads_joypad)

    def loop(self):
        cdef Sentry *sentry = self.posted()
        if sentry.run_count > LOOP_RUNS:
            return None
        return [
            (run.start, run.source, run.target, run.depth) for run in sentry.runs[:sentry.run_count]
        ]

    def polls(self):
        self.posted()
        return self.board.trace.branches.polls, self.board.trace.branches.drew

    def violations_from(self, uint32_t first):
        cdef Sentry *sentry = self.posted()
        cdef LoggedViolation *entry
        cdef Violation seen
        found = []
        for index in range(first, sentry.logged):
            entry = &sentry.log[index]
            seen = entry.violation
            calls = [describe(call) for call in entry.calls[:entry.depth]]
            found.append((seen.kind, seen.code, seen.address, calls))
        return found

    def run_part(self, uint8_t buttons, int64_t cycles):
        self.board.deadline = self.board.cpu.cycles + cycles
        run_frame(self.board, buttons, False, False, False)
        self.board.deadline = INT64_MAX
        return not self.board.crashed


cdef list list_calls(const CallStack *stack):
    return [describe(stack.calls[index]) for index in range(stack.depth)]


cdef list list_branches(const Branches *branches):
    cdef uint64_t count = branches.count if branches else 0
    return [
        describe(branches.ring[index % LAST_BRANCHES])
        for index in range(count - min(count, <uint64_t>LAST_BRANCHES), count)
    ]


cdef list list_reads(const Reads *reads):
    cdef uint64_t index
    cdef Read read
    found = []
    for index in range(reads.count - min(reads.count, <uint64_t>LAST_READS), reads.count):
        read = reads.ring[index % LAST_READS]
        found.append((read.address, read.value, read.writer - 1 if read.writer else None))
    return found


cdef tuple describe(Branch branch):
    return branch.kind, branch.source, branch.target


cdef void *zeroed(size_t size) except NULL:
    cdef void *memory = calloc(size, 1)
    if not memory:
        raise MemoryError
    return memory


def instruction_length(uint8_t opcode):
    """In bytes. An illegal opcode has none."""
    return LENGTHS[opcode]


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
