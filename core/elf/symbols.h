/* ELF symbols by address and by name, chosen as gdb chooses them.
 *
 * The tables are read where they lie. Two arrays of 32-bit symbol numbers, one sorted by address
 * and one hashed by name, are made once look-ups are many. Threads may share those by address. */
#pragma once

#include "core/base/buffer.h"
#include "core/elf/elf.h"

struct symbol {
    const char *name;
    uint64_t address, size;
    uint16_t section;
    uint8_t type, binding;
    bool is_unloaded;  /* its section is not in memory, so `address` is only an offset there */
    bool is_protected; /* its own file's references to it cannot be interposed */
    bool is_thumb;     /* st_value had its low bit set to say so; `address` has not */
};
typedef ARRAY(struct symbol) symbol_array;

/* DT_GNU_HASH. A bucket holds the number of its first symbol. `chains` holds each symbol's hash,
 * with the low bit set on the last symbol of a bucket. */
struct gnu_hash {
    uint32_t bucket_count, first_symbol;
    struct span buckets, chains;
};

struct symbol_table {
    const struct elf_file *elf;
    struct span entries;
    struct span names; /* cut after the last NUL, so that every offset in it starts a string */
    uint32_t count;
    struct gnu_hash hash; /* of a dynamic table; without buckets if the file has none */
};

/* What a scan for a name has found. */
struct sought_name {
    uint64_t hash;
    uint32_t number; /* 0 if there is no such symbol */
};
enum { MOST_SOUGHT_NAMES = 32 };

struct symbols {
    struct symbol_table tables[2]; /* the second is MiniDebugInfo's */
    struct span by_address, by_name;
    struct buffer made_by_address, made_by_name;
    /* Where they were not made here: whether the bytes of one of their entries can be trusted. */
    bool (*is_sound)(void *cache_file, struct span bytes);
    void *cache_file;
    uint32_t address_scans, name_scans; /* look-ups made without those */
    /* Few runs need `by_name`, which is slow to make. The cache keeps these instead. */
    struct sought_name sought[MOST_SOUGHT_NAMES];
    size_t sought_count;
    pthread_mutex_t order_lock;
};

enum { SYMBOL_NUMBER_SIZE = 4 };

/* `type` is SHT_SYMTAB or SHT_DYNSYM. Empty if the file, which may be NULL, has none. */
struct symbol_table symbol_table_of(const struct elf_file *elf, uint32_t type);
struct symbol symbol_table_get(const struct symbol_table *table, uint32_t number);
/* Lowers `*number` to the next symbol with an address from `low` to `high`. False if there is none.
 */
bool symbol_table_previous(const struct symbol_table *table, uint64_t low, uint64_t high,
                           uint32_t *number);
/* Raises `*number` to the next symbol whose binding is, or is not, STB_GLOBAL, and whose name
 * may be `name`, with or without a version. */
bool symbol_table_next(const struct symbol_table *table, bool is_strong, struct span name,
                       uint32_t *number);
bool symbol_is_definition(const struct symbol *symbol);
/* Whether a symbol only marks where code or data starts, as on ARM and RISC-V. */
bool is_mapping_symbol(const char *name);
/* A definition that the file exports, found through its own hash table. */
bool symbol_find_exported(const struct symbol_table *dynamic, const char *name, struct symbol *out);

/* Whether the file imports or exports the name. */
bool symbol_is_dynamic(const struct symbol_table *dynamic, const char *name);

static inline uint32_t symbols_count(const struct symbols *symbols)
{
    return symbols->tables[0].count + symbols->tables[1].count;
}

/* Numbers run through the first table and on into the second. */
static inline struct symbol symbols_get(const struct symbols *symbols, uint64_t number)
{
    const uint32_t first = symbols->tables[0].count;
    return number < first ? symbol_table_get(&symbols->tables[0], (uint32_t)number)
                          : symbol_table_get(&symbols->tables[1], (uint32_t)number - first);
}

/* An entry of `by_address` or `by_name`; 0 if it is damaged. */
uint64_t symbols_entry(const struct symbols *symbols, struct span array, size_t position);

void symbols_deinit(struct symbols *symbols);
struct span symbols_address_order(struct symbols *symbols);
struct span symbols_name_table(struct symbols *symbols);

/* The symbol that covers an address. */
bool symbols_at(struct symbols *symbols, uint64_t address, struct symbol *out);
/* The letter of the ARM mapping symbol in force at an address: 'a' for ARM code, 't' for Thumb and
 * 'd' for data (AAELF32, "Mapping symbols"). 0 if there is none from `low` on. */
char symbols_mapping_at(const struct symbols *symbols, uint64_t low, uint64_t address);
/* Replaces `out` with every symbol that starts exactly there. */
void symbols_starting_at(struct symbols *symbols, uint64_t address, symbol_array *out);
/* A definition of that name, a global one if there is any. Versions (`@GLIBC_2.2`) are ignored. */
bool symbols_named(struct symbols *symbols, const char *name, struct symbol *out);
