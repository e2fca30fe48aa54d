#include "dwarf/info/abbrev.h"

static uint8_t slot_of(uint64_t name)
{
    static const uint8_t standard[] = {
        [DW_AT_sibling] = AT_SIBLING,
        [DW_AT_name] = AT_NAME,
        [DW_AT_linkage_name] = AT_LINKAGE_NAME,
        [DW_AT_abstract_origin] = AT_ORIGIN,
        [DW_AT_call_origin] = AT_ORIGIN,
        [DW_AT_call_parameter] = AT_ORIGIN,
        [DW_AT_specification] = AT_SPECIFICATION,
        [DW_AT_import] = AT_IMPORT,
        [DW_AT_export_symbols] = AT_EXPORT_SYMBOLS,
        [DW_AT_signature] = AT_SIGNATURE,
        [DW_AT_declaration] = AT_DECLARATION,
        [DW_AT_artificial] = AT_ARTIFICIAL,
        [DW_AT_inline] = AT_INLINE,
        [DW_AT_noreturn] = AT_NORETURN,
        [DW_AT_external] = AT_EXTERNAL,
        [DW_AT_low_pc] = AT_LOW_PC,
        [DW_AT_call_return_pc] = AT_LOW_PC,
        [DW_AT_high_pc] = AT_HIGH_PC,
        [DW_AT_ranges] = AT_RANGES,
        [DW_AT_decl_file] = AT_DECL_FILE,
        [DW_AT_decl_line] = AT_DECL_LINE,
        [DW_AT_call_file] = AT_CALL_FILE,
        [DW_AT_call_line] = AT_CALL_LINE,
        [DW_AT_call_column] = AT_CALL_COLUMN,
        [DW_AT_location] = AT_LOCATION,
        [DW_AT_const_value] = AT_CONST_VALUE,
        [DW_AT_frame_base] = AT_FRAME_BASE,
        [DW_AT_main_subprogram] = AT_MAIN,
        [DW_AT_call_all_calls] = AT_ALL_TAIL_CALLS,
        [DW_AT_call_all_tail_calls] = AT_ALL_TAIL_CALLS,
        [DW_AT_call_tail_call] = AT_TAIL_CALL,
        [DW_AT_call_target] = AT_CALL_TARGET,
        [DW_AT_call_value] = AT_CALL_VALUE,
        [DW_AT_call_data_value] = AT_CALL_DATA_VALUE,
        [DW_AT_type] = AT_TYPE,
        [DW_AT_encoding] = AT_ENCODING,
        [DW_AT_byte_size] = AT_BYTE_SIZE,
        [DW_AT_bit_size] = AT_BIT_SIZE,
        [DW_AT_bit_offset] = AT_BIT_OFFSET,
        [DW_AT_data_bit_offset] = AT_DATA_BIT_OFFSET,
        [DW_AT_data_member_location] = AT_MEMBER_LOCATION,
        [DW_AT_upper_bound] = AT_UPPER_BOUND,
        [DW_AT_lower_bound] = AT_LOWER_BOUND,
        [DW_AT_byte_stride] = AT_BYTE_STRIDE,
        [DW_AT_bit_stride] = AT_BIT_STRIDE,
        [DW_AT_ordering] = AT_ORDERING,
        [DW_AT_rank] = AT_RANK,
        [DW_AT_data_location] = AT_DATA_LOCATION,
        [DW_AT_allocated] = AT_ALLOCATED,
        [DW_AT_associated] = AT_ASSOCIATED,
        [DW_AT_string_length] = AT_STRING_LENGTH,
        [DW_AT_namelist_item] = AT_NAMELIST_ITEM,
        [DW_AT_string_length_byte_size] = AT_STRING_LENGTH_SIZE,
        [DW_AT_count] = AT_COUNT,
        [DW_AT_enum_class] = AT_ENUM_CLASS,
        [DW_AT_containing_type] = AT_CONTAINING_TYPE,
        [DW_AT_vtable_elem_location] = AT_VTABLE_SLOT,
        [DW_AT_accessibility] = AT_ACCESSIBILITY,
        [DW_AT_virtuality] = AT_VIRTUALITY,
        [DW_AT_prototyped] = AT_PROTOTYPED,
        [DW_AT_discr] = AT_DISCRIMINANT,
        [DW_AT_discr_value] = AT_CONST_VALUE,
        [DW_AT_language] = AT_LANGUAGE,
        [DW_AT_producer] = AT_PRODUCER,
        [DW_AT_comp_dir] = AT_COMP_DIR,
        [DW_AT_stmt_list] = AT_STMT_LIST,
        [DW_AT_macros] = AT_MACROS,
        [DW_AT_macro_info] = AT_MACRO_INFO,
        [DW_AT_str_offsets_base] = AT_STR_OFFSETS_BASE,
        [DW_AT_addr_base] = AT_ADDR_BASE,
        [DW_AT_rnglists_base] = AT_RANGES_BASE,
        [DW_AT_loclists_base] = AT_LOCLISTS_BASE,
        [DW_AT_dwo_name] = AT_DWO_NAME,
        [DW_AT_endianity] = AT_ENDIANITY,
        [DW_AT_alignment] = AT_ALIGNMENT,
        [DW_AT_static_link] = AT_STATIC_LINK,
        [DW_AT_discr_list] = AT_UNSUPPORTED,
        [DW_AT_segment] = AT_UNSUPPORTED,
        [DW_AT_binary_scale] = AT_UNSUPPORTED,
        [DW_AT_decimal_scale] = AT_UNSUPPORTED,
        [DW_AT_small] = AT_UNSUPPORTED,
        [DW_AT_threads_scaled] = AT_UNSUPPORTED,
    };
    static const uint8_t gnu[] = {
        [DW_AT_MIPS_linkage_name - DW_AT_lo_user] = AT_LINKAGE_NAME,
        [DW_AT_GNU_vector - DW_AT_lo_user] = AT_VECTOR,
        [DW_AT_GNU_call_site_value - DW_AT_lo_user] = AT_CALL_VALUE,
        [DW_AT_GNU_call_site_data_value - DW_AT_lo_user] = AT_CALL_DATA_VALUE,
        [DW_AT_GNU_call_site_target - DW_AT_lo_user] = AT_CALL_TARGET,
        [DW_AT_GNU_tail_call - DW_AT_lo_user] = AT_TAIL_CALL,
        [DW_AT_GNU_all_tail_call_sites - DW_AT_lo_user] = AT_ALL_TAIL_CALLS,
        [DW_AT_GNU_all_call_sites - DW_AT_lo_user] = AT_ALL_TAIL_CALLS,
        [DW_AT_GNU_dwo_name - DW_AT_lo_user] = AT_DWO_NAME,
        [DW_AT_GNU_dwo_id - DW_AT_lo_user] = AT_DWO_ID,
        [DW_AT_GNU_macros - DW_AT_lo_user] = AT_MACROS,
        [DW_AT_GNU_ranges_base - DW_AT_lo_user] = AT_RANGES_BASE,
        [DW_AT_GNU_addr_base - DW_AT_lo_user] = AT_ADDR_BASE,
        [DW_AT_GNU_bias - DW_AT_lo_user] = AT_UNSUPPORTED,
    };
    enum { DW_AT_GO_KIND = 0x2900, DW_AT_GO_RUNTIME_TYPE = 0x2904 }; /* cmd/internal/dwarf */
    enum { DW_AT_LLVM_TAG_OFFSET = 0x3e03 };                         /* LLVM's Dwarf.def */
    if (name < sizeof standard)
        return standard[name];
    if (name == DW_AT_LLVM_TAG_OFFSET)
        return AT_TAG_OFFSET;
    if (name == DW_AT_GO_KIND || name == DW_AT_GO_RUNTIME_TYPE)
        return name == DW_AT_GO_KIND ? AT_GO_KIND : AT_GO_RUNTIME_TYPE;
    return name - DW_AT_lo_user < sizeof gnu ? gnu[name - DW_AT_lo_user] : AT_IGNORED;
}

int8_t form_size(const struct unit *unit, uint64_t form)
{
    switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
        return 0;
    case DW_FORM_data1:
    case DW_FORM_flag:
    case DW_FORM_ref1:
        return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
        return 2;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
        return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sig8:
    case DW_FORM_ref_sup8:
        return 8;
    case DW_FORM_strx1 ... DW_FORM_addrx4:
        /* strx1 to strx4, then addrx1 to addrx4, have consecutive codes. */
        return (int8_t)((form - DW_FORM_strx1) % 4 + 1);
    case DW_FORM_addr:
        return (int8_t)unit->address_size;
    case DW_FORM_ref_addr:
        return (int8_t)(unit->version == 2 ? unit->address_size : unit->offset_size);
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_sec_offset:
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
        return (int8_t)unit->offset_size;
    default:
        return -1;
    }
}

struct parsed {
    ARRAY(struct abbreviation) items;
    ARRAY(struct attribute_spec) specs;
};

static void read_constant(struct span bytes, struct cursor *in, struct attribute_spec *spec)
{
    spec->constant = (int32_t)(in->at - bytes.data);
    const int64_t value = cursor_sleb(in);
    if (value >= INT32_MIN && value <= INT32_MAX)
        *spec = (struct attribute_spec){DW_FORM_sdata, spec->slot, .constant = (int32_t)value};
}

static void parse_specs(const struct unit *unit, struct span bytes, struct cursor *in,
                        struct abbreviation *abbreviation, struct parsed *out)
{
    for (;;) {
        const uint64_t name = cursor_uleb(in), form = cursor_uleb(in);
        if (!name && !form)
            return;
        struct attribute_spec spec = {(uint16_t)MIN(form, UINT16_MAX), slot_of(name),
                                      .size = form_size(unit, form)};
        if (form == DW_FORM_flag_present)
            spec = (struct attribute_spec){DW_FORM_flag, spec.slot, .constant = 1};
        else if (form == DW_FORM_implicit_const)
            read_constant(bytes, in, &spec);
        array_push(&out->specs, spec);
        if (spec.size >= 0 && abbreviation->fixed_count == abbreviation->spec_count) {
            abbreviation->size += spec.size;
            abbreviation->fixed_count++;
        }
        if (++abbreviation->spec_count > MAX_ATTRIBUTES)
            cursor_fail(in);
        abbreviation->slots |= (slot_set)1 << spec.slot;
        abbreviation->ends_in_sibling = spec.slot == AT_SIBLING && form == DW_FORM_ref4;
    }
}

/* False if the table does not end within `bytes`. */
static bool parse_table(const struct unit *unit, struct span bytes, struct parsed *out)
{
    struct cursor in = cursor_over(bytes);
    out->items.count = out->specs.count = 0;
    for (uint64_t code; (code = cursor_uleb(&in));) {
        struct abbreviation abbreviation = {.code = code, .first_spec = (uint32_t)out->specs.count};
        abbreviation.tag = (uint16_t)cursor_uleb(&in);
        abbreviation.has_children = cursor_u8(&in);
        parse_specs(unit, bytes, &in, &abbreviation, out);
        if (!in.failed && abbreviation.tag)
            array_push(&out->items, abbreviation);
    }
    return !in.failed;
}

static struct abbreviations *read_table(const struct unit *unit, uint64_t offset)
{
    struct parsed parsed = {0};
    struct span bytes;
    uint64_t size = 8 << 10;
    do {
        size *= 8;
        bytes = section_bytes(unit->file->abbrev, offset, size);
    } while (!parse_table(unit, bytes, &parsed) && bytes.size == size && size < INT32_MAX / 8);

    struct abbreviations *table = NULL;
    if (parsed.items.count) {
        const size_t items_size = parsed.items.count * sizeof *parsed.items.items;
        const size_t specs_size = parsed.specs.count * sizeof *parsed.specs.items;
        if (array_last(&parsed.items)->code != parsed.items.count)
            array_sort_by_key(&parsed.items);
        table = reallocate(NULL, 1, sizeof *table + items_size + specs_size);
        void *specs = &table->items[parsed.items.count];
        *table = (struct abbreviations){bytes, specs, parsed.items.count};
        memcpy(table->items, parsed.items.items, items_size);
        if (specs_size)
            memcpy(specs, parsed.specs.items, specs_size);
    }
    array_deinit(&parsed.items);
    array_deinit(&parsed.specs);
    return table;
}

const struct abbreviations *abbreviations_for(const struct unit *unit, uint64_t offset)
{
    struct dwarf_file *file = unit->file;
    /* Attribute sizes are stored in the table, so the key includes all that they depend on. */
    const uint64_t key = offset << 3 | (unit->address_size == 8) << 2 |
                         (unit->offset_size == 8) << 1 | (unit->version == 2);
    pthread_mutex_lock(&file->dwarf->lock);
    struct abbreviations *table = map_get(&file->abbreviations, key).pointer;
    pthread_mutex_unlock(&file->dwarf->lock);
    if (table)
        return table;
    struct abbreviations *made = read_table(unit, offset);
    if (!made)
        return NULL;

    pthread_mutex_lock(&file->dwarf->lock);
    table = map_get(&file->abbreviations, key).pointer;
    if (table) {
        free(made); /* another thread read it meanwhile */
    } else {
        table = made;
        map_put_pointer(&file->abbreviations, key, table);
    }
    pthread_mutex_unlock(&file->dwarf->lock);
    return table;
}
