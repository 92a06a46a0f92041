// Each client is served by a thread, and names a file that is removed.
//
// expect: path-traversal
use std::io::Read;
use std::net::{TcpListener, TcpStream};
use std::path::{Component, Path};

enum Request<'a> {
    Ping,
    Forget(&'a str),
}

fn parse(text: &str) -> Option<Request<'_>> {
    match text.trim_end().split_once(' ') {
        Some(("FORGET", name)) => Some(Request::Forget(name)),
        None => Some(Request::Ping),
        _ => None,
    }
}

fn serve(mut client: TcpStream) -> std::io::Result<()> {
    let mut buffer = [0; 512];
    let count = client.read(&mut buffer)?;
    if let Some(Request::Forget(name)) = parse(&String::from_utf8_lossy(&buffer[..count])) {
        #[cfg(FIXED)]
        if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
            return Ok(());
        }
        std::fs::remove_file(Path::new("/var/cache/notes").join(name))?;
    }
    Ok(())
}

fn main() {
    for client in TcpListener::bind("127.0.0.1:0").unwrap().incoming().flatten() {
        std::thread::spawn(move || serve(client));
    }
}
