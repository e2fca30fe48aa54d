// C++ names and classes: overloads, operators, virtual tables, pointers to members, and `using`.
#include <typeinfo>

typedef long count;
struct Root {
    int root = 1;
    virtual int first()
    {
        return 1;
    }
};
struct Left : virtual Root {
    int left = 2;
    virtual int second()
    {
        return 2;
    }
};
struct Right : virtual Root {
    int right = 3;
    virtual int third()
    {
        return 3;
    }
    virtual ~Right()
    {
    }
};
struct Both : Left, Right {
    int both = 4;
    int first() override
    {
        return 4;
    }
    int third() override
    {
        return 5;
    }
};
struct Head {
    int id = 5;
    int ident()
    {
        return id;
    }
};
struct Tail {
    int tail = 6;
    int last()
    {
        return tail;
    }
};
struct Item : Head, Tail {
    int size = 7;
    Item()
    {
    }
    explicit Item(count)
    {
    }
    ~Item()
    {
    }
    int get(int)
    {
        return 1;
    }
    char get(const char *)
    {
        return 2;
    }
    long get(count) const
    {
        static int calls = 41;
        return ++calls;
    }
    int only()
    {
        static int uses = 8;
        return uses;
    }
    static int make(int)
    {
        return 0;
    }
    bool operator==(const Item &) const
    {
        return true;
    }
    int operator()(int)
    {
        return 0;
    }
    int operator[](count)
    {
        return 0;
    }
    operator const char *()
    {
        return "";
    }
    static void *operator new[](unsigned long)
    {
        return (void *)8;
    }
};
int twice(int)
{
    return 1;
}
double twice(double)
{
    return 2;
}
int twice(Item &, ...)
{
    return 3;
}
int operator+(Head, Tail)
{
    return 0;
}

Both both;
Root *root = &both;
Item item, other(1);
int Item::*field = &Item::id, Item::*late = &Item::tail;
int Tail::*of_tail = &Tail::tail;
int (Item::*method)() = &Item::only;
int (Both::*virtual_method)() = &Both::third;
const std::type_info *infos[] = {&typeid(int), &typeid(Item), &typeid(Head *)};

int hidden = 10, far = 11, depth = 12, LIMIT = 13;
namespace distant
{
int hidden = 20, far = 21, used = 22, unused = 23;
namespace inner
{
int deep = 24;
}
} // namespace distant
namespace blocked
{
int in_block = 30, later = 31;
}
namespace unrelated
{
int elsewhere = 32;
}
namespace shorter = distant::inner;

namespace near
{
using distant::far;
typedef char cell;
struct Base {
    typedef int cell;
    enum { LIMIT = 40 } limit = LIMIT;
    cell first = 0;
};
cell narrow;
template <class T, int N> struct Table : Base {
    int depth = 4242;
    template <class U> int get(void *raw, U)
    {
        auto step = [this, raw] { return *(volatile int *)0 + depth + *(cell *)raw; };
        return step() + N + sizeof(T);
    }
};
int enter()
{
    using distant::hidden;
    namespace local = distant;
    int stored = 1000;
    {
        using namespace unrelated;
        volatile int before = elsewhere;
        stored += before - 32;
    }
    {
        using namespace blocked;
        volatile int inside = in_block;
        return Table<short, 3>().get(&stored, 1.5) + hidden + far + local::used + inside;
    }
}
} // namespace near

int main()
{
    item.get(1), item.get(""), ((const Item &)item).get(1L), item.only(), item.ident(), item.last(),
        Item::make(1);
    (void)(item == other), item(1), item[1], (void)(const char *)item, Item::operator new[](1);
    return near::enter() + shorter::deep;
}
