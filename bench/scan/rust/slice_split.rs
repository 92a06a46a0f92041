// A file is split after a header that it may not have.
//
// expect: unchecked-index
fn body(file: &[u8]) -> &[u8] {
    #[cfg(FIXED)]
    if file.len() < 16 {
        return &[];
    }
    file.split_at(16).1
}

fn main() {
    println!("{}", body(&std::fs::read("image.bin").unwrap()).len());
}
