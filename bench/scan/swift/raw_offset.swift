// Raw bytes of an array are loaded at an offset from input.
//
// expect: buffer-overread
func word(in bytes: UnsafeRawPointer, at offset: Int) -> UInt32 {
    bytes.load(fromByteOffset: offset, as: UInt32.self)
}

func main() {
    let block = UnsafeMutableRawPointer.allocate(byteCount: 16, alignment: 4)
    defer { block.deallocate() }
    guard let offset = UInt8(readLine() ?? "") else { return }
    #if FIXED
    guard offset <= 12 else { return }
    #endif
    print(word(in: block, at: Int(offset)))
}

main()
