#include "cmd/engine/heap/address.h"

#include "cmd/engine/heap/patterns.h"
#include "cmd/engine/heap/reading.h"
#include "cmd/engine/stack/frame.h"
#include "core/elf/demangle.h"
#include "core/process/linking.h"

enum { QUICK_LEVELS = 256 };

static struct range range_of(const struct region *region)
{
    return (struct range){region->address, region->address + region->size};
}

static bool describe_module(struct process *process, uint64_t address, struct arena *arena,
                            struct address_facts *out)
{
    struct module *module = process_module_at(process, address);
    if (!module)
        return false;
    struct binary *binary = module_binary(process, module);
    const uint64_t in_file = address - module->bias;
    const struct section *section = binary ? elf_section_at(binary->elf, in_file) : NULL;
    const struct segment *found = NULL;
    array_each (segment, &module->segments)
        if (segment->type == PT_LOAD && in_file - segment->address < segment->memory_size)
            found = segment;
    if (!found)
        return false;
    const bool is_code = section ? section->flags & SHF_EXECINSTR : found->flags & PF_X;
    out->kind = is_code ? ADDRESS_CODE : ADDRESS_GLOBAL;
    out->flags = out->flags ?: found->flags;
    out->path = arena_string(arena, module->path);
    struct symbol symbol;
    if (binary && symbols_at(binary_symbols(binary), in_file, &symbol) &&
        in_file - symbol.address < MAX(symbol.size, 1)) {
        AUTO_BUFFER name = {0};
        append_symbol_name(symbol.name, &name);
        out->symbol = arena_text(arena, buffer_span(&name));
        out->offset = (int64_t)(in_file - symbol.address);
    }
    return true;
}

/* Text where a pointer was expected is how an overrun mostly shows. */
static bool holds_text(struct process *process, uint64_t address)
{
    struct address_facts contents = {0};
    if (address % process->arch->word_size == 0 &&
        process_read_word(process, address, &contents.address))
        recognise_pattern(process->arch->word_size, &contents);
    return contents.kind == ADDRESS_TEXT;
}

static bool describe_segment(struct heap *heap, uint64_t address, struct arena *arena,
                             struct address_facts *out)
{
    const struct heap_segment *segment =
        heap_find_arenas(heap) ? heap_segment_at(heap, address) : NULL;
    struct chunk_walk walk;
    if (!segment)
        return false;
    out->kind = ADDRESS_HEAP;
    const uint64_t reach =
        holds_text(&heap->program->process, address) ? DAMAGE_REACH : USUAL_REACH;
    if (heap_locate(heap, segment, address, reach, &walk)) {
        heap_blocks_at(heap, &walk, arena, &out->block, &out->before);
        out->offset = (int64_t)(address - out->block.start);
    }
    return true;
}

static bool describe_mapped_chunk(struct heap *heap, uint64_t address, struct arena *arena,
                                  struct address_facts *out)
{
    struct mapped_chunk chunk;
    uint64_t table;
    if (!heap_mapped_at(heap, address, &chunk))
        return false;
    out->kind = ADDRESS_HEAP;
    out->block =
        (struct heap_block){BLOCK_IN_USE, chunk.block, chunk.block_size, .is_mapped = true};
    out->offset = (int64_t)(address - chunk.block);
    if (process_read_word(&heap->program->process, chunk.block, &table))
        out->block.class_name = class_of_virtual_table(heap->program, table, arena);
    return true;
}

/* What is known to be the thread's own stack in the region: all of the kernel's for the first
 * thread, and for another what lies below its descriptor. */
static struct range own_stack(const struct target *target, const struct thread *thread,
                              struct range region)
{
    if (thread->lwp == target->pid)
        return range_holds(region, target_auxiliary(target, AT_RANDOM)) ? region
                                                                        : (struct range){0};
    return range_holds(region, thread->thread_pointer)
               ? (struct range){region.start, thread->thread_pointer}
               : (struct range){0};
}

/* Looks through the frames, and lowers `lowest` to the stack pointer that the region last had. */
static bool find_frame_at(struct heap *heap, size_t thread, uint64_t address, struct range region,
                          uint64_t *lowest, struct address_facts *out)
{
    struct call_stack *stack = program_stack(heap->program, thread);
    const uint8_t sp = heap->program->process.arch->sp;
    const size_t most = heap->effort == HEAP_QUICK ? QUICK_LEVELS : SIZE_MAX;
    struct frame frame;
    for (size_t level = 0; level < most && stack_frame(stack, level, &frame); level++) {
        const struct machine_frame *machine = frame.machine;
        if (frame.kind != FRAME_NORMAL || !(machine->known >> sp & 1) ||
            !range_holds(region, machine->registers[sp]))
            continue;
        *lowest = MIN(*lowest, machine->registers[sp]);
        if (address < *lowest)
            return false;
        if (address >= machine->registers[sp] && address < machine->cfa &&
            machine->cfa <= region.end) {
            out->level = level;
            out->function = frame.location ? frame.location->function : NULL;
            return true;
        }
    }
    return false;
}

static bool is_thread_local(struct process *process, const struct thread *thread, uint64_t address)
{
    array_each (each, &process->modules) {
        const struct segment *tls = segments_find(&(*each)->segments, PT_TLS);
        uint64_t block;
        if (tls && process_thread_local(process, thread, *each, 0, &block) &&
            address - block < tls->memory_size)
            return true;
    }
    return false;
}

static bool describe_thread(struct heap *heap, size_t number, uint64_t address, struct range region,
                            struct address_facts *out)
{
    struct program *program = heap->program;
    const struct arch *arch = program->process.arch;
    const struct thread *thread = &program->target->threads.items[number];
    const struct range own = own_stack(program->target, thread, region);
    const uint64_t sp = thread_registers(thread, arch).value[arch->sp];
    uint64_t lowest = range_holds(region, sp) ? sp : UINT64_MAX;
    const bool may_have_frame = own.end || (lowest == sp && address >= sp);
    if (may_have_frame && program_gives(program, GIVES_REGISTERS) &&
        find_frame_at(heap, number, address, region, &lowest, out)) {
        out->kind = ADDRESS_STACK;
    } else if (range_holds(region, thread->thread_pointer) &&
               is_thread_local(&program->process, thread, address)) {
        out->kind = ADDRESS_THREAD_LOCAL;
    } else if (range_holds(own, address)) {
        out->kind = ADDRESS_STACK;
        out->is_below_stack_pointer = lowest != UINT64_MAX && address + RED_ZONE < lowest;
    } else {
        return false;
    }
    out->thread = number;
    return true;
}

/* Stacks without guard pages share a region. The nearest descriptor above is then the owner's. */
static bool describe_threads(struct heap *heap, uint64_t address, struct range region,
                             struct address_facts *out)
{
    const struct target *target = heap->program->target;
    uint64_t nearest = UINT64_MAX;
    array_each (thread, &target->threads) {
        const struct range own = own_stack(target, thread, region);
        if (range_holds(own, address))
            nearest = MIN(nearest, own.end);
    }
    for (size_t i = 0; i < target->threads.count; i++)
        if (own_stack(target, &target->threads.items[i], region).end <= nearest &&
            describe_thread(heap, i, address, region, out))
            return true;
    return false;
}

static void describe_other(struct heap *heap, const struct mapping *mapping, struct arena *arena,
                           struct address_facts *out)
{
    const bool may_be_heap = !mapping && (out->flags & PF_W);
    out->path = mapping ? arena_string(arena, mapping->path) : NULL;
    out->allocator = may_be_heap ? other_allocator(heap->program) : NULL;
    const bool is_unread =
        heap->unlocated_bytes || heap->lacks_arenas || (heap->arenas.count && !heap->reads_left);
    out->kind = may_be_heap && is_unread && !out->allocator ? ADDRESS_UNKNOWN : ADDRESS_MAPPED;
}

void heap_describe(struct heap *heap, uint64_t address, struct arena *arena,
                   struct address_facts *out)
{
    struct program *program = heap->program;
    struct process *process = &program->process;
    *out = (struct address_facts){.address = address, .level = NO_FRAME_LEVEL};
    address = without_tag(process->arch, address);
    const struct region *region = target_region_at(program->target, address);
    const struct mapping *mapping = target_mapping_at(program->target, address);
    out->flags = region ? region->flags : 0;
    const bool is_of_module = describe_module(process, address, arena, out);
    if (!is_of_module && !region && !mapping) {
        if (program->target->regions.count) {
            out->kind = ADDRESS_UNMAPPED;
            recognise_pattern(process->arch->word_size, out);
        }
        return;
    }
    if (!is_of_module && !(region && (describe_segment(heap, address, arena, out) ||
                                      describe_mapped_chunk(heap, address, arena, out) ||
                                      describe_threads(heap, address, range_of(region), out)))) {
        describe_other(heap, mapping, arena, out);
    }
    out->function = arena_string(arena, out->function);
    uint64_t table;
    if (out->kind != ADDRESS_CODE && !block_is_freed(&out->block) &&
        out->block.state != BLOCK_TOP && !out->is_below_stack_pointer &&
        process_read_word(process, address, &table))
        out->class_name = class_of_virtual_table(program, table, arena);
}
