// Sorted numbers are used as indexes.
//
// expect: unchecked-index
func show(_ line: String) {
    let days = ["Mon", "Tue", "Wed"]
    for day in line.split(separator: " ").compactMap({ Int($0) }).sorted() {
        #if FIXED
        guard day >= 0, day < days.count else { continue }
        #endif
        print(days[day])
    }
}

show(readLine() ?? "")
