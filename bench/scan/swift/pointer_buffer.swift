// An index from input goes to a buffer pointer, which a release build does not check.
//
// expect: unsafe-api
func peek(_ values: [Int], at index: Int) -> Int {
    values.withUnsafeBufferPointer { buffer in
        #if FIXED
        guard index >= 0 && index < buffer.count else { return 0 }
        #endif
        return buffer[index]
    }
}

print(peek([1, 2, 3], at: Int(readLine() ?? "0") ?? 0))
