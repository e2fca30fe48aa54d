/* A variable's bytes, gathered from wherever its location says, and printed as gdb prints them.
 *
 * Each bit is known or not. What cannot be known is shown as such, and never guessed. */
#pragma once

#include "cmd/engine/report/reporter.h"
#include "index/records/type.h"

/* gdb's max-value-size, max-depth and repeat threshold. */
enum { MAX_VALUE_SIZE = 65536, MAX_VALUE_DEPTH = 20, MAX_REPEATS = 10 };

/* The call in which expressions are evaluated. */
struct viewpoint {
    struct reporter *reporter;
    size_t activation;
    bool in_frame_base;
    bool lacks_register;      /* the variable in hand is in one that the core does not have */
    enum read_status failure; /* of the last read of memory */
    uint64_t failed_address;
};

/* A view of bytes that a `struct contents` holds. */
struct value {
    struct type type;
    struct span bytes;
    const uint8_t *known; /* a mask for each byte */
    const uint8_t
        *synthetic;       /* for each byte, whether it is part of a pointer that has no address */
    uint64_t address;     /* 0 unless it lies in memory */
    struct span referent; /* the location of what a synthetic reference refers to */
    bool is_located;      /* tells a value of no size from an absent one */
};

struct contents {
    struct value value;
    uint8_t *heap;
    uint8_t small[3 * 32];
};

#define AUTO_CONTENTS CLEANUP(contents_deinit) struct contents

enum fetch_status { FETCH_OK, FETCH_UNREADABLE, FETCH_TOO_LARGE };

static inline const struct site *viewpoint_site(const struct viewpoint *view)
{
    return view->reporter->activations.items[view->activation].site;
}

static inline const struct pool *viewpoint_pool(const struct viewpoint *view)
{
    return viewpoint_site(view)->record.pool;
}

bool viewpoint_read(struct viewpoint *view, uint64_t address, void *into, size_t size);
bool viewpoint_register(struct viewpoint *view, uint64_t number, unsigned __int128 *out);
bool viewpoint_locate(struct viewpoint *view, struct span expression, piece_array *out);
bool viewpoint_compute(struct viewpoint *view, struct span expression, const uint64_t *initial,
                       unsigned __int128 *out);
/* What the caller passed for a parameter with this location, or what that pointed at. */
bool viewpoint_value_on_entry(struct viewpoint *view, struct span location, bool wants_pointee,
                              unsigned __int128 *out);

void contents_deinit(struct contents *contents);
/* The size of a type; for a variable-length array, as it is in this call. */
uint64_t size_of_type(struct viewpoint *view, const struct type *type);
/* False, with a length of 0, if its bound is lost. */
bool array_length(struct viewpoint *view, const struct type *array, uint64_t *out);
enum fetch_status fetch_located(struct viewpoint *view, struct span location, struct type type,
                                struct contents *out);
enum fetch_status fetch_at(struct viewpoint *view, uint64_t address, struct type type,
                           struct contents *out);
void contents_of_number(unsigned __int128 number, struct type type, struct contents *out);
struct value value_part(const struct value *whole, struct type type, uint64_t offset,
                        uint64_t size);
bool value_is_known(const struct value *value);
bool value_is_absent(const struct value *value);
unsigned __int128 value_bits(const struct value *value);

/* A static member that is being printed, and those around it. */
struct open_static {
    uint64_t address;
    pool_id type_name;
    const struct open_static *outer;
};

struct printer {
    struct viewpoint *view;
    struct buffer *out;
    bool is_summary; /* aggregates are "..." */
    bool is_rust;
    int depth;
    const struct open_static *statics;
};

void print_value(struct printer *printer, const struct value *value);
/* "Cannot access memory at address 0x...", or whatever else made a fetch fail. */
void print_failure(struct printer *printer, enum fetch_status status, uint64_t size);
void print_scalar(struct printer *printer, const struct value *value);
void print_float(const struct value *value, struct buffer *out);
void print_pointer(struct printer *printer, const struct value *value);
void print_member_pointer(struct printer *printer, const struct value *value);
void print_aggregate(struct printer *printer, const struct value *value);
void print_rust_structure(struct printer *printer, const struct value *value);
struct value member_value(struct printer *printer, const struct value *object,
                          const struct member *member);
void print_character(uint32_t code, const struct type *type, struct buffer *out);
void print_string(const struct printer *printer, struct span units, const struct type *unit);
/* `length` is UINT64_MAX for a string that ends in a NUL. */
void print_string_at(struct printer *printer, uint64_t address, uint64_t length,
                     const struct type *unit);
