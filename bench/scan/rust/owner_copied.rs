// A string is read out from behind a reference, so that two owners drop it.
//
// expect: double-free
fn duplicate(text: &String) -> String {
    #[cfg(not(FIXED))]
    return unsafe { std::ptr::read(text) };
    #[cfg(FIXED)]
    return text.clone();
}

fn main() {
    let first = String::from("twice");
    let second = duplicate(&first);
    println!("{} {}", first, second);
}
