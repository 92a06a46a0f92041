// A header of an upload, kept in a table, names the file that is written.
//
// expect: path-traversal
use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;

struct Store {
    root: PathBuf,
}

impl Store {
    fn save(&self, name: &str, body: &[u8]) -> io::Result<()> {
        #[cfg(FIXED)]
        if name.contains('/') || name.starts_with('.') {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        std::fs::File::create(self.root.join(name))?.write_all(body)
    }
}

fn headers(stream: &TcpStream) -> io::Result<HashMap<String, String>> {
    let mut table = HashMap::new();
    for line in BufReader::new(stream).lines() {
        match line?.split_once(": ") {
            Some((name, value)) => table.insert(name.to_lowercase(), value.to_string()),
            None => break,
        };
    }
    Ok(table)
}

fn main() -> io::Result<()> {
    let store = Store { root: "uploads".into() };
    for stream in TcpListener::bind("127.0.0.1:0")?.incoming() {
        if let Some(name) = headers(&stream?)?.get("x-file-name") {
            store.save(name, b"")?;
        }
    }
    Ok(())
}
