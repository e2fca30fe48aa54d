#include "index/names/vtables.h"

#include "index/records/builder.h"

void index_list_vtables(struct index *index, vtable_array *out)
{
    struct dwarf *dwarf = index_dwarf(index);
    for (struct unit *unit = dwarf ? unit_from(&dwarf->main.info, 0) : NULL;
         unit && !dwarf_is_cancelled(dwarf); unit = unit_from(unit->home, unit->end)) {
        struct unit *contents = unit_contents(unit);
        struct die root, child;
        uint64_t address;
        if (contents->language != DW_LANG_Rust || !die_read(contents, contents->root_offset, &root))
            continue;
        die_each_child (&child, &root)
            if (child.tag == DW_TAG_variable && die_static_address(&child, &address))
                array_push(out, (struct vtable){address, unit, child.offset});
    }
    array_sort_by_key(out);
}

pool_id index_vtable_type(struct index *index, const struct vtable *vtable)
{
    struct die die;
    return die_read(unit_contents(vtable->unit), vtable->offset, &die) &&
                   die_follow(&die, AT_TYPE, &die) && die_follow(&die, AT_CONTAINING_TYPE, &die)
               ? builder_whole_type(index_builder(index, vtable->unit), &die)
               : 0;
}
