// Numbers on a line, parsed by an iterator, pick the cells to exchange.
//
// expect: unchecked-index
struct Board {
    cells: Vec<char>,
}

impl Board {
    fn exchange(&mut self, from: usize, to: usize) {
        #[cfg(FIXED)]
        if from.max(to) >= self.cells.len() {
            return;
        }
        let kept = self.cells[from];
        self.cells[from] = self.cells[to];
        self.cells[to] = kept;
    }
}

fn main() {
    let mut board = Board { cells: vec!['.'; 9] };
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).expect("no input");
    let mut numbers = line.split_whitespace().map(|word| word.parse::<usize>().unwrap_or(0));
    if let (Some(from), Some(to)) = (numbers.next(), numbers.next()) {
        board.exchange(from, to);
    }
    println!("{:?}", board.cells);
}
