// Safe code that looks like faults to C's rules, and guarded uses of input.
//
// total: 0
use std::collections::HashMap;
use std::io::{BufRead, Read};
use std::path::Path;
use std::process::Command;

const POWERS: [u32; 256] = [1; 256];

pub fn leaks() -> &'static mut Vec<u8> {
    std::mem::forget(String::from("gone"));
    Box::leak(Box::new(Vec::with_capacity(8)))
}

pub fn wraps(text: &str) -> i32 {
    let number: i32 = text.parse().unwrap_or(1);
    number.wrapping_mul(1 << 20) + (1 << (number & 7)) / number.max(1)
}

pub fn checksum(data: &[u8]) -> u32 {
    let mut sum = 0u32;
    for i in 0..data.len() {
        sum = sum.wrapping_add(POWERS[data[i] as usize]);
    }
    for pair in data.chunks_exact(2) {
        sum ^= b"0123456789abcdef"[(pair[1] >> 4) as usize] as u32;
    }
    sum
}

pub fn value(line: &str) -> &str {
    match line.find('=') {
        Some(at) => &line[at + 1..],
        None if line.starts_with("--") => &line[2..],
        None => line,
    }
}

fn pick(names: &[&str], number: usize) -> usize {
    let first = names[number % names.len()].len();
    let second = if (0..names.len()).contains(&number) { names[number].len() } else { 0 };
    let third = number.checked_sub(1).filter(|&at| at < names.len()).map_or(0, |at| names[at].len());
    first + second + third + names[number.clamp(0, 2)].len()
}

fn run(name: &str) {
    let tools: HashMap<&str, &str> = [("list", "ls -l"), ("who", "id")].into_iter().collect();
    if let Some(script) = tools.get(name) {
        Command::new("sh").arg("-c").arg(script).status().ok();
    }
    Command::new("grep").arg("-c").arg(name).status().ok();
    if ["date", "uptime"].contains(&name) {
        Command::new(name).status().ok();
    }
}

fn files(folder: &str, name: &str) {
    std::fs::read(name).ok();
    std::fs::read(Path::new(folder).join(name)).ok();
    std::fs::read(format!("{}/{}", folder, name)).ok();
    std::fs::read(format!("{}/.config/app", std::env::var("HOME").unwrap())).ok();
    std::fs::write("/var/log/app/last", name).ok();
    std::fs::read(format!("/var/pages/{}", name.len())).ok();
}

pub fn receive() -> std::io::Result<u8> {
    let mut buffer = [0; 128];
    let count = std::io::stdin().read(&mut buffer)?;
    let packet = &buffer[..count];
    if packet.len() < 2 || packet.len() < 2 + packet[1] as usize {
        return Ok(0);
    }
    Ok(packet[1 + packet[1] as usize])
}

pub fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    if arguments.len() < 4 {
        return;
    }
    files(&arguments[1], &arguments[2]);
    for line in std::io::stdin().lock().lines().flatten() {
        println!("{}", pick(&["a", "b", "c"], line.parse().unwrap_or(0)));
    }
    run(&arguments[3]);
}
