/* CPython's heap. The first byte chooses the version; the rest is all of memory, from _PyRuntime
 * on, and also serves as a line table. */
#include "cmd/engine/runtime/python/contents.h"
#include "cmd/engine/runtime/python/lines.h"
#include "tests/fuzz/fuzz.h"

static struct span memory;

/* Every address leads somewhere, so that a changed pointer still finds an object. */
static enum read_status read_memory(struct target *target, uint64_t address, void *into,
                                    size_t size)
{
    (void)target;
    const struct span bytes = span_slice(memory, address % (64 << 10), size);
    if (!size || bytes.size < size)
        return READ_NOT_KEPT;
    memcpy(into, bytes.data, size);
    return READ_OK;
}

/* Of the first frames only, since each may take long. */
static void read_variables(struct python_heap *heap)
{
    enum { MOST_FRAMES = 2 };
    const struct format_options format = {.elements = 20, .max_depth = 5};
    const struct script_request request = {&format, .arguments = true, .locals = true};
    size_t count = 0;
    array_each (thread, &heap->threads)
        array_each (frame, &thread->frames)
            if (count++ < MOST_FRAMES)
                python_variables(heap, frame->shown.address, &request, &heap->arena);
    AUTO_BUFFER text = {0};
    python_append_repr(heap, memory.size / 2, &format, &text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { RUNTIME = 64 << 10, VERSIONS = NEWEST_PYTHON - OLDEST_PYTHON + 1 };
    static const struct target_operations operations = {.read = read_memory};
    struct cursor in = cursor_over((struct span){data, size});
    const unsigned minor = OLDEST_PYTHON + cursor_u8(&in) % VERSIONS;
    memory = cursor_rest(&in);
    python_line_at(minor, memory, 1, size);

    struct python_layout layout;
    if (!python_layout_of(0x030000f0 | minor << 16, memory, &layout))
        return 0;
    struct target target = {&operations, .arch = &arch_x86_64};
    struct process process = {&target, .arch = target.arch};
    struct python_heap heap = {&process, .layout = &layout};
    python_read_threads(&heap, RUNTIME);
    read_variables(&heap);
    python_heap_deinit(&heap);
    return 0;
}
