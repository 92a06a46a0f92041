// Safe ways to go through lists of input.
//
// total: 0
import Foundation

func numbers() -> [Int] {
    (readLine() ?? "").split(separator: " ").compactMap { Int($0) }
}

func filtered() {
    let names = ["north", "east", "south", "west"]
    for turn in numbers().filter({ $0 >= 0 && $0 < 4 }) { print(names[turn]) }
}

func allTested() {
    let names = ["north", "east", "south", "west"], turns = numbers()
    guard turns.allSatisfy({ $0 >= 0 && $0 < 4 }) else { return }
    for turn in turns { print(names[turn]) }
}

func testedInLoop() {
    let names = ["north", "east", "south", "west"], turns = numbers()
    for turn in turns where turn < 0 || turn > 3 { return }
    for turn in turns { print(names[turn]) }
}

func endsTested() {
    let names = ["north", "east", "south", "west"], turns = numbers()
    guard let least = turns.min(), let most = turns.max(), least >= 0, most < 4 else { return }
    for turn in turns { print(names[turn]) }
}

func clamped() {
    let names = ["north", "east", "south", "west"]
    for turn in numbers().map({ min(max($0, 0), 3) }) { print(names[turn]) }
}

func digits() {
    for character in readLine() ?? "" where character.isWholeNumber {
        print(character.wholeNumberValue!)
    }
}

func encoded() {
    print((readLine() ?? "").data(using: .utf8)!)
}

struct Page: Decodable {
    let number: Int
    let lines: [String]
}

func decodedAndTested(_ data: Data) throws {
    let page = try JSONDecoder().decode(Page.self, from: data)
    if page.lines.indices.contains(page.number) { print(page.lines[page.number]) }
    if !page.lines.isEmpty { print(page.lines[0], page.lines.count + 1) }
}

if CommandLine.argc > 1 {
    print(CommandLine.arguments[0], CommandLine.arguments[1])
}
if CommandLine.arguments.dropFirst().count == 2 {
    print(CommandLine.arguments[2])
}
try decodedAndTested(Data(contentsOf: URL(fileURLWithPath: "page.json")))
