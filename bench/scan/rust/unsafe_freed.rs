// A helper frees a box that its caller still points into.
//
// expect: use-after-free
fn release(counter: *mut u64) {
    unsafe { drop(Box::from_raw(counter)) }
}

fn main() {
    let counter = Box::into_raw(Box::new(7u64));
    #[cfg(not(FIXED))]
    release(counter);
    println!("{}", unsafe { *counter });
    #[cfg(FIXED)]
    release(counter);
}
