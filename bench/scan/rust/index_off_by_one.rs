// The guard of a vector's index lets its length through.
//
// expect: unchecked-index
use std::io;

fn read_choice() -> usize {
    let mut line = String::new();
    io::stdin().read_line(&mut line).expect("no input");
    line.trim().parse().unwrap_or(0)
}

fn show(names: &Vec<&str>, choice: usize) {
    let last = if cfg!(FIXED) { names.len() - 1 } else { names.len() };
    if choice <= last {
        println!("{}", names[choice]);
    }
}

fn main() {
    let names = vec!["red", "green", "blue"];
    show(&names, read_choice());
}
