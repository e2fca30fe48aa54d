// Rust's locks, as the first argument names them. They record no holder.
use std::sync::{Arc, Barrier, Mutex, Once, RwLock, mpsc};
use std::thread;

struct Account {
    balance: Mutex<u64>,
}

#[inline(never)]
fn transfer(from: &Account, to: &Account, both: &Barrier) {
    let taken = from.balance.lock().unwrap();
    both.wait();
    *to.balance.lock().unwrap() += *taken;
}

#[inline(never)]
fn upgrade(users: &RwLock<u64>) {
    let seen = users.read().unwrap();
    *users.write().unwrap() = *seen;
}

static TABLES: Once = Once::new();

#[inline(never)]
fn load_tables(depth: u32) {
    TABLES.call_once(|| load_tables(depth + 1));
    println!("{}", depth);
}

fn main() {
    let account = || Arc::new(Account { balance: Mutex::new(1) });
    let (first, second, both) = (account(), account(), Arc::new(Barrier::new(2)));
    match std::env::args().nth(1).unwrap().as_str() {
        "transfer" => {
            let shared = (first.clone(), second.clone(), both.clone());
            thread::spawn(move || transfer(&shared.0, &shared.1, &shared.2));
            transfer(&second, &first, &both);
        }
        "upgrade" => upgrade(&RwLock::new(1)),
        "once" => load_tables(0),
        _ => {
            let (_sender, receiver) = mpsc::channel::<u8>();
            receiver.recv().unwrap();
        }
    }
}
