#include "core/process/listed.h"

static enum read_status read_nothing(struct target *target, uint64_t address, void *into,
                                     size_t size)
{
    (void)target, (void)address, (void)into, (void)size;
    return READ_ABSENT;
}

static void warn_of_nothing(const struct target *target)
{
    (void)target;
}

static void close_listed(struct target *target)
{
    array_deinit(&target->listed);
    free(target);
}

struct target *listed_target(const struct arch *arch, struct diag *diag)
{
    static const struct target_operations operations = {
        read_nothing, .warn_of_losses = warn_of_nothing, .close = close_listed};
    struct target *target = allocate_zeroed(1, sizeof *target);
    *target =
        (struct target){&operations, arch, diag, "a stored report", .is_from_elsewhere = true};
    return target;
}
