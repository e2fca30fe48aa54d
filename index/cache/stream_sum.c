#include "index/cache/stream_sum.h"

#include <unistd.h>

#include "core/base/parallel.h"
#include "core/elf/inflater.h"

enum { PIECE_SIZE = 1 << 20 };

void stream_sum_deinit(struct stream_sum *sum)
{
    array_deinit(&sum->parts);
}

struct summing {
    const struct stream_sum *sum;
    struct section *section;
    ARRAY(struct span) pieces;
    uint8_t *tags;
};

static void add_pieces(struct summing *summing, struct span bytes)
{
    for (size_t at = 0; at < bytes.size; at += PIECE_SIZE)
        array_push(&summing->pieces, span_slice(bytes, at, PIECE_SIZE));
}

/* An entry in the middle takes its offset from these. In .gdb_index they end at the symbols. */
static void add_address_tables(struct summing *summing, struct elf_file *elf)
{
    enum { SYMBOLS_FIELD = 4 };
    const struct section *aranges = elf_section(elf, ".debug_aranges");
    const struct section *index = elf_section(elf, ".gdb_index");
    if (aranges)
        add_pieces(summing, aranges->stored);
    if (index)
        add_pieces(summing,
                   span_slice(index->stored, 0, span_element(index->stored, SYMBOLS_FIELD, 4)));
}

static void tag_piece(void *context, size_t number)
{
    const struct summing *summing = context;
    const struct span piece = summing->pieces.items[number];
    struct umac64_ctx state;
    umac64_set_key(&state, summing->sum->key);
    umac64_update(&state, piece.size, piece.data);
    umac64_digest(&state, UMAC64_DIGEST_SIZE, summing->tags + number * UMAC64_DIGEST_SIZE);
    file_drop_pages(piece);
}

static void append_tags(void *context, struct buffer *out)
{
    struct summing *summing = context;
    struct section *section = summing->section;
    array_each (part, &summing->sum->parts)
        add_pieces(summing, span_slice(inflater_stream(section->inflater), part->start,
                                       part->end - part->start));
    if (section == elf_section(section->elf, ".debug_info"))
        add_address_tables(summing, section->elf);
    const size_t size = summing->pieces.count * UMAC64_DIGEST_SIZE;
    summing->tags = (uint8_t *)buffer_room(out, size);
    parallel_for(summing->pieces.count, tag_piece, summing);
    out->size += size;
    array_deinit(&summing->pieces);
}

bool stream_sum_make(struct section *section, struct stream_sum *out)
{
    if (getentropy(out->key, sizeof out->key))
        return false;
    inflater_parts_read(section->inflater, &out->parts);
    AUTO_BUFFER tags = {0};
    append_tags(&(struct summing){out, .section = section}, &tags);
    out->digest = digest_of(buffer_span(&tags));
    return true;
}

bool stream_sum_holds(const struct stream_sum *sum, const struct points_owner *owner,
                      struct section *section)
{
    AUTO_BUFFER identity = {0};
    buffer_format(&identity, "stream %s", section->name);
    buffer_stream_sum(&identity, sum);
    append_identity(&owner->elf->mapping.status, &identity);
    return digest_equal(sum->digest, proof_digest(owner->binary, owner->folder,
                                                  digest_of(buffer_span(&identity)), append_tags,
                                                  &(struct summing){sum, .section = section}));
}

void buffer_stream_sum(struct buffer *out, const struct stream_sum *sum)
{
    buffer_append(out, (struct span){sum->key, sizeof sum->key});
    buffer_append(out, digest_span(&sum->digest));
    buffer_uleb(out, sum->parts.count);
    array_each (part, &sum->parts) {
        buffer_uleb(out, part->start);
        buffer_uleb(out, part->end);
    }
}

struct stream_sum cursor_stream_sum(struct cursor *in)
{
    struct stream_sum sum = {0};
    for (size_t i = 0; i < sizeof sum.key; i++)
        sum.key[i] = cursor_u8(in);
    sum.digest = cursor_digest(in);
    uint64_t end = 0;
    for (uint64_t left = cursor_uleb(in); left && !in->failed; left--) {
        const uint64_t start = cursor_uleb(in);
        if (start < end)
            cursor_fail(in);
        end = cursor_uleb(in);
        if (end <= start)
            cursor_fail(in);
        array_push(&sum.parts, (struct range){start, end});
    }
    return sum;
}
