// A closure indexes with the numbers that an earlier one has parsed.
//
// expect: unchecked-index
fn tally(line: &str) -> [u32; 6] {
    let mut faces = [0; 6];
    let throws = line.split(',').filter_map(|word| word.parse::<usize>().ok());
    #[cfg(FIXED)]
    let throws = throws.filter(|face| *face < 6);
    throws.for_each(|face| faces[face] += 1);
    faces
}

fn main() {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).unwrap();
    println!("{:?}", tally(&line));
}
