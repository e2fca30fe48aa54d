// At -O2 gcc leaves nothing of the allocator's inlined constructor but a line row, and gdb gives
// that row, in a header, as the place of the call in main.
#include <vector>

#include "marks.h"

struct Device {
    std::vector<int> descriptors{3, 4};

    NOT_INLINED void flush()
    {
        FAULT(descriptors[1]);
    }
};

int main()
{
    Device().flush(); // the call
    return 0;
}
