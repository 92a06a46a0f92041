// An object is read after it has given its memory back.
//
// expect: use-after-free
class Ring {
    let cells = UnsafeMutablePointer<Int>.allocate(capacity: 4)

    func close() { cells.deallocate() }
    func head() -> Int { cells[0] }
}

func drain() -> Int {
    let ring = Ring()
    ring.cells[0] = 1
    #if FIXED
    let value = ring.head()
    ring.close()
    return value
    #else
    ring.close()
    return ring.head()
    #endif
}
