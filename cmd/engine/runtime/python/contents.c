#include "cmd/engine/runtime/python/contents.h"

#include "core/base/text.h"

enum { LONGEST_NAME = 256, MOST_BASES = 64, MOST_MEMBERS = 1024 };
/* Of PyTypeObject, from its name on. */
enum { TYPE_REPR = 64, TYPE_FLAGS = 144, TYPE_BASE = 232, TYPE_DICT_OFFSET = 264 };
enum { DICT_USED = 0, DICT_KEYS = 16, DICT_VALUES = 24 };

bool python_body_word(struct python_heap *heap, uint64_t object, uint64_t offset, uint64_t *out)
{
    return object && process_read_word(heap->process, python_body(heap, object, offset), out);
}

static bool type_word(struct python_heap *heap, uint64_t type, uint64_t offset, uint64_t *out)
{
    return type && python_word(heap, type + offset, PY_TYPE_NAME, out);
}

const char *python_c_name(struct python_heap *heap, uint64_t address)
{
    AUTO_BUFFER text = {0};
    if (!map_get(&heap->c_names, address).pointer &&
        process_read_string(heap->process, address, LONGEST_NAME, &text))
        map_put_pointer(&heap->c_names, address, arena_printable(&heap->arena, buffer_span(&text)));
    return map_get(&heap->c_names, address).pointer;
}

/* A script's class may have a built-in one's name, but is never static. */
static bool find_builtin(struct python_heap *heap, struct python_class *class)
{
    uint64_t base = class->address, flags = class->flags, name, repr, own_repr;
    for (size_t i = 0; flags & PY_IS_HEAP_TYPE; i++)
        if (i == MOST_BASES || !type_word(heap, base, TYPE_BASE, &base) ||
            !type_word(heap, base, TYPE_FLAGS, &flags))
            return false;
    if (!type_word(heap, base, 0, &name) || !type_word(heap, base, TYPE_REPR, &repr) ||
        !type_word(heap, class->address, TYPE_REPR, &own_repr))
        return false;
    class->builtin = python_c_name(heap, name);
    class->inherits_repr = repr == own_repr;
    return class->builtin;
}

/* The type of a type is `type`, or a metaclass whose types lead there. That one is its own. */
static bool is_type(struct python_heap *heap, uint64_t type)
{
    for (uint64_t i = 0, meta, flags; i < MOST_BASES; i++, type = meta) {
        if (!python_word(heap, type, PY_OBJECT_TYPE, &meta) ||
            !type_word(heap, meta, TYPE_FLAGS, &flags) || !(flags & PY_IS_TYPE))
            return false;
        if (meta == type)
            return true;
    }
    return false;
}

const struct python_class *python_class_at(struct python_heap *heap, uint64_t type)
{
    struct python_class *class = map_get(&heap->classes, type).pointer;
    if (!class) {
        class = arena_new(&heap->arena, struct python_class);
        *class = (struct python_class){.address = type};
        map_put_pointer(&heap->classes, type, class);
        uint64_t name;
        if (is_type(heap, type) && type_word(heap, type, TYPE_FLAGS, &class->flags) &&
            type_word(heap, type, 0, &name) && find_builtin(heap, class))
            class->name = python_c_name(heap, name);
    }
    return class->name ? class : NULL;
}

const struct python_class *python_class_of(struct python_heap *heap, uint64_t object)
{
    uint64_t type;
    return python_word(heap, object, PY_OBJECT_TYPE, &type) ? python_class_at(heap, type) : NULL;
}

static bool is_free_threaded(const struct python_heap *heap)
{
    return heap->layout->at[PY_OBJECT_TYPE] > 8;
}

bool python_is_freed(struct python_heap *heap, uint64_t object)
{
    enum { LOCAL_COUNT = 12, SHARED_COUNT = 16, SHARED_FLAG_BITS = 2 };
    /* Bits that an address has and a count has not. Since 3.14 flags lie above them. */
    const uint64_t address_bits = UINT64_C(0xfff) << 36;
    uint64_t count, shared;
    if (!is_free_threaded(heap))
        return process_read_word(heap->process, object, &count) && (!count || count & address_bits);
    return process_read_uint(heap->process, object + LOCAL_COUNT, 4, &count) && !count &&
           process_read_word(heap->process, object + SHARED_COUNT, &shared) &&
           !(shared >> SHARED_FLAG_BITS);
}

/* The entries of a PyDictKeysObject. Each ends with a key and a value. */
struct keys {
    uint64_t first_key, stride, count;
};

static bool read_keys(struct python_heap *heap, uint64_t keys, struct keys *out)
{
    struct process *process = heap->process;
    uint64_t size, kind;
    if (heap->layout->minor <= 10) {
        enum { SIZE = 8, COUNT = 32, INDICES = 40 };
        if (!process_read_word(process, keys + SIZE, &size) || size > UINT32_MAX)
            return false;
        const uint64_t width = size <= UINT8_MAX ? 1 : size <= UINT16_MAX ? 2 : 4;
        *out = (struct keys){keys + INDICES + size * width + 8, .stride = 24};
        return process_read_word(process, keys + COUNT, &out->count) && out->count <= size;
    }
    enum { LOG_INDEX_BYTES = 9, KIND = 10, COUNT = 24, INDICES = 32, GENERAL = 0, LAST_KIND = 2 };
    if (!process_read_uint(process, keys + LOG_INDEX_BYTES, 1, &size) || size > 40 ||
        !process_read_uint(process, keys + KIND, 1, &kind) || kind > LAST_KIND)
        return false;
    const uint64_t hash_size = kind == GENERAL ? 8 : 0, index_bytes = UINT64_C(1) << size;
    *out = (struct keys){keys + INDICES + index_bytes + hash_size, .stride = 16 + hash_size};
    return process_read_word(process, keys + COUNT, &out->count) && out->count <= index_bytes;
}

/* Values that are kept apart from shared keys. Since 3.11 bytes give their order: before the
 * values and backwards, or since 3.13 after them. */
struct values {
    uint64_t first, count;
    uint64_t order, order_step;
};

static bool read_values(struct python_heap *heap, uint64_t address, struct values *out)
{
    uint64_t capacity;
    if (heap->layout->minor <= 12) {
        *out = (struct values){address, .order = address - 3, .order_step = UINT64_MAX};
        return process_read_uint(heap->process, address - 2, 1, &out->count);
    }
    if (!process_read_uint(heap->process, address, 1, &capacity))
        return false;
    *out = (struct values){address + 8, .order = address + 8 + 8 * capacity, .order_step = 1};
    return process_read_uint(heap->process, address + 1, 1, &out->count) && out->count <= capacity;
}

/* `values_at` is 0 if the values lie with their keys. */
static bool add_entries(struct python_heap *heap, uint64_t keys_at, uint64_t values_at, size_t most,
                        python_entries *out)
{
    struct keys keys;
    if (!read_keys(heap, keys_at, &keys))
        return false;
    struct values values = {values_at, .count = keys.count};
    if (values_at && heap->layout->minor >= 11 && !read_values(heap, values_at, &values))
        return false;
    for (uint64_t i = 0; i < values.count && out->count < most; i++) {
        uint64_t index = i;
        if (!heap->slots_left ||
            (values.order &&
             !process_read_uint(heap->process, values.order + i * values.order_step, 1, &index)))
            return false;
        heap->slots_left--;
        const uint64_t key = keys.first_key + index * keys.stride;
        struct python_entry entry = {0};
        if (index >= keys.count || !process_read_word(heap->process, key, &entry.key) ||
            !process_read_word(heap->process, values_at ? values.first + 8 * index : key + 8,
                               &entry.value))
            return false;
        if (entry.key && entry.value)
            array_push(out, entry);
    }
    return true;
}

bool python_dict_entries(struct python_heap *heap, uint64_t dict, size_t most, python_entries *out)
{
    const size_t before = out->count;
    uint64_t used, keys, values;
    return python_body_word(heap, dict, DICT_USED, &used) &&
           python_body_word(heap, dict, DICT_KEYS, &keys) &&
           python_body_word(heap, dict, DICT_VALUES, &values) &&
           (!used || add_entries(heap, keys, values, most, out)) &&
           (out->count >= most || out->count - before == used);
}

uint64_t python_dict_find(struct python_heap *heap, uint64_t dict, const char *name)
{
    enum { MOST_SEARCHED = 4096 };
    python_entries entries = {0};
    uint64_t value = 0;
    python_dict_entries(heap, dict, MOST_SEARCHED, &entries);
    for (size_t i = 0; i < entries.count && !value; i++)
        if (strcmp(python_name(heap, entries.items[i].key) ?: "", name) == 0)
            value = entries.items[i].value;
    array_deinit(&entries);
    return value;
}

/* `__slots__` are members of the class, as PyMemberDef, which is part of the stable ABI. */
static bool add_slots(struct python_heap *heap, uint64_t object, uint64_t type, size_t most,
                      python_entries *out)
{
    enum { MEMBER_SIZE = 40, MEMBER_TYPE = 8, MEMBER_OFFSET = 16, OBJECT_OR_UNSET = 16 };
    uint64_t member, name, kind, offset, value;
    if (!python_word(heap, type, PY_TYPE_MEMBERS, &member))
        return false;
    for (size_t i = 0; member && i < MOST_MEMBERS && out->count < most; i++) {
        const uint64_t at = member + i * MEMBER_SIZE;
        if (!process_read_word(heap->process, at, &name))
            return false;
        if (!name)
            break;
        if (!process_read_uint(heap->process, at + MEMBER_TYPE, 4, &kind) ||
            !process_read_word(heap->process, at + MEMBER_OFFSET, &offset))
            return false;
        if (kind != OBJECT_OR_UNSET)
            continue;
        const char *text = python_c_name(heap, name);
        if (!text || !process_read_word(heap->process, object + offset, &value))
            return false;
        if (value)
            array_push(out, (struct python_entry){.value = value, .name = text});
    }
    return true;
}

/* Since 3.11 an object has a dictionary only once it is asked for one, and until then just values.
 * Include/internal/pycore_object.h has their places. Both are 0 if it has no attributes. */
static bool find_managed(struct python_heap *heap, uint64_t object,
                         const struct python_class *class, uint64_t *dict, uint64_t *values)
{
    enum { IS_VALID = 3 };
    uint64_t size, is_valid;
    if (!process_read_word(heap->process, object - (is_free_threaded(heap) ? 8 : 24), dict))
        return false;
    if (heap->layout->minor == 11)
        return process_read_word(heap->process, object - 32, values);
    if (heap->layout->minor == 12 && *dict & 1) {
        *values = *dict + 1;
        *dict = 0;
    }
    if (heap->layout->minor == 12 || *dict || !(class->flags & PY_HAS_INLINE_VALUES))
        return true;
    if (!python_word(heap, class->address, PY_TYPE_BASIC_SIZE, &size) ||
        !process_read_uint(heap->process, object + size + IS_VALID, 1, &is_valid))
        return false;
    *values = is_valid ? object + size : 0;
    return true;
}

bool python_attributes(struct python_heap *heap, uint64_t object, size_t most, python_entries *out)
{
    const struct python_class *class = python_class_of(heap, object), *base = class;
    uint64_t dict = 0, values = 0, next, offset, keys;
    for (size_t i = 0; base && base->flags & PY_IS_HEAP_TYPE && i < MOST_BASES; i++) {
        if (!add_slots(heap, object, base->address, most, out) ||
            !type_word(heap, base->address, TYPE_BASE, &next))
            return false;
        base = python_class_at(heap, next);
    }
    if (!class || !type_word(heap, class->address, TYPE_DICT_OFFSET, &offset))
        return false;
    if (heap->layout->minor >= 11 && class->flags & PY_HAS_MANAGED_DICT) {
        if (!find_managed(heap, object, class, &dict, &values))
            return false;
    } else if ((int64_t)offset > 0 && !process_read_word(heap->process, object + offset, &dict)) {
        return false;
    }
    if (values) /* the shared keys follow the qualified name in PyHeapTypeObject */
        return python_word(heap, class->address + 8, PY_TYPE_QUALIFIED_NAME, &keys) &&
               add_entries(heap, keys, values, most, out);
    const struct python_class *holder = python_class_of(heap, dict);
    return !dict ||
           (holder && holder->flags & PY_IS_DICT && python_dict_entries(heap, dict, most, out));
}
