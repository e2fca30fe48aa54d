// Names of every kind, over two units and a library. PART says which of the three this is.
struct Declared {
    virtual ~Declared();
    int hidden = 17;
};
template <typename T, int N> struct Box {
    static int count;
    T items[N];
};
template <typename T, int N> int Box<T, N>::count = N;
extern int copied;
void in_library(), in_other();

#if PART == 0
int copied = 1;
static int twin = 300;
namespace library
{
long only_here = 301;
}
void in_library()
{
    copied += twin++;
}
#elif PART == 1
Declared::~Declared() = default;
static int twin = 200, elsewhere = 201;
thread_local int per_thread = 202;
typedef unsigned short far_type;
far_type far_value = 203;
enum Far { NEAR_END = -3, FAR_END } far_enum;
namespace outer
{
int shadowed = 204;
const char *text = "far";
} // namespace outer
void in_other()
{
    static int calls = 205;
    calls += twin++ + elsewhere++ + per_thread;
}
#else
static int twin = 100;
int shadowed = 101;
Declared declared;
Box<unsigned long, 2> box;
namespace used
{
int through_directive = 102;
}
using namespace used;
namespace outer
{
extern int shadowed;
namespace
{
int anonymous = 103;
}
inline namespace v1
{
int versioned = 104;
}
enum class Colour { RED, GREEN } colour;
struct Base {
    typedef short Small;
    enum Mode { OFF, ON } mode = ON;
    static const int LIMIT = 105;
    static int total;
    Small field = 106;
};
int Base::total = 107;
struct Derived : Base {
    int field = 108;
    int crash()
    {
        struct Local {
            char bytes[9];
        } local = {};
        *(volatile int *)0 = local.bytes[0] + anonymous++ + shadowed + twin++ + copied + box.count;
        return LIMIT;
    }
};
} // namespace outer
int main()
{
    in_library();
    in_other();
    return outer::Derived().crash();
}
#endif
