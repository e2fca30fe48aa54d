// The standard library's types, as locals of a frame that aborts.
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::ffi::{CString, OsStr, OsString};
use std::num::{NonZeroI8, NonZeroU32};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

struct Order {
    id: u32,
    tags: Vec<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Unit;

// std::hint has this only since Rust 1.66.
fn black_box<T>(value: T) {
    unsafe { std::arch::asm!("/* {} */", in(reg) &value) }
}

#[inline(never)]
fn settle(venue: &str, owner: String, sizes: &[u16], orders: Vec<u8>, by_ref: &String) {
    let text = String::from("caf\u{e9} \"x\"\n\0");
    let no_text = String::new();
    let long_text = "ab".repeat(300);
    let same_text = "z".repeat(300);
    let boxed_text: Box<str> = "boxed".into();
    let mut owned = String::from("mutable");
    let mut_text = owned.as_mut_str();
    let numbers = vec![1u32, 2, 3];
    let slice = &numbers[1..];
    let mut array = [4i16, 5];
    let mut_slice = &mut array[..];
    let boxed_slice: Box<[u8]> = Box::new([1, 2]);
    let raw_slice: *const [u32] = slice;
    let no_numbers: Vec<u64> = Vec::new();
    let many: Vec<u32> = (0..100_000).collect();
    let zeros = vec![0u8; 30];
    let nested = vec![vec![Some(String::from("a")), None], vec![]];
    let units = vec![(); 3];
    let words = vec!["a", "b"];
    let mut wrapped: VecDeque<i32> = VecDeque::with_capacity(4);
    wrapped.extend([3, 4]);
    wrapped.push_front(2);
    wrapped.push_front(1);
    let no_line: VecDeque<i32> = VecDeque::new();
    let unit_line: VecDeque<()> = [(), ()].into();
    let deep: BTreeMap<u32, u32> = (0..5000).map(|n| (n, n * 2)).collect();
    let mut grown = BTreeSet::new();
    for n in 0..190 {
        grown.insert(n * 7 % 190);
    }
    let no_tree: BTreeMap<u8, u8> = BTreeMap::new();
    let mut emptied = BTreeMap::from([(1u8, 1u8)]);
    emptied.remove(&1);
    let named = BTreeMap::from([(String::from("k"), vec![1u8])]);
    let unit_values = BTreeMap::from([(1u8, Unit)]);
    let unit_keys = BTreeMap::from([(Unit, 1u8)]);
    let mut hashed: HashMap<u64, String> = (0..40).map(|n| (n, format!("v{n}"))).collect();
    hashed.retain(|n, _| n % 3 == 0);
    let no_table: HashMap<u8, u8> = HashMap::new();
    let hash_set = HashSet::from(["x", "y"]);
    let unit_set = HashSet::from([Unit]);
    let heap = BinaryHeap::from([1, 2]);
    let counted = Rc::new(Order { id: 7, tags: vec!["t".into()] });
    let weak = Rc::downgrade(&counted);
    let shared = Arc::new(Order { id: 8, tags: vec![] });
    let shared_again = shared.clone();
    let shared_text: Arc<str> = "both".into();
    let counted_slice: Rc<[u16]> = vec![1, 2].into();
    let counted_any: Rc<dyn std::fmt::Debug> = Rc::new(5u8);
    let boxed = Box::new(Order { id: 9, tags: vec![] });
    let cell = Cell::new(3u8);
    let idle = RefCell::new(vec![1u8]);
    let read = RefCell::new(1i32);
    let reader = read.borrow();
    let written = RefCell::new(String::from("w"));
    let writer = written.borrow_mut();
    let locked = Mutex::new(vec![2u8]);
    let nonzero = NonZeroU32::new(9).unwrap();
    let negative = NonZeroI8::new(-3);
    let path = PathBuf::from("/srv/data");
    let path_ref = path.as_path();
    let odd_path = PathBuf::from(OsStr::from_bytes(b"/a\xff\xc3\xa9"));
    let odd_ref = Path::new(OsStr::from_bytes(b"/a\xff"));
    let os_text = OsString::from("os");
    let os_ref = os_text.as_os_str();
    let c_text = CString::new("c").unwrap();
    let cow: Cow<str> = Cow::Borrowed("cow");
    let pair = (String::from("p"), [vec![1u8], vec![]]);
    black_box((&venue, &owner, &sizes, &orders, &by_ref, &text, &no_text, &long_text, &same_text));
    black_box((&boxed_text, &mut_text, &numbers, &slice, &mut_slice, &boxed_slice, &no_numbers));
    black_box((&many, &zeros, &nested, &units, &words, &wrapped, &no_line, &unit_line, &deep));
    black_box((&grown, &no_tree, &emptied, &named, &unit_values, &unit_keys, &hashed, &no_table));
    black_box((&hash_set, &unit_set, &heap, &counted, &weak, &shared, &shared_again, &shared_text));
    black_box((&counted_slice, &counted_any, &boxed, &cell, &idle, &reader, &writer, &locked));
    black_box((&nonzero, &negative, &path, &path_ref, &odd_path, &odd_ref, &os_text, &os_ref));
    black_box((&c_text, &raw_slice, &cow, &pair, counted.id, &counted.tags));
    std::process::abort();
}

fn main() {
    settle("north", "me".into(), &[1, 2], vec![3], &"ref".into());
}
