// The path of a request is formatted into a file's name.
//
// expect: path-traversal
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::net::TcpStream;

fn open(target: &str) -> std::io::Result<File> {
    #[cfg(FIXED)]
    let target = std::path::Path::new(target).file_name().unwrap().to_str().unwrap();
    File::open(format!("www/{}", target))
}

pub fn serve(stream: TcpStream) -> std::io::Result<()> {
    let mut request = String::new();
    BufReader::new(stream).read_line(&mut request)?;
    let mut parts = request.split_whitespace();
    if parts.next() != Some("GET") {
        return Ok(());
    }
    open(parts.next().unwrap_or("index.html"))?;
    Ok(())
}
