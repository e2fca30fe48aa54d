// Types for script_printers.py. A Shape's kind chooses what its printer does.
#include <string>
#include <vector>

struct Shape {
    int kind;
    const char *name;
    int sides[3];
};
struct Scene {
    int depth;
    Shape shape, *pointer, &reference;
};
struct Derived : Shape {
    int extra;
};
struct Bag {
    std::vector<int> numbers;
    std::string label;
};
template <class T> struct Box {
    T content;
};
typedef int Handle;
enum Mode { READ = 1, WRITE = 2 };

Shape shapes[20];
Derived derived{{0, "base", {}}, 1};
Box<Shape> box;
Mode mode = Mode(11);
std::vector<char> taken(2, 'x');

#ifdef WITH_SECTION
asm(".pushsection .debug_gdb_scripts, \"MS\", @progbits, 1\n"
    ".byte 1\n.asciz \"named.py\"\n"
    ".byte 1\n.asciz \"/usr/share/gdb/auto-load/../../../../proc/self/cwd/climbed.py\"\n"
    ".byte 4\n.asciz \"inner\\nprint('RAN inner')\\n\"\n"
    ".popsection");
#endif

void draw(Shape shape, Shape &reference, Handle handle, Scene scene, std::vector<Shape> &list,
          std::vector<char> &letters)
{
    Bag bag{{4, 5}, "tools"};
    *(volatile int *)0 = 1;
}

int main()
{
    for (int i = 0; i < 20; i++)
        shapes[i] = {i, "hello", {1, 2, 3}};
    std::vector<Shape> list(2, shapes[0]);
    draw(shapes[0], shapes[1], 3, Scene{1, shapes[0], shapes, shapes[1]}, list, taken);
}
