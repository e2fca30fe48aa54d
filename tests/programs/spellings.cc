// Names that gcc, clang and gdb each spell in their own way.
template <class T> struct Box {
    int item;
};
template <unsigned long N, char C> struct Tagged {
    int item;
};
struct Node {
    int id;
};

Box<short *> pointer;
Box<const Node *const *> constant;
Box<const volatile Node *> both;
Box<Node *const &> reference;
Box<Node &&> temporary;
Box<Box<const Node *> *> nested;
Box<Node *(*)(char *, const Node &)> callback;
Box<void(const Node *)> function;
Box<Node *(const Node *)> factory;
Box<int Node::*> field;
Box<void (Node::*)(const Node *)> method;
Box<const char[2][3]> grid;
Box<Node *(*)[2]> row;
Tagged<3, '*'> tagged;

namespace outer
{
typedef struct {
    short *count;
} Nameless;
typedef union {
    int whole;
} Either;
} // namespace outer
outer::Nameless nameless;
outer::Either either;

extern "C" int unmangled(const Node *, const unsigned long, ...)
{
    return 1;
}
extern "C" int bare()
{
    return 2;
}

[[gnu::abi_tag("tag")]] void crash(volatile int *nowhere)
{
    *nowhere = 1;
}

int main(int, const char **)
{
    try {
        crash(nullptr);
        throw 1;
    } catch (int) {
    }
}
