/* Frames that name no file and are not the executable's may be in a file that other frames name, or
 * in the libraries that it needs. */
#include "cmd/engine/trace/resolver.h"

enum { MOST_NEEDED = 64 };

/* DT_NEEDED */
static void list_needed(const struct elf_file *elf, string_array *out)
{
    const struct segment *segment = segments_find(&elf->segments, PT_DYNAMIC);
    if (!segment || elf->header.is_big_endian)
        return;
    const uint8_t word_size = elf->header.word_size;
    const struct span dynamic =
        span_slice(elf_bytes_at(elf, segment->address), 0, segment->file_size);
    const struct span names =
        elf_bytes_at(elf, elf_dynamic_value(dynamic, word_size, false, DT_STRTAB));
    for (uint64_t i = 0, tag; (tag = span_element(dynamic, i, word_size)) != DT_NULL; i += 2) {
        const char *name =
            tag == DT_NEEDED ? span_string(names, span_element(dynamic, i + 1, word_size)) : NULL;
        if (name && out->count < MOST_NEEDED)
            array_push(out, name);
    }
}

static bool is_left_over(const struct placed_frame *frame)
{
    return !frame->is_placed && frame->text->pc && !frame->text->file;
}

/* Drops the frames that have gone to another module. */
static void keep_own_frames(struct trace_module *module)
{
    size_t kept = 0;
    array_each (frame, &module->frames)
        if ((*frame)->module == module)
            module->frames.items[kept++] = *frame;
    module->frames.count = kept;
}

static void try_library(struct trace_resolver *resolver, struct trace_state *state,
                        struct trace_module *nameless, const char *name)
{
    struct trace_module *library = arena_new(&state->arena, struct trace_module);
    *library = (struct trace_module){name, .is_guessed = true};
    array_each (frame, &nameless->frames)
        if (is_left_over(*frame))
            array_push(&library->frames, *frame);
    if (library->frames.count)
        place_module(resolver, state, library);
    array_each (frame, &library->frames)
        (*frame)->module = (*frame)->is_placed ? library : nameless;
    if (!library->binary) {
        array_deinit(&library->frames);
        return;
    }
    library->name = library->binary->elf->path;
    keep_own_frames(library);
    keep_own_frames(nameless);
    array_push(&state->modules, library);
}

/* glog and Ceph name the file only of a frame that has no symbol. That places its neighbours. */
static void join_module(struct trace_resolver *resolver, struct trace_state *state,
                        struct trace_module *nameless, struct trace_module *module)
{
    const struct range extent = segments_extent(&module->binary->elf->segments);
    const size_t count = module->frames.count;
    array_each (frame, &nameless->frames) {
        if (is_left_over(*frame) && range_holds(extent, (*frame)->text->pc - module->bias)) {
            (*frame)->module = module;
            array_push(&module->frames, *frame);
        }
    }
    if (module->frames.count == count)
        return;
    keep_own_frames(nameless);
    place_module(resolver, state, module);
}

void place_in_libraries(struct trace_resolver *resolver, struct trace_state *state,
                        struct trace_module *nameless)
{
    for (size_t i = 0; i < MIN(state->modules.count, MOST_NEEDED); i++) {
        struct trace_module *module = state->modules.items[i];
        if (module->name && module->binary && module->has_bias)
            join_module(resolver, state, nameless, module);
    }
    if (!resolver->executable)
        return;
    string_array needed = {0};
    list_needed(resolver->executable->elf, &needed);
    /* The linker lists the C library last. Most stacks have it, and the others then have less to
     * try. */
    for (size_t i = needed.count; i--;)
        try_library(resolver, state, nameless, needed.items[i]);
    array_deinit(&needed);
}
