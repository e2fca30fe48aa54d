/* Loads plugins in the ways that its arguments say, then crashes beneath a call through each.
 * An argument is a word, a colon and a path: see obey(). */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "marks.h"

enum { PAGE = 4096 };

typedef void plugin(void (*)(void));
static plugin *plugins[4];
static int plugin_count;

static void require(int condition)
{
    if (!condition)
        exit(EXIT_FAILURE);
}

static void keep(void *library)
{
    require(library != NULL);
    plugins[plugin_count++] = (plugin *)dlsym(library, "plugin_run");
}

static void load_from_memory(const char *path)
{
    char name[32];
    const int memory = memfd_create("unpacked", 0);
    require(sendfile(memory, open(path, O_RDONLY), NULL, 1 << 30) > 0);
    snprintf(name, sizeof name, "/proc/self/fd/%d", memory);
    keep(dlopen(name, RTLD_NOW));
}

static void map_as_data(const char *path)
{
    const int file = open(path, O_RDONLY);
    const size_t size = (size_t)lseek(file, 0, SEEK_END);
    require(mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) != MAP_FAILED);
}

/* As programs do to put their code on huge pages. */
static int make_code_anonymous(struct dl_phdr_info *module, size_t unused, void *name)
{
    (void)unused;
    for (int i = 0; i < module->dlpi_phnum && strcmp(module->dlpi_name, name) == 0; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        const size_t start = module->dlpi_addr + segment->p_vaddr;
        const size_t size = start % PAGE + segment->p_memsz;
        void *code = (void *)(start - start % PAGE); /* NOLINT(performance-no-int-to-ptr) */
        void *copy = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        memcpy(copy, code, size);
        require(mprotect(copy, size, PROT_READ | PROT_EXEC) == 0);
        require(mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, code) == code);
    }
    return 0;
}

static void forget_link_map(void)
{
    for (const ElfW(Dyn) *entry = _DYNAMIC; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_DEBUG) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
            ((struct r_debug *)entry->d_un.d_ptr)->r_map = NULL;
}

static void obey(char *argument)
{
    const char *word = strsep(&argument, ":");
    if (!argument)
        return;
    if (strcmp(word, "open") == 0)
        keep(dlopen(argument, RTLD_NOW));
    else if (strcmp(word, "namespace") == 0)
        keep(dlmopen(LM_ID_NEWLM, argument, RTLD_NOW));
    else if (strcmp(word, "memfd") == 0)
        load_from_memory(argument);
    else if (strcmp(word, "data") == 0)
        map_as_data(argument);
    else if (strcmp(word, "anonymous") == 0)
        dl_iterate_phdr(make_code_anonymous, argument);
    else if (strcmp(word, "delete") == 0)
        require(unlink(argument) == 0);
    else if (strcmp(word, "filter") == 0)
        require(dprintf(open("/proc/self/coredump_filter", O_WRONLY), "%s", argument) > 0);
    else if (strcmp(word, "unlinked") == 0)
        forget_link_map();
    else
        exit(EXIT_FAILURE);
}

static NOT_INLINED void visit(void)
{
    if (plugin_count)
        plugins[--plugin_count](visit);
    else
        FAULT(1);
    KEEP_FRAME();
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        obey(argv[i]);
    visit();
    return 0;
}
