// Ends in the way that the argument names.
#[inline(never)]
fn find_shard(how: &str, shards: &[u32]) -> u32 {
    match how {
        "literal" => panic!("no shard is left"),
        "caught" => {
            let _ = std::panic::catch_unwind(|| panic!("survived"));
            std::process::abort()
        }
        _ => shards[how.len()],
    }
}

fn main() {
    let how = std::env::args().last().unwrap();
    println!("{}", find_shard(&how, &[1, 2, 3]));
}
