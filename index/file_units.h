/* From a source file's name, without its folders, to the units whose line tables list it. A
 * complete index has this among its kept searches, which spares reading every unit. */
#pragma once

#include "dwarf/info/dwarf.h"
#include "index/index.h"

struct file_use {
    uint64_t question, unit_offset;
};
typedef ARRAY(struct file_use) file_use_array;

/* Any thread may call it: the index's lock guards `uses`. */
void file_units_collect(struct index *index, struct unit *unit, file_use_array *uses);
/* Frees `uses`, and gives them to the index if `is_whole`. */
void file_units_finish(struct index *index, file_use_array *uses, bool is_whole);
/* Adds the offsets of the CUs, in order. False if the index does not know them. */
bool file_units_find(struct index *index, const char *path, u64_array *out);
