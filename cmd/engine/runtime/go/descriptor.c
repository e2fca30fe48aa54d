#include "cmd/engine/runtime/go/descriptor.h"

#include "core/base/text.h"
#include "index/go_types.h"

enum { NAME_HAS_EXTRA_STAR = 2, IS_DIRECT = 32 };

static uint64_t type_field(struct process *process, uint64_t type, uint64_t words, uint64_t bytes,
                           size_t size)
{
    uint64_t value;
    return process_read_uint(process, type + words * process->arch->word_size + bytes, size, &value)
               ? value
               : 0;
}

uint64_t go_kind_of(struct process *process, uint64_t type)
{
    return type_field(process, type, 2, 7, 1) & KIND_MASK;
}

/* What holds for every abi.Type: its size, how much of that has pointers, and its alignment. */
bool go_is_type(struct process *process, uint64_t type)
{
    const uint64_t word = process->arch->word_size, kind = go_kind_of(process, type);
    const uint64_t size = process_word_at(process, type, 0),
                   pointers = process_word_at(process, type, 1);
    const uint64_t alignment = type_field(process, type, 2, 5, 1);
    if (!kind || kind > KIND_LAST || !alignment || word % alignment || size % alignment)
        return false;
    if (kind == KIND_STRING)
        return size == 2 * word && pointers == word;
    return kind <= KIND_UINTPTR ? !pointers && alignment == MIN(size, word) : pointers <= size;
}

/* The compiler starts every name with a star, which is part of it only for a pointer. */
bool go_append_type_name(struct program *program, uint64_t type, struct buffer *out)
{
    struct process *process = &program->process;
    struct module *module = process_module_at(process, type);
    const struct go_module *go = go_module_of(program, module);
    if (!go || !go->types)
        return false;
    const uint64_t name = go->types + type_field(process, type, 4, 8, 4);
    struct cursor in = cursor_over(elf_bytes_at(module->binary->elf, name - module->bias));
    cursor_skip(&in, 1); /* flags */
    const bool has_star = type_field(process, type, 2, 4, 1) & NAME_HAS_EXTRA_STAR;
    const struct span text = cursor_block(&in);
    if (!span_starts_with(text, "*") || (!has_star && go_kind_of(process, type) != KIND_POINTER))
        return false;
    buffer_append(out, span_slice(text, has_star, UINT64_MAX));
    return true;
}

/* The bit has moved from the kind to the flags, and neither has another use for it. */
static bool is_direct(struct process *process, uint64_t type)
{
    return (type_field(process, type, 2, 7, 1) | type_field(process, type, 2, 4, 1)) & IS_DIRECT;
}

/* DWARF has the descriptor's offset among the module's, or with some linkers its address. */
static const struct type *described_type(struct program *program, const struct type *near,
                                         uint64_t descriptor)
{
    struct module *module = process_module_at(&program->process, descriptor);
    struct index *index = module && module == type_module(program, near)
                              ? program_detailed_index(program, module)
                              : NULL;
    if (!index)
        return NULL;
    const struct go_module *go = go_module_of(program, module);
    const uint64_t offset = descriptor - (go ? go->types : 0);
    const pool_id id = index_go_type(index, near->bookmark, offset)
                           ?: index_go_type(index, near->bookmark, descriptor - module->bias);
    const struct type *type = type_from(type_source_of(program, module, index), id);
    return id && type_size(type) == process_word_at(&program->process, descriptor, 0) ? type : NULL;
}

/* DWARF often lacks a pointer's type and has its target's, whose descriptor follows the pointer's.
 */
static const struct type *made_pointer(struct program *program, const struct type *near,
                                       uint64_t descriptor)
{
    struct process *process = &program->process;
    if (go_kind_of(process, descriptor) != KIND_POINTER)
        return NULL;
    const struct type *target = described_type(
        program, near, type_field(process, descriptor, 4, 16, process->arch->word_size));
    return target ? type_pointer_to(program, target) : NULL;
}

bool go_find_dynamic_type(struct frame_context *context, const struct type *near,
                          uint64_t descriptor, struct dynamic_type *out)
{
    struct program *program = context->program;
    AUTO_BUFFER name = {0};
    *out = (struct dynamic_type){0};
    if (!go_is_type(&program->process, descriptor) ||
        !go_append_type_name(program, descriptor, &name))
        return false;
    *out = (struct dynamic_type){arena_printable(context->arena, buffer_span(&name)),
                                 described_type(program, near, descriptor)
                                     ?: made_pointer(program, near, descriptor),
                                 is_direct(&program->process, descriptor)};
    return true;
}
