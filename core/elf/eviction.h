/* Giving back the memory of a part of a section that has been read. It comes back if it is asked
 * for again: from the file, or by inflating from a restart point. */
#pragma once

#include "core/elf/section.h"

/* No thread may be reading the section, and bytes of the range that were handed out are void.
 * Returns where the next range should start, since only whole chunks go. A compressed section
 * without restart points keeps everything. */
uint64_t section_evict(struct section *section, struct range range);
/* For a large compressed section that will be inflated whole. Huge pages take a third less of the
 * kernel's time, once those that were evicted come round again. */
void section_use_huge_pages(struct section *section);
