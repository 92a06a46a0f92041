// A number from the command line picks an element in a helper.
//
// expect: unchecked-index
fn price(prices: &[u32], item: usize) -> u32 {
    #[cfg(FIXED)]
    if item >= prices.len() {
        return 0;
    }
    prices[item]
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    if arguments.len() < 2 {
        return;
    }
    let item: usize = arguments[1].parse().unwrap();
    println!("{}", price(&[5, 7, 9], item));
}
