// A thread panics inside a generic method, while the main thread waits for it.
mod store {
    pub struct Table<T>(pub Vec<T>);

    impl<T: Copy> Table<T> {
        #[inline(never)]
        pub fn get(&self, row: usize) -> T {
            self.0[row]
        }
    }
}

fn main() {
    let worker = std::thread::spawn(|| {
        // Long enough for the main thread to be waiting.
        std::thread::sleep(std::time::Duration::from_millis(300));
        store::Table(vec![1u8]).get(std::env::args().count())
    });
    println!("{}", worker.join().unwrap());
}
