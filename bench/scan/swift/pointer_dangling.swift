// A pointer is made of an argument that lives only for the call.
//
// expect: use-after-return
func bump(_ cell: UnsafeMutablePointer<Int>) { cell.pointee += 1 }

func count() -> Int {
    var total = 0
    #if FIXED
    bump(&total)
    #else
    let cell = UnsafeMutablePointer(&total)
    bump(cell)
    #endif
    return total
}
