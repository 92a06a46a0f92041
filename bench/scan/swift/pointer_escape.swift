// A pointer is used after the function whose variable it points to has returned.
//
// expect: use-after-return
func counter() -> UnsafeMutablePointer<Int> {
    #if FIXED
    let cell = UnsafeMutablePointer<Int>.allocate(capacity: 1)
    cell.initialize(to: 1)
    return cell
    #else
    var value = 1
    return withUnsafeMutablePointer(to: &value) { $0 }
    #endif
}

func show() {
    print(counter().pointee)
}
