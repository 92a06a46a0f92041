// Safe code that looks like faults to C's rules, and guarded uses of input.
//
// total: 0
protocol Shape { var area: Double { get } }
struct Square: Shape { var side: Double; var area: Double { side * side } }

final class Node {
    var next: Node?
    weak var parent: Node?
    var values: [Int] = []
    let passwordLabel = "Your password"
}

enum Key: String { case password = "pw_field", secret }

func largest<T: Comparable>(_ items: [T]) -> T? { items.max() }

func swapEnds(_ values: inout [Int]) {
    guard values.count > 1 else { return }
    values.swapAt(0, values.count - 1)
    for i in values.indices { values[i] &+= 1 }
}

func scaled(_ number: Int) -> Int {
    let (product, overflow) = number.multipliedReportingOverflow(by: 1000)
    let small = min(max(number, 0), 100)
    return overflow ? small * 2 : product / 7 + number % 3 + (number & 0xff) * 2
}

func pick(_ names: [String], _ index: Int) -> String {
    if names.indices.contains(index) { return names[index] }
    if (0...2).contains(index) { return names[index] }
    switch index {
    case 0..<3: return names[index]
    default: return names[((index % 3) + 3) % 3]
    }
}

func sum(_ count: Int) -> Int {
    guard count > 0, count <= 1000 else { return 0 }
    let cells = UnsafeMutablePointer<Int>.allocate(capacity: count)
    defer { cells.deallocate() }
    for i in 0..<count { cells[i] = i }
    return cells[count - 1] * count + Int(UInt16(count))
}

func main() {
    let node = Node()
    node.next = Node()
    node.next!.values = [Int("42")!, 2]
    swapEnds(&node.next!.values)
    let shapes: [Shape] = [Square(side: 2)]
    print(shapes[0].area, largest([1, 2])!)
    guard let line = readLine(), Int(line) != nil else { return }
    let number = Int(line)!
    print(scaled(number), pick(["a", "b", "c"], number), sum(number), UInt8(truncatingIfNeeded: number))
    if number != 0 && number != -1 { print(100 / number) }
}

main()
