// A raw pointer is written through at an offset from the command line.
//
// expect: stack-overflow
unsafe fn poke(base: *mut u32, offset: usize, value: u32) {
    base.add(offset).write(value);
}

fn main() {
    let mut registers = [0u32; 8];
    let offset: u8 = std::env::args().nth(1).and_then(|text| text.parse().ok()).unwrap_or(0);
    let offset = if cfg!(FIXED) { offset & 7 } else { offset };
    unsafe { poke(registers.as_mut_ptr(), offset as usize, 1) };
    println!("{:?}", registers);
}
