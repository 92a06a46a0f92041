// A command is parsed into an enumeration, and one arm slices with its number.
//
// expect: unchecked-index
enum Order {
    Head(usize),
    Quit,
}

fn parse(line: &str) -> Option<Order> {
    let (word, rest) = line.split_once(' ')?;
    match word {
        "head" => rest.trim().parse().ok().map(Order::Head),
        "quit" => Some(Order::Quit),
        _ => None,
    }
}

fn obey(order: Order, log: &[u8]) -> usize {
    match order {
        #[cfg(FIXED)]
        Order::Head(count) if count > log.len() => 0,
        Order::Head(count) => log[..count].len(),
        Order::Quit => 0,
    }
}

fn main() {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).ok();
    if let Some(order) = parse(&line) {
        println!("{}", obey(order, b"0123456789"));
    }
}
