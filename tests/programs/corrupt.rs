// Damaged containers. `corrupt SEED` damages each of `samples` at random; the other locals of main
// have one known fault each.
#![allow(dead_code, unused_variables)]
use std::alloc::{GlobalAlloc, Layout};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

// One heap that only grows, so that a sample and all that it owns are one range of words.
#[repr(align(16))]
struct Words([usize; 1 << 20]);
static mut WORDS: Words = Words([0; 1 << 20]);
static mut USED: usize = 0;

fn top() -> *mut usize {
    unsafe { (std::ptr::addr_of_mut!(WORDS) as *mut usize).add(USED) }
}

struct Heap;
#[global_allocator]
static HEAP: Heap = Heap;

unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let block = top();
        USED += (layout.size() + 15) / 16 * 2;
        block as *mut u8
    }
    unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
}

struct Sample {
    text: String,
    slice: &'static [u16],
    nested: Vec<Vec<String>>,
    ring: VecDeque<i32>,
    hashed: HashMap<i32, String>,
    seen: HashSet<u8>,
    sorted: BTreeMap<i32, i32>,
    keys: BTreeSet<u8>,
    counted: Rc<RefCell<Vec<i32>>>,
    shared: Arc<String>,
    path: PathBuf,
}

// Knuth's MMIX generator, whose low bits are poor.
fn random(state: &mut usize) -> usize {
    *state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
    state.rotate_left(32)
}

unsafe fn damaged_sample(state: &mut usize) -> &'static Sample {
    let first = top();
    let sample = Box::into_raw(Box::new(Sample {
        text: "abc".into(),
        slice: &[1, 2],
        nested: vec![vec!["a".into(), "b".into()], vec![]],
        ring: (1..4).collect(),
        hashed: (1..4).map(|n| (n, n.to_string())).collect(),
        seen: (1..4).collect(),
        sorted: (1..30).map(|n| (n, n)).collect(),
        keys: (1..4).collect(),
        counted: Rc::new(RefCell::new(vec![1])),
        shared: Arc::new("s".into()),
        path: "/usr/lib".into(),
    }));
    let count = top().offset_from(first) as usize;
    for _ in 0..=random(state) % (count / 4) {
        let (word, other) = (first.add(random(state) % count), first.add(random(state) % count));
        let choices = [
            0,
            usize::MAX,
            random(state),
            random(state) % 64,
            *word ^ 1 << (random(state) % 64),
            *other,
            other as usize,
            word as usize,
        ];
        *word = choices[random(state) % choices.len()];
    }
    &*sample
}

unsafe fn scribble<T>(object: &mut T) {
    std::ptr::write_bytes(object as *mut T, 0xa5, 1);
}

fn main() {
    let mut state = std::env::args().nth(1).unwrap().parse().unwrap();
    let samples = [(); 100].map(|_| unsafe { damaged_sample(&mut state) });
    let mut overfull = vec![1, 2, 3];
    let mut wild_string = String::new();
    let mut wild_ring = VecDeque::<i32>::new();
    let mut wild_hash = HashMap::<i32, i32>::new();
    let mut wild_tree = BTreeMap::<i32, i32>::new();
    unsafe {
        overfull.set_len(1000000);
        scribble(&mut wild_string);
        scribble(&mut wild_ring);
        scribble(&mut wild_hash);
        scribble(&mut wild_tree);
    }
    std::process::abort();
}
