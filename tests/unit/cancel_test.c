/* Work that is cancelled at seeded points, and then asked for again. */
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "core/dump/dump.h"
#include "core/dump/stream.h"
#include "core/dump/writer.h"
#include "index/index.h"
#include "tests/unit/libdw_test.h"

struct run {
    struct cancel cancel;
    struct diag diag;
    uint64_t countdown; /* reports of progress, or microseconds, until it is cancelled */
};

static void count_down(void *listener, const char *what, uint64_t done UNUSED,
                       uint64_t total UNUSED)
{
    struct run *run = listener;
    if (what && run->countdown && !--run->countdown)
        cancel_request(&run->cancel);
}

static void run_init(struct run *run)
{
    *run = (struct run){0};
    diag_init(&run->diag);
    run->diag.observer.cancel = &run->cancel;
    run->diag.observer.listener = run;
}

static void run_end_without_complaint(struct run *run)
{
    assert_int_equal(run->diag.warnings.count, 0);
    assert_int_equal(run->diag.damage.count, 0);
    assert_false(run->diag.has_doubt);
    diag_deinit(&run->diag);
}

static void *cancel_later(void *context)
{
    struct run *run = context;
    usleep((useconds_t)run->countdown);
    cancel_request(&run->cancel);
    return NULL;
}

/* Appends the functions at places all over libc's code; returns how many places had one. */
static size_t name_functions(struct index *index, bool prefetches, struct buffer *out)
{
    enum { PLACES = 24 };
    const struct section *text = elf_section(index->binary->elf, ".text");
    index_request_array requests = {0};
    for (uint64_t i = 0; i < PLACES; i++)
        array_push(&requests,
                   (struct index_request){text->address + text->size / PLACES * i, index});
    if (prefetches)
        index_prefetch(&requests);
    size_t count = 0;
    array_each (request, &requests) {
        struct record record;
        if (!index_find(index, request->address, &record))
            continue;
        count++;
        struct row row = {0};
        record_row_at(&record, request->address, &row);
        const struct origin origin = origin_get(&index->pool, record_scope(&record).origin);
        buffer_format(out, "%" PRIx64 " %s:%u\n", request->address, origin.symbol ?: "",
                      row.chosen.line);
    }
    array_deinit(&requests);
    return count;
}

static void a_cancelled_index_answers_in_full_afterwards(void **state UNUSED)
{
    enum { ROUNDS = 12 };
    static const struct search_paths paths = {.no_debuginfod = true};
    AUTO_BUFFER expected = {0};
    size_t full_count = 0, cut_rounds = 0;
    double milliseconds = 0;
    for (uint64_t round = 0; round <= ROUNDS; round++) {
        struct run run;
        run_init(&run);
        struct finder finder = {&paths, .diag = &run.diag};
        struct index *index =
            index_create(finder_open(&finder, libc_path(), NULL), RECORD_ARGUMENTS);
        AUTO_BUFFER answer = {0};
        if (!round) {
            const double start = clock_milliseconds();
            full_count = name_functions(index, true, &expected);
            milliseconds = clock_milliseconds() - start;
            assert_many("functions", full_count, 12);
        } else {
            /* The first is cancelled before it starts, however the threads are scheduled. */
            run.countdown = hash_mix(round, 1) % (uint64_t)(milliseconds * 1000 + 1);
            if (round == 1)
                cancel_request(&run.cancel);
            pthread_t thread;
            assert_int_equal(pthread_create(&thread, NULL, cancel_later, &run), 0);
            cut_rounds += name_functions(index, round % 2, &answer) < full_count;
            pthread_join(thread, NULL);
            cancel_reset(&run.cancel);
            answer.size = 0;
            name_functions(index, round % 3, &answer);
            assert_string_equal(buffer_text(&answer), buffer_text(&expected));
        }
        index_destroy(index);
        finder_deinit(&finder);
        run_end_without_complaint(&run);
    }
    assert_many("rounds cut short", cut_rounds, 1);
}

/* More than a stream keeps unasked. Each page starts with its number, counted from 1. */
enum { PAGE = 4096, PAGES = 18 << 10, FIRST_DROPPED_PAGE = 16 << 10 };

static int numbered_pages(void)
{
    const int descriptor = memfd_create("pages", MFD_CLOEXEC);
    assert_int_equal(ftruncate(descriptor, (off_t)PAGES * PAGE), 0);
    for (uint64_t number = 1; number <= PAGES; number++)
        assert_int_equal(pwrite(descriptor, &number, sizeof number, (off_t)(number - 1) * PAGE),
                         sizeof number);
    return descriptor;
}

static uint64_t number_on(struct stream *stream, uint64_t page)
{
    uint64_t number;
    return stream_read(stream, page * PAGE, &number, sizeof number) == READ_OK ? number : 0;
}

static void a_stream_goes_on_after_its_later_passes_were_cancelled(void **state UNUSED)
{
    struct run run;
    run_init(&run);
    run.diag.observer.progress = count_down;
    const int descriptor = numbered_pages();
    struct stream *stream = stream_create(descriptor, (uint64_t)PAGES * PAGE, "core", &run.diag);
    stream_finish(stream, (uint64_t)PAGES * PAGE);

    stream_defer_misses(stream);
    assert_int_equal(number_on(stream, PAGES - 1), 0);
    run.countdown = 3;
    assert_true(stream_fetch_missed(stream));
    assert_int_equal(number_on(stream, PAGES - 1), 0);

    uint64_t cut_reads = 0;
    for (uint64_t number = 0; number != PAGES; cut_reads++) {
        assert_int_equal(number, 0);
        assert_in_range(cut_reads, 0, PAGES);
        cancel_reset(&run.cancel);
        run.countdown = 1 + hash_mix(cut_reads, 2) % 8;
        number = number_on(stream, PAGES - 1);
    }
    assert_many("reads cut short", cut_reads, 5);
    cancel_reset(&run.cancel);
    for (uint64_t page = FIRST_DROPPED_PAGE; page < PAGES; page++)
        assert_int_equal(number_on(stream, page), page + 1);
    assert_false(stream_is_corrupt(stream));
    stream_destroy(stream);
    close(descriptor);
    run_end_without_complaint(&run);
}

/* A core whose notes, all of an unknown type, fill several blocks of a stream. */
static int compressed_core_of_notes(void)
{
    enum { NOTES = 512, UNKNOWN_TYPE = 0x7777, X86_64_PRSTATUS_SIZE = 336 };
    AUTO_BUFFER notes = {0};
    AUTO_BUFFER core = {0};
    static const uint8_t zeros[PAGE];
    for (size_t i = 0; i < NOTES; i++)
        append_note(&notes, "CORE", UNKNOWN_TYPE, (struct span){zeros, sizeof zeros});
    append_note(&notes, "CORE", NT_PRSTATUS, (struct span){zeros, X86_64_PRSTATUS_SIZE});
    const struct {
        Elf64_Ehdr header;
        Elf64_Phdr segment;
    } head = {{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
               .e_type = ET_CORE,
               .e_machine = EM_X86_64,
               .e_phoff = sizeof head.header,
               .e_phnum = 1},
              {.p_type = PT_NOTE, .p_offset = sizeof head, .p_filesz = notes.size}};
    buffer_append(&core, (struct span){(const uint8_t *)&head, sizeof head});
    buffer_append(&core, buffer_span(&notes));
    const size_t size = ZSTD_compress(notes.data, notes.size, core.data, core.size, 1);
    assert_false(ZSTD_isError(size));
    const int descriptor = memfd_create("core", MFD_CLOEXEC);
    assert_int_equal(write(descriptor, notes.data, size), size);
    return descriptor;
}

static void opening_a_core_is_cancelled_at_any_block_without_complaint(void **state UNUSED)
{
    const int descriptor = compressed_core_of_notes();
    AUTO_FREE char *path = string_format("/proc/self/fd/%d", descriptor);
    uint64_t blocks = 0;
    for (bool is_open = false; !is_open;) {
        struct run run;
        run_init(&run);
        run.diag.observer.progress = count_down;
        run.countdown = ++blocks;
        AUTO_ERROR error = {0};
        struct target *target = dump_open(NULL, path, &run.diag, &error);
        is_open = target;
        assert_int_equal(error.code, run.countdown ? ERROR_NONE : ERROR_CANCELLED);
        if (target) {
            assert_int_equal(target->threads.count, 1);
            target_close(target);
        }
        run_end_without_complaint(&run);
    }
    assert_many("blocks", blocks, 3);
    close(descriptor);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cancelled_index_answers_in_full_afterwards),
        cmocka_unit_test(a_stream_goes_on_after_its_later_passes_were_cancelled),
        cmocka_unit_test(opening_a_core_is_cancelled_at_any_block_without_complaint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
