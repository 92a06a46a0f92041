// A number that a generic reader takes from a file picks an entry of a table.
//
// expect: unchecked-index
use std::fs::File;
use std::io::{self, BufReader, Read};

const DEPTHS: [u8; 5] = [1, 2, 4, 8, 16];

struct Decoder<R> {
    input: R,
}

impl<R: Read> Decoder<R> {
    fn number(&mut self) -> io::Result<u16> {
        let mut bytes = [0; 2];
        self.input.read_exact(&mut bytes)?;
        Ok(u16::from_be_bytes(bytes))
    }

    fn depth(&mut self) -> io::Result<u8> {
        if self.number()? != 0x4d42 {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "not a picture"));
        }
        let kind = usize::from(self.number()?);
        #[cfg(FIXED)]
        if !(0..DEPTHS.len()).contains(&kind) {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "unknown depth"));
        }
        Ok(DEPTHS[kind])
    }
}

fn main() -> io::Result<()> {
    let mut decoder = Decoder { input: BufReader::new(File::open("picture.bin")?) };
    println!("{} bits", decoder.depth()?);
    Ok(())
}
