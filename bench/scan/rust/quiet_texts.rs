// Parts of input that are counted or looked up first, and what the environment is meant to name.
//
// total: 0
use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;

fn fields(line: &str) -> usize {
    let parts: Vec<&str> = line.split(',').collect();
    let first = parts[0].len();
    if let [_, _] = parts[..] {
        return first + parts[1].len();
    }
    match parts.len() {
        3 | 4 => parts[2].len(),
        count if count > 6 => parts[6].len() + parts[count - 1].len(),
        _ if parts.get(4).is_some() => parts[4].len(),
        _ => 0,
    }
}

fn value(line: &str) -> usize {
    if !line.contains('=') {
        return 0;
    }
    line.splitn(2, '=').collect::<Vec<_>>()[1].len()
}

fn setting(line: &str) -> usize {
    if !line.starts_with("name: ") {
        return 0;
    }
    line.split(':').collect::<Vec<_>>()[1].len()
}

fn located(line: &str) -> usize {
    match line.find(':') {
        Some(_) => line.split(':').collect::<Vec<_>>()[1].len(),
        None => 0,
    }
}

fn alias(line: &str) {
    let mut tools: HashMap<String, &str> = HashMap::new();
    tools.insert(line.to_string(), "date");
    Command::new(tools[line]).status().ok();
}

fn short_record() -> Option<u8> {
    let data = std::fs::read("record").ok()?;
    let at = usize::from(*data.first()?);
    (data.len() <= 16 && at < data.len()).then(|| [0; 16][at])
}

pub fn clean(library: &str) {
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
    std::fs::remove_file(folder.join(library)).ok();
}

fn line() -> String {
    std::io::stdin().lines().next().unwrap().unwrap()
}

pub fn counted() -> usize { fields(&line()) }
pub fn searched() -> usize { value(&line()) }
pub fn prefixed() -> usize { setting(&line()) }
pub fn found() -> usize { located(&line()) }

fn main() {
    alias(&line());
    short_record();
    Command::new(std::env::var("EDITOR").unwrap()).status().ok();
}
