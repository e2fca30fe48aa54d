// Types for ptype and whatis.
#![allow(dead_code, unused_variables)]
struct Point { x: u8, y: i64 }
struct Pair(i32, u16);
struct Unit;
enum Shape { Dot, Line(i32, i32), Square { side: u8 } }
enum Plain { A, B }
union Either { a: u32, b: f32 }
fn add(a: i32, b: u8) -> i32 { a + b as i32 }
fn main() {
    let (point, pair, unit) = (Point { x: 1, y: -2 }, Pair(3, 4), Unit);
    let (shape, plain, either) = (Shape::Line(5, 6), Plain::B, Either { a: 1 });
    let (tuple, array, text, option) = ((1u8, 2i32), [1u16, 2, 3], "text", Some(4u32));
    let (reference, raw) = (&point, &pair as *const Pair);
    let function: fn(i32, u8) -> i32 = add;
    unsafe { std::ptr::write_volatile(8 as *mut i32, 0) };
}
