// Rust's trait objects, unsized structures, paths and rarer kinds of types.
#![allow(warnings)]

trait Shape {
    fn sides(&self) -> u32 {
        0
    }
}

struct Square {
    side: u16,
}
impl Shape for Square {}
impl Shape for f64 {}

struct Packet<T: ?Sized> {
    kind: u8,
    data: T,
}

struct Unit;
struct Pair(i32, u8);
#[derive(Clone, Copy)]
enum Plain {
    First,
    Second,
}
enum Message {
    Quit,
    Move { x: i8, y: i64 },
    Write(u8, u16),
}
enum Single {
    Only(u8),
}
enum Never {}
union Bits {
    signed: i8,
    unsigned: u8,
}
struct Generic<T>(T);

fn identity<T>(value: T) -> T {
    value
}

static LEVEL: i32 = 1;

mod outer {
    pub static LEVEL: i32 = 2;
    pub struct Thing(pub i32);
    pub mod inner {
        pub static LEVEL: i32 = 3;
        pub fn look(callback: fn(u8) -> u8) {
            use crate::{identity, Bits, Generic, Message, Never, Packet, Pair, Plain, Shape, Single, Square, Unit};
            let square = Square { side: 4 };
            let shape: &dyn Shape = &square;
            let number: &dyn Shape = &2.5f64;
            let boxed: Box<dyn Shape> = Box::new(Square { side: 5 });
            let sized = Packet { kind: 1, data: [1u16, 2, 3] };
            let packet: &Packet<[u16]> = &sized;
            let held = Packet { kind: 2, data: 7.5f64 };
            let dynamic: &Packet<dyn Shape> = &held;
            let r#type = 7;
            let unit = Unit;
            let nothing = ();
            let pair = Pair(1, 2);
            let tuple = (1, 2.5, (3u8,));
            let plain = Plain::Second;
            let quit = Message::Quit;
            let moved = Message::Move { x: 1, y: 2 };
            let write = Message::Write(3, 4);
            let single = Single::Only(9);
            let some = Some(&square);
            let none: Option<u8> = None;
            let bits = Bits { signed: -1 };
            let generic = Generic(Generic(5u32));
            let thing = super::Thing(6);
            let array = [1, 2, 3, 4];
            let empty: [i32; 0] = [];
            let slice = &array[1..3];
            let bytes = b"by\xfftes";
            let text = "t\u{e9}xt\n";
            let letter = '\u{e9}';
            let ranges = (1..2, 1.., ..2, .., 1..=2, ..=2);
            let never: *const Never = 8 as *const Never;
            let sum = identity(*identity(&LEVEL) + *identity(&super::LEVEL)) as u32 + identity(1u32);
            let closure = |x: u32| x + sum + *identity(&crate::LEVEL) as u32;
            unsafe { std::ptr::write_volatile(8 as *mut u32, closure(shape.sides())) };
        }
    }
}

fn main() {
    outer::inner::look(identity::<u8>);
}
