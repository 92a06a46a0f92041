// Each line of input counts toward a bucket.
//
// expect: unchecked-index
use std::io::{self, BufRead};

fn tally(buckets: &mut [u32; 10], score: u32) {
    let bucket = (score / 10) as usize;
    #[cfg(FIXED)]
    let bucket = std::cmp::min(bucket, 9);
    buckets[bucket] += 1;
}

fn main() {
    let mut buckets = [0; 10];
    let stdin = io::stdin();
    for line in stdin.lock().lines() {
        if let Ok(score) = line.unwrap().trim().parse::<u32>() {
            tally(&mut buckets, score);
        }
    }
    println!("{:?}", buckets);
}
