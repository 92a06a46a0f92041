// Numbers are collected into a vector, and then used as indexes.
//
// expect: unchecked-index
const DAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

fn numbers(text: &str) -> Vec<usize> {
    text.split_whitespace().map(|word| word.parse().unwrap_or(0)).collect()
}

fn main() {
    for day in numbers(&std::env::var("DAYS").unwrap()) {
        #[cfg(FIXED)]
        let day = day % DAYS.len();
        println!("{}", DAYS[day]);
    }
}
