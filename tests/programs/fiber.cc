// A crash on a Boost.Context fiber whose stack held other data before.
#include <boost/context/detail/fcontext.hpp>
#include <cstring>

#include "marks.h"

namespace context = boost::context::detail;

static void work(context::transfer_t)
{
    FAULT(1);
}

int main()
{
    static char stack[64 << 10];
    memset(stack, 0x5a, sizeof stack);
    context::jump_fcontext(context::make_fcontext(stack + sizeof stack, sizeof stack, work), stack);
}
