// A number from input is converted to a narrower type.
//
// expect: overflow-trap
struct Pixel {
    var level: UInt8

    init(level: Int) {
        #if FIXED
        self.level = UInt8(clamping: level)
        #else
        self.level = UInt8(level)
        #endif
    }
}

func main() {
    guard let line = readLine(), let level = Int(line) else { return }
    print(Pixel(level: level))
}

main()
