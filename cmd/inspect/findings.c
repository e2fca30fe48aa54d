/* Each remedy here is tried, with gdb in tests/cli/remedies.bats, or with elfutils in
 * tests/cli/inspect_libdw.bats. */
#include "cmd/engine/report.h"
#include "cmd/inspect/facts.h"
#include "core/base/text.h"

enum rank {
    DAMAGE = 10,
    NO_DWARF,
    MISALIGNED,
    NO_CFI,
    BAD_INDEX,
    LIBDW,
    OVERLAP,
    FOLDED,
    NO_INDEX,
    LEFTOVERS,
    COMPRESSED,
    FRAME_POINTERS
};

/* Below this much .debug_info, gdb starts at once with or without an index. */
enum { LARGE_DEBUG_INFO = 1000000 };

void findings_add(struct findings *findings, struct finding finding, const char *format, ...)
{
    AUTO_BUFFER text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    finding.text = arena_printable(&findings->arena, buffer_span(&text));
    finding.file = arena_printable_string(&findings->arena, finding.file);
    array_push(&findings->list, finding);
    array_sort_by_key(&findings->list);
}

static void judge_faults(struct findings *out, const struct survey *survey)
{
    array_each (damage, &session_diag(survey->session)->damage) {
        AUTO_BUFFER line = {0};
        append_damage(damage, &line);
        findings_add(out,
                     (struct finding){
                         DAMAGE, "malformed", survey->path,
                         .remedy = "Copy the file again from where it was built, or rebuild it."},
                     "%s.", buffer_text(&line));
    }
    array_each (part, &survey->misaligned)
        findings_add(
            out,
            (struct finding){MISALIGNED, "misaligned", survey->path,
                             .remedy = "'objcopy FILE NEW' lays the file out again, aligned."},
            "%s is at 0x%jx, which is not a multiple of %ju.", part->name, part->offset,
            part->alignment);
    if (!survey->dwarf)
        findings_add(
            out,
            (struct finding){
                NO_DWARF, "no-debug-information", survey->path,
                .remedy = "Install its debug package, give --debug-dir DIR, or compile with -g."},
            "It has no debug information, so its frames have no lines or arguments.");
}

/* gdb-add-index refuses a file that has an index already. */
static const char *gdb_index_remedy(const struct survey *survey)
{
    if (survey->linker == LINKER_LLD || survey->linker == LINKER_MOLD)
        return "Compile every unit with -ggnu-pubnames, and link with -Wl,--gdb-index.";
    return survey->gdb_index.is_present
               ? "Run 'objcopy -R .gdb_index FILE', then 'gdb-add-index FILE'."
               : "Run 'gdb-add-index FILE' after linking.";
}

static void judge_gdb_index(struct findings *out, const struct survey *survey, const char *size)
{
    const char *remedy = gdb_index_remedy(survey);
    const struct share addresses = survey->gdb_index.code, named = survey->gdb_index_named;
    if (!survey->gdb_index_names)
        findings_add(out,
                     (struct finding){BAD_INDEX, "empty-gdb-index", survey->path, .remedy = remedy},
                     "Its .gdb_index has no names, so gdb ignores it and scans all %s of "
                     ".debug_info each time it starts.",
                     size);
    else if (addresses.part < addresses.whole)
        findings_add(
            out,
            (struct finding){BAD_INDEX, "gdb-index-lacks-code", survey->path, .remedy = remedy},
            "Its .gdb_index leads to only %.1f%% of the code. gdb trusts it, and can show "
            "the rest without lines.",
            share_percent(addresses));
    else if (named.part < named.whole)
        findings_add(
            out,
            (struct finding){BAD_INDEX, "gdb-index-lacks-names", survey->path, .remedy = remedy},
            "Its .gdb_index has names for the units of only %.1f%% of the code. gdb trusts "
            "it, and finds no type of another unit until it has read that unit.",
            share_percent(named));
    else if (survey->gdb_index_kindless)
        findings_add(
            out,
            (struct finding){BAD_INDEX, "gdb-index-lacks-kinds", survey->path, .remedy = remedy},
            "Its .gdb_index does not say what kind of thing %ju of its names are. gdb 18 finds "
            "no such type or variable until it has read its unit; gdb 16 and older do.",
            survey->gdb_index_kindless);
}

static void judge_indexes(struct findings *out, const struct survey *survey)
{
    const struct section *info = survey->dwarf->main.info.section;
    const char *size = size_text(&out->arena, info->size);
    const bool is_large = info->size >= LARGE_DEBUG_INFO;
    if (survey->gdb_index.is_present)
        judge_gdb_index(out, survey, size);
    else if (survey->debug_names_tables > 1)
        findings_add(
            out,
            (struct finding){BAD_INDEX, "unmerged-debug-names", survey->path,
                             .remedy =
                                 "Run 'objcopy -R .debug_names FILE', then 'gdb-add-index FILE'."},
            "Its .debug_names is %ju separate tables, so gdb ignores it and scans all %s of "
            ".debug_info each time it starts.",
            survey->debug_names_tables, size);
    else if (!survey->debug_names.is_present && is_large)
        findings_add(out,
                     (struct finding){NO_INDEX, "no-gdb-index", survey->path,
                                      .remedy = gdb_index_remedy(survey)},
                     "It has no index, so gdb scans all %s of .debug_info each time it starts.",
                     size);
    if (info->inflater && is_large)
        findings_add(out,
                     (struct finding){COMPRESSED, "compressed", survey->path,
                                      .remedy = "Run 'objcopy --decompress-debug-sections' on the "
                                                "file that has the DWARF."},
                     "Its .debug_info is compressed, so a reader first inflates up to %s.", size);
}

static const char *overlap_remedy(const struct survey *survey)
{
    return survey->linker == LINKER_LLD
               ? "Link with -Wl,-z,dead-reloc-in-nonalloc='.debug_*=0xffffffffffffffff'."
               : "Link with -no-pie, or without --gc-sections.";
}

static const char *aranges_remedy(const struct survey *survey)
{
    return survey->linker == LINKER_GOLD && survey->gdb_index.is_present &&
                   !survey->aranges.is_present
               ? "Link without --gdb-index, with which gold drops that section, and run "
                 "'gdb-add-index FILE' instead. Give clang -gdwarf-aranges."
               : "Compile every unit of clang's with -gdwarf-aranges, and keep that section.";
}

static void judge_libdw(struct findings *out, const struct survey *survey)
{
    const struct {
        const char *kind, *reason, *remedy;
    } gaps[GAP_COUNT] = {
        [GAP_ZSTD] = {"libdw-zstd", "It cannot read sections compressed with zstd.",
                      "Run 'objcopy --decompress-debug-sections' on the file that has the DWARF, "
                      "and compress it with zlib if at all."},
        [GAP_ARANGES] = {"libdw-aranges",
                         "It finds units only through .debug_aranges, which lacks theirs.",
                         aranges_remedy(survey)},
        [GAP_DISCARDED] = {"libdw-discarded",
                           "It takes them for discarded code that claims the same addresses.",
                           "Link with -no-pie, or without --gc-sections."},
        [GAP_SPLIT] = {"libdw-split-dwarf", "It does not look for them in split DWARF.",
                       "Compile without -gsplit-dwarf."},
        [GAP_SUPPLEMENT] = {"libdw-debug-sup",
                            "It does not follow .debug_sup to the file that has their names.",
                            "Run dwz without --dwarf-5."},
        [GAP_LTO] =
            {"libdw-lto",
             "It loses an inlined call whose function another unit describes, as in gcc's LTO.",
             "Compile without -flto."},
        [GAP_OTHER] = {"libdw-other", "The cause is not known.",
                       "Use 'fastbt addr2line' or fastbt's backtrace for this code."},
    };
    const struct libdw_survey *libdw = &survey->libdw;
    for (size_t gap = 0; gap < GAP_COUNT; gap++) {
        const struct libdw_misses *misses = &libdw->misses[gap];
        if (misses->functions || misses->lines)
            findings_add(
                out,
                (struct finding){LIBDW, gaps[gap].kind, survey->path, .remedy = gaps[gap].remedy},
                "libdw, which eu-stack and systemd-coredump use, misses or mistakes %ju of %ju "
                "functions and %ju of %ju lines, as at 0x%jx. %s",
                misses->functions, libdw->functions.whole, misses->lines, libdw->lines.whole,
                misses->example, gaps[gap].reason);
    }
}

static void judge_leftovers(struct findings *out, const struct survey *survey)
{
    const struct leftovers *left = &survey->discarded;
    if (left->overlapping)
        findings_add(
            out,
            (struct finding){OVERLAP, "discarded-overlap", survey->path,
                             .remedy = overlap_remedy(survey)},
            "Discarded functions (%ju) still claim addresses of live code. gdb and fastbt ignore "
            "them, but binutils' addr2line can give their names and lines for that code.",
            left->overlapping);
    if (left->functions)
        findings_add(
            out,
            (struct finding){
                LEFTOVERS, "discarded", survey->path,
                .remedy =
                    "None is needed: gdb skips them, and complains only after 'set complaints N'."},
            "The DWARF still describes discarded functions (%ju) and their line sequences (%ju). "
            "They cause gdb's complaints about address 0.",
            left->functions, left->sequences);
    if (survey->folded_places)
        findings_add(
            out,
            (struct finding){FOLDED, "folded", survey->path, .remedy = "Link with -Wl,--icf=none."},
            "The linker folded %ju functions into %ju, so a backtrace can name the wrong one.",
            survey->folded_functions, survey->folded_places);
}

static void judge_unwinding(struct findings *out, const struct survey *survey)
{
    const struct share pointers = survey->frame_pointers;
    if (survey->binary->elf->is_debug_only)
        return;
    if (share_percent(survey->cfi) < 90)
        findings_add(out,
                     (struct finding){NO_CFI, "little-cfi", survey->path,
                                      .remedy = "Compile with -fasynchronous-unwind-tables."},
                     "Only %.1f%% of the code has CFI. A debugger must guess at the frames of the "
                     "rest, and can lose callers there.",
                     share_percent(survey->cfi));
    if (pointers.whole && share_percent(pointers) < 50)
        findings_add(
            out,
            (struct finding){
                FRAME_POINTERS, "few-frame-pointers", survey->path,
                .remedy = "Compile with -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer."},
            "%ju of %ju functions have no frame pointer. A frame-pointer profiler loses their "
            "callers; debuggers use CFI.",
            pointers.whole - pointers.part, pointers.whole);
    else if (survey->late_frame_pointers)
        findings_add(out,
                     (struct finding){FRAME_POINTERS, "late-frame-pointers", survey->path,
                                      .remedy = "Compile with -fno-shrink-wrap (gcc) or -mllvm "
                                                "-enable-shrink-wrap=false (clang)."},
                     "Some functions (%ju) set up their frame pointer only after a branch. Until "
                     "then a frame-pointer profiler loses their caller.",
                     survey->late_frame_pointers);
}

void findings_add_survey(struct findings *findings, const struct survey *survey)
{
    judge_faults(findings, survey);
    if (survey->dwarf) {
        judge_indexes(findings, survey);
        judge_libdw(findings, survey);
        judge_leftovers(findings, survey);
    }
    judge_unwinding(findings, survey);
}

void findings_append(const struct findings *findings, bool names_files, struct buffer *out)
{
    buffer_string(out, findings->list.count ? "\nFindings\n" : "\nFindings: none\n");
    array_each (finding, &findings->list) {
        const bool has_file = names_files && finding->file;
        buffer_format(out, "%2td. %s%s%s\n    Remedy: %s\n", finding - findings->list.items + 1,
                      has_file ? finding->file : "", has_file ? ": " : "", finding->text,
                      finding->remedy);
    }
}

json_t *findings_json(const struct findings *findings)
{
    json_t *list = json_array();
    array_each (finding, &findings->list)
        json_array_append_new(list, json_pack("{ss ss? ss ss}", "kind", finding->kind, "file",
                                              finding->file, "text", finding->text, "remedy",
                                              finding->remedy));
    return list;
}

void findings_deinit(struct findings *findings)
{
    array_deinit(&findings->list);
    arena_deinit(&findings->arena);
}
