// A file is taken to hold its whole header.
//
// expect: unchecked-index
fn version(data: &[u8]) -> Option<u8> {
    #[cfg(FIXED)]
    if data.len() < 8 {
        return None;
    }
    Some(data[4] + data[5])
}

fn main() -> std::io::Result<()> {
    let data = std::fs::read("save.dat")?;
    println!("{:?}", version(&data));
    Ok(())
}
