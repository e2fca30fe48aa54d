#include "cmd/inspect/facts.h"

#include "core/base/text.h"

const char *size_text(struct arena *arena, uint64_t bytes)
{
    if (bytes < 10000)
        return arena_format(arena, "%ju B", bytes);
    return bytes < 1000000 ? arena_format(arena, "%.1f kB", (double)bytes / 1e3)
                           : arena_format(arena, "%.1f MB", (double)bytes / 1e6);
}

static PRINTF_LIKE(3, 4) struct fact *add_row(struct facts *facts, const char *label,
                                              const char *format, ...)
{
    AUTO_BUFFER text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    array_push(&facts->rows,
               (struct fact){arena_printable_string(&facts->arena, label),
                             arena_printable(&facts->arena, buffer_span(&text)), true});
    return array_last(&facts->rows);
}

static void add_identity(struct facts *facts, const struct survey *survey)
{
    static const char *const linkers[] = {"bfd", "gold", "lld", "mold"};
    const struct binary *binary = survey->binary;
    AUTO_BUFFER id = {0};
    buffer_hex(&id, binary->elf->build_id);
    add_row(facts, "File", "%s", survey->path)->is_comparable = false;
    if (binary->debug)
        add_row(facts, "Debug file", "%s", binary->debug->path)->is_comparable = false;
    add_row(facts, "Build id", "%s", id.size ? buffer_text(&id) : "none");
    add_row(facts, "Linker", "%s", linkers[survey->linker]);
    facts->json = json_pack("{so so so ss}", "file", json_printable(survey->path), "debug_file",
                            json_printable(binary->debug ? binary->debug->path : NULL), "build_id",
                            json_printable(id.size ? buffer_text(&id) : NULL), "linker",
                            linkers[survey->linker]);
}

static void add_compilers(struct facts *facts, const struct survey *survey)
{
    json_t *compilers = json_array(), *versions = json_array();
    array_each (compiler, &survey->compilers) {
        add_row(facts, "Compiler", "%s%s", compiler->name,
                compiler->units ? arena_format(&facts->arena, " (units: %ju)", compiler->units)
                                : "");
        json_array_append_new(compilers,
                              json_pack("{so sI}", "name", json_printable(compiler->name), "units",
                                        (json_int_t)compiler->units));
    }
    AUTO_BUFFER text = {0};
    for (int version = 2; version <= 5; version++) {
        if (survey->dwarf_versions >> version & 1) {
            buffer_format(&text, "%s%d", text.size ? ", " : "", version);
            json_array_append_new(versions, json_integer(version));
        }
    }
    add_row(facts, "DWARF versions", "%s", text.size ? buffer_text(&text) : "none");
    json_object_set_new(facts->json, "compilers", compilers);
    json_object_set_new(facts->json, "dwarf_versions", versions);
}

static void add_sections(struct facts *facts, const struct survey *survey)
{
    json_t *list = json_array();
    array_each (section, &(survey->binary->debug ?: survey->binary->elf)->sections) {
        if (!strstr(section->name, "debug_") && strcmp(section->name, ".gdb_index") != 0)
            continue;
        const char *method = !section->inflater                         ? NULL
                             : section->compression == COMPRESSION_ZLIB ? "zlib"
                                                                        : "zstd";
        add_row(facts, section->name, "%s%s", size_text(&facts->arena, section->size),
                method ? arena_format(&facts->arena, " (%s: %s)", method,
                                      size_text(&facts->arena, section->stored.size))
                       : "");
        json_array_append_new(list,
                              json_pack("{so sI sI ss?}", "name", json_printable(section->name),
                                        "size", (json_int_t)section->size, "stored_size",
                                        (json_int_t)section->stored.size, "compression", method));
    }
    json_object_set_new(facts->json, "sections", list);
}

static json_t *add_table(struct facts *facts, const char *name, struct table_survey table,
                         const char *more)
{
    const char *label = arena_format(&facts->arena, "Covered by %s", name);
    if (table.is_present)
        add_row(facts, label, "%.1f%%%s", share_percent(table.code), more);
    else
        add_row(facts, label, "absent");
    return json_pack("{sb sf}", "present", table.is_present, "coverage_percent",
                     share_percent(table.code));
}

static void add_tables(struct facts *facts, const struct survey *survey)
{
    json_t *gdb_index = add_table(facts, ".gdb_index", survey->gdb_index,
                                  arena_format(&facts->arena, ", version %u, %ju names",
                                               survey->gdb_index_version, survey->gdb_index_names));
    json_object_set_new(gdb_index, "version", json_integer(survey->gdb_index_version));
    json_object_set_new(gdb_index, "names", json_integer((json_int_t)survey->gdb_index_names));
    json_t *tables = json_pack("{so}", "gdb_index", gdb_index);
    json_object_set_new(tables, "debug_names",
                        add_table(facts, ".debug_names", survey->debug_names, ""));
    json_object_set_new(tables, "debug_aranges",
                        add_table(facts, ".debug_aranges", survey->aranges, ""));
    json_object_set_new(tables, "eh_frame_hdr",
                        add_table(facts, ".eh_frame_hdr", survey->eh_frame_hdr, ""));
    json_object_set_new(facts->json, "tables", tables);
}

static void add_leftovers(struct facts *facts, const struct survey *survey)
{
    static const char *const marks[] = {"address 0", "0 plus an offset", "all ones"};
    const struct leftovers *left = &survey->discarded;
    AUTO_BUFFER text = {0};
    json_t *list = json_array();
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (left->marks >> i & 1) {
            buffer_format(&text, "%s%s", text.size ? ", " : "", marks[i]);
            json_array_append_new(list, json_string(marks[i]));
        }
    }
    add_row(facts, "Functions with DWARF", "%zu", survey->functions.count);
    add_row(facts, "Discarded functions", "%ju (%s)", left->functions,
            size_text(&facts->arena, left->bytes));
    add_row(facts, "  marked with", "%s", text.size ? buffer_text(&text) : "-");
    add_row(facts, "  overlapping live code", "%ju", left->overlapping);
    add_row(facts, "Discarded line sequences", "%ju", left->sequences);
    add_row(facts, "Folded functions", "%ju into %ju", survey->folded_functions,
            survey->folded_places);
    json_object_update_new(facts->json,
                           json_pack("{sI s{sI sI sI so sI} s{sI sI}}", "functions",
                                     (json_int_t)survey->functions.count, "discarded", "functions",
                                     (json_int_t)left->functions, "bytes", (json_int_t)left->bytes,
                                     "line_sequences", (json_int_t)left->sequences, "marks", list,
                                     "overlapping", (json_int_t)left->overlapping, "folded",
                                     "functions", (json_int_t)survey->folded_functions, "places",
                                     (json_int_t)survey->folded_places));
}

static void add_faults(struct facts *facts, const struct survey *survey)
{
    json_t *misaligned = json_array(), *damaged = json_array();
    array_each (part, &survey->misaligned) {
        add_row(facts, "Misaligned", "%s at 0x%jx, needs %ju", part->name, part->offset,
                part->alignment);
        json_array_append_new(
            misaligned, json_pack("{so so so sI}", "file", json_printable(part->file), "section",
                                  json_printable(part->name), "offset", json_address(part->offset),
                                  "alignment", (json_int_t)part->alignment));
    }
    array_each (damage, &session_diag(survey->session)->damage) {
        add_row(facts, "Malformed", "%s at 0x%jx", damage->section, damage->offset);
        json_array_append_new(damaged, json_damage(damage));
    }
    if (!survey->misaligned.count)
        add_row(facts, "Misaligned", "nothing");
    if (!session_diag(survey->session)->damage.count)
        add_row(facts, "Malformed", "nothing");
    json_object_update_new(facts->json,
                           json_pack("{so so}", "misaligned", misaligned, "damage", damaged));
}

static void add_measures(struct facts *facts, const struct survey *survey)
{
    const struct share pointers = survey->frame_pointers;
    add_row(facts, "Code with CFI", "%.1f%%", share_percent(survey->cfi));
    add_row(facts, "Frame pointers", "%.1f%% (%ju of %ju functions)", share_percent(pointers),
            pointers.part, pointers.whole);
    add_row(facts, "  set up late", "%ju", survey->late_frame_pointers);
    json_object_update_new(facts->json,
                           json_pack("{sf s{sI sI sI}}", "cfi_percent", share_percent(survey->cfi),
                                     "frame_pointers", "functions", (json_int_t)pointers.whole,
                                     "with", (json_int_t)pointers.part, "late",
                                     (json_int_t)survey->late_frame_pointers));
    if (survey->dwarf) {
        add_row(facts, "Time to index", "%.1f ms", survey->index_milliseconds)->is_comparable =
            false;
        add_row(facts, "Time to look up", "%.2f us", survey->lookup_microseconds)->is_comparable =
            false;
    }
    json_object_update_new(
        facts->json, json_pack("{so? so?}", "index_milliseconds",
                               survey->dwarf ? json_real(survey->index_milliseconds) : NULL,
                               "lookup_microseconds",
                               survey->dwarf ? json_real(survey->lookup_microseconds) : NULL));
}

static json_t *add_libdw_share(struct facts *facts, const char *label, struct share share)
{
    add_row(facts, label, "%.1f%% (%ju of %ju)", share_percent(share), share.part, share.whole);
    return json_pack("{sI sI sf}", "asked", (json_int_t)share.whole, "resolved",
                     (json_int_t)share.part, "percent", share_percent(share));
}

static json_t *add_libdw(struct facts *facts, const struct survey *survey)
{
    const struct libdw_survey *libdw = &survey->libdw;
    const bool is_sampled = libdw->sample_size < survey->functions.count && !libdw->problem;
    json_t *functions = NULL, *lines = NULL;
    if (libdw->problem) {
        add_row(facts, "Resolved by libdw", "unknown: libdw %s", libdw->problem);
    } else {
        add_row(facts, "Resolved by libdw", "version %s%s", libdw->version,
                is_sampled ? arena_format(&facts->arena, ", in a sample of %zu functions",
                                          libdw->sample_size)
                           : "");
        functions = add_libdw_share(facts, "  functions", libdw->functions);
        lines = add_libdw_share(facts, "  lines", libdw->lines);
    }
    return json_pack("{ss? ss? sb so? so?}", "version", libdw->version, "problem", libdw->problem,
                     "sampled", is_sampled, "functions", functions, "lines", lines);
}

void facts_of(const struct survey *survey, struct facts *out)
{
    *out = (struct facts){0};
    add_identity(out, survey);
    add_compilers(out, survey);
    add_sections(out, survey);
    add_tables(out, survey);
    add_leftovers(out, survey);
    json_object_set_new(out->json, "libdw", survey->dwarf ? add_libdw(out, survey) : json_null());
    add_faults(out, survey);
    add_measures(out, survey);
}

void facts_deinit(struct facts *facts)
{
    array_deinit(&facts->rows);
    json_decref(facts->json);
    arena_deinit(&facts->arena);
}
