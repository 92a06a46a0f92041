// A guard forgets that an index may be negative.
//
// expect: unchecked-index
func item(_ items: [String], at index: Int) -> String {
    #if FIXED
    guard index >= 0 else { return "" }
    #endif
    guard index < items.count else { return "" }
    return items[index]
}

if let index = Int(readLine() ?? "") {
    print(item(["a", "b", "c"], at: index))
}
