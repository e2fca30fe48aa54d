/* One link in a chain of calls through many files: -DSELF=NAME names its function, and -DNEXT=NAME
 * the one that it calls. The link without a NEXT faults. */
#include "marks.h"

int SELF(void);
int NEXT(void);

int SELF(void)
{
#ifdef NEXT
    return NEXT() + 1;
#else
    FAULT(1);
    return 0;
#endif
}
