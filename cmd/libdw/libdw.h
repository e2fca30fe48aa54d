/* elfutils' libdw, loaded on first use so that other runs neither need it nor wait for it.
 *
 * It uses the shared libelf, not the copy that is linked into fastbt, so every Elf handle that it
 * is given must come from the functions here. It trusts its input more than we may: call it only
 * within child_ask. */
#pragma once

#include <elfutils/libdwfl.h>

/* clang-format off */
#define LIBDW_FUNCTIONS(each) \
    each(elf_version) \
    each(elf_begin) \
    each(elf_memory) \
    each(elf_end) \
    each(elf_errmsg) \
    each(elf_getphdrnum) \
    each(elf_getdata_rawchunk) \
    each(gelf_getehdr) \
    each(gelf_getphdr) \
    each(gelf_getnote) \
    each(dwarf_begin) \
    each(dwarf_begin_elf) \
    each(dwarf_end) \
    each(dwarf_errmsg) \
    each(dwarf_setalt) \
    each(dwarf_get_units) \
    each(dwarf_addrdie) \
    each(dwfl_version) \
    each(dwarf_formstring) \
    each(dwarf_attr_integrate) \
    each(dwarf_getsrc_die) \
    each(dwarf_lineno) \
    each(dwarf_linesrc) \
    each(dwarf_getscopes) \
    each(dwarf_tag) \
    each(dwarf_diename) \
    each(dwfl_begin) \
    each(dwfl_end) \
    each(dwfl_errmsg) \
    each(dwfl_report_elf) \
    each(dwfl_report_module) \
    each(dwfl_report_end) \
    each(dwfl_addrmodule) \
    each(dwfl_module_getelf) \
    each(dwfl_module_getdwarf) \
    each(dwfl_module_addrdie) \
    each(dwfl_module_addrname) \
    each(dwfl_module_getsrc) \
    each(dwfl_lineinfo)
/* clang-format on */

struct libdw {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is declared here. */
#define DECLARE(name) __typeof__(name) *name;
    LIBDW_FUNCTIONS(DECLARE)
#undef DECLARE
};

/* NULL if it is not installed. */
const struct libdw *libdw(void);
