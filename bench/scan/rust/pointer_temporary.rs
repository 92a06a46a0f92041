// A pointer outlives the temporary CString that it points into.
//
// expect: use-after-free
use std::ffi::CString;

pub fn initial(name: &str) -> i8 {
    #[cfg(FIXED)]
    let owner = CString::new(name).unwrap();
    #[cfg(FIXED)]
    let text = owner.as_ptr();
    #[cfg(not(FIXED))]
    let text = CString::new(name).unwrap().as_ptr();
    unsafe { *text }
}
