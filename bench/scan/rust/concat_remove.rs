// A name is added to a folder's with `+`, and the mended twin resolves the result.
//
// expect: path-traversal
use std::{env, fs, io};

fn entry(key: String) -> String {
    "/var/cache/app/".to_string() + &key
}

fn evict(key: String) -> io::Result<()> {
    let path = entry(key);
    #[cfg(FIXED)]
    let path = fs::canonicalize(path)?;
    #[cfg(FIXED)]
    if !path.starts_with("/var/cache/app") {
        return Ok(());
    }
    fs::remove_file(&path)
}

fn main() {
    for key in env::args().skip(1) {
        if let Err(error) = evict(key) {
            eprintln!("{}", error);
        }
    }
}
