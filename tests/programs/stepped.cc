/* The C++ shapes of frame, to be single-stepped: constructors, destructors, virtual calls through
 * a thunk, lambdas and templates. It does not crash. */
#include "marks.h"

static volatile int sink, three = 3;

NOT_INLINED int leaf(int value)
{
    return value * three + 1;
}

/* The early return needs no frame, so gcc sets one up only on the way to the first call. */
extern "C" NOT_INLINED int shrink_wrapped(int value)
{
    if (__builtin_expect(value < three, 1))
        return value;
    sink = leaf(value);
    return leaf(sink) + 1;
}

/* Needs rbp even in a build without frame pointers. */
NOT_INLINED int realigns_stack(int value)
{
    alignas(64) volatile int aligned = value;
    return leaf(aligned) + aligned;
}

struct Named {
    virtual ~Named() = default;
};

struct Shape {
    virtual ~Shape() = default;
    virtual int area() const = 0;
};

/* Shape is the second base, so calls through it pass through a thunk. */
struct Square : Named, Shape {
    int side;

    NOT_INLINED explicit Square(int length) : side(leaf(length))
    {
    }
    NOT_INLINED ~Square() override
    {
        sink = leaf(side);
    }
    NOT_INLINED int area() const override
    {
        return leaf(side) * side;
    }
};

template <typename Function> NOT_INLINED int twice(Function function)
{
    return function() + function();
}

NOT_INLINED int measure()
{
    Shape *volatile shape = new Square(three);
    const int total = twice([&] { return shape->area(); });
    delete shape;
    return total;
}

int main()
{
    sink = shrink_wrapped(1) + shrink_wrapped(three) + realigns_stack(three);
    /* The first call binds the PLT stubs, and the second finds them bound. */
    sink = measure();
    sink = measure();
    return 0;
}
