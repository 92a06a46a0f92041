// The place of an item to remove is tested as that of one to insert would be.
//
// expect: unchecked-index
fn finish(tasks: &mut Vec<u32>, at: usize) {
    if at > tasks.len() || (cfg!(FIXED) && at == tasks.len()) {
        return;
    }
    tasks.remove(at);
}

fn main() {
    let mut tasks = vec![10, 20, 30];
    finish(&mut tasks, std::env::var("DONE").unwrap().parse().unwrap());
}
