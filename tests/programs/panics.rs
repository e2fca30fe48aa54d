// Ends in the way that the argument names.
#[inline(never)]
fn find_shard(how: &str, shards: &[u32]) -> u32 {
    match how {
        "literal" => panic!("no shard is left"),
        "resumed" => std::panic::resume_unwind(Box::new(7)),
        "caught" => {
            let _ = std::panic::catch_unwind(|| panic!("survived"));
            std::process::abort()
        }
        _ => shards[how.len()],
    }
}

#[inline(never)]
extern "C" fn on_request() {
    find_shard("literal", &[]);
}

fn main() {
    let how = std::env::args().last().unwrap();
    if how == "callback" {
        on_request();
    }
    println!("{}", find_shard(&how, &[1, 2, 3]));
}
