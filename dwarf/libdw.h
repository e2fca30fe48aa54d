/* elfutils' libdw, loaded on first use.
 *
 * It uses the shared libelf, not the copy that is linked into fastbt, so every Elf handle that it
 * is given must come from the functions here. It trusts its input more than we may: call it only
 * within child_ask. */
#pragma once

#include <elfutils/libdwfl.h>

#include "core/base/library.h"

/* clang-format off */
#define LIBDW_FUNCTIONS(each) \
    each(dwarf_addrdie) \
    each(dwarf_attr) \
    each(dwarf_attr_integrate) \
    each(dwarf_begin) \
    each(dwarf_begin_elf) \
    each(dwarf_cfi_addrframe) \
    each(dwarf_child) \
    each(dwarf_cu_die) \
    each(dwarf_cu_info) \
    each(dwarf_diename) \
    each(dwarf_end) \
    each(dwarf_errmsg) \
    each(dwarf_filesrc) \
    each(dwarf_formstring) \
    each(dwarf_formudata) \
    each(dwarf_frame_info) \
    each(dwarf_frame_register) \
    each(dwarf_get_units) \
    each(dwarf_getscopes) \
    each(dwarf_getsrc_die) \
    each(dwarf_getsrcfiles) \
    each(dwarf_getsrclines) \
    each(dwarf_haspc) \
    each(dwarf_lineaddr) \
    each(dwarf_linebeginstatement) \
    each(dwarf_lineendsequence) \
    each(dwarf_lineno) \
    each(dwarf_linesrc) \
    each(dwarf_lowpc) \
    each(dwarf_onesrcline) \
    each(dwarf_setalt) \
    each(dwarf_siblingof) \
    each(dwarf_tag) \
    each(dwfl_addrmodule) \
    each(dwfl_attach_state) \
    each(dwfl_begin) \
    each(dwfl_end) \
    each(dwfl_errmsg) \
    each(dwfl_frame_pc) \
    each(dwfl_frame_reg) \
    each(dwfl_getthread_frames) \
    each(dwfl_lineinfo) \
    each(dwfl_module_addrdie) \
    each(dwfl_module_addrinfo) \
    each(dwfl_module_addrname) \
    each(dwfl_module_dwarf_cfi) \
    each(dwfl_module_eh_cfi) \
    each(dwfl_module_getdwarf) \
    each(dwfl_module_getelf) \
    each(dwfl_module_getsrc) \
    each(dwfl_module_getsym_info) \
    each(dwfl_module_getsymtab) \
    each(dwfl_module_info) \
    each(dwfl_report_elf) \
    each(dwfl_report_end) \
    each(dwfl_report_module) \
    each(dwfl_thread_state_register_pc) \
    each(dwfl_thread_state_registers) \
    each(dwfl_version) \
    each(elf_begin) \
    each(elf_end) \
    each(elf_errmsg) \
    each(elf_getdata_rawchunk) \
    each(elf_getphdrnum) \
    each(elf_memory) \
    each(elf_version) \
    each(gelf_getehdr) \
    each(gelf_getnote) \
    each(gelf_getphdr)
/* clang-format on */

struct libdw {
    LIBDW_FUNCTIONS(LIBRARY_MEMBER)
};

/* NULL if it is not installed. */
const struct libdw *libdw(void);
