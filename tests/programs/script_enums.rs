// Rust's enums and slices, for a script to take apart.
enum Shape {
    Empty,
    Circle(u32),
    Box { width: u8, height: u8 },
}

fn main() {
    let shapes = [Shape::Empty, Shape::Circle(7), Shape::Box { width: 2, height: 3 }];
    let (some, none): (Option<&u8>, Option<&u8>) = (Some(&5), None);
    let (text, letter, numbers) = ("héllo", 'x', vec![1u16, 2, 3]);
    unsafe { std::ptr::write_volatile(8 as *mut usize, shapes.len() + text.len() + numbers.len()) };
    println!("{:?} {:?} {}", some, none, letter);
}
