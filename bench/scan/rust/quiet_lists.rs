// Safe ways to go through lists of input.
//
// total: 0
use std::path::Path;
use std::process::Command;

const NAMES: [&str; 4] = ["north", "east", "south", "west"];

fn input() -> String {
    std::env::var("LIST").unwrap_or_default()
}

pub fn all_tested() -> Vec<&'static str> {
    let turns: Vec<usize> = input().split(',').map(|word| word.parse().unwrap_or(0)).collect();
    if !turns.iter().all(|turn| *turn < NAMES.len()) {
        return Vec::new();
    }
    turns.iter().map(|turn| NAMES[*turn]).collect()
}

pub fn retained() -> usize {
    let mut turns: Vec<usize> = input().split(',').filter_map(|word| word.parse().ok()).collect();
    turns.retain(|turn| *turn < NAMES.len());
    turns.iter().map(|turn| NAMES[*turn].len()).sum()
}

pub fn greatest_tested() -> usize {
    let turns: Vec<usize> = input().split(',').filter_map(|word| word.parse().ok()).collect();
    if turns.iter().max().map_or(true, |most| *most >= NAMES.len()) {
        return 0;
    }
    turns.iter().map(|turn| NAMES[*turn].len()).sum()
}

pub fn taken_while() -> usize {
    let text = input();
    let turns = text.split(',').map(|word| word.parse().unwrap_or(9));
    turns.take_while(|turn: &usize| *turn < 4).map(|turn| NAMES[turn].len()).sum()
}

pub fn neighbours() -> u32 {
    let depths: Vec<u32> = input().split(',').filter_map(|word| word.parse().ok()).collect();
    (1..depths.len()).map(|at| depths[at] ^ depths[at - 1]).fold(0, |all, one| all | one)
}

pub fn found_and_removed() {
    let mut ids: Vec<u32> = input().split(',').filter_map(|word| word.parse().ok()).collect();
    if let Some(at) = ids.iter().position(|id| *id == 0) {
        ids.remove(at);
    }
    ids.insert(0, 1);
}

pub fn letters_only() {
    let name: String = input().chars().filter(|each| each.is_ascii_alphanumeric()).collect();
    Command::new("sh").arg("-c").arg(format!("id {}", name)).status().unwrap();
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    if arguments.len() == 2 && !arguments[1].contains('/') {
        std::fs::remove_file(Path::new("/var/spool").join(&arguments[1])).unwrap();
    }
    for at in 1..arguments.len() {
        println!("{}: {}", arguments[0], arguments[at]);
    }
}
