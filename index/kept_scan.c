#include "index/kept_scan.h"

#include "dwarf/info/unit_scan.h"

/* The other questions are hashes. */
enum { SCAN_QUESTION = 0 };
/* Less is scanned in under a millisecond, or inflated whole anyway. */
enum { SMALLEST_SECTION = 2 << 20 };

void index_keep_scan(struct index *index, const struct dwarf *dwarf)
{
    struct span known;
    if (!dwarf || !dwarf->units_scanned || dwarf->main.info.section->size < SMALLEST_SECTION ||
        index_known_search(index, SCAN_QUESTION, &known) || !index_dwarf(index))
        return;
    AUTO_BUFFER bytes = {0};
    unit_scan_pack(dwarf, &bytes);
    index_add_search(index, SCAN_QUESTION, buffer_span(&bytes));
}

void index_lend_scan(struct index *index, struct dwarf *dwarf)
{
    struct span known;
    if (dwarf && !dwarf->units_scanned && index_known_search(index, SCAN_QUESTION, &known))
        unit_scan_adopt(dwarf, known);
}
