// A pointer into a vector is kept while a helper makes it grow.
//
// expect: use-after-free
fn extend(values: &mut Vec<u64>) {
    values.push(4);
}

fn main() {
    let mut values = vec![1, 2, 3];
    #[cfg(not(FIXED))]
    let first = values.as_ptr();
    extend(&mut values);
    #[cfg(FIXED)]
    let first = values.as_ptr();
    println!("{}", unsafe { *first });
}
