// An index from input goes to get_unchecked.
//
// expect: unsafe-api
fn lookup(table: &[u16], at: usize) -> u16 {
    #[cfg(FIXED)]
    assert!(at < table.len());
    unsafe { *table.get_unchecked(at) }
}

fn main() {
    let at = std::env::var("AT").unwrap().parse().unwrap();
    println!("{}", lookup(&[1, 2, 3, 4], at));
}
