// A variable of each kind that C++ adds to C, on the stack of a crash.
#define SEPARATE __attribute__((noinline))
#define KEEP(variable) ({ __asm__ volatile("" : : "r"(&(variable)) : "memory"); })

namespace shapes
{
enum class Kind : char { ROUND, SQUARE };
enum Style { BOLD = 1, THIN = 2 };
struct Empty {
};
struct Base {
    int id = 1;
    static int count;
    static const int LIMIT = 9;
    virtual int area()
    {
        return id;
    }
    int plain(int extra)
    {
        return id + extra;
    }
};
int Base::count = 4;
struct Left : virtual Base {
    int left = 2;
};
struct Right : virtual Base {
    int right = 3;
};
struct Diamond : Left, Right, Empty {
    Kind kind = Kind::SQUARE;
};
struct Point {
    int x, y;
    static Point origin;
};
Point Point::origin = {7, 8};
template <typename T> struct Holder {
    T &held;
};
} // namespace shapes
using namespace shapes;

int global = 5, *volatile nowhere;

SEPARATE int references(int &number, const Point &point, long &&moved, const char *&text)
{
    *nowhere = 1;
    return number + point.x + (int)moved + *text;
}

static inline int synthetic(const int &constant)
{
    const char *text = "text";
    return references(global, Point::origin, 6L, text) + constant;
}

SEPARATE int members(int Point::*field, int (Base::*method)(int), int (Base::*dynamic)())
{
    int Point::*no_field = nullptr;
    int (Base::*no_method)() = nullptr;
    decltype(nullptr) null = nullptr;
    KEEP(field), KEEP(method), KEEP(dynamic), KEEP(no_field), KEEP(no_method), KEEP(null);
    return synthetic(12) + 1;
}

SEPARATE int objects(Kind kind, Style style, char16_t letter)
{
    Base base;
    Diamond diamond;
    Empty empty;
    Point point = {1, 2}, &alias = point;
    Holder<int> holder = {global};
    auto closure = [&point, kind] { return point.x + (int)kind; };
    KEEP(base), KEEP(diamond), KEEP(empty), KEEP(alias), KEEP(holder), KEEP(closure);
    return members(&Point::y, &Base::plain, &Base::area) + style + letter;
}

int main()
{
    return objects(Kind::SQUARE, Style(BOLD | THIN), u'b') + 1;
}
