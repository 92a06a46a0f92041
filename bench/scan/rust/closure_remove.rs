// A closure removes the files that arguments name within a folder.
//
// expect: path-traversal
use std::path::Path;

fn main() {
    let names = std::env::args().skip(1);
    #[cfg(FIXED)]
    let names = names.filter(|name| !name.contains('/'));
    names.for_each(|name| std::fs::remove_file(Path::new("/var/spool/jobs").join(name)).unwrap());
}
