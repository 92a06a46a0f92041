// Bytes of a file are made a string without a check.
//
// expect: unsafe-api
fn text(bytes: Vec<u8>) -> String {
    #[cfg(not(FIXED))]
    return unsafe { String::from_utf8_unchecked(bytes) };
    #[cfg(FIXED)]
    return String::from_utf8(bytes).unwrap_or_default();
}

fn main() {
    println!("{}", text(std::fs::read("notes.txt").unwrap()));
}
