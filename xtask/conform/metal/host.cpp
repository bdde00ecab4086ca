// Runs one dispatch of a kernel: `host NAME <launch >memories`. It is plain C++, linked with the kernels.
//
// A launch is 64-bit words: the groups, the group's size, the memory at each buffer index, then three counted lists.
// Those are the function constants (id, bits), the memories (size, bytes up to a whole word), and the addresses to put
// into them (memory, offset, memory pointed to).
//
// Each thread is a coroutine that runs until it needs the others. Each group is a process, so that its threadgroup
// memory starts as zeros. What makes the result depend on the order of threads, or leaves it open, is noted on standard
// error.

#include <dlfcn.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

namespace {

// The width is lavapipe's, whose results the kernels are held against.
constexpr uint32_t simd_width = 8, buffer_indices = 31, deepest_call = 32;
constexpr size_t stack_bytes = 1 << 20, page = 4096, cpu_seconds = 20;
// What lies this far outside a buffer reads as zeros, much as with robust access.
constexpr size_t margin = size_t(1) << 36;

// Looking for changes after each turn of a thread is slow, so only the first turns of each group are watched.
constexpr uint32_t watched_turns = 2048;

struct Memory {
    char *bytes;
    uint64_t size;
    // The bytes after the latest turn, and for each the number of the thread that changed it last.
    char *seen;
    uint32_t *writers;
};
struct Link { uint64_t memory, offset, target, covered; };

struct Launch {
    uint64_t groups[3], size[3], buffers[buffer_indices];
    uint64_t constant_count, (*constants)[2];
    uint64_t memory_count, link_count;
    Memory *memories;
    Link *links;
};

void read_exactly(void *bytes, size_t size) {
    if (fread(bytes, 1, size, stdin) != size) abort();
}

template <class T> void read_count(uint64_t &count, T *&items) {
    read_exactly(&count, 8);
    items = static_cast<T *>(calloc(count + 1, sizeof(T)));
}

char *map(void *place, size_t size, int flags) {
    void *bytes = mmap(place, size, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED) abort();
    return static_cast<char *>(bytes);
}

// Function constants ask for it before `main` starts.
Launch &launch() {
    static Launch it;
    if (it.memories) return it;
    read_exactly(it.groups, sizeof it.groups);
    read_exactly(it.size, sizeof it.size);
    read_exactly(it.buffers, sizeof it.buffers);
    read_count(it.constant_count, it.constants);
    read_exactly(it.constants, 16 * it.constant_count);
    read_count(it.memory_count, it.memories);
    for (Memory *memory = it.memories; memory < it.memories + it.memory_count; memory++) {
        read_exactly(&memory->size, 8);
        memory->bytes = map(map(nullptr, 2 * margin, MAP_PRIVATE) + margin, memory->size + page, MAP_SHARED | MAP_FIXED);
        read_exactly(memory->bytes, (memory->size + 7) / 8 * 8);
        memory->seen = map(nullptr, memory->size + 1, MAP_PRIVATE);
        memory->writers = reinterpret_cast<uint32_t *>(map(nullptr, 4 * memory->size + 1, MAP_SHARED));
    }
    read_count(it.link_count, it.links);
    for (Link *link = it.links; link < it.links + it.link_count; link++) {
        read_exactly(link, 24);
        char *place = it.memories[link->memory].bytes + link->offset;
        memcpy(&link->covered, place, 8);
        memcpy(place, &it.memories[link->target].bytes, 8);
    }
    return it;
}

enum State { ready, exchanging, at_barrier, ended };

struct Thread {
    ucontext_t context;
    State state;
    const void *own;
    void *all;
    uint64_t partners;
    // The calls that led to an exchange, from the outermost.
    uintptr_t calls[deepest_call];
};

ucontext_t scheduler;
Thread *threads, *current;
uint32_t group[3];
void (*kernel)();

void note(const char *finding) { fprintf(stderr, "%s\n", finding); }

// With no writer, it only takes in what the memories hold.
void watch(uint32_t writer) {
    static uint32_t turns;
    for (Memory *it = launch().memories; turns < watched_turns && it < launch().memories + launch().memory_count; it++) {
        if (memcmp(it->bytes, it->seen, it->size) == 0) continue;
        for (uint64_t at = 0; writer && at < it->size; at++) {
            if (it->bytes[at] == it->seen[at]) continue;
            if (it->writers[at] && it->writers[at] != writer) return turns = watched_turns, note("two threads change one byte");
            it->writers[at] = writer;
        }
        memcpy(it->seen, it->bytes, it->size);
    }
    turns++;
}

// In Metal a quotient by zero is any value, where this processor stops. So its `div` or `idiv` is stepped over.
void skip_division(int, siginfo_t *, void *context) {
    greg_t *registers = static_cast<ucontext_t *>(context)->uc_mcontext.gregs;
    auto code = reinterpret_cast<const uint8_t *>(registers[REG_RIP]);
    while ((*code++ & 0xFE) != 0xF6) {}
    uint8_t mode = *code >> 6, base = *code++ & 7;
    if (mode != 3 && base == 4) base = *code++ & 7;
    registers[REG_RIP] = reinterpret_cast<greg_t>(code + (mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0));
    // These are lavapipe's values for unsigned numbers.
    registers[REG_RAX] = registers[REG_RDX] = -1;
}

void start_thread() {
    kernel();
    current->state = ended;
}

void wait_as(State state) {
    current->state = state;
    swapcontext(&current->context, &scheduler);
}

int compare_calls(const Thread &a, const Thread &b) {
    for (uint32_t depth = 0; depth < deepest_call; depth++)
        if (a.calls[depth] != b.calls[depth]) return a.calls[depth] < b.calls[depth] ? -1 : 1;
    return 0;
}

// Unoptimized code lies in the order of its source, so the threads that wait earliest in it have yet to catch up.
bool exchange(Thread *lanes, uint32_t count) {
    Thread *first = nullptr;
    for (Thread *lane = lanes; lane < lanes + count; lane++)
        if (lane->state == exchanging && (!first || compare_calls(*lane, *first) < 0)) first = lane;
    uint64_t partners = 0;
    for (uint32_t lane = 0; first && lane < count; lane++)
        partners |= uint64_t(lanes[lane].state == exchanging && compare_calls(lanes[lane], *first) == 0) << lane;
    for (uint32_t to = 0; to < count; to++) {
        if (!(partners >> to & 1)) continue;
        for (uint32_t from = 0; from < count; from++)
            if (partners >> from & 1) memmove(static_cast<char *>(lanes[to].all) + 16 * from, lanes[from].own, 16);
        lanes[to].partners = partners;
        lanes[to].state = ready;
    }
    return partners != 0;
}

void run_group(uint32_t number) {
    uint32_t count = launch().size[0] * launch().size[1] * launch().size[2];
    threads = static_cast<Thread *>(calloc(count, sizeof(Thread)));
    char *stacks = map(nullptr, count * stack_bytes, MAP_PRIVATE);
    for (uint32_t index = 0; index < count; index++) {
        ucontext_t &context = threads[index].context;
        getcontext(&context);
        context.uc_stack = {stacks + index * stack_bytes, 0, stack_bytes};
        context.uc_link = &scheduler;
        // The chain of frames ends here.
        context.uc_mcontext.gregs[REG_RBP] = 0;
        makecontext(&context, start_thread, 0);
    }
    watch(0);
    for (bool any_waits = true; any_waits;) {
        for (uint32_t start = 0; start < count; start += simd_width) {
            uint32_t lanes = count - start < simd_width ? count - start : simd_width;
            do {
                for (current = threads + start; current < threads + start + lanes; current++) {
                    if (current->state != ready) continue;
                    swapcontext(&scheduler, &current->context);
                    watch(1 + number * count + (current - threads));
                }
            } while (exchange(threads + start, lanes));
        }
        uint32_t waiting = 0;
        for (Thread *thread = threads; thread < threads + count; thread++)
            if (thread->state == at_barrier) thread->state = ready, waiting++;
        any_waits = waiting > 0;
        if (any_waits && waiting < count) note("only some threads reach a barrier");
    }
}

} // namespace

extern "C" {

uint64_t host_exchange(const void *own, void *all) {
    uintptr_t calls[deepest_call];
    uint32_t depth = 0;
    for (auto frame = static_cast<uintptr_t *>(__builtin_frame_address(0)); frame[0] && depth < deepest_call;) {
        calls[depth++] = frame[1];
        frame = reinterpret_cast<uintptr_t *>(frame[0]);
    }
    for (uint32_t index = 0; index < deepest_call; index++) current->calls[index] = index < depth ? calls[depth - 1 - index] : 0;
    current->own = own;
    current->all = all;
    wait_as(exchanging);
    return current->partners;
}

void host_note_index() {
    static bool is_noted;
    if (!is_noted) is_noted = true, note("an index lies outside its array");
}

void host_barrier() { wait_as(at_barrier); }

uint32_t host_place(int index) {
    const uint64_t *groups = launch().groups, *size = launch().size, own = current - threads;
    const uint64_t places[] = {
        group[0], group[1], group[2], own % size[0], own / size[0] % size[1], own / size[0] / size[1],
        groups[0], groups[1], groups[2], size[0], size[1], size[2], own, simd_width,
    };
    return places[index];
}

uint64_t host_buffer(int index) { return reinterpret_cast<uint64_t>(launch().memories[launch().buffers[index]].bytes); }

int64_t host_constant(uint32_t id) {
    for (uint64_t index = 0; index < launch().constant_count; index++)
        if (launch().constants[index][0] == id) return launch().constants[index][1];
    return -1;
}
}

int main(int, char **arguments) {
    Launch &it = launch();
    kernel = reinterpret_cast<void (*)()>(dlsym(RTLD_DEFAULT, arguments[1]));
    const rlimit time = {cpu_seconds, cpu_seconds}, no_core = {0, 0};
    struct sigaction division = {};
    division.sa_sigaction = skip_division, division.sa_flags = SA_SIGINFO;
    sigaction(SIGFPE, &division, nullptr);
    setrlimit(RLIMIT_CPU, &time);
    setrlimit(RLIMIT_CORE, &no_core);
    for (uint64_t index = 0; index < it.groups[0] * it.groups[1] * it.groups[2]; index++) {
        group[0] = index % it.groups[0], group[1] = index / it.groups[0] % it.groups[1], group[2] = index / it.groups[0] / it.groups[1];
        if (fork() == 0) run_group(index), _exit(0);
        int status;
        if (wait(&status) < 0) abort();
        if (WIFSIGNALED(status)) return fprintf(stderr, "SIG%s\n", sigabbrev_np(WTERMSIG(status))), 1;
    }
    for (Link *link = it.links; link < it.links + it.link_count; link++) {
        char *place = it.memories[link->memory].bytes + link->offset;
        if (memcmp(place, &it.memories[link->target].bytes, 8) == 0) memcpy(place, &link->covered, 8);
    }
    for (uint64_t index = 0; index < it.memory_count; index++) fwrite(it.memories[index].bytes, 1, it.memories[index].size, stdout);
}
