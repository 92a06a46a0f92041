// A name from the command line is joined to a fixed folder.
//
// expect: path-traversal
use std::path::{Path, PathBuf};

fn locate(name: &str) -> Option<PathBuf> {
    #[cfg(FIXED)]
    if name.contains("..") || name.contains('/') {
        return None;
    }
    Some(Path::new("/srv/files").join(name))
}

fn main() {
    let name = std::env::args().nth(1).unwrap_or_default();
    if let Some(path) = locate(&name) {
        print!("{}", std::fs::read_to_string(path).unwrap_or_default());
    }
}
