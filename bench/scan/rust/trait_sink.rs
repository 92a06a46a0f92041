// A trait object writes a file whose name came over the network.
//
// expect: path-traversal
use std::io::Read;
use std::net::TcpListener;
use std::path::{Component, PathBuf};

trait Store {
    fn put(&self, name: &str, body: &[u8]) -> std::io::Result<()>;
}

struct Disk {
    root: PathBuf,
}

impl Store for Disk {
    fn put(&self, name: &str, body: &[u8]) -> std::io::Result<()> {
        let relative = PathBuf::from(name);
        if cfg!(FIXED) && !relative.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(std::io::ErrorKind::InvalidInput.into());
        }
        let mut path = self.root.clone();
        path.push(relative);
        std::fs::write(path, body)
    }
}

fn main() -> std::io::Result<()> {
    let store: Box<dyn Store> = Box::new(Disk { root: "/var/uploads".into() });
    for stream in TcpListener::bind("127.0.0.1:0")?.incoming() {
        let mut buffer = [0; 512];
        let count = stream?.read(&mut buffer)?;
        let name = String::from_utf8_lossy(&buffer[..count]);
        store.put(name.trim(), b"")?;
    }
    Ok(())
}
