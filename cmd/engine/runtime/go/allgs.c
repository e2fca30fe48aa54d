#include "cmd/engine/runtime/go/allgs.h"

enum { MOST_GOROUTINES = 1 << 26, LARGEST_BSS = 256 << 20 };
/* g.gopc, g.ancestors and g.startpc follow each other, before this word. */
enum { SEARCHED_G_WORDS = 64, START_AFTER_CREATOR = 2 };
enum { G_SCAN_BIT = 0x1000 };

static bool is_g(struct process *process, uint64_t g)
{
    return g && process_word_at(process, g, G_SAVED_G) == g;
}

bool allgs_read(const struct allgs *allgs, uint64_t g, struct g_record *out)
{
    const uint8_t word = allgs->process->arch->word_size;
    uint8_t bytes[(SEARCHED_G_WORDS + START_AFTER_CREATOR) * sizeof(uint64_t)];
    const struct span record = {bytes, (allgs->creator_word + START_AFTER_CREATOR + 1UL) * word};
    if (process_read(allgs->process, g, bytes, record.size) != READ_OK)
        return false;
    struct cursor in = cursor_at(record, (uint64_t)allgs->status_word * word);
    const uint32_t status = cursor_u32(&in) & ~(uint32_t)G_SCAN_BIT;
    if (status >= G_STATUS_COUNT)
        return false;
    cursor_skip(&in, sizeof(uint32_t)); /* stackLock */
    const uint64_t id = cursor_uint(&in, sizeof(uint64_t));
    cursor_skip(&in, word + sizeof(uint64_t)); /* schedlink and waitsince */
    /* As in Go's own tracebacks: a system call leaves `sched` to the runtime's other uses. */
    const unsigned sp_word =
        span_element(record, allgs->syscall_word, word) ? allgs->syscall_word : G_SAVED_SP;
    *out = (struct g_record){
        g,
        id,
        span_element(record, G_M, word),
        {span_element(record, G_STACK_LOW, word), span_element(record, G_STACK_HIGH, word)},
        span_element(record, sp_word, word),
        span_element(record, sp_word + 1, word),
        span_element(record, allgs->creator_word, word),
        span_element(record, allgs->creator_word + START_AFTER_CREATOR, word),
        status,
        cursor_u8(&in)};
    return !g_is_alive(out) || span_element(record, G_SAVED_G, word) == g;
}

/* Go 1.23 added g.syscallbp, and 1.25 took gobuf.ret away. A goroutine's stktopsp, two words before
 * its status, proves the choice. */
static bool find_layout(struct program *program, uint64_t g, struct allgs *out)
{
    enum { TOP_FRAME_SIZE = 256 };
    struct process *process = out->process;
    const unsigned version = go_version_of(out->module);
    out->syscall_word = version >= 25 ? 13 : 14;
    out->status_word = out->syscall_word + (version >= 23 ? 5 : 4);
    const uint64_t top = process_word_at(process, g, (int64_t)out->status_word - 2);
    if (!version || process_word_at(process, g, G_STACK_HIGH) - top > TOP_FRAME_SIZE)
        return false;
    for (unsigned i = out->status_word; i < SEARCHED_G_WORDS; i++) {
        const uint64_t start = process_word_at(process, g, (int64_t)i + START_AFTER_CREATOR);
        const uint64_t creator = process_word_at(process, g, i);
        if (!range_holds(out->module->range, start) || !range_holds(out->module->range, creator))
            continue;
        const struct go_code *code = go_code_at(program, start);
        if (code && code->entry == start && go_code_at(program, creator)) {
            out->creator_word = i;
            return true;
        }
    }
    return false;
}

/* The runtime also keeps the slice's start in allgptr, and its length in allglen, but a program's
 * own variables cannot hold a runtime.g, so the slice alone is enough. */
static bool is_list(struct process *process, struct span words, uint64_t index)
{
    const uint8_t word = process->arch->word_size;
    const uint64_t items = span_element(words, index, word);
    const uint64_t count = span_element(words, index + 1, word);
    const uint64_t capacity = span_element(words, index + 2, word);
    return items >= NULL_REGION && items % word == 0 && count && count <= capacity &&
           capacity <= MOST_GOROUTINES && capacity <= 2 * count + 2 &&
           is_g(process, process_word_at(process, items, 0));
}

/* Page by page, since a slim core has only the one that matters. */
static uint64_t search_bss(struct process *process, const struct module *module)
{
    const struct section *bss = NULL;
    array_each (section, &module->binary->elf->sections)
        if (section->name && strcmp(section->name, ".bss") == 0)
            bss = section;
    if (!bss)
        return 0;
    const uint64_t word = process->arch->word_size, start = bss->address + module->bias;
    const uint64_t end = saturating_add(start, MIN(bss->declared_size, LARGEST_BSS));
    AUTO_BUFFER page = {0};
    for (uint64_t at = start / word * word, size; at < end; at = saturating_add(at, size)) {
        size = ELF_PAGE_SIZE - at % ELF_PAGE_SIZE;
        page.size = 0;
        target_read_prefix(process->target, at, size + 2 * word, &page);
        for (uint64_t i = 0; i + 2 < page.size / word; i++)
            if (is_list(process, buffer_span(&page), i))
                return at + i * word;
    }
    return 0;
}

static struct span string_at(const struct allgs *allgs, uint64_t table, uint8_t index)
{
    enum { LONGEST_REASON = 64 };
    const uint64_t text = process_word_at(allgs->process, table, 2L * index);
    const uint64_t size = process_word_at(allgs->process, table, 2L * index + 1);
    return span_slice(elf_bytes_at(allgs->module->binary->elf, text - allgs->module->bias), 0,
                      size <= LONGEST_REASON ? size : 0);
}

/* The reasons' numbers change with most releases, but their table has always begun alike. The file
 * is searched for the lengths, which need no relocation. */
static void find_wait_reasons(struct allgs *allgs)
{
    static const char first[] = "GC assist marking", second[] = "IO wait";
    struct section *section = elf_section(allgs->module->binary->elf, ".data");
    const struct span data = section_all(section);
    const uint8_t word = allgs->process->arch->word_size;
    for (uint64_t i = 0, found = 0; i < data.size / word && found < MOST_REASON_TABLES; i++) {
        if (span_element(data, i + 3, word) != strlen(first) ||
            span_element(data, i + 5, word) != strlen(second))
            continue;
        const uint64_t table = section->address + allgs->module->bias + i * word;
        if (span_equal(string_at(allgs, table, 1), span_of_string(first)))
            allgs->reason_tables[found++] = table;
    }
}

/* A debugger has a copy from some other release, and nothing here tells which is which. */
struct span allgs_wait_reason(const struct allgs *allgs, uint8_t reason)
{
    struct span text = {0};
    for (size_t i = 0; i < MOST_REASON_TABLES && allgs->reason_tables[i]; i++) {
        const struct span own = string_at(allgs, allgs->reason_tables[i], reason);
        if (i && !span_equal(own, text))
            return (struct span){0};
        text = own;
    }
    return text;
}

bool allgs_find(struct program *program, const struct module *module, struct allgs *out)
{
    enum { TRIED_FOR_LAYOUT = 8 };
    struct process *process = &program->process;
    const struct probe probe = target_start_probe(process->target);
    const uint64_t slice = search_bss(process, module);
    target_end_probe(process->target, probe);
    if (!slice)
        return false;
    *out = (struct allgs){process, module, process_word_at(process, slice, 0),
                          .count = process_word_at(process, slice, 1)};
    if (out->count > process_word_at(process, slice, 2) || out->count > MOST_GOROUTINES)
        return false;
    find_wait_reasons(out);
    for (int64_t i = 0; i < (int64_t)MIN(out->count, TRIED_FOR_LAYOUT); i++) {
        const uint64_t g = process_word_at(process, out->items, i);
        if (is_g(process, g) && find_layout(program, g, out))
            return true;
    }
    return false;
}
