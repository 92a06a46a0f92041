// Two numbers from input are multiplied in a helper.
//
// expect: overflow-trap
func area(_ width: Int, _ height: Int) -> Int {
    #if FIXED
    guard width > 0, width < 10_000, height > 0, height < 10_000 else { return 0 }
    #endif
    return width * height
}

func readNumber() -> Int {
    Int(readLine() ?? "") ?? 0
}

print(area(readNumber(), readNumber()))
