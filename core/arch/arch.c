#include "core/arch/arch.h"

#include "core/arch/foreign.h"

static const struct arch *const architectures[] = {&arch_x86_64, &arch_i386, &arch_aarch64,
                                                   &arch_arm};

const struct arch *arch_find(uint16_t machine, uint8_t word_size)
{
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        if (architectures[i]->machine == machine && architectures[i]->word_size == word_size)
            return architectures[i];
    return NULL;
}

const struct arch *arch_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        if (strcmp(architectures[i]->name, name) == 0)
            return architectures[i];
    return foreign_arch_named(name);
}
