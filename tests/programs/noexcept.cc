// An exception that meets noexcept: parse, guarded, main.
#include "marks.h"

static volatile int yes = 1;

extern "C" NOT_INLINED void parse()
{
    if (yes)
        throw 1;
}

extern "C" NOT_INLINED void guarded() noexcept
{
    parse();
    KEEP_FRAME();
}

int main()
{
    guarded();
    return 0;
}
