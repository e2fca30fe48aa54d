#include <isa-l/crc.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/replacement.h"
#include "index/cache/cache.h"

#define MAGIC "FASTBTIX"

/* Raise the version with any change to what a record holds, or to how it is derived. */
enum { FORMAT_VERSION = 30 };

/* The magic, version, completeness, stamps, size of each part, and checksum. */
enum { HEADER_SIZE = 8 + 4 + 4 + 8 + 4 + 4 * sizeof(struct digest) + 8 * PART_COUNT + 4 };

static uint32_t checksum(uint32_t so_far, struct span bytes)
{
    return crc32_gzip_refl(so_far, bytes.data, bytes.size);
}

static struct stamp cursor_stamp(struct cursor *in)
{
    struct stamp stamp = {.identity = cursor_digest(in)};
    stamp.contents = cursor_digest(in);
    return stamp;
}

static void buffer_stamp(struct buffer *out, const struct stamp *stamp)
{
    buffer_append(out, digest_span(&stamp->identity));
    buffer_append(out, digest_span(&stamp->contents));
}

static bool read_header(struct cache_file *file, struct error *error)
{
    const struct span bytes = file->mapping.bytes;
    struct cursor in = cursor_at(bytes, strlen(MAGIC));
    if (!span_starts_with(bytes, MAGIC) || cursor_u32(&in) != FORMAT_VERSION)
        return error_set(error, ERROR_FORMAT, "it is of another format");
    file->is_complete = cursor_u32(&in);
    file->stamps.outline = cursor_u64(&in);
    file->stamps.is_compressed = cursor_u32(&in);
    file->stamps.records = cursor_stamp(&in);
    file->stamps.symbols = cursor_stamp(&in);
    struct cursor body = cursor_at(bytes, HEADER_SIZE);
    for (size_t i = 0; i < PART_COUNT; i++)
        file->parts[i] = cursor_bytes(&body, cursor_u64(&in));
    file->checksums = cursor_rest(&body);
    file->body = span_slice(bytes, HEADER_SIZE, bytes.size - HEADER_SIZE - file->checksums.size);
    const bool is_whole = cursor_u32(&in) == checksum(0, span_slice(bytes, 0, HEADER_SIZE - 4)) &&
                          !in.failed && !body.failed &&
                          file->checksums.size == howmany(file->body.size, CACHE_PAGE_SIZE) * 4;
    return is_whole || error_set(error, ERROR_DAMAGED, "it is damaged");
}

bool cache_map(const char *path, struct mapped_file *out, struct error *error)
{
    if (!file_map(NULL, path, out, error))
        return false;
    if (!out->status.st_uid || out->status.st_uid == geteuid())
        return true;
    file_unmap(out);
    return error_set(error, ERROR_REFUSED, "it belongs to another user");
}

bool cache_file_adopt(const struct mapped_file *mapping, struct cache_file *out,
                      struct error *error)
{
    struct cache_file file = {.mapping = *mapping};
    if (!read_header(&file, error))
        return false;
    file.checked = allocate_zeroed(howmany(file.checksums.size / 4, CHAR_BIT), 1);
    *out = file;
    return true;
}

bool cache_file_open(const char *path, struct cache_file *out, struct error *error)
{
    struct mapped_file mapping = {0};
    if (cache_map(path, &mapping, error) && cache_file_adopt(&mapping, out, error))
        return true;
    file_unmap(&mapping);
    return false;
}

void cache_file_close(struct cache_file *file)
{
    file_unmap(&file->mapping);
    free(file->checked);
    *file = (struct cache_file){0};
}

/* The whole pages that some bytes of the body lie in. */
struct pages {
    size_t first;
    struct span bytes;
    size_t lead; /* what they have before those bytes */
};

static struct pages pages_around(const struct cache_file *file, struct span bytes)
{
    const size_t start = bytes.size ? (size_t)(bytes.data - file->body.data) : 0;
    const size_t lead = start % CACHE_PAGE_SIZE;
    return (struct pages){
        start / CACHE_PAGE_SIZE,
        span_slice(file->body, start - lead, roundup(lead + bytes.size, CACHE_PAGE_SIZE)), lead};
}

static bool check_pages(struct cache_file *file, struct pages pages)
{
    for (size_t at = 0, page = pages.first; at < pages.bytes.size; at += CACHE_PAGE_SIZE, page++) {
        const uint8_t bit = (uint8_t)(1 << page % CHAR_BIT);
        if (file->checked[page / CHAR_BIT] & bit)
            continue;
        if (checksum(0, span_slice(pages.bytes, at, CACHE_PAGE_SIZE)) !=
            span_element(file->checksums, page, 4)) {
            file->is_damaged = true;
            return false;
        }
        file->checked[page / CHAR_BIT] |= bit;
    }
    return true;
}

bool cache_file_check(struct cache_file *file, struct span bytes)
{
    return check_pages(file, pages_around(file, bytes));
}

struct span cache_file_bytes(struct cache_file *file, enum cache_part part, uint64_t offset,
                             uint64_t size)
{
    const struct span bytes = span_slice(file->parts[part], offset, size);
    if (!bytes.size)
        return bytes;
    struct pages pages = pages_around(file, bytes);
    /* The other parts are tables, which are small and are searched. */
    if (part == PART_RECORDS || part == PART_POOL)
        pages.bytes = file_copy_of(file->mapping.copies, pages.bytes);
    return check_pages(file, pages) ? span_slice(pages.bytes, pages.lead, bytes.size)
                                    : (struct span){0};
}

struct span cache_file_rest_of_page(struct cache_file *file, enum cache_part part, uint64_t offset)
{
    const size_t lead = pages_around(file, span_slice(file->parts[part], offset, 1)).lead;
    return cache_file_bytes(file, part, offset, CACHE_PAGE_SIZE - lead);
}

struct writer {
    FILE *stream;
    struct buffer checksums;
    uint32_t page_checksum;
    size_t page_size;
};

static void finish_page(struct writer *writer)
{
    if (writer->page_size)
        buffer_uint(&writer->checksums, writer->page_checksum, 4);
    writer->page_checksum = 0;
    writer->page_size = 0;
}

static void write_piece(struct writer *writer, struct span piece)
{
    /* The kernel caches a file in folios as large as the writes, and a reader maps a whole folio
     * for each page that it touches. */
    enum { LARGEST_WRITE = 512 << 10 };
    for (size_t done = 0; done < piece.size; done += LARGEST_WRITE)
        fwrite(piece.data + done, MIN(piece.size - done, LARGEST_WRITE), 1, writer->stream);
    for (struct cursor in = cursor_over(piece); cursor_left(&in);) {
        const struct span part =
            cursor_bytes(&in, MIN(cursor_left(&in), CACHE_PAGE_SIZE - writer->page_size));
        writer->page_checksum = checksum(writer->page_checksum, part);
        writer->page_size += part.size;
        if (writer->page_size == CACHE_PAGE_SIZE)
            finish_page(writer);
    }
}

static void write_contents(FILE *stream, struct cache_stamps stamps, bool is_complete,
                           const span_array *parts)
{
    AUTO_BUFFER header = {0};
    buffer_string(&header, MAGIC);
    buffer_uint(&header, FORMAT_VERSION, 4);
    buffer_uint(&header, is_complete, 4);
    buffer_uint(&header, stamps.outline, 8);
    buffer_uint(&header, stamps.is_compressed, 4);
    buffer_stamp(&header, &stamps.records);
    buffer_stamp(&header, &stamps.symbols);
    for (size_t i = 0; i < PART_COUNT; i++) {
        uint64_t size = 0;
        array_each (piece, &parts[i])
            size += piece->size;
        buffer_uint(&header, size, 8);
    }
    buffer_uint(&header, checksum(0, buffer_span(&header)), 4);
    fwrite(header.data, header.size, 1, stream);

    struct writer writer = {.stream = stream};
    for (size_t i = 0; i < PART_COUNT; i++)
        array_each (piece, &parts[i])
            write_piece(&writer, *piece);
    finish_page(&writer);
    if (writer.checksums.size)
        fwrite(writer.checksums.data, writer.checksums.size, 1, stream);
    buffer_deinit(&writer.checksums);
}

bool cache_file_write(struct cache_target target, struct cache_stamps stamps, bool is_complete,
                      const span_array parts[PART_COUNT], struct error *error)
{
    struct replacement file;
    if (!replacement_begin(&file, target.path, error))
        return false;
    if (target.access)
        replacement_share(&file, target.access);
    write_contents(file.stream, stamps, is_complete, parts);
    return replacement_finish(&file, false, error);
}
