// Frames whose names hold a function type.
#include <cstdlib>
#include <functional>

int main(int count, char **)
{
    const std::function<void(int)> callback = [](int) { std::abort(); };
    callback(count);
}
