// A library with a trait, a generic function and a bounds check.
#![no_std]

pub struct Meter(pub u32);

pub trait Measure {
    fn double(&self) -> u32;
}

impl Measure for Meter {
    #[inline(never)]
    fn double(&self) -> u32 {
        self.0.wrapping_mul(2)
    }
}

#[inline(never)]
pub fn pick(values: &[u32], index: usize) -> u32 {
    values[index]
}
