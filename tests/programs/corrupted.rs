// Containers that were damaged in known ways, and a cycle, as locals of a frame that aborts.
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::rc::Rc;

struct Link(RefCell<Vec<Rc<Link>>>);

// The order of a container's fields is the compiler's choice, so a field is found by its value.
fn replace<T>(object: &mut T, old: usize, new: usize) {
    let words = object as *mut T as *mut usize;
    for i in 0..std::mem::size_of::<T>() / std::mem::size_of::<usize>() {
        unsafe {
            if words.add(i).read() == old {
                words.add(i).write(new)
            }
        }
    }
}

fn main() {
    let mut long: Vec<u32> = Vec::with_capacity(8);
    long.extend([1, 2, 3]);
    replace(&mut long, 3, 1 << 40);
    let mut wild = String::from("text");
    let address = wild.as_ptr() as usize;
    replace(&mut wild, address, 16);
    let mut line: VecDeque<u8> = VecDeque::with_capacity(8);
    line.extend([1, 2, 3]);
    replace(&mut line, 3, 1000);
    let mut table: HashMap<u8, u8> = (0..5).map(|n| (n, n)).collect();
    replace(&mut table, 5, 1000);
    let mut short = BTreeMap::from([(1u8, 1u8), (2, 2)]);
    replace(&mut short, 2, 3);
    // Its root, a leaf, is taken for an internal node.
    let mut high = BTreeMap::from([(1u8, 1u8), (2, 2)]);
    replace(&mut high, 0, 50);
    let cycle = Rc::new(Link(RefCell::new(vec![])));
    cycle.0.borrow_mut().push(cycle.clone());
    std::process::abort();
}
