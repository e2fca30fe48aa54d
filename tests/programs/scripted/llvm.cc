// LLVM 14's containers, as locals of a frame that aborts.
#include <cstdlib>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/Optional.h>
#include <llvm/ADT/PointerUnion.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/Twine.h>
#include <llvm/ADT/ilist.h>
#include <llvm/Support/Error.h>

struct Node : llvm::ilist_node<Node> {
    int number;
};

int numbers[] = {1, 2, 3};

void hold(llvm::StringRef name, llvm::ArrayRef<int> slice, const llvm::Twine &joined)
{
    llvm::SmallVector<int, 2> grown = {4, 5, 6};
    llvm::SmallString<8> small("small");
    llvm::Optional<int> some = 9, none;
    llvm::Expected<int> expected = 8;
    llvm::DenseMap<int, int> dense = {{1, 10}, {2, 20}};
    llvm::StringMap<int> by_name = {{"one", 1}, {"two", 2}};
    llvm::PointerIntPair<int *, 2> tagged(numbers, 1);
    llvm::PointerUnion<float *, int *> either(numbers);
    Node first, second;
    first.number = 1;
    second.number = 2;
    llvm::simple_ilist<Node> list;
    list.push_back(first);
    list.push_back(second);
    abort();
}

int main()
{
    hold("name", numbers, llvm::Twine("left") + llvm::Twine(42));
}
