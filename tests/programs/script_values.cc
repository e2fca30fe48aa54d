// Objects of many kinds of types, for scripts to take apart.
#include <cstdint>
#include <cstdlib>

namespace ns
{
enum Colour { RED, GREEN = 5, BLUE = -2 };
enum class Size : unsigned char { SMALL = 1, LARGE = 200 };
template <class T, int N, bool B> struct Box {
    typedef T element;
    T items[N];
};
template <class... T> struct Pack {
    int count = sizeof...(T);
};
template <Colour C, char L, unsigned long U> struct Tag {
};
} // namespace ns

namespace
{
struct Hidden {
    int secret = 4;
};
} // namespace

struct Root {
    virtual ~Root()
    {
    }
    int root = 1;
};
struct Left : virtual Root {
    int left = 2;
};
struct Right {
    virtual int side()
    {
        return right;
    }
    int right = 3;
};
struct Both : Left, Right {
    static int instances;
    int both = 4;
};
int Both::instances = 7;

struct Node {
    Node *next;
    int number;
};
struct Mixed {
    unsigned low : 3;
    int high : 7;
    union {
        int whole;
        unsigned char bytes[4];
    };
    char name[8];
    double real;
    int tail[];
};
struct Opaque;
typedef const Node ConstNode;
typedef ConstNode *NodePointer;
typedef int Row[3];
typedef int Vector __attribute__((vector_size(16)));

int add(int a, char b)
{
    return a + b;
}

Node last = {nullptr, 20}, first = {&last, 10};
NodePointer pointer = &first;
Node &reference = first;
int number = -7, &number_reference = number;
const volatile unsigned short qualified = 9;
Mixed mixed = {5, -3, {0x01020304}, "abc\0def", 2.5};
Both both;
Right *right = &both;
Root *root = &both;
Right &right_reference = both;
ns::Colour colour = ns::GREEN;
ns::Size size = ns::Size::LARGE;
ns::Box<const char *, 2, true> box = {{"one", "tw\xc3\xb6"}};
ns::Pack<int, Node> pack;
ns::Tag<ns::BLUE, 'x', 8> tag;
ns::Box<Hidden, 1, false> hidden;
ns::Box<int (*)(int, char), 1, false> functions = {{add}};
Row grid[2] = {{1, 2, 3}, {4, 5, 6}};
const int constants[2] = {8, 9};
Vector vector = {1, 2, 3, 4};
const char *text = "hello", *null_text, *bad_text = "a\xffz";
const wchar_t *wide = L"wid\u00e9";
const char16_t *utf16 = u"sixt\u00e9en";
char letter = 'A', unended[3] = {'x', 'y', 'z'};
unsigned char byte = 200;
bool truth = true;
float single = 1.5f;
double twice = -2.25;
uint64_t largest = UINT64_MAX;
__int128 huge = (__int128)1 << 100;
_Complex double complex_number = 1.0 + 2.0i;
void *untyped = &first;
Opaque *opaque = (Opaque *)&first;
Node *wild = (Node *)8;
int (*function)(int, char) = add;
int Node::*member = &Node::number;
int (Right::*method)() = &Right::side;
ns::Box<long, 1, true> long_box, Right::*box_member;
struct {
    int x;
} nameless = {3};

int main()
{
    struct Local {
        int y;
    } local = {6};
    ns::Box<Local, 1, true> local_box = {{local}};
    int Node = hidden.items[0].secret + local_box.items[0].y; // hides the type
    *(volatile int *)nullptr = Node;
}
