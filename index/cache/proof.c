#include "index/cache/proof.h"

#include <fcntl.h>

#include "core/base/parallel.h"
#include "core/base/version.h"

/* The last character is the version. */
#define MAGIC "FASTBTD1"

enum { PAIR_SIZE = 2 * sizeof(struct digest), MOST_PAIRS = 256, PIECE_SIZE = 1 << 20 };

void append_identity(const struct stat *status, struct buffer *out)
{
    /* A writer can put the mtime back, but not the ctime. */
    const uint64_t fields[] = {status->st_dev,
                               status->st_ino,
                               status->st_uid,
                               (uint64_t)status->st_size,
                               (uint64_t)status->st_mtim.tv_sec,
                               (uint64_t)status->st_mtim.tv_nsec,
                               (uint64_t)status->st_ctim.tv_sec,
                               (uint64_t)status->st_ctim.tv_nsec};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        buffer_uint(out, fields[i], 8);
}

struct digest elf_identity(const struct elf_file *elf)
{
    AUTO_BUFFER identity = {0};
    append_identity(&elf->mapping.status, &identity);
    return digest_of(buffer_span(&identity));
}

static bool recall(struct span pairs, struct digest identity, struct digest *out)
{
    for (struct cursor in = cursor_over(pairs); cursor_left(&in) >= PAIR_SIZE;) {
        const struct digest known = cursor_digest(&in);
        *out = cursor_digest(&in);
        if (digest_equal(known, identity))
            return true;
    }
    return false;
}

static void load_pairs(const char *path, struct buffer *out)
{
    struct mapped_file file = {0};
    if (!cache_map(path, &file, NULL))
        return;
    struct cursor in = cursor_at(file.bytes, strlen(MAGIC));
    const struct digest sum = cursor_digest(&in);
    const struct span pairs = span_slice(cursor_rest(&in), 0, (uint64_t)MOST_PAIRS * PAIR_SIZE);
    if (span_starts_with(file.bytes, MAGIC) && digest_equal(sum, digest_of(pairs)))
        buffer_append(out, pairs);
    file_unmap(&file);
    utimensat(AT_FDCWD, path, NULL, 0);
}

/* The newest pair goes first, and the oldest is dropped. */
static void store_pairs(const struct cache_folder *folder, const char *path, struct span newest,
                        struct span older)
{
    AUTO_BUFFER pairs = {0};
    buffer_append(&pairs, newest);
    buffer_append(&pairs, span_slice(older, 0, (uint64_t)(MOST_PAIRS - 1) * PAIR_SIZE));
    const struct digest sum = digest_of(buffer_span(&pairs));
    struct replacement file;
    cache_folder_create(folder);
    if (!replacement_begin(&file, path, NULL))
        return;
    fputs(MAGIC, file.stream);
    fwrite(sum.bytes, sizeof sum.bytes, 1, file.stream);
    fwrite(pairs.data, pairs.size, 1, file.stream);
    replacement_finish(&file, false, NULL);
}

static bool has_unsettled_file(const struct binary *binary)
{
    return binary->elf->is_unsettled || (binary->debug && binary->debug->is_unsettled) ||
           (binary->alt && binary->alt->is_unsettled);
}

struct digest proof_digest(struct binary *binary, const struct cache_folder *folder,
                           struct digest identity, contents_reader *read, void *context)
{
    struct digest digest;
    if (recall(buffer_span(&binary->proofs), identity, &digest))
        return digest;
    AUTO_FREE char *path =
        folder && folder->path ? cache_path_in(folder->path, binary->elf, CACHE_PROOFS) : NULL;
    AUTO_BUFFER stored = {0}, contents = {0}, pair = {0};
    if (path)
        load_pairs(path, &stored);
    const bool is_stored = recall(buffer_span(&stored), identity, &digest);
    if (!is_stored) {
        diag_trace(binary->finder->diag, "read the files of %s for their digest",
                   binary->elf->path);
        read(context, &contents);
        digest = digest_of(buffer_span(&contents));
    }
    buffer_append(&pair, digest_span(&identity));
    buffer_append(&pair, digest_span(&digest));
    buffer_append(&binary->proofs, buffer_span(is_stored ? &stored : &pair));
    if (path && !is_stored && !has_unsettled_file(binary))
        store_pairs(folder, path, buffer_span(&pair), buffer_span(&stored));
    return digest;
}

struct pieces {
    struct section *section;
    struct span bytes;
    struct digest *digests;
};

static void digest_piece(void *context, size_t number)
{
    const struct pieces *pieces = context;
    const struct span piece = span_slice(pieces->bytes, number * PIECE_SIZE, PIECE_SIZE);
    pieces->digests[number] = digest_of(piece);
    if (pieces->bytes.data == pieces->section->stored.data && pieces->bytes.size > PIECE_SIZE)
        file_drop_pages(piece);
}

static void append_section(struct section *section, enum section_form form, struct buffer *out)
{
    struct pieces pieces = {section, form == INFLATED ? section_all(section) : section->stored,
                            NULL};
    const size_t count = howmany(pieces.bytes.size, PIECE_SIZE);
    buffer_block(out, span_of_string(strstr(section->name, "debug_") ?: section->name));
    buffer_uleb(out, form == INFLATED ? 0 : section->compression);
    buffer_uleb(out, pieces.bytes.size);
    pieces.digests = (struct digest *)buffer_room(out, count * sizeof *pieces.digests);
    parallel_for(count, digest_piece, &pieces);
    out->size += count * sizeof *pieces.digests;
}

/* Any compressed section can have restart points. */
static bool bears_on_cache(const struct section *section)
{
    const struct span name = span_of_string(section->name);
    return section->compression || (section->size && (span_starts_with(name, ".debug_") ||
                                                      span_starts_with(name, ".zdebug_")));
}

/* The image is opened afresh, so that a report neither hears of what this meets nor depends on it.
 */
void append_dwarf_contents(struct span image, enum section_form form, struct buffer *out)
{
    struct diag unheard;
    diag_init(&unheard);
    struct elf_file *elf = elf_open_memory("", image, &unheard, NULL);
    const size_t block = buffer_open_block(out);
    if (elf) {
        range_array code = {0};
        elf_code_ranges(elf, &code);
        buffer_uleb(out, elf->header.machine);
        buffer_uleb(out, elf->header.word_size);
        buffer_uleb(out, code.count);
        array_each (range, &code) {
            buffer_uleb(out, range->start);
            buffer_uleb(out, range->end);
        }
        array_deinit(&code);
        array_each (section, &elf->sections)
            if (bears_on_cache(section))
                append_section(section, form, out);
        buffer_byte(out, elf->is_damaged);
    }
    buffer_close_block(out, block);
    elf_close(elf);
    diag_deinit(&unheard);
}

struct image {
    struct span bytes;
    enum section_form form;
};

static void read_image(void *context, struct buffer *out)
{
    const struct image *image = context;
    append_dwarf_contents(image->bytes, image->form, out);
}

struct digest proof_of_dwarf(struct binary *binary, const struct cache_folder *folder,
                             struct elf_file *elf, enum section_form form)
{
    AUTO_BUFFER identity = {0};
    buffer_format(&identity, "DWARF %d " FASTBT_VERSION, form);
    append_identity(&elf->mapping.status, &identity);
    return proof_digest(binary, folder, digest_of(buffer_span(&identity)), read_image,
                        &(struct image){elf->mapping.bytes, form});
}

bool elf_may_have_changed(const struct binary *binary, const struct elf_file *elf)
{
    struct stat now;
    if (!elf || elf->is_unsettled)
        return elf;
    const struct stat *then = &elf->mapping.status;
    return file_status(finder_resolver(binary->finder), elf->path, &now) == 0 &&
           now.st_dev == then->st_dev && now.st_ino == then->st_ino &&
           file_identity(&now) != file_identity(then);
}
