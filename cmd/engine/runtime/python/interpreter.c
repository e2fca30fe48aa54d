/* Which module is the interpreter, and which version it is. */
#include <inttypes.h>

#include "cmd/engine/runtime/python/python.h"
#include "core/base/file.h"
#include "core/process/linking.h"

static const char loop_name[] = "_PyEval_EvalFrameDefault";

/* A program that embeds it need export nothing, but since 3.10 has a section for _PyRuntime. */
static bool is_interpreter(const struct binary *binary)
{
    struct symbol symbol;
    return symbol_find_exported(&binary->exported, loop_name, &symbol) ||
           elf_section(binary->elf, ".PyRuntime");
}

static bool find_symbol(struct binary *binary, const char *name, struct symbol *out)
{
    return symbol_find_exported(&binary->exported, name, out) ||
           symbols_named(binary_symbols(binary), name, out);
}

/* A PY_VERSION_HEX, or 0. Before 3.11 it is known by the functions that each version added. */
static uint64_t version_by_symbols(struct process *process, const struct module *module)
{
    struct symbol symbol;
    uint64_t version;
    if (find_symbol(module->binary, "Py_Version", &symbol))
        return process_read_uint(process, symbol.address + module->bias, 4, &version) ? version : 0;
    if (find_symbol(module->binary, "PyFrame_GetLasti", &symbol))
        return 0;
    return find_symbol(module->binary, "Py_NewRef", &symbol)         ? 0x030a00f0
           : find_symbol(module->binary, "PyFrame_GetBack", &symbol) ? 0x030900f0
                                                                     : 0;
}

static void warn_of_version(struct process *process, const struct module *module, uint64_t version)
{
    AUTO_BUFFER what = {0};
    if (process->arch->word_size != 8)
        buffer_string(&what, "a 32-bit Python");
    else if (!version)
        buffer_string(&what, "a Python of an unknown version");
    else
        buffer_format(&what, "%sPython %" PRIu64 ".%" PRIu64,
                      (version & 0xf0) == 0xf0 ? "" : "a pre-release of ", version >> 24,
                      version >> 16 & 0xff);
    diag_warn(process->finder->diag,
              "%s is %s, so no Python frames are shown: fastbt reads 64-bit CPython 3.%d to 3.%d",
              module->path, buffer_text(&what), OLDEST_PYTHON, NEWEST_PYTHON);
}

static void identify(struct process *process, struct module *module, struct python_interpreter *out)
{
    const struct section *section = elf_section(module->binary->elf, ".PyRuntime");
    *out = (struct python_interpreter){module,
                                       .runtime = process_resolve(process, module, "_PyRuntime")};
    if (!out->runtime && section)
        out->runtime = section->address + module->bias;
    struct symbol loop;
    if (find_symbol(module->binary, loop_name, &loop))
        out->loop =
            (struct range){loop.address + module->bias, loop.address + module->bias + loop.size};
    /* Older versions need less of it, and a slim core may have kept no more. */
    uint8_t bytes[PYTHON_DESCRIPTION_SIZE];
    struct span start = {bytes, 0};
    enum read_status status = READ_OK;
    while (start.size < sizeof bytes && (status = process_read(process, out->runtime + start.size,
                                                               bytes + start.size, 8)) == READ_OK)
        start.size += 8;
    const uint64_t version = python_described_version(start) ?: version_by_symbols(process, module);
    out->is_known = process->arch->word_size == 8 && python_layout_of(version, start, &out->layout);
    if (!out->is_known && status == READ_ABSENT && out->runtime)
        diag_warn(process->finder->diag, "%s lacks the data of %s, so no Python frames are shown",
                  process->target->name, module->path);
    else if (!out->is_known && status != READ_NOT_KEPT)
        warn_of_version(process, module, version);
}

void python_find_interpreter(struct process *process, struct python_interpreter *out)
{
    array_each (module, &process->modules) {
        if ((*module)->binary && is_interpreter((*module)->binary)) {
            identify(process, *module, out);
            return;
        }
    }
}

/* By names alone, which a stored report has too. libffi makes the calls of ctypes. */
bool python_implements(const struct source_location *location)
{
    const char *path = location->module ?: "", *name = path_basename(path);
    const char *function = location->function ?: "";
    return starts_with(name, "python") || starts_with(name, "libpython") ||
           starts_with(name, "libffi.") || strstr(path, "/lib-dynload/") ||
           starts_with(function, "_Py") ||
           (starts_with(function, "Py") && strchr(function, '_') &&
            !starts_with(function, "PyInit_") && !strstr(path, ".so"));
}
