// Operands for expressions, in C++.
namespace shapes
{
enum class Kind { round, square };
struct Root {
    int root = 1;
    virtual ~Root()
    {
    }
};
struct Left : virtual Root {
    int left = 2, both = 3;
};
struct Right : virtual Root {
    int right = 4, both = 5;
};
struct Other : Root {
};
template <class T, int N> struct Box {
    T items[N];
};
template <class... T> struct Tag {
};
Tag<const Kind *, const Tag<const Root>, void (*)(const Kind &, long), const Tag<int>> tag;
Tag<const Root> inner;
Tag<Tag<>, long> empty;
Tag<void(), long> plain;
Tag<void(const Kind &, long)> unparsed;
struct Shape : Left, Right {
    static int count;
    Kind kind = Kind::square;
    Box<Box<int, 2>, 1> box = {{{{6, 7}}}};
    int crash(Right *side, Root &base, const int &number, int Right::*field)
    {
        bool yes = true;
        return *(volatile int *)nullptr + yes;
    }
};
int Shape::count = 8;
} // namespace shapes

int main()
{
    shapes::Shape shape;
    shapes::Other other;
    return shape.crash(&shape, shape, shape.left, &shapes::Right::right);
}
