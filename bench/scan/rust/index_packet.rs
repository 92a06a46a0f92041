// A length byte of a packet ends a slice of it.
//
// expect: unchecked-index
use std::io::Read;
use std::net::TcpStream;

fn body(packet: &[u8]) -> &[u8] {
    let length = packet[0] as usize;
    #[cfg(FIXED)]
    let length = length.min(packet.len() - 1);
    &packet[1..1 + length]
}

pub fn serve(mut stream: TcpStream) -> std::io::Result<usize> {
    let mut packet = [0u8; 64];
    stream.read_exact(&mut packet)?;
    Ok(body(&packet).len())
}
