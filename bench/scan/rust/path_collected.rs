// A path is collected from a folder and an argument.
//
// expect: path-traversal
use std::path::PathBuf;

fn page(name: &str) -> PathBuf {
    ["/srv/pages", name].iter().collect()
}

fn main() {
    let name = std::env::args().nth(1).unwrap();
    #[cfg(FIXED)]
    if name.contains('/') {
        return;
    }
    println!("{}", std::fs::read_to_string(page(&name)).unwrap());
}
