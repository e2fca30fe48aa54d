/* jit MODE OBJECT...: copies the code of generated.c's object into anonymous memory, announces it
 * as MODE says, and runs it. It crashes there, or waits for lines of input. */
#include <fcntl.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct entry {
    struct entry *next, *previous;
    const char *object;
    uint64_t size;
};

struct descriptor {
    uint32_t version, action;
    struct entry *relevant, *first;
};

struct descriptor __jit_debug_descriptor = {.version = 1};
void __jit_debug_register_code(void);

void __jit_debug_register_code(void)
{
}

enum { PAGE = 4096, LARGEST_OBJECT = 64 << 10 };

static char *code;
static ElfW(Shdr) * text;
static int said_count;

static struct entry *announce(const char *object, uint64_t size)
{
    struct entry *entry = malloc(sizeof *entry);
    *entry = (struct entry){__jit_debug_descriptor.first, NULL, object, size};
    if (entry->next)
        entry->next->previous = entry;
    return __jit_debug_descriptor.first = entry;
}

/* A second object takes the place of the first. */
static struct entry *load(const char *path)
{
    static char object[LARGEST_OBJECT];
    const ssize_t size = read(open(path, O_RDONLY), object, sizeof object);
    const ElfW(Ehdr) *header = (void *)object;
    for (text = (void *)(object + header->e_shoff); !(text->sh_flags & SHF_EXECINSTR);)
        text++;
    code = code
               ?: mmap((void *)text->sh_addr, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(code, object + text->sh_offset, text->sh_size);
    text->sh_addr = (uintptr_t)code;
    __jit_debug_descriptor.first = NULL;
    return announce(object, size);
}

static void announce_others(const struct entry *model, int count)
{
    for (int i = 1; i <= count; i++) {
        text->sh_addr = (uintptr_t)code + i * PAGE;
        announce(memcpy(malloc(model->size), model->object, model->size), model->size);
    }
    text->sh_addr = (uintptr_t)code;
}

static void spoil_relocations(const struct entry *entry)
{
    const ElfW(Ehdr) *header = (void *)entry->object;
    const ElfW(Shdr) *sections = (void *)(entry->object + header->e_shoff);
    for (int i = 0; i < header->e_shnum; i++)
        if (sections[i].sh_type == SHT_RELA)
            memset((char *)entry->object + sections[i].sh_offset, 0x7f, sizeof(ElfW(Addr)));
}

static int await_line(int value)
{
    printf("%lx %d\n", (unsigned long)code, ++said_count);
    fflush(stdout);
    for (char byte = 0; byte != '\n';)
        if (read(0, &byte, 1) != 1)
            exit(0);
    return value;
}

static int serve(int (*finish)(int))
{
    return ((int (*)(int, int (*)(int)))code)(2, finish) + 1;
}

int main(int argc, char **argv)
{
    const char *mode = argv[1];
    struct entry *entry = load(argv[2]);
    if (strstr(mode, "many"))
        announce_others(entry, 5000);
    if (strstr(mode, "junk")) {
        announce((const char *)PAGE, PAGE);
        announce(memset(malloc(PAGE), 'x', PAGE), PAGE);
        announce(entry->object, 100);
    }
    if (strstr(mode, "cycle")) {
        announce_others(entry, 3);
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the others came before it. */
        entry->previous->next = __jit_debug_descriptor.first;
    }
    if (strstr(mode, "huge"))
        entry->size = UINT64_MAX;
    if (strstr(mode, "spoiled"))
        spoil_relocations(entry);
    if (strstr(mode, "secret"))
        __jit_debug_descriptor.first = NULL;
    for (int i = 3; strstr(mode, "wait"); i++) {
        serve(await_line);
        if (i < argc)
            load(argv[i]);
    }
    return serve(NULL);
}
