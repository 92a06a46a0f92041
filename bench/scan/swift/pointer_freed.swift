// A helper deallocates what its caller goes on to read.
//
// expect: use-after-free
func finish(_ cell: UnsafeMutablePointer<Int>) {
    cell.deinitialize(count: 1)
    cell.deallocate()
}

func total() -> Int {
    let cell = UnsafeMutablePointer<Int>.allocate(capacity: 1)
    cell.initialize(to: 5)
    #if FIXED
    defer { finish(cell) }
    #else
    finish(cell)
    #endif
    return cell.pointee
}
