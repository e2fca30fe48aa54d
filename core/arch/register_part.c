#include "core/arch/register_part.h"

#include <stdio.h>

static bool x86_part(uint8_t word_size, const char *name, struct register_part *out)
{
    const size_t length = strlen(name);
    const char prefix = word_size == 8 ? 'r' : 'e', last = name[length - 1];
    if (name[0] == 'r' && strchr("189", name[1]) && strchr("dwl", last)) { /* r8d */
        out->size = last == 'd' ? 4 : last == 'w' ? 2 : 1;
        snprintf(out->whole, sizeof out->whole, "%.*s", (int)length - 1, name);
    } else if (length == 2 && strchr("lh", last)) { /* al */
        *out = (struct register_part){{prefix, name[0], 'x'}, last == 'h', 1};
    } else if (length == 3 && name[0] == 'e') { /* eax */
        *out = (struct register_part){{prefix, name[1], name[2]}, 0, 4};
    } else { /* ax and sil */
        *out = (struct register_part){{prefix, name[0], name[1]}, 0, length == 2 ? 2 : 1};
        return name[0] >= 'a' && strncmp(name, "ip", 2) != 0 &&
               (length == 2 || (length == 3 && last == 'l' && name[1] != 'x'));
    }
    return true;
}

bool register_part_named(const struct arch *arch, const char *name, struct register_part *out)
{
    *out = (struct register_part){.size = 4};
    if (strlen(name) < 2 || strlen(name) > 4 || arch == &arch_arm)
        return false;
    if (arch != &arch_aarch64)
        return x86_part(arch->word_size, name, out);
    snprintf(out->whole, sizeof out->whole, "x%.3s", name + 1);
    return name[0] == 'w';
}
