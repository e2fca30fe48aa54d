/* The files of /proc that a process can put text in: its maps, and a task's status. */
#include "core/live/maps.h"
#include "core/live/procfs.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct maps maps = {0};
    buffer_append(&maps.text, (struct span){data, size});
    task_status_parse(buffer_text(&maps.text));
    task_call_parse(buffer_text(&maps.text), &(struct task_call){0});
    maps_parse(&maps);
    /* Regions are searched by address. */
    for (size_t i = 1; i < maps.regions.count; i++)
        if (maps.regions.items[i].address <= maps.regions.items[i - 1].address)
            abort();
    maps_deinit(&maps);
    return 0;
}
