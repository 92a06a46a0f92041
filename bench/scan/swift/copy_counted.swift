// A count from input says how much is copied into a small block.
//
// expect: heap-overflow
struct Scratch {
    let bytes = UnsafeMutablePointer<UInt8>.allocate(capacity: 64)

    func fill(count: Int) {
        #if FIXED
        bytes.initialize(repeating: 0, count: min(count, 64))
        #else
        bytes.initialize(repeating: 0, count: count)
        #endif
    }
}

func main() {
    guard let text = readLine(), let count = Int(text), count >= 0 else { return }
    let scratch = Scratch()
    scratch.fill(count: count)
    scratch.bytes.deallocate()
}

main()
