/* Stray writes to what saved contexts, coroutines, goroutines and Go's values are read from. A run
 * on the sound core notes the words that are read; an input changes some of them. */
#include "cmd/gdb/gdb.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_COMMANDS = 8, MOST_WRITES = 8, WORD = 8, LARGEST_NOTED = 512 };

static struct crash {
    const char *core, *executable;
    const char *commands[MOST_COMMANDS];
    ARRAY(uint64_t) words; /* their addresses */
} crashes[] = {
    {"contexts/core", "contexts/prog",
     .commands = {"context fiber", "bt full", "context mark", "bt"}},
    {"coroutines/core", "coroutines/prog",
     .commands = {"context sleeper", "bt full", "context", "info crash"}},
    {"go/core", "go/prog",
     .commands = {"info goroutines -all", "goroutine 2 bt", "bt full", "info crash"}},
};

static struct crash *noting;
static pthread_mutex_t noting_lock = PTHREAD_MUTEX_INITIALIZER;
static struct stray_write {
    uint64_t address, value;
} writes[MOST_WRITES];
static size_t write_count;

/* The linker's --wrap gives these their names. */
enum read_status real_read(struct target *target, uint64_t address, void *into,
                           size_t size) __asm__("__real_target_read");
enum read_status read_harmed(struct target *target, uint64_t address, void *into,
                             size_t size) __asm__("__wrap_target_read");

enum read_status read_harmed(struct target *target, uint64_t address, void *into, size_t size)
{
    const enum read_status status = real_read(target, address, into, size);
    if (status != READ_OK || size < WORD)
        return status;
    if (noting && size <= LARGEST_NOTED) {
        pthread_mutex_lock(&noting_lock);
        for (size_t offset = 0; offset + WORD <= size; offset += WORD)
            array_push(&noting->words, address + offset);
        pthread_mutex_unlock(&noting_lock);
    }
    for (size_t i = 0; i < write_count; i++)
        if (writes[i].address - address <= size - WORD)
            memcpy((uint8_t *)into + (writes[i].address - address), &writes[i].value, WORD);
    return status;
}

static void ask(const struct crash *crash)
{
    AUTO_SETTINGS settings = {
        .sink = console(),
        .cache = {.path = "tasks-cache", .size_limit = UINT32_MAX},
        .paths = {.no_system_debug_dir = true, .no_debuginfod = true},
        .report = {.arguments = ARGUMENTS_SCALARS, .format = FORMAT_DEFAULTS}};
    struct gdb_command commands[MOST_COMMANDS];
    size_t count = 0;
    for (; count < MOST_COMMANDS && crash->commands[count]; count++)
        commands[count] = (struct gdb_command){crash->commands[count], .is_file = false};
    const struct gdb_request request = {
        {crash->core, .executable = crash->executable}, {commands, count, count}, .is_batch = true};
    struct session *session = gdb_run(&settings, &request).session;
    if (noting)
        session_store(session);
    session_release(session);
}

static uint64_t take_address(const struct crash *crash, struct cursor *in)
{
    return crash->words.items[cursor_u16(in) % crash->words.count];
}

static uint64_t take_value(const struct crash *crash, struct cursor *in)
{
    switch (cursor_u8(in) % 3) {
    case 0:
        return cursor_u16(in);
    case 1:
        return take_address(crash, in);
    default:
        return cursor_u64(in);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor in = cursor_over((struct span){data, size});
    struct crash *crash = &crashes[cursor_u8(&in) % COUNT_OF(crashes)];
    write_count = 0;
    if (!crash->words.count) {
        noting = crash;
        ask(crash);
        noting = NULL;
    }
    if (!crash->words.count)
        abort();
    for (; write_count < MOST_WRITES && cursor_left(&in); write_count++) {
        const uint64_t address = take_address(crash, &in);
        writes[write_count] = (struct stray_write){address, take_value(crash, &in)};
    }
    ask(crash);
    return 0;
}
