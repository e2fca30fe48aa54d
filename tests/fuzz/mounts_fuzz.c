/* A process's mountinfo, parsed, held against ours and asked for a file. */
#include "core/locate/root.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct mounts theirs = {0}, ours = {0};
    mounts_parse(&theirs, (struct span){data, size});
    mounts_parse(&ours, span_of_string("1 0 8:1 / / rw - ext4 /dev/sda1 rw\n"));
    mounts_locate(&theirs, &ours, "/jail");
    free(path_in_mounts(&theirs, "/lib/../usr/bin/prog", WITH_PROOF));
    mounts_root_digest(&theirs);
    mounts_deinit(&theirs);
    mounts_deinit(&ours);
    return 0;
}
