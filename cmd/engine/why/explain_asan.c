/* The stacks that allocated and freed a block, from the report that AddressSanitizer made.
 *
 * Its text is alike in gcc's runtime and clang's (asan_descriptions.cpp, HeapAddressDescription),
 * whereas their chunk headers and stack depots differ by release. Only the addresses are taken from
 * it: the names come from our own files, so `symbolize=0` loses nothing. */
#include "cmd/engine/cause/recognisers.h"
#include "cmd/engine/stack/pc_info.h"
#include "cmd/engine/why/explain.h"
#include "core/base/text.h"

enum { MOST_FRAMES = 8, LONGEST_THREAD_NAME = 11 };

typedef ARRAY(struct why_call) call_array;

static const char *next_line(const char *text)
{
    const char *end = strchrnul(text, '\n');
    return *end ? end + 1 : end;
}

/* "    #1 0x55a9eeeaa1a0 in ...". 0 for another kind of line. */
static uint64_t frame_address(const char *line)
{
    line += strspn(line, " ");
    if (*line != '#')
        return 0;
    line += 1 + strspn(line + 1, "0123456789");
    return strncmp(line, " 0x", 3) == 0 ? strtoull(line, NULL, 16) : 0;
}

/* The report's addresses lie inside the calls. True once the stack has reached `main`. */
static bool add_calls_at(struct program *program, uint64_t address, call_array *calls)
{
    const struct pc_info *info = pc_info_at(program, address + 1, true);
    for (size_t i = 0; i < info->level_count && calls->count < MOST_FRAMES; i++) {
        const struct source_location *location = &info->levels[i].location;
        array_push(calls,
                   (struct why_call){location->function, location->file, .line = location->line});
    }
    return info->is_main;
}

/* The first frame is the runtime's own malloc or free, and is left out. */
static struct why_calls stack_after(struct program *program, const char *heading)
{
    call_array calls = {0};
    const char *line = next_line(heading);
    if (frame_address(line))
        line = next_line(line);
    for (size_t count = 0; count < MOST_FRAMES && frame_address(line); count++) {
        if (add_calls_at(program, frame_address(line), &calls))
            break;
        line = next_line(line);
    }
    const struct why_calls stack = {
        calls.count ? arena_copy(&program->arena, calls.items, calls.count * sizeof *calls.items)
                    : NULL,
        calls.count};
    array_deinit(&calls);
    return stack;
}

/* "... 4 bytes inside of 40-byte region [0x604000000010,0x604000000038)" */
static struct why_block block_in(const char *region)
{
    char *end;
    const uint64_t start = strtoull(strchr(region, '[') + 1, &end, 16);
    const uint64_t limit = *end == ',' ? strtoull(end + 1, NULL, 16) : 0;
    return start <= limit ? (struct why_block){start, .size = limit - start}
                          : (struct why_block){0};
}

static void add_stack(struct program *program, const char *text, const char *heading,
                      struct why_line line, why_array *out)
{
    const char *found = strstr(text, heading);
    if (!found)
        return;
    const char *thread = found + strlen(heading);
    const size_t length = MIN(strspn(thread, "T0123456789"), LONGEST_THREAD_NAME);
    line.name = arena_printable(&program->arena, (struct span){(const uint8_t *)thread, length});
    line.stack = stack_after(program, found);
    if (line.stack.count)
        array_push(out, line);
}

void explain_asan_report(const struct crash_facts *facts, why_array *out)
{
    AUTO_BUFFER report = {0};
    read_asan_report(facts, &report);
    /* After errors that were recovered from, the fatal one is the last. */
    const char *error = buffer_text(&report);
    for (const char *next; *error && (next = strstr(error + 1, "ERROR: AddressSanitizer: "));)
        error = next;
    const char *region = strstr(error, "-byte region [");
    /* An overlap of two ranges describes two blocks. */
    if (!region || strstr(region + 1, "-byte region ["))
        return;
    struct why_block block = block_in(region);
    block.is_freed = strstr(region, "freed by thread ");
    add_stack(facts->program, region, "freed by thread ",
              (struct why_line){WHY_FREED_BY, .block = block}, out);
    add_stack(facts->program, region, "allocated by thread ",
              (struct why_line){WHY_ALLOCATED_BY, .block = block}, out);
}
