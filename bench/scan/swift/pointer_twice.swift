// An error path deallocates, and so does the caller.
//
// expect: double-free
func fill(_ bytes: UnsafeMutableRawPointer, valid: Bool) -> Bool {
    if !valid {
        #if !FIXED
        bytes.deallocate()
        #endif
        return false
    }
    bytes.storeBytes(of: 1, as: UInt8.self)
    return true
}

func load() {
    let bytes = UnsafeMutableRawPointer.allocate(byteCount: 16, alignment: 8)
    _ = fill(bytes, valid: readLine() != nil)
    bytes.deallocate()
}
