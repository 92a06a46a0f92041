// A second argument is taken for granted.
//
// expect: unchecked-index
fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    if arguments.len() < if cfg!(FIXED) { 3 } else { 2 } {
        return;
    }
    println!("{} to {}", arguments[1], arguments[2]);
}
