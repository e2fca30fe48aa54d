#include "cmd/engine/report/environment.h"

#include "cmd/engine/cause/message.h"
#include "cmd/engine/report/hiding.h"

/* execve(2) takes strings of 128 KB, and 6 MB in all. */
enum { LONGEST_STRING = 128 << 10, MOST_BYTES = 8 << 20, RANDOM_BYTES = 16 };

/* Up to its NUL, or to where it cannot be read. */
static void read_string(struct target *target, uint64_t address, struct buffer *out)
{
    for (uint8_t byte; out->size < LONGEST_STRING &&
                       target_read(target, address + out->size, &byte, 1) == READ_OK && byte;)
        buffer_byte(out, byte);
}

static struct range string_at(struct target *target, uint64_t address)
{
    AUTO_BUFFER text = {0};
    read_string(target, address, &text);
    return (struct range){address, saturating_add(address, text.size + 1)};
}

/* From the top, a new stack has the program's path, the environment, the arguments, a gap of zeros,
 * the platform's names and the random bytes (create_elf_tables, in fs/binfmt_elf.c). */
static struct range strings_on_stack(struct target *target)
{
    const uint64_t random = target_auxiliary(target, AT_RANDOM);
    struct range block = {random + RANDOM_BYTES, target_auxiliary(target, AT_EXECFN)};
    if (!random || block.end - block.start > MOST_BYTES)
        return (struct range){0};
    const uint64_t names[] = {target_auxiliary(target, AT_BASE_PLATFORM),
                              target_auxiliary(target, AT_PLATFORM)};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (range_holds(block, names[i]))
            block.start = string_at(target, names[i]).end;
    for (uint8_t byte;
         block.start < block.end && target_read(target, block.start, &byte, 1) == READ_OK && !byte;)
        block.start++;
    return block;
}

/* The first word stays if it only names the program. */
static struct range without_program(struct process *process, struct range block)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    AUTO_BUFFER first = {0};
    read_string(process->target, block.start, &first);
    if (strcmp(buffer_text(&first), command_without_arguments(process, &arena)) == 0)
        block.start += first.size + 1;
    return block;
}

/* A program that uses the variable has the copy that counts. */
static uint64_t environ_address(struct process *process)
{
    struct module *executable = process->executable;
    uint64_t address = executable && module_binary(process, executable)
                           ? variable_address(executable, "__environ")
                           : 0;
    array_each (module, &process->modules) {
        const struct span name = span_of_string(path_basename((*module)->path));
        const bool is_libc = span_starts_with(name, "libc.so") || span_starts_with(name, "libc-") ||
                             span_starts_with(name, "ld-musl");
        if (!address && is_libc && module_binary(process, *module))
            address = variable_address(*module, "__environ");
    }
    return address;
}

/* What putenv was given may since have been used for something else. */
static bool is_assignment(const char *text)
{
    static const char in_name[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-";
    const size_t size = strspn(text, in_name);
    return size && text[size] == '=';
}

/* Those of setenv and putenv, and glibc's copy of GLIBC_TUNABLES. */
static void add_copies(struct process *process, struct range block, range_array *strings)
{
    const uint8_t word = process->arch->word_size;
    const uint64_t variable = environ_address(process);
    uint64_t slot = 0, address;
    if (!variable || !process_read_word(process, variable, &slot))
        return;
    for (uint64_t bytes = 0;
         bytes < MOST_BYTES && process_read_word(process, slot, &address) && address;
         slot += word, bytes += word) {
        AUTO_BUFFER text = {0};
        if (!range_holds(block, address))
            read_string(process->target, address, &text);
        bytes += text.size;
        if (is_assignment(buffer_text(&text)))
            array_push(strings, (struct range){address, saturating_add(address, text.size + 1)});
    }
}

/* Text is read by the character. Whole words are read by a search of the stack for frames. */
static enum read_status read_and_note(struct target *target, uint64_t address, void *into,
                                      size_t size)
{
    struct environment *environment = (struct environment *)target->operations;
    const bool is_word = size == target->arch->word_size && address % size == 0;
    if (!is_word && sorted_ranges_find(&environment->strings, address)) {
        range_array *shown = &environment->shown;
        const size_t count = shown->count;
        if (count && shown->items[count - 1].end == address)
            shown->items[count - 1].end += size;
        else
            array_push(shown, (struct range){address, address + size});
    }
    return environment->own->read(target, address, into, size);
}

void environment_watch(struct environment *environment, struct process *process)
{
    struct target *target = process->target;
    *environment = (struct environment){*target->operations, target->operations, .target = target};
    const struct range block = strings_on_stack(target), rest = without_program(process, block);
    if (rest.start < rest.end)
        array_push(&environment->strings, rest);
    add_copies(process, block, &environment->strings);
    ranges_normalize(&environment->strings);
    environment->watching.read = read_and_note;
    target->operations = &environment->watching;
}

range_array ranges_without(const range_array *from, const range_array *taken)
{
    range_array left = {0};
    size_t next = 0;
    array_each (range, from) {
        uint64_t start = range->start;
        while (next < taken->count && taken->items[next].end <= start)
            next++;
        for (size_t i = next; i < taken->count && taken->items[i].start < range->end; i++) {
            if (start < taken->items[i].start)
                array_push(&left, (struct range){start, taken->items[i].start});
            start = taken->items[i].end;
        }
        if (start < range->end)
            array_push(&left, (struct range){start, range->end});
    }
    return left;
}

range_array environment_unread(struct environment *environment)
{
    struct target *target = environment->target;
    target->operations = environment->own;
    /* A string that was shown only in part is kept to its end. */
    ranges_normalize(&environment->shown);
    uint64_t end = 0;
    array_each (range, &environment->shown) {
        if (range->end > end)
            end = string_at(target, range->end - 1).end;
        range->end = end;
    }
    ranges_normalize(&environment->shown);
    const range_array unread = ranges_without(&environment->strings, &environment->shown);
    array_deinit(&environment->strings);
    array_deinit(&environment->shown);
    return unread;
}
