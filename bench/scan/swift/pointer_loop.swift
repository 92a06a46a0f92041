// A loop over a closed range writes one element too many.
//
// expect: heap-overflow
func clear(_ cells: UnsafeMutablePointer<Int32>, count: Int) {
    #if FIXED
    for i in 0..<count { cells[i] = 0 }
    #else
    for i in 0...count { cells[i] = 0 }
    #endif
}

func run() {
    let cells = UnsafeMutablePointer<Int32>.allocate(capacity: 8)
    clear(cells, count: 8)
    cells.deallocate()
}
