// Operands for expressions, in Rust.
struct Point { x: i32, y: f64 }
struct Pair(u8, (i16, bool));
enum Shape { Circle(u32), Square { side: u64 } }
static LIMIT: u32 = 9;

fn main() {
    let point = Point { x: -3, y: 1.5 };
    let (pair, circle, square) = (Pair(1, (2, true)), Shape::Circle(4), Shape::Square { side: 5 });
    let array = [10, 20, 30, 40];
    let (slice, borrowed, boxed) = (&array[1..], &point, Box::new(6u16));
    std::hint::black_box((&pair, &circle, &square, &slice, &borrowed, &boxed, &LIMIT));
    unsafe { std::ptr::write_volatile(8 as *mut u8, 0) };
}
