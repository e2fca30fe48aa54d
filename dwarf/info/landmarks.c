#include "dwarf/info/landmarks.h"

#include "core/elf/inflater.h"
#include "dwarf/info/unit_ranges.h"

/* A unit's header in 32-bit DWARF (DWARF 5, section 7.5.1.1; DWARF 4 has another order). */
enum {
    LENGTH_SIZE = 4,
    VERSION_AT = 4,
    TYPE_AT = 6,
    ADDRESS_SIZE_AT = 7,
    OLD_ADDRESS_SIZE_AT = 10,
    HEADER_SIZE = 12,
};

/* Bounds the time that bytes made to look like headers can take. */
enum { MOST_CANDIDATES = 64 };

static void list_landmarks(void *context, landmark_array *out)
{
    struct dwarf *dwarf = context;
    struct section *info = dwarf->main.info.section;
    unit_range_array listed = {0};
    if (!read_gdb_index(dwarf, &(range_array){0}, &listed))
        read_aranges(dwarf, &(range_array){0}, &listed);
    array_each (each, &listed)
        if (each->unit_offset < info->size)
            array_push(out, (struct landmark){each->unit_offset, each->range.start});
    array_deinit(&listed);
    array_sort_by_key(out);
    size_t kept = 0;
    array_each (landmark, out)
        if (!kept || landmark->offset != out->items[kept - 1].offset)
            out->items[kept++] = *landmark;
    out->count = kept;
}

/* How long the unit is if the table leaves out none after it. */
static uint64_t room_of(const struct dwarf *dwarf, const landmark_array *landmarks,
                        const struct landmark *landmark)
{
    const bool is_last = landmark == array_last(landmarks);
    return (is_last ? dwarf->main.info.section->size : landmark[1].offset) - landmark->offset;
}

static const struct landmark *identify(struct dwarf *dwarf, const landmark_array *landmarks,
                                       struct span start)
{
    struct cursor in = cursor_over(start);
    const uint64_t size = (uint64_t)cursor_u32(&in) + LENGTH_SIZE;
    bool is_listed_size = false;
    array_each (landmark, landmarks)
        is_listed_size |= room_of(dwarf, landmarks, landmark) == size;
    if (!is_listed_size)
        return NULL;

    range_array ranges = {0};
    unit_peek_ranges(&dwarf->main, start, &ranges);
    const struct landmark *found = NULL;
    size_t count = 0;
    array_each (landmark, landmarks) {
        if (room_of(dwarf, landmarks, landmark) >= size &&
            sorted_ranges_find(&ranges, landmark->mark)) {
            found = landmark;
            count++;
        }
    }
    array_deinit(&ranges);
    return count == 1 && room_of(dwarf, landmarks, found) == size ? found : NULL;
}

typedef uint8_t byte_vector __attribute__((vector_size(16)));

static inline byte_vector vector_at(struct span bytes, size_t at)
{
    byte_vector vector;
    memcpy(&vector, bytes.data + at, sizeof vector);
    return vector;
}

/* Sets a byte for each of 16 places where the header of a CU under 256 MB could start. The bytes
 * must reach HEADER_SIZE beyond the last. */
static inline byte_vector header_places(struct span bytes, size_t at, uint8_t word_size)
{
    const byte_vector version = vector_at(bytes, at + VERSION_AT);
    return (byte_vector)((vector_at(bytes, at + LENGTH_SIZE - 1) < 16) &
                         (vector_at(bytes, at + VERSION_AT + 1) == 0) &
                         (((version == 5) & (vector_at(bytes, at + TYPE_AT) == DW_UT_compile) &
                           (vector_at(bytes, at + ADDRESS_SIZE_AT) == word_size)) |
                          ((version >= 2) & (version <= 4) &
                           (vector_at(bytes, at + OLD_ADDRESS_SIZE_AT - 1) < 16) &
                           (vector_at(bytes, at + OLD_ADDRESS_SIZE_AT) == word_size))));
}

static bool locate(void *context, const landmark_array *landmarks, struct span bytes, uint64_t *out)
{
    struct dwarf *dwarf = context;
    const uint8_t word_size = (uint8_t)dwarf->main.elf->header.word_size;
    size_t candidates = 0;
    for (size_t at = 0;
         at + sizeof(byte_vector) + HEADER_SIZE <= bytes.size && candidates < MOST_CANDIDATES;
         at += sizeof(byte_vector)) {
        const byte_vector places = header_places(bytes, at, word_size);
        uint64_t halves[2];
        memcpy(halves, &places, sizeof halves);
        for (size_t i = 0; (halves[0] | halves[1]) && i < sizeof places; i++) {
            if (!places[i])
                continue;
            candidates++;
            const struct landmark *landmark =
                identify(dwarf, landmarks, span_slice(bytes, at + i, LANDMARK_SIZE));
            if (landmark && landmark->offset >= at + i) {
                *out = landmark->offset - (at + i);
                return true;
            }
        }
    }
    return false;
}

void landmarks_offer(struct dwarf *dwarf)
{
    struct section *info = dwarf->main.info.section;
    if (info && info->inflater)
        inflater_set_guide(info->inflater, (struct guide){dwarf, list_landmarks, locate});
}

void landmarks_withdraw(struct dwarf *dwarf)
{
    struct section *info = dwarf->main.info.section;
    if (info && info->inflater)
        inflater_dismiss_guide(info->inflater, dwarf);
}
