// A line is taken to hold two numbers.
//
// expect: unchecked-index
fn area(line: &str) -> u64 {
    let sides: Vec<u64> = line.split('x').map(|side| side.parse().unwrap_or(0)).collect();
    #[cfg(FIXED)]
    if sides.len() != 2 {
        return 0;
    }
    sides[0].saturating_mul(sides[1])
}

fn main() {
    println!("{}", area(&std::env::var("SIZE").unwrap()));
}
